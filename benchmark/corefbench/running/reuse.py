"""What one system may take from the store, and what of its new results goes there."""

import time
from base64 import b64decode, b64encode
from collections.abc import Sequence
from dataclasses import replace

import orjson

from corefbench.data.prediction import Output, Per, Prediction
from corefbench.running.planning.systems import Runnable
from corefbench.running.workers.task import Done, Failure, conclude, earliest
from corefbench.store.entries import Log, Store
from corefbench.store.packing import decode, encode, unpack

_MEASURED = ("predict_seconds", "peak_megabytes")


class Reuse:
    """Results are stored whether or not they may be taken, so that `--reuse` has them later."""

    def __init__(self, system: Runnable, store: Store | None) -> None:
        self.system = system
        self.store = store if system.identity.storable else None
        self.began = time.time()
        self.passed_over: list[float] = []
        """The seconds of each stored job that runs again, for want of `--reuse`."""
        self.files: dict[str, str] = {}
        """The hashes of the files in the fingerprints of its later seeds."""

    def find(self, key: str) -> Done | None:
        entry = self.store.read(key).get("job") if self.store else None
        if entry is None:
            return None
        job = entry.value
        if not self.system.reuses:
            self.passed_over.append(job["seconds"])
            return None
        stored = earliest(entry.time, job["stored"])
        measured = {name: job.get(name) for name in _MEASURED}
        packed = b64decode(job["packed"])
        return Done(packed, job["seconds"], stored=stored, output=job["output"], **measured)

    def keep(self, key: str, done: Done) -> None:
        if self.store is None:
            return
        # Also for a job that is to be tried again, or the earlier entry would take its place.
        self.store.forget(key, before=self.began)
        if not done.retry:
            job = {"seconds": done.seconds, "stored": done.stored, "output": done.output}
            job |= {name: getattr(done, name) for name in _MEASURED}
            self.log(key).add("job", job | {"packed": b64encode(done.packed).decode()})

    def log(self, key: str) -> Log:
        assert self.store
        return self.store.log(key, self.system.identity.mentioned_inputs() | self.files)


class StoredItems:
    """One task of an independent system. Its predictions are found and stored one by one."""

    def __init__(self, reuse: Reuse, fit: str, per: Per, items: Sequence[str]) -> None:
        """`items` has a hash of each question or document."""
        self._reuse, self._fit, self._per, self._items = reuse, fit, per, items
        stored = reuse.store.read(fit) if reuse.store and reuse.system.reuses else {}
        self._found = {index: stored[item] for index, item in enumerate(items) if item in stored}
        self.missing = [index for index in range(len(items)) if index not in self._found]
        self._log: Log | None = None
        self._unlogged = set(range(len(self.missing)))

    @property
    def found(self) -> int:
        return len(self._found)

    def arrive(self, message: str) -> None:
        index, prediction, seconds = orjson.loads(message)
        self._add(index, decode(prediction), seconds)

    def end(self, key: str, result: Done | Failure, sound: bool) -> Done | Failure:
        """The whole task's result. Unless it is `sound`, its items leave the store again."""
        output = unpack(key, result.packed) if isinstance(result, Done) else None
        if not sound and self._log:
            self._log.discard()
        elif sound and output:
            # From a cluster, news of an item may come after the end.
            for index, prediction in enumerate(output.with_attention()):
                self._add(index, prediction, 0.0)
        self._unlogged.clear()
        if output is None or isinstance(result, Failure) or not self._found:
            return result
        whole = self.joined(key, output)
        if isinstance(whole, Failure):
            return replace(whole, output=result.output)
        return replace(whole, stored=earliest(whole.stored, result.stored), output=result.output)

    def joined(self, key: str, new: Output | None = None) -> Done | Failure:
        new = new or Output(self._per, [])
        by_index = dict(zip(self.missing, new.with_attention(), strict=True))
        by_index |= {index: decode(entry.value[0]) for index, entry in self._found.items()}
        seconds = new.seconds + sum(entry.value[1] for entry in self._found.values())
        whole = conclude(key, Output(self._per, [by_index[i] for i in sorted(by_index)], seconds))
        if isinstance(whole, Failure):
            return whole
        return replace(whole, stored=earliest(*(entry.time for entry in self._found.values())))

    def _add(self, index: int, prediction: Prediction, seconds: float) -> None:
        if index not in self._unlogged or (prediction.error is not None and not prediction.final):
            return
        self._unlogged.remove(index)
        if self._log is None:
            if self._reuse.store and not self._reuse.system.reuses:
                # Or a later `--reuse` could mix this run's predictions with an earlier one's.
                self._reuse.store.forget(self._fit, before=self._reuse.began)
            self._log = self._reuse.log(self._fit)
        self._log.add(self._items[self.missing[index]], [encode(prediction), seconds])
