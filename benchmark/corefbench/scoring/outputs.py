"""Judge what a system gave on one dataset, seed by seed."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from operator import attrgetter
from typing import Generic, TypeVar

import numpy as np
import orjson

from corefbench.data.prediction import Output, Prediction
from corefbench.metrics.matching import comparable
from corefbench.scoring.answer_key import Items, Judged
from corefbench.scoring.attention import Attention, Weights, credits_of
from corefbench.scoring.cell import Cell
from corefbench.scoring.clusters import ClusterScores, SeedCounts, links_only
from corefbench.scoring.diagnosis import Diagnosis, diagnose_seed
from corefbench.scoring.statistics import Floats
from corefbench.scoring.trace import Trace
from corefbench.store.record import JobRecord, SystemRecord

T = TypeVar("T")
_judged_fields = attrgetter("clusters", "antecedent", "answer", "error", "markup")


def judge_outputs(
    system: SystemRecord, items: Items, jobs: list[JobRecord], outputs: Iterable[Output]
) -> Cell:
    """`outputs` has one for each job, and is read only if every job finished."""
    cell = Cell(system, items, jobs)
    if cell.problem:
        return cell
    answers, chains = _Answers(cell), _Chains(cell)
    for output in outputs:
        trace = answers.add(output) if output.per == "question" else chains.add(output.predictions)
        if not system.aside:
            cell.traces.append(trace)
        _add_remarks(cell, output.predictions)
    cell.alignment = {name: total / len(jobs) for name, total in cell.alignment.items()}
    answers.finish()
    chains.finish()
    return cell


class _Answers:
    """The seeds that answer one item at a time."""

    def __init__(self, cell: Cell) -> None:
        self._cell = cell
        self._judged = _Once(cell.items.judge_answer)
        self._credits: list[Floats | None] = []

    def add(self, output: Output) -> Trace:
        cell, items = self._cell, self._cell.items
        weights = Weights.of(output.attention) if output.attention else None
        self._credits.append(credits_of(weights, items.antecedent_sentences) if weights else None)
        judged = self._judged.of(output.predictions)
        verdicts = [verdict for verdict, _ in judged]
        cell.verdicts.append(verdicts)
        cell.anchored.append(items.anchors.followed([hit for _, hit in judged], verdicts))
        return Trace.of_answers(items, output.predictions, weights)

    def finish(self) -> None:
        if any(credits is not None for credits in self._credits):
            sentences = self._cell.items.antecedent_sentences
            self._cell.attention = Attention.of(sentences, self._credits)


class _Chains:
    """The seeds that give each document's chains."""

    def __init__(self, cell: Cell) -> None:
        self._cell = cell
        self._judged = _Once(cell.items.judge_document)
        self._seeds = 0
        self._errors: Counter[tuple[str, str, bool]] = Counter()
        self._counts: list[SeedCounts] = []
        self._links_only: list[float] = []
        self._diagnoses: list[tuple[Floats, Floats]] = []

    def add(self, predictions: Sequence[Prediction]) -> Trace:
        cell = self._cell
        complete = cell.items.split.complete
        judged = self._score(predictions) if complete else self._judged.of(predictions)
        self._seeds += 1
        self._errors.update([(e.kind, e.type, e.scored) for one in judged for e in one.errors])
        cell.verdicts.append([verdict for document in judged for verdict in document.verdicts])
        cell.anchored.append([hit for document in judged for hit in document.anchored])
        return Trace.of_documents(judged)

    def _score(self, predictions: Sequence[Prediction]) -> list[Judged]:
        """Judge complete documents, and add what the cluster metrics count in them."""
        items = self._cell.items
        responses = [prediction.coreference() for prediction in predictions]
        judged = list(map(items.judge_document, range(len(responses)), predictions, responses))
        pairs = comparable(items.keys, responses)
        self._counts.append(SeedCounts.of(items.split.entries, predictions, pairs, items.scoring))
        if not self._cell.system.aside:
            errors = [document.errors for document in judged]
            self._links_only.append(links_only(pairs, items.scoring))
            self._diagnoses.append(diagnose_seed(items.views, pairs, errors, items.scoring))
        return judged

    def finish(self) -> None:
        cell = self._cell
        if self._seeds:
            cell.errors = {}
            for (kind, type, scored), count in self._errors.items():
                (cell.errors if scored else cell.unscored)[kind, type] = count / self._seeds
        if self._counts:
            cell.clusters = ClusterScores.of(self._counts, cell.items.works)
            cell.metrics |= cell.clusters.summary
        if self._diagnoses:
            cell.metrics["links_only"] = {"f1": float(np.mean(self._links_only))}
            cell.diagnosis = Diagnosis.of(self._diagnoses)


class _Once(Generic[T]):
    """Seeds mostly agree on an item or a short document, so each of its answers is judged once."""

    def __init__(self, judge: Callable[[int, Prediction], T]) -> None:
        self._judge = judge
        self._found: dict[bytes, dict[int, T]] = {}
        """By what was said, and by the item or document that it was said of."""

    def of(self, predictions: Sequence[Prediction]) -> list[T]:
        distinct = {id(prediction): prediction for prediction in predictions}
        known = {
            identity: self._found.setdefault(orjson.dumps(_judged_fields(one), default=list), {})
            for identity, one in distinct.items()
        }
        judged = []
        for number, prediction in enumerate(predictions):
            found = known[id(prediction)]
            if number not in found:
                found[number] = self._judge(number, prediction)
            judged.append(found[number])
        return judged


def _add_remarks(cell: Cell, predictions: Sequence[Prediction]) -> None:
    """What one seed's predictions tell besides their answers."""
    cell.asked = len(predictions)
    cell.choices.append({i: p.choices for i, p in enumerate(predictions) if p.choices})
    cell.spending.add([usage for p in predictions for usage in p.usage])
    cell.failures.update([p.error for p in predictions if p.error is not None])
    replies, prompts = [p.raw for p in predictions], [p.prompt for p in predictions]
    cell.replies.append(replies if replies.count(None) < len(replies) else [])
    cell.prompts.append(prompts if any(prompts) else [])
    for name in ("widened", "unaligned"):
        cell.alignment[name] = cell.alignment.get(name, 0) + sum(map(attrgetter(name), predictions))
