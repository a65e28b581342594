"""Judge one system's predictions on one dataset, and summarise them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from corefbench.data.prediction import Output, Prediction
from corefbench.data.verdict import OUTCOMES, Verdict
from corefbench.scoring.clusters import ClusterScores, Scored, mean_of
from corefbench.scoring.items import Items, Judged
from corefbench.scoring.judging import Judge
from corefbench.scoring.official import official_scores
from corefbench.scoring.spread import Spread
from corefbench.scoring.statistics import Floats, Sample
from corefbench.store.record import JobRecord, Status, SystemRecord


@dataclass
class Cell:
    """One system on one dataset. It has scores only when every seed finished."""

    system: SystemRecord
    items: Items
    jobs: list[JobRecord]
    verdicts: list[list[Verdict]] = field(default_factory=list)
    """By seed, then by item."""
    attention: Spread | None = None
    last_hop: Spread | None = None
    argmax: Spread | None = None
    attended: NDArray[np.bool_] | None = None
    """By seed and item: whether some hop's argmax is the antecedent's sentence."""
    clusters: ClusterScores | None = None
    metrics: Scored = field(default_factory=dict)
    """The cluster metrics and the corpus's own, where they apply."""
    errors: dict[tuple[str, str], float] | None = None
    """For cluster output: errors by kind and type of mention."""
    alignment: dict[str, float] = field(default_factory=dict)
    """How many spans, given in characters, were widened to tokens or left unaligned."""
    first_seed: Sequence[Prediction] = ()
    """The predictions of seed 0, for the explorer."""

    def judge(self, outputs: Iterable[Output]) -> None:
        """`outputs` has one for each seed."""
        items, split, seeds = self.items, self.items.split, len(self.jobs)
        attention, official, chained = [], [], []
        alignment: Counter[str] = Counter()
        errors: Counter[tuple[str, str]] = Counter()
        seen: dict[tuple[int, bytes], Judged] = {}
        for output in outputs:
            predictions = output.predictions
            self.first_seed = self.first_seed or predictions
            if output.per == "question":
                verdicts = [j.verdict(p) for j, p in zip(items.judges, predictions, strict=True)]
                attention.append(_attention(items.judges, predictions))
            else:
                judged = list(items.judge_documents(predictions, seen))
                verdicts = [verdict for document in judged for verdict in document.verdicts]
                errors.update([error for document in judged for error in document.errors])
                chained.append(predictions)
            self.verdicts.append(verdicts)
            official.append(official_scores(items.labels, split.examples, verdicts, predictions))
            alignment["widened"] += sum([p.widened for p in predictions])
            alignment["unaligned"] += sum([p.unaligned for p in predictions])
        self.alignment = {count: n / seeds for count, n in alignment.items()}
        self.metrics = mean_of(official)
        if any(attention):
            credits = np.array([seed or [(0.0,) * 3] * len(items.judges) for seed in attention])
            total = sum(judge.antecedent is not None for judge in items.judges) or 1
            by_seed = 100 * credits.sum(axis=1).T / total
            self.attention, self.last_hop, self.argmax = map(Spread, by_seed.tolist())
            self.attended = credits[..., 2] == 1
        if chained:
            self.errors = {error: count / len(chained) for error, count in errors.items()}
        if chained and split.complete:
            self.clusters = ClusterScores.of(split.entries, items.works, chained)
            self.metrics |= self.clusters.summary

    @property
    def problem(self) -> JobRecord | None:
        return next((job for job in self.jobs if job.status != "ok"), None)

    @property
    def status(self) -> Status:
        return self.problem.status if self.problem else "ok"

    @cached_property
    def correct(self) -> NDArray[np.bool_]:
        return np.array([[v.outcome == "correct" for v in seed] for seed in self.verdicts])

    @cached_property
    def accuracy(self) -> Spread:
        return Spread((100 * self.correct.sum(axis=1) / self.correct.shape[1]).tolist())

    @cached_property
    def sample(self) -> Sample:
        return self.items.share(self.correct)

    @cached_property
    def distances(self) -> NDArray[np.int64]:
        return np.array([[v.distance for v in seed] for seed in self.verdicts])

    @cached_property
    def nearer(self) -> NDArray[np.int64]:
        """By seed and item: 1 where the choice is nearer than gold, and -1 where farther."""
        gold = self.items.distances
        return np.where((gold >= 0) & (self.distances >= 0), np.sign(gold - self.distances), 0)

    @cached_property
    def outcomes(self) -> dict[str, float]:
        """Counts, like all others here, are means over seeds."""
        counts = Counter([verdict.outcome for seed in self.verdicts for verdict in seed])
        return {outcome: counts[outcome] / len(self.verdicts) for outcome in OUTCOMES}

    @cached_property
    def predicted_bins(self) -> NDArray[np.int64]:
        return self.items.bins.index(self.distances)

    @cached_property
    def matrix(self) -> Floats:
        """Items by gold bin (rows) and predicted bin (columns)."""
        size = len(self.items.bins.labels)
        pairs = (self.items.gold_bins * size + self.predicted_bins).ravel()
        return np.bincount(pairs, minlength=size * size).reshape(size, size) / len(self.verdicts)

    @cached_property
    def histogram(self) -> Floats:
        size = len(self.items.bins.labels)
        return np.bincount(self.predicted_bins.ravel(), minlength=size) / len(self.verdicts)

    @property
    def total_variation(self) -> float:
        """The percentage of items that would have to change bin for the histograms to agree."""
        gaps = np.abs(self.histogram - self.items.gold_histogram)
        return float(50 * gaps.sum() / len(self.items.judges))

    def accuracy_on(self, items: Sequence[int] | NDArray[np.bool_]) -> float:
        return float(100 * self.correct[:, items].mean())

    @cached_property
    def accuracy_by_distance(self) -> dict[str, float]:
        gold = self.items.gold_bins
        labels = self.items.bins.labels
        return {labels[index]: self.accuracy_on(gold == index) for index in np.unique(gold)}


def _attention(
    judges: Sequence[Judge], predictions: Sequence[Prediction]
) -> list[tuple[float, float, float]]:
    """Each item's three credits, or nothing if the system gives no attention."""
    if not any(prediction.attention for prediction in predictions):
        return []
    both = zip(judges, predictions, strict=True)
    return [judge.attention_credit(prediction.attention or ()) for judge, prediction in both]
