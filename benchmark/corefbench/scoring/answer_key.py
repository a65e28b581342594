"""A test split, ready to judge predictions."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from corefbench.data.annotation import Split
from corefbench.data.documents import Document
from corefbench.data.mentions import Coreference, Place
from corefbench.data.prediction import NO_DISTANCE, Prediction, Verdict
from corefbench.metrics.cluster_metrics import count_repeats
from corefbench.metrics.conventions import Scoring
from corefbench.scoring.accuracy import Judge, judges_of
from corefbench.scoring.anchors import Anchors, anchored_in
from corefbench.scoring.distance import Bins
from corefbench.scoring.error_kinds import Error, find_errors
from corefbench.scoring.gold_mentions import KeyDocument, Predicted
from corefbench.scoring.statistics import Sample
from corefbench.store import upgrade
from corefbench.store.record import DatasetRecord

LENGTH = "length in tokens"
PREFIX = "start of the name"
Groups = dict[str, list[int]]
"""The numbers of the documents that have each value."""


def document_groups(
    documents: Sequence[Document], labels: Mapping[str, Sequence[str]]
) -> dict[str, Groups]:
    """`labels` has each document's value of each label. One that divides nothing is left out."""
    given = labels or _prefixes([document.id for document in documents])
    found = {LENGTH: _thirds([len(document.tokens) for document in documents])}
    for label, values in given.items():
        found[label] = {value: [] for value in sorted(set(values))}
        for number, value in enumerate(values):
            found[label][value].append(number)
    return {label: groups for label, groups in found.items() if len(groups) > 1}


def _thirds(lengths: Sequence[int]) -> Groups:
    """Documents of the same length stay together."""
    ordered = sorted(lengths)
    thirds: list[list[int]] = [[], [], []]
    for number, length in enumerate(lengths):
        thirds[3 * bisect_left(ordered, length) // len(lengths)].append(number)
    groups = {}
    for members in filter(None, thirds):
        low, high = min(lengths[n] for n in members), max(lengths[n] for n in members)
        groups[f"{low:,} to {high:,}" if low < high else f"{low:,}"] = members
    return groups


def _prefixes(names: Sequence[str]) -> dict[str, Sequence[str]]:
    """Corpora often put the genre first in a name: `bc/cctv/00/cctv_0005`, `XY_news_nasa`."""
    columns = zip(*(re.split("[/_]", name)[:-1] for name in names), strict=False)
    words = next((column for column in columns if len(set(column)) > 1), ())
    grouped = all(map(str.isalpha, words)) and len(words) >= 2 * len(set(words))
    return {PREFIX: words} if grouped else {}


class Judged(NamedTuple):
    """What is found in the clusters of one document."""

    verdicts: list[Verdict]
    errors: list[Error]
    clusters: Sequence[Sequence[Place]]
    of_items: list[Sequence[Sequence[Place]]]
    """For each item: the clusters that its verdict is about."""
    failure: str | None
    anchored: list[bool]


class Items:
    """A test split, ready to judge predictions."""

    def __init__(self, record: DatasetRecord, split: Split, scoring: Scoring) -> None:
        self.scoring = scoring
        self.record = record
        self.name = record.name
        self.split = split
        self.views = list(map(KeyDocument, split.entries))
        self.by_document = list(map(partial(judges_of, raw=split.raw), split.entries, self.views))
        self.judges = [judge for judges in self.by_document for judge in judges]
        distances = [judge.distance for judge in self.judges]
        self.distances = np.array(distances)
        self.works = np.array(record.works or range(len(split.entries)))
        """For each document, its text. The parts of a text are not independent."""
        of_items = np.repeat(self.works, [len(judges) for judges in self.by_document])
        _, self.work_of_item, self.sizes = np.unique(
            of_items, return_inverse=True, return_counts=True
        )
        labels = [set(gold.slices) for _, gold in split.examples]
        self.labels = set.intersection(*labels) if labels else set()
        """The slice labels that every item has."""
        self.bins = Bins.for_gold(distances)
        self.gold_bins = self.bins.gold_index(distances)
        self.gold_histogram = np.bincount(self.gold_bins, minlength=len(self.bins.labels))

    @cached_property
    def texts(self) -> list[tuple[int, str]]:
        """How each text starts, to find it in another dataset. Copies are numbered."""
        _, firsts = np.unique(self.works, return_index=True)
        seen: dict[str, count[int]] = defaultdict(count)
        starts = ("".join(self.split.documents[n].tokens[:200]) for n in firsts)
        return [(next(seen[start]), start) for start in starts]

    @cached_property
    def anchors(self) -> Anchors:
        return Anchors(self.judges)

    @cached_property
    def pools(self) -> dict[str, NDArray[np.bool_]]:
        """The items at each gold distance, with thin bins pooled."""
        pooled = self.bins.pooled(self.gold_histogram.tolist())
        return {label: np.isin(self.gold_bins, bins) for label, bins in pooled.items()}

    @cached_property
    def with_antecedent(self) -> NDArray[np.bool_]:
        return np.asarray(self.distances != NO_DISTANCE)

    @cached_property
    def antecedent_sentences(self) -> NDArray[np.int64]:
        """-1 for an item that has no antecedent."""
        found = ((judge.example.question.document, judge.antecedent) for judge in self.judges)
        return np.array([d.sentence_of(span.start) if span else -1 for d, span in found], np.int64)

    @cached_property
    def slices(self) -> dict[str, dict[str, list[int]]]:
        """The items that have each value of each label."""
        found: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        for index, example in enumerate(self.split.examples):
            for label, value in example.gold.slices.items():
                found[label][value].append(index)
        return {label: dict(sorted(values.items())) for label, values in found.items()}

    @cached_property
    def keys(self) -> list[Coreference]:
        return [view.key for view in self.views]

    @cached_property
    def repeated_spans(self) -> int:
        """How many mentions the scorer leaves out because an earlier chain has them."""
        both = zip(self.split.entries, self.views, strict=True)
        return sum(count_repeats(view.key.chains) for entry, view in both if entry.complete)

    @cached_property
    def document_groups(self) -> dict[str, Groups]:
        return document_groups(self.split.documents, self.record.labels)

    def same_as(self, other: "Items") -> bool:
        """Whether a score on these can be paired with one on the others."""
        if self.record.gold_mentions != other.record.gold_mentions:
            return False
        if self.works.tolist() != other.works.tolist():
            return False
        if self.record.test_sha256 == other.record.test_sha256:
            return True
        return upgrade.same_data(self.split, other.split, self.scoring)

    def share(self, hits: NDArray[Any], among: NDArray[np.bool_] | None = None) -> Sample:
        """From a whole number for each seed and item. `among` has the items that count."""
        works, sizes = self.work_of_item, self.sizes
        if among is not None:
            _, works, sizes = np.unique(works[among], return_inverse=True, return_counts=True)
            hits = hits[:, among]
        sums = [np.bincount(works, seed) for seed in hits]
        return Sample.share(np.array(sums, dtype=np.int64), sizes)

    def judge_document(
        self, number: int, prediction: Prediction, response: Coreference | None = None
    ) -> Judged:
        """`response` is the prediction's, if that has been made."""
        view, judges = self.views[number], self.by_document[number]
        predicted = view.predicted(prediction, response)
        errors = find_errors(self.split.entries[number], view, predicted, self.scoring)
        verdicts, of_items = _verdicts(judges, prediction, predicted)
        anchored = anchored_in(judges, of_items)
        return Judged(verdicts, errors, predicted.clusters, of_items, prediction.error, anchored)

    def judge_answer(self, number: int, prediction: Prediction) -> tuple[Verdict, bool | None]:
        """With whether it is right by anchored accuracy, if that is known without other items."""
        verdict = self.judges[number].verdict(prediction)
        return verdict, self.anchors.of_answer(number, prediction, verdict)


def _verdicts(
    judges: Sequence[Judge], prediction: Prediction, predicted: Predicted
) -> tuple[list[Verdict], list[Sequence[Sequence[Place]]]]:
    verdicts, of_items = [], []
    mentions = clusters = None
    for judge in judges:
        if judge.mentions is not mentions:
            mentions = judge.mentions
            clusters = mentions.group(predicted)
        verdicts.append(judge.verdict(prediction, clusters))
        of_items.append(judge.clusters(prediction, clusters))
    return verdicts, of_items
