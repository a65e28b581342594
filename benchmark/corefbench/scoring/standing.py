"""Systems that were given the same, beside the best floor that was given no more."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from corefbench.scoring.cell import Cell
from corefbench.scoring.macro import Macro
from corefbench.scoring.ranking import Comparison, Ranking, compare_all, sample_of
from corefbench.scoring.statistics import Sample


@dataclass(frozen=True)
class Standing:
    ranking: Ranking
    systems: list[str]
    """One of the ranking's groups."""
    floors: Ranking

    @property
    def candidates(self) -> bool:
        return self.systems[0] in self.ranking.apart

    @cached_property
    def floor(self) -> str | None:
        fair = (n for n in self.floors.order if self.candidates or n not in self.floors.apart)
        return next(fair, None)

    @cached_property
    def floor_tests(self) -> dict[str, Comparison]:
        """Each system that is no floor itself, minus the best floor. They are one family."""
        if self.floor is None:
            return {}
        samples, floor = self.ranking.samples, self.floors.samples[self.floor]
        tested = [name for name in self.systems if name not in self.floors.samples]
        tests = compare_all([(name, self.floor, samples[name], floor) for name in tested])
        return {test.a: test for test in tests}

    @cached_property
    def unproven(self) -> list[str]:
        """The systems that do not beat the floor: significantly, wherever there is a test."""
        tests = self.floor_tests.values()
        return [t.a for t in tests if t.difference <= 0 or (t.interval and not t.significant)]


def standings_of(ranking: Ranking, floors: Ranking) -> list[Standing]:
    return [Standing(ranking, group, floors) for group in ranking.groups]


def macro_standings(
    macro: Macro,
    cells: Mapping[tuple[str, str], Cell],
    floors: Sequence[Sequence[Cell]],
    measure: str,
) -> list[Standing]:
    """`floors` has those of each corpus. One that lacks a corpus has no macro-average."""
    systems = {name: [cells[name, c] for c in macro.names] for name in macro.ranking.samples}
    by_floor: dict[str, list[Cell]] = {}
    for cell in (cell for corpus in floors for cell in corpus):
        by_floor.setdefault(cell.system.name, []).append(cell)

    def averages(rows: Mapping[str, Sequence[Cell]]) -> dict[str, Sample]:
        found = {n: [s for c in row if (s := sample_of(c, measure))] for n, row in rows.items()}
        return {n: Sample.average(s) for n, s in found.items() if len(s) == len(macro.corpora)}

    ranking = macro.ranking
    if measure != "conll":
        ranking = Ranking(averages(systems), ranking.baseline)
    return standings_of(ranking, Ranking(averages(by_floor)))
