"""Connect to a Dask scheduler, or say in one line why that fails."""

import contextlib
import logging
import threading
from collections.abc import Iterator
from concurrent.futures import Future, wait
from typing import Any

import distributed

from corefbench.errors import CorefbenchError

CONNECT_SECONDS = 5


@contextlib.contextmanager
def connect(scheduler: object) -> Iterator[Any]:
    """A client for an address. A client that is given stays open."""
    if isinstance(scheduler, distributed.Client):
        if scheduler.asynchronous or scheduler.status != "running":
            raise CorefbenchError("the Dask client must be open, and not asynchronous")
        yield scheduler
        return
    if not isinstance(scheduler, str) or not scheduler.strip():
        raise CorefbenchError(
            f"scheduler cannot be {scheduler!r}: give an address, as in tcp://HOST:8786, "
            "or a distributed.Client"
        )
    try:
        client = _dial(scheduler)
    # A malformed address, TLS settings and the network each raise errors of several kinds.
    except Exception as error:
        # A timeout has no message.
        cause = " ".join(str(error.__cause__ or error).split()) or "it does not answer"
        raise CorefbenchError(
            f"cannot reach a Dask scheduler at {scheduler}: {cause.rpartition('>: ')[2]}"
        ) from error
    # Dask logs tracebacks when a scheduler goes, and we say that in one line.
    dask_log = logging.getLogger("distributed.client")
    level = dask_log.level
    dask_log.setLevel(logging.CRITICAL)
    try:
        yield client
    finally:
        with contextlib.suppress(OSError):
            client.close(timeout=CONNECT_SECONDS)
        dask_log.setLevel(level)


def _dial(address: str) -> Any:
    """In a thread, because Dask waits for ever for a port that is open but silent."""
    dialled: Future[Any] = Future()

    def dial() -> None:
        try:
            client = distributed.Client(  # type: ignore[no-untyped-call]
                address, timeout=CONNECT_SECONDS, set_as_default=False
            )
            dialled.set_result(client)
        except Exception as error:
            dialled.set_exception(error)

    threading.Thread(target=dial, daemon=True).start()
    if not wait([dialled], 2 * CONNECT_SECONDS).done:
        raise TimeoutError
    return dialled.result()
