"""The jobs of a run: from the store where it has them, or else from workers."""

import pickle
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from functools import lru_cache, partial

from corefbench.data.annotation import Split
from corefbench.data.prediction import Output
from corefbench.plugins.base import System
from corefbench.running.executor import Executor
from corefbench.running.planning.splits import Fold, PlannedDataset
from corefbench.running.planning.support import unsupported_data
from corefbench.running.planning.systems import PlannedSystem
from corefbench.running.progress import Display
from corefbench.running.workers.inputs import Inputs
from corefbench.running.workers.task import Done, Failure, Task
from corefbench.store.jobs import Store
from corefbench.store.keys import digest
from corefbench.store.packing import pack, unpack
from corefbench.store.record import JobRecord


class Jobs:
    """The jobs of a run. A job is one task, or with `--folds` one for each fold."""

    def __init__(self, store: Store) -> None:
        self.records: list[JobRecord] = []
        self.contents: dict[str, bytes] = {}
        self._store = store
        self._parts: list[tuple[JobRecord, list[str]]] = []
        self._results: dict[str, Done | Failure] = {}
        self._tasks: dict[str, Task] = {}
        self._fits: set[object] = set()
        self._labels: dict[str, tuple[str, str]] = {}
        self._data: dict[str, Callable[[], object]] = {}

    def add(self, planned: PlannedSystem, dataset: PlannedDataset) -> None:
        job = partial(JobRecord, system=planned.record.name, dataset=dataset.name)
        if ready := planned.ready.get(dataset.name):
            key = digest([planned.record.sha256, dataset.name])
            self.contents[key] = pack(key, ready)
            self.records.append(job(seed=0, status="ok", key=key))
        elif planned.error:
            self.records.append(job(seed=0, status="failed", error=planned.error))
        elif reason := _unsupported(planned, dataset):
            self.records.append(job(seed=0, status="unsupported", error=reason))
        else:
            assert planned.system
            trained_on = dataset.trained_on if planned.system.trainable() else None
            folds = dataset.folds if trained_on else [Fold(None, dataset.test)]
            for seed in range(planned.seeds):
                keys = [self._task(planned, dataset, fold, seed) for fold in folds]
                key = digest(keys) if keys[1:] else keys[0]
                record = job(seed=seed, status="ok", key=key, trained_on=trained_on)
                record.reused = self._tasks.keys().isdisjoint(keys)
                self.records.append(record)
                self._parts.append((record, keys))

    def _task(self, planned: PlannedSystem, dataset: PlannedDataset, fold: Fold, seed: int) -> str:
        assert planned.system
        train = None
        if training := fold.train:
            train = f"train {training.key}"
            self._data[train] = lambda: training.split
        given = planned.record.candidates, dataset.gold_mentions
        inputs = f"test {fold.test.sha256} {given}"
        self._data[inputs] = partial(Inputs.of, fold.test.split, *given)
        key = digest([planned.record.sha256, train, inputs, seed])
        if stored := self._store.get(key):
            self._results[key] = Done(*stored)
        elif key not in self._tasks:
            source, reusable = planned.record.source, planned.system.reusable
            task = Task(key, source, planned.given, planned.code, seed, train, inputs, reusable)
            size = _tokens(fold.test.split)
            if training and not (reusable and task.fit in self._fits):
                size += _tokens(training.split)
            self._fits.add(task.fit)
            self._tasks[key] = replace(task, size=size)
            self._labels[key] = planned.record.name, dataset.name
        return key

    def finish(self, executor: Executor, quiet: bool) -> None:
        blob = lru_cache(maxsize=16)(lambda name: pickle.dumps(self._data[name]()))
        with (
            Display({key: label[0] for key, label in self._labels.items()}, quiet) as display,
            closing(executor.run(list(self._tasks.values()), blob)) as events,
        ):
            display.say(f"{len(self._tasks)} jobs to run, {len(self._results)} found in the store")
            for task, kind, news in events:
                if kind == "note":
                    display.say(news)
                elif kind == "progress":
                    display.advance(task.key, news)
                elif kind == "left":
                    display.expect(news)
                else:
                    self._results[task.key] = news
                    if isinstance(news, Done):
                        self._store.put(task.key, news.packed)
                    else:
                        display.say("{} failed on {}".format(*self._labels[task.key]))
                    display.advance(task.key, 1, finished=True)
        for record, keys in self._parts:
            self._settle(record, keys, [self._results[key] for key in keys])

    def _settle(self, record: JobRecord, keys: list[str], results: list[Done | Failure]) -> None:
        done = []
        for result in results:
            if isinstance(result, Failure):
                record.status, record.error, record.details = "failed", result.error, result.details
                return
            done.append(result)
        record.seconds = sum(part.seconds for part in done)
        self.contents[record.key] = _join(record, keys, done) if done[1:] else done[0].packed


def _tokens(split: Split) -> int:
    return sum(len(entry.document.tokens) for entry in split.entries)


def _unsupported(planned: PlannedSystem, dataset: PlannedDataset) -> str:
    if planned.system is None:
        return "no file of its predictions was given for it"
    needs_items = isinstance(planned.system, System)
    if reason := unsupported_data(planned.record.languages, needs_items, dataset.test.split):
        return reason
    if dataset.gold_mentions and not planned.system.takes_mentions:
        return "it cannot use gold mentions, and the two settings never share a ranking"
    if planned.system.trainable() and dataset.folds[0].train is None:
        return "it has to be trained, and there is no training split; name one with --train-on"
    return ""


def _join(record: JobRecord, keys: list[str], folds: list[Done]) -> bytes:
    parts = list(filter(None, map(unpack, keys, (fold.packed for fold in folds))))
    predictions = [prediction for part in parts for prediction in part.predictions]
    return pack(record.key, Output(parts[0].per, predictions, record.seconds))
