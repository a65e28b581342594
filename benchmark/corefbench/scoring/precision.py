"""`--precision`: how much the seeds add to each interval, and how many more seeds to run."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from corefbench.scoring.cell import Cell
from corefbench.scoring.ranking import MEASURES
from corefbench.scoring.scores import Scores
from corefbench.scoring.spread import Spread
from corefbench.scoring.statistics import Sample, seed_margin
from corefbench.store.record import Precision, Run


class Reached(NamedTuple):
    """The widest seeds' part among a system's intervals."""

    system: str
    seeds: int
    points: float
    dataset: str
    measure: str


def samples_of(cell: Cell) -> dict[str, Sample]:
    """Every score of a cell that has an interval."""
    found = {name: measure(cell) for name, measure in MEASURES.items() if not cell.problem}
    return {name: sample for name, sample in found.items() if sample} | cell.samples


def reached(scores: Scores) -> Iterator[Reached]:
    """For each system that has several seeds."""
    for system in scores.systems:
        parts = [
            Reached(system.name, len(sample.values), _margin(sample.values.tolist()), i.name, name)
            for i in scores.datasets
            for name, sample in samples_of(scores.cells[system.name, i.name]).items()
            if len(sample.values) > 1
        ]
        if parts:
            yield max(parts, key=lambda part: part.points)


@dataclass
class Rounds:
    """Decides after each round of jobs. It looks at no difference between systems and no p."""

    score: Callable[[Run], Scores]
    _values: dict[str, dict[tuple[str, str], list[float]]] = field(default_factory=dict)
    """By system, then by dataset and measure: the score of each seed."""

    def more_seeds(self, latest: Run) -> dict[str, int]:
        """How many seeds each system should have next, given the jobs of the latest round."""
        precision = latest.record.precision
        assert precision
        jobs = sorted(latest.record.jobs, key=lambda job: job.seed)
        seeds = {job.system: job.seed + 1 for job in jobs if job.system in precision.systems}
        seeds = {name: count for name, count in seeds.items() if count < precision.max_seeds}
        if seeds:
            systems = [system for system in latest.record.systems if system.name in seeds]
            record = latest.record.model_copy(update={"systems": systems}, deep=True)
            self._add(self.score(replace(latest, record=record)))
        spreads = {
            # Where a seed failed, the scores have fallen behind, and there is no mean to sharpen.
            name: [values for values in self._values[name].values() if len(values) == count]
            for name, count in seeds.items()
        }
        return next_seeds(spreads, precision)

    def _add(self, scores: Scores) -> None:
        for (system, dataset), cell in scores.cells.items():
            found = self._values.setdefault(system, {})
            for measure, sample in samples_of(cell).items():
                found.setdefault((dataset, measure), []).extend(sample.values.tolist())


def next_seeds(scores: dict[str, list[list[float]]], precision: Precision) -> dict[str, int]:
    """`scores` has each system's scores, seed by seed. One that is precise enough is left out.

    The others get the same number where they can, so that their tests stay paired by seed.
    """
    needed, limits = {}, {}
    for system, by_measure in scores.items():
        widest = max(by_measure, key=_margin, default=None)
        if widest and _margin(widest) > precision.points and len(widest) < precision.max_seeds:
            # A spread from few seeds is rough, so a round at most doubles them. It also starts
            # the workers again, so it adds at least a fifth.
            limits[system] = min(2 * len(widest), precision.max_seeds)
            counts, sd = range(math.ceil(1.2 * len(widest)), limits[system]), Spread(widest).sd
            enough = (count for count in counts if seed_margin(sd, count) <= precision.points)
            needed[system] = next(enough, limits[system])
    return {system: min(max(needed.values()), limit) for system, limit in limits.items()}


def _margin(values: Sequence[float]) -> float:
    return seed_margin(Spread(list(values)).sd, len(values))
