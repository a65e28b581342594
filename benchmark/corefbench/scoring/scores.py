"""The scores of a whole run."""

from dataclasses import dataclass, field
from functools import cached_property

from corefbench.scoring.cell import Cell
from corefbench.scoring.items import Items
from corefbench.scoring.macro import Macro, macro_average
from corefbench.scoring.outputs import judge_outputs
from corefbench.scoring.ranking import Comparison, Ranking, compare_all
from corefbench.store.record import Run, SystemRecord


@dataclass(frozen=True)
class Scores:
    run: Run
    datasets: list[Items]
    cells: dict[tuple[str, str], Cell]
    """By system and dataset."""
    aside: list[Cell]
    """The floors that the user did not name."""
    _rankings: dict[tuple[str, str], Ranking] = field(default_factory=dict)
    _leans: dict[str, dict[str, Comparison]] = field(default_factory=dict)

    @property
    def systems(self) -> list[SystemRecord]:
        return [system for system in self.run.record.systems if not system.aside]

    @cached_property
    def macro(self) -> Macro | None:
        record = self.run.record
        return macro_average(self.datasets, self.cells, record.baseline, [*record.failed_datasets])

    def scored(self, items: Items) -> list[Cell]:
        """The systems that have scores on a dataset."""
        return [c for c in self.cells.values() if c.items is items and c.status == "ok"]

    def floors(self, items: Items) -> list[Cell]:
        cells = [*self.scored(items), *(c for c in self.aside if c.items is items)]
        return [c for c in cells if c.system.floor and c.status == "ok" and items.judges]

    def ranking(self, items: Items, measure: str = "accuracy") -> Ranking:
        if (items.name, measure) not in self._rankings:
            self._rankings[items.name, measure] = Ranking.of(
                self.scored(items), measure, self.run.record.baseline
            )
        return self._rankings[items.name, measure]

    def leans(self, items: Items) -> dict[str, Comparison]:
        """By system: the percentage of items answered too near, minus that answered too far."""
        if items.name not in self._leans:
            tests = [
                (c.system.name, "", items.share(c.distance.nearer), None)
                for c in self.scored(items)
                if items.judges
            ]
            self._leans[items.name] = {lean.a: lean for lean in compare_all(tests)}
        return self._leans[items.name]


def score_run(run: Run) -> Scores:
    datasets = [
        Items(record, run.tests[record.name], run.scoring) for record in run.record.datasets
    ]
    cells = []
    for system in run.record.systems:
        for items in datasets:
            jobs = [
                j for j in run.record.jobs if (j.system, j.dataset) == (system.name, items.name)
            ]
            cells.append(judge_outputs(system, items, jobs, map(run.output, jobs)))
    named = {(c.system.name, c.items.name): c for c in cells if not c.system.aside}
    return Scores(run, datasets, named, [cell for cell in cells if cell.system.aside])
