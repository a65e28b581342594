"""Which systems differ on a dataset, and which cannot be told from the best."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

from corefbench.scoring.cell import Cell
from corefbench.scoring.statistics import LEVEL, Sample, difference_interval, holm, p_value

MEASURES: dict[str, Callable[[Cell], Sample | None]] = {
    "accuracy": lambda cell: cell.sample if cell.items.judges else None,
    "conll": lambda cell: cell.clusters.conll if cell.clusters else None,
}


@dataclass(frozen=True)
class Comparison:
    a: str
    b: str
    difference: float
    """`a` minus `b`, in points."""
    p: float
    p_adjusted: float
    interval: list[float] | None = None
    """The difference's 95% interval, which is not adjusted."""

    @property
    def significant(self) -> bool:
        return self.p_adjusted < LEVEL


def compare_all(pairs: Sequence[tuple[str, str, Sample, Sample | None]]) -> list[Comparison]:
    """Test a family of differences, with Holm's correction."""
    raw = [p_value(first, second) for _, _, first, second in pairs]
    tests = []
    for (a, b, first, second), p, adjusted in zip(pairs, raw, holm(raw), strict=True):
        difference = first.mean - (second.mean if second else 0)
        bounds = difference_interval(first, second)
        tests.append(Comparison(a, b, difference, p, adjusted, list(bounds) if bounds else None))
    return tests


@dataclass(frozen=True)
class Ranking:
    """The systems that have one measure on one dataset. Their tests are one family."""

    samples: dict[str, Sample]
    baseline: str | None = None
    """If given, each system is tested against this one alone."""

    @classmethod
    def of(cls, cells: Sequence[Cell], measure: str, baseline: str | None = None) -> "Ranking":
        found = {cell.system.name: MEASURES[measure](cell) for cell in cells}
        return cls({name: sample for name, sample in found.items() if sample}, baseline)

    @cached_property
    def comparisons(self) -> list[Comparison]:
        pairs: Iterable[tuple[str, str]] = ()
        if self.baseline is None:
            pairs = combinations(self.samples, 2)
        elif self.baseline in self.samples:
            pairs = [(name, self.baseline) for name in self.samples if name != self.baseline]
        return compare_all([(a, b, self.samples[a], self.samples[b]) for a, b in pairs])

    @property
    def testable(self) -> bool:
        return all(sample.testable for sample in self.samples.values())

    @cached_property
    def order(self) -> list[str]:
        return sorted(self.samples, key=lambda name: -self.samples[name].mean)

    @cached_property
    def top(self) -> list[str]:
        """The best system, and those that cannot be told from it, if that was tested."""
        if not self.testable or self.baseline:
            return self.order[:1]
        beaten = {
            name
            for c in self.comparisons
            if c.significant and self.order[0] in (c.a, c.b)
            for name in (c.a, c.b)
        }
        return self.order[:1] + [name for name in self.order[1:] if name not in beaten]

    @cached_property
    def marked(self) -> list[str]:
        """The systems that a table shows in bold: `top`, or those that beat the baseline."""
        if self.baseline:
            return [c.a for c in self.comparisons if c.significant and c.difference > 0]
        return self.top

    def level_with_best(self, system: str) -> bool | None:
        return None if self.baseline else system in self.top
