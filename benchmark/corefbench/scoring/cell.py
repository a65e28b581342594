"""One system's scores on one dataset."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from corefbench.data.prediction import Prediction
from corefbench.data.verdict import OUTCOMES, Verdict
from corefbench.metrics import conll_f1
from corefbench.scoring.attention import Attention
from corefbench.scoring.clusters import ClusterScores, Scored
from corefbench.scoring.diagnosis import Diagnosis
from corefbench.scoring.items import Items
from corefbench.scoring.predicted_distance import PredictedDistance
from corefbench.scoring.spending import Spending
from corefbench.scoring.spread import Spread
from corefbench.scoring.statistics import Sample
from corefbench.scoring.trace import Trace
from corefbench.store.record import JobRecord, Status, SystemRecord


@dataclass
class Cell:
    """One system on one dataset. It has scores only when every seed finished."""

    system: SystemRecord
    items: Items
    jobs: list[JobRecord]
    verdicts: list[list[Verdict]] = field(default_factory=list)
    """By seed, then by item."""
    choices: list[dict[int, Sequence[bool | None]]] = field(default_factory=list)
    """By seed, then by item: what the partly readable rows of an answer file say."""
    anchored: list[list[bool]] = field(default_factory=list)
    """By seed, then by item: whether it is right by anchored accuracy."""
    samples: dict[str, Sample] = field(default_factory=dict)
    """The main score of each plugin's measure that has one."""
    attention: Attention | None = None
    clusters: ClusterScores | None = None
    metrics: Scored = field(default_factory=dict)
    """The cluster metrics and the corpus's own, where they apply."""
    errors: dict[tuple[str, str], float] | None = None
    """For cluster output: errors by kind and type of mention."""
    diagnosis: Diagnosis | None = None
    alignment: dict[str, float] = field(default_factory=dict)
    """How many spans, given in characters, were widened to tokens or left unaligned."""
    first_seed: Sequence[Prediction] = ()
    """The predictions of seed 0."""
    spending: Spending = field(default_factory=Spending)
    failures: Counter[str] = field(default_factory=Counter)
    """How many questions or documents failed with each error, summed over seeds."""
    replies: list[list[str | None]] = field(default_factory=list)
    """By seed, then by question or document: the raw replies. Empty for a seed without any."""
    traces: list[Trace] = field(default_factory=list)
    """By seed. A floor that the user did not name has none."""

    @property
    def problem(self) -> JobRecord | None:
        return next((job for job in self.jobs if job.status != "ok"), None)

    @property
    def status(self) -> Status:
        return self.problem.status if self.problem else "ok"

    @cached_property
    def correct(self) -> NDArray[np.bool_]:
        return np.array([[v.outcome == "correct" for v in seed] for seed in self.verdicts], bool)

    @cached_property
    def accuracy(self) -> Spread:
        return Spread((100 * self.correct.sum(axis=1) / self.correct.shape[1]).tolist())

    @cached_property
    def sample(self) -> Sample:
        return self.items.share(self.correct)

    @cached_property
    def anchored_sample(self) -> Sample | None:
        counted = self.items.anchors.counted
        return self.items.share(np.array(self.anchored), counted) if counted.any() else None

    @cached_property
    def conll_without_singletons(self) -> Sample | None:
        if self.clusters is None:
            return None
        by_document, counts = self.clusters.without_singletons, np.zeros_like(self.clusters.counts)
        np.add.at(counts.swapaxes(0, 1), self.items.works, by_document.swapaxes(0, 1))
        return Sample.of(counts, conll_f1)

    @cached_property
    def distance(self) -> PredictedDistance:
        sentences = np.array([[v.distance for v in seed] for seed in self.verdicts])
        return PredictedDistance(self.items, sentences)

    @cached_property
    def outcomes(self) -> dict[str, float]:
        """Counts, like all others here, are means over seeds."""
        counts = Counter([verdict.outcome for seed in self.verdicts for verdict in seed])
        return {outcome: counts[outcome] / len(self.verdicts) for outcome in OUTCOMES}

    def accuracy_on(self, items: Sequence[int] | NDArray[np.bool_]) -> float:
        return float(100 * self.correct[:, items].mean())

    @cached_property
    def accuracy_by_distance(self) -> dict[str, float]:
        gold = self.items.gold_bins
        labels = self.items.bins.labels
        return {labels[index]: self.accuracy_on(gold == index) for index in np.unique(gold)}

    @cached_property
    def pooled_accuracy(self) -> dict[str, Sample]:
        return {name: self.items.share(self.correct, p) for name, p in self.items.pools.items()}
