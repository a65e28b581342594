"""What one system may take from the store, and what of its new results may go there."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import orjson

from corefbench.data.prediction import Output, Per, Prediction
from corefbench.running.planning.systems import Runnable
from corefbench.running.workers.task import Done, Failure, conclude
from corefbench.store.items import ItemLog, stored_items
from corefbench.store.jobs import About, Store
from corefbench.store.packing import decode, encode, unpack
from corefbench.store.reads import Present, Reads


class Reuse:
    """Without a store, or with too many named files to watch, nothing is found or kept."""

    def __init__(self, system: Runnable, store: Store | None, fresh: bool) -> None:
        self._system, self._fresh = system, fresh
        self._named = system.identity.named or {}
        self.store = None if system.identity.named is None else store
        self._present = Present(self._named, system.outputs.paths)

    def find(self, key: str) -> Done | None:
        if self.store is None or self._fresh or not (entry := self.store.get(key)):
            return None
        packed, about = entry
        if about.reads is None or not self._present.matches(about.reads):
            return None
        return Done(packed, about.seconds, output=about.output)

    def find_items(self, key: str) -> dict[str, Any]:
        if self.store is None or self._fresh:
            return {}
        return stored_items(self.store, key, self._present.matches)

    def altered(self) -> list[str]:
        """The system's files that are not as they were when the run began."""
        return self._system.identity.changed()

    def changed(self, altered: Sequence[str], done: Done | None) -> list[str]:
        """Those that the system did not write, and the inputs that changed as a job read them."""
        maybe = [*altered, *(done.touched if done else ())]
        declared = self._system.identity.declared
        in_key = tuple(f"{path}/" for path in (*declared.code.sources, *declared.weights))
        outputs = self._system.outputs.paths
        inputs = [path for path in maybe if path not in outputs or f"{path}/".startswith(in_key)]
        return sorted({*inputs, *(done.changed if done else ())})

    def with_named(self, reads: Reads) -> Reads:
        return reads.model_copy(update={"named": self._named})

    def keep(self, key: str, done: Done) -> None:
        if self.store is None:
            return
        self._system.outputs.save()
        if done.retry:
            # An earlier entry would come back in place of the retry.
            self.store.forget(key)
            return
        reads = self.with_named(done.reads)
        self.store.put(
            done.packed, About(key=key, seconds=done.seconds, reads=reads, output=done.output)
        )


class Items:
    """One task of an independent system. Its predictions are found and stored one by one."""

    def __init__(self, reuse: Reuse, fit: str, per: Per, items: Sequence[str]) -> None:
        """`items` has a hash of each question or document."""
        self._reuse, self._per, self._items = reuse, per, items
        stored = reuse.find_items(fit)
        self._found: dict[int, tuple[Prediction, float]] = {
            index: (decode(stored[item][0]), stored[item][1])
            for index, item in enumerate(items)
            if item in stored
        }
        self.missing = [index for index in range(len(items)) if index not in self._found]
        self._log = ItemLog(reuse.store, fit) if reuse.store else None
        self._logged: set[int] = set()

    @property
    def found(self) -> int:
        return len(self._found)

    def arrive(self, message: str) -> None:
        news = orjson.loads(message)
        if self._log and "reads" in news:
            self._log.depend_on(self._reuse.with_named(Reads.model_validate(news["reads"])))
        self._add(news["index"], decode(news["value"][0]), news["value"][1])

    def end(self, key: str, result: Done | Failure, sound: bool) -> Done | Failure:
        """The whole task's result. Unless it is `sound`, its items leave the store again."""
        output = unpack(key, result.packed) if isinstance(result, Done) else None
        if self._log and not sound:
            self._log.discard()
        elif self._log and output and isinstance(result, Done):
            self._log.depend_on(self._reuse.with_named(result.reads))
            # From a cluster, news of an item may come after the end.
            for index, prediction in enumerate(output.predictions):
                self._add(index, prediction, 0.0)
        self._log = None
        if output is None or isinstance(result, Failure) or not self._found:
            return result
        whole = self.joined(key, output)
        if isinstance(whole, Failure):
            return replace(whole, output=result.output)
        return replace(result, packed=whole.packed, seconds=whole.seconds, retry=whole.retry)

    def joined(self, key: str, new: Output | None = None) -> Done | Failure:
        new = new or Output(self._per, [])
        by_index = dict(zip(self.missing, new.predictions, strict=True))
        by_index |= {index: prediction for index, (prediction, _) in self._found.items()}
        seconds = new.seconds + sum(seconds for _, seconds in self._found.values())
        return conclude(key, Output(self._per, [by_index[i] for i in sorted(by_index)], seconds))

    def _add(self, index: int, prediction: Prediction, seconds: float) -> None:
        if (
            self._log
            and index not in self._logged
            and (prediction.error is None or prediction.final)
        ):
            self._logged.add(index)
            self._log.add(self._items[self.missing[index]], [encode(prediction), seconds])
