"""One system's scores on one dataset, from what it gave for each seed."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from corefbench.data.prediction import OUTCOMES, Usage, Verdict
from corefbench.metrics import conll_f1
from corefbench.scoring.answer_key import Items
from corefbench.scoring.attention import Attention
from corefbench.scoring.clusters import (
    STRAY,
    ClusterScores,
    Scored,
    singleton_shares,
)
from corefbench.scoring.diagnosis import Diagnosis
from corefbench.scoring.distance import PredictedDistance, distances_of
from corefbench.scoring.statistics import Sample, Spread, by_text
from corefbench.scoring.trace import Trace
from corefbench.store.record import JobRecord, Status, SystemRecord

FIGURES = ("requests", "tokens_in", "tokens_out", "seconds", "cost")
MOST_REASONS = 6


@dataclass
class Spending:
    _sums: dict[str, float] = field(default_factory=dict)
    _unknown: set[str] = field(default_factory=set)
    _answered: Counter[tuple[str, str]] = field(default_factory=Counter)

    def add(self, used: Iterable[Usage]) -> None:
        for usage in used:
            for name in FIGURES:
                if (value := getattr(usage, name)) is None:
                    self._unknown.add(name)
                else:
                    self._sums[name] = self._sums.get(name, 0) + value
            if usage.model:
                self._answered[usage.model, usage.date] += usage.requests

    def totals(self) -> dict[str, Any] | None:
        """None if nothing was reported. A figure is None unless every request has it."""
        if not self._sums:
            return None
        models: dict[str, dict[str, Any]] = {}
        for (model, date), count in sorted(self._answered.items()):
            entry = models.setdefault(model, {"name": model, "requests": 0, "first_date": date})
            entry |= {"requests": entry["requests"] + count, "last_date": date}
        sums = {name: None if name in self._unknown else self._sums[name] for name in FIGURES}
        return sums | {"models": list(models.values())}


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
    """For cluster output: the errors that the scoring counts, by kind and type of mention."""
    unscored: dict[tuple[str, str], float] = field(default_factory=dict)
    """Likewise those that it overlooks, such as singletons that it drops."""
    diagnosis: Diagnosis | None = None
    alignment: dict[str, float] = field(default_factory=dict)
    """How many spans, given in characters, were widened to tokens or left unaligned."""
    asked: int = 0
    """How many questions or documents each seed was given."""
    spending: Spending = field(default_factory=Spending)
    failures: Counter[str] = field(default_factory=Counter)
    """How many questions or documents failed with each error, summed over seeds."""
    replies: list[list[str | None]] = field(default_factory=list)
    """By seed, then by question or document: the raw replies. Empty for a seed without any."""
    prompts: list[list[str | None]] = field(default_factory=list)
    """Likewise the prompts, as they were sent."""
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
        return Sample.of(by_text(self.clusters.without_singletons, self.items.works), conll_f1)

    @cached_property
    def distance(self) -> PredictedDistance:
        sentences = np.array([distances_of(seed) for seed in self.verdicts])
        return PredictedDistance(self.items.bins, self.items.distances, sentences)

    @property
    def lean(self) -> Sample:
        """The percentage answered too near minus that too far, of items with an antecedent."""
        counted = self.items.with_antecedent
        return self.items.share(self.distance.nearer, counted if counted.any() else None)

    @cached_property
    def outcomes(self) -> dict[str, float]:
        """Counts, like all others here, are means over seeds."""
        counts = Counter([verdict.outcome for seed in self.verdicts for verdict in seed])
        return {outcome: counts[outcome] / len(self.verdicts) for outcome in OUTCOMES}

    @cached_property
    def failure_reasons(self) -> dict[str, float]:
        """The commonest first. An error's reason is what stands before its first colon."""
        reasons: Counter[str] = Counter()
        for error, count in self.failures.items():
            reasons[error.partition(":")[0]] += count
        common = Counter(dict(reasons.most_common(MOST_REASONS)))
        if rest := reasons.total() - common.total():
            common["other reasons"] += rest
        return {reason: count / len(self.jobs) for reason, count in common.items()}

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


def unlike_the_key(cells: Sequence[Cell]) -> list[Cell]:
    """The systems that have singletons where the key has none, or none where it has some."""
    shares = [(cell, *singleton_shares(cell.clusters)) for cell in cells if cell.clusters]
    return [cell for cell, key, given in shares if (key > STRAY) != (given > STRAY)]
