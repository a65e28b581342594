"""What a Dask worker runs. Jobs go to worker processes of our own, as in a local run."""

import platform
import shutil
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import distributed

from corefbench.running.cluster.bundle import Layout, Parcel, Piece, adopt, mirrored
from corefbench.running.workers.process import LocalSeat, SeatLostError, Worker
from corefbench.running.workers.task import Done, Failure, Task
from corefbench.store.keys import digest

_PROGRESS_SECONDS = 1
_CLOSING_SECONDS = 3


class Visit:
    """One run's files and processes on one Dask worker."""

    def __init__(self, topic: str, layout: Layout) -> None:
        self._host = distributed.get_worker()
        self._topic = topic
        self._told = 0.0
        # Dask clears its own folder, also after a worker was killed.
        self.root = Path(tempfile.mkdtemp(None, "corefbench-", self._host.local_directory))
        self.root = self.root.resolve()
        folder = mirrored(self.root, layout.folder)
        folder.mkdir(parents=True, exist_ok=True)
        start = partial(Worker, folder, [str(mirrored(self.root, p)) for p in layout.imports])
        self.seats: dict[int, LocalSeat] = defaultdict(partial(LocalSeat, start))
        self.blobs: dict[int, dict[str, bytes]] = defaultdict(dict)

    def tell(self, task: Task, kind: str, news: object) -> None:
        if kind == "progress":
            if time.monotonic() < self._told + _PROGRESS_SECONDS:
                return
            self._told = time.monotonic()
        self._host.log_event(self._topic, {"task": task.key, "kind": kind, "news": news})

    def end_with(self, lease: str) -> None:
        """The scheduler frees a client's results when the client goes, however it goes."""
        while lease in self._host.data and self._host.status.name not in ("closing", "closed"):
            time.sleep(0.2)
        del _visits[lease]
        for seat in list(self.seats.values()):
            seat.stop()
            seat.close()
        shutil.rmtree(self.root, ignore_errors=True)


_visits: dict[str, Visit] = {}


def harness_digest() -> str:
    """Tells apart two checkouts that have the same version number."""
    return digest(sorted(Path(__file__).parents[2].rglob("*.py")))[:12]


def begin(lease: str, topic: str, layout: Layout) -> str:
    """`lease` is the key of a result that the client holds on this worker while it runs."""
    _visits[lease] = Visit(topic, layout)
    threading.Thread(target=_visits[lease].end_with, args=(lease,), daemon=True).start()
    return f"{platform.system()} {platform.machine()}"


def receive(lease: str, batch: list[Piece]) -> None:
    with _during(lease) as visit:
        for piece in batch:
            piece.save(visit.root)


def verify(lease: str, seat: int, task: Task, parcel: Parcel) -> Any:
    with _during(lease) as visit:
        request = partial(adopt, task, parcel, visit.root)
        return visit.seats[seat].worker().ask(request, None, partial(visit.tell, task))


def run(
    lease: str, seat: int, task: Task, blobs: dict[str, bytes], timeout: float | None
) -> Done | Failure:
    with _during(lease) as visit:
        held = visit.blobs[seat] | blobs
        visit.blobs[seat] = held = {name: held[name] for name in (task.train, task.inputs) if name}
        result = visit.seats[seat].run(task, held.__getitem__, timeout, partial(visit.tell, task))
        if isinstance(result, Failure) and "SIGTERM" in result.error:
            # A batch system signals all of an allocation's processes, and ours may end first.
            time.sleep(_CLOSING_SECONDS)
        return result


@contextmanager
def _during(lease: str) -> Iterator[Visit]:
    """A Dask worker that closes, or was restarted under its old address, fails no job."""
    try:
        yield _visits[lease]
    finally:
        if lease not in _visits:
            raise SeatLostError
