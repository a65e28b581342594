"""The jobs of a run: from the store where it has them, or else from workers."""

import pickle
from collections import Counter
from collections.abc import Callable, Collection
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import lru_cache, partial

from corefbench.data.annotation import Split
from corefbench.data.documents import language_code
from corefbench.data.prediction import Output
from corefbench.formats.file_document import NO_WORD
from corefbench.running.executor import Executor
from corefbench.running.planning.splits import Fold, PlannedDataset
from corefbench.running.planning.systems import PlannedSystem, Runnable
from corefbench.running.progress import Display
from corefbench.running.reuse import Reuse, StoredItems
from corefbench.running.workers.inputs import Inputs
from corefbench.running.workers.requests import Budget, RequestRules
from corefbench.running.workers.task import Done, Failure, Task, earliest
from corefbench.store.contents import digest
from corefbench.store.entries import Store
from corefbench.store.keys import MOST_NAMED
from corefbench.store.packing import pack, unpack
from corefbench.store.record import JobRecord

_SLOW_SECONDS = 10
"""From this much stored work on, a run that repeats it says how to skip it."""


@dataclass(frozen=True)
class _Pending:
    task: Task
    name: str
    dataset: str
    system: Runnable
    items: StoredItems | None


class Jobs:
    """A job is one task, or with `--folds` one for each fold."""

    def __init__(self, store: Store | None, fresh: bool, budget: Budget | None = None) -> None:
        self.records: list[JobRecord] = []
        self.contents: dict[str, bytes] = {}
        self._store, self._fresh = store, fresh
        self._rules = RequestRules(store is not None, fresh, budget=budget)
        self._parts: list[tuple[JobRecord, list[str]]] = []
        self._unsettled: dict[tuple[str, str], list[tuple[JobRecord, list[str]]]] = {}
        """Those parts by system and dataset, until all of its jobs have ended."""
        self._results: dict[str, Done | Failure] = {}
        self._pending: dict[str, _Pending] = {}
        self._reuse: dict[str, Reuse] = {}
        self._fits: set[object] = set()
        self._data: dict[str, Callable[[], object]] = {}

    def add(self, planned: PlannedSystem, dataset: PlannedDataset) -> None:
        name, system = planned.record.name, planned.runnable
        job = partial(JobRecord, system=name, dataset=dataset.name)
        if ready := planned.ready.get(dataset.name):
            for seed, packed in enumerate(ready):
                if packed is None:
                    reason = f"its seed {seed} (counted from 0) has no file for it"
                    self.records.append(job(seed=seed, status="unsupported", error=reason))
                else:
                    self.contents[packed.key] = packed.content
                    self.records.append(job(seed=seed, status="ok", key=packed.key))
        elif failure := planned.failure:
            self.records.append(
                job(seed=0, status="failed", error=failure.error, details=failure.details)
            )
        elif reason := _unsupported(planned, dataset):
            self.records.append(job(seed=0, status="unsupported", error=reason))
        else:
            assert system
            if name not in self._reuse:
                self._reuse[name] = Reuse(system, self._store)
            trained_on = dataset.trained_on if system.traits.trainable else None
            folds = dataset.folds if trained_on else [Fold(None, dataset.test)]
            # A judge sees one answer of each system.
            for seed in range(planned.first_seed, 1 if dataset.test.split.raw else planned.seeds):
                keys = [self._task(planned, system, dataset, fold, seed) for fold in folds]
                key = digest(keys) if keys[1:] else keys[0]
                record = job(seed=seed, status="ok", key=key, trained_on=trained_on)
                record.reused = self._pending.keys().isdisjoint(keys)
                self.records.append(record)
                self._parts.append((record, keys))
                self._unsettled.setdefault((name, dataset.name), []).append((record, keys))

    def _task(
        self,
        planned: PlannedSystem,
        system: Runnable,
        dataset: PlannedDataset,
        fold: Fold,
        seed: int,
    ) -> str:
        train = None
        if training := fold.train:
            train = f"train {training.key}"
            self._data[train] = lambda: training.split
        given = planned.record.candidates, dataset.gold_mentions, planned.record.trees
        inputs = f"test {fold.test.key} {given}"
        self._data[inputs] = partial(Inputs.of, fold.test.split, *given)
        key = digest([system.identity.key, train, inputs, seed])
        reuse = self._reuse[planned.record.name]
        if key in self._pending or key in self._results:
            return key
        if stored := reuse.find(key):
            self._results[key] = stored
            return key

        task, items = system.task(key, seed, train, inputs), None
        if training and reuse.store:
            task = system.storing_model(task, training, dataset.gold_mentions)
        size = fold.test.split.tokens
        if system.facts.independent and reuse.store:
            asked, per = Inputs.of(fold.test.split, *given), system.traits.per
            items = StoredItems(
                reuse, digest([system.identity.key, train, seed]), per, asked.hashes(per)
            )
            if not items.missing:
                self._results[key] = items.joined(key)
                return key
            if items.found:
                task = replace(task, inputs=f"rest {key}", rest=True)
                self._data[task.inputs] = partial(asked.only, per, items.missing)
                size = size * len(items.missing) // (len(items.missing) + items.found)
        if training and not (task.reusable and task.fit in self._fits):
            size += training.split.tokens
        self._fits.add(task.fit)
        task = replace(task, size=size, requests=self._rules)
        self._pending[key] = _Pending(task, planned.record.name, dataset.name, system, items)
        return key

    def waiting(self, job: JobRecord) -> list[tuple[Task, int]]:
        """A job's tasks that have to run, each with how many of its items the store has."""
        keys = next((keys for record, keys in reversed(self._parts) if record is job), [])
        pending = filter(None, map(self._pending.get, keys))
        return [(part.task, part.items.found if part.items else 0) for part in pending]

    def blob(self, name: str) -> bytes:
        return pickle.dumps(self._data[name]())

    def finish(self, executor: Executor, quiet: bool, ended: Callable[[str, str], object]) -> None:
        """While jobs still run, `ended` is told of each system and dataset that has no more."""
        blob = lru_cache(maxsize=16)(self.blob)
        tasks = [pending.task for pending in self._pending.values()]
        names = {key: pending.name for key, pending in self._pending.items()}
        with Display(names, quiet) as display, closing(executor.run(tasks, blob)) as events:
            for line in self._announcement():
                display.say(line)
            if tasks:
                self._settle_cells(ended)
            for task, kind, news in events:
                pending = self._pending[task.key]
                if kind == "note":
                    display.say(task.secrets.hide(news))
                elif kind == "progress":
                    display.advance(task.key, news)
                elif kind == "left":
                    display.expect(news)
                elif kind == "request":
                    display.count_request(news)
                elif kind == "files":
                    self._reuse[pending.name].files |= news
                elif kind == "item" and pending.items:
                    pending.items.arrive(news)
                elif kind == "end":
                    self._results[task.key] = self._end(pending, news, display)
                    display.advance(task.key, 1, finished=True)
                    self._settle_cells(ended)
        self._settle_cells(lambda system, dataset: None)

    def _settle_cells(self, ended: Callable[[str, str], object]) -> None:
        for cell, parts in list(self._unsettled.items()):
            if all(key in self._results for _, keys in parts for key in keys):
                for part in self._unsettled.pop(cell):
                    self._settle(*part)
                ended(*cell)

    def _announcement(self) -> list[str]:
        lines = [f"{len(self._pending)} jobs to run, {len(self._results)} found in the store"]
        jobs = Counter(record.system for record, _ in self._parts)
        reused = Counter(record.system for record, _ in self._parts if record.reused)
        parts = [
            name if count == jobs[name] else f"{name} ({count} of {jobs[name]} jobs)"
            for name, count in reused.items()
        ]
        items: Counter[str] = Counter()
        for pending in self._pending.values():
            items[pending.name] += pending.items.found if pending.items else 0
        parts += [
            f"{name} ({count:,} single predictions)" for name, count in items.items() if count
        ]
        if parts:
            lines.append(f"From the store: {', '.join(parts)}. --fresh runs them again.")
        for name, reuse in self._reuse.items():
            if self._store and reuse.store is None:
                lines.append(f"{name} is not stored: its options name over {MOST_NAMED:,} files")
            elif not self._fresh and (seconds := sum(reuse.passed_over)) >= _SLOW_SECONDS:
                lines.append(
                    f"{name} runs again, since corefbench cannot know what its code reads. "
                    f"--reuse would skip {len(reuse.passed_over)} of its jobs ({seconds:,.0f} s)."
                )
        return lines

    def _end(self, pending: _Pending, result: Done | Failure, display: Display) -> Done | Failure:
        reuse, key, secrets = self._reuse[pending.name], pending.task.key, pending.task.secrets
        changed = pending.system.identity.changed() if self._store else []
        if changed and pending.task.stored_model:
            pending.task.stored_model.forget()
        if pending.items:
            result = pending.items.end(key, result, sound=not changed)
        if isinstance(result, Failure):
            display.say(f"{pending.name} failed on {pending.dataset}")
            return result.hidden(secrets)
        result = replace(result, changed=tuple(changed), output=secrets.hide(result.output))
        if changed:
            display.say(f"{changed[0]} changed while {pending.name} ran, so that is not stored")
        else:
            reuse.keep(key, result)
        return result

    def _settle(self, record: JobRecord, keys: list[str]) -> None:
        results = [self._results[key] for key in keys]
        record.output = "".join(result.output for result in results)
        done = []
        for result in results:
            if isinstance(result, Failure):
                record.status, record.error, record.details = "failed", result.error, result.details
                record.output += result.traceback
                return
            done.append(result)
        record.seconds = sum(part.seconds for part in done)
        if all(part.peak_megabytes for part in done):
            record.predict_seconds = sum(part.predict_seconds or 0 for part in done)
            record.peak_megabytes = max(part.peak_megabytes or 0 for part in done)
        if stored := earliest(*(part.stored for part in done)):
            record.stored = datetime.fromtimestamp(int(stored), UTC)
        record.changed = sorted({path for part in done for path in part.changed})[:3]
        self.contents[record.key] = _join(record, keys, done) if done[1:] else done[0].packed


def _unsupported(planned: PlannedSystem, dataset: PlannedDataset) -> str:
    if planned.runnable is None:
        return "no file of its predictions was given for it"
    if dataset.name in planned.skipped:
        return "this floor would show nothing there"
    traits, test = planned.runnable.traits, dataset.test.split
    needs_items = traits.per == "question"
    if test.raw and planned.record.candidates:
        return "it chooses among annotated candidates, and raw text has none"
    if reason := unsupported_data(planned.record.languages, needs_items, test):
        return reason
    if (
        planned.record.candidates
        and not test.complete
        and not any(g.rivals for _, g in test.examples)
    ):
        return "it chooses among candidates, and the data names only the right ones"
    if dataset.gold_mentions and not planned.runnable.facts.takes_mentions:
        return "it cannot use gold mentions, and the two settings never share a ranking"
    if traits.trainable and dataset.folds[0].train is None:
        return "it has to be trained, and there is no training split; name one with --train-on"
    return ""


def _join(record: JobRecord, keys: list[str], folds: list[Done]) -> bytes:
    parts = list(filter(None, map(unpack, keys, (fold.packed for fold in folds))))
    predictions = [prediction for part in parts for prediction in part.with_attention()]
    return pack(record.key, Output(parts[0].per, predictions, record.seconds))


def unsupported_data(languages: Collection[str], needs_items: bool, test: Split) -> str:
    """The reason, or nothing. A document of unknown language suits every system."""
    found = set(map(language_code, {document.language for document in test.documents})) - {""}
    if languages and (foreign := found - set(languages)):
        return f"it is for {', '.join(languages)}, and the data is in {', '.join(sorted(foreign))}"
    suspect = (entry for entry in test.entries if NO_WORD in entry.document.tokens[:1])
    if any(entry.chains and set(entry.document.tokens) == {NO_WORD} for entry in suspect):
        return "the data has no words to read; if it has, name their column with --word-column"
    if needs_items and not test.examples:
        has = "no pronoun to ask about" if test.raw else "chains but no items"
        return f"it answers questions about anaphors, and the data has {has}"
    return ""
