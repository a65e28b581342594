"""The scores of a whole run."""

from dataclasses import dataclass, field, fields, replace
from functools import cached_property, partial
from typing import Any

from corefbench.metrics.conventions import Scoring, signature_of
from corefbench.parallel import results_of
from corefbench.scoring.answer_key import Items
from corefbench.scoring.cell import Cell, unlike_the_key
from corefbench.scoring.macro_average import Macro, macro_average, macro_groups
from corefbench.scoring.outputs import judge_outputs
from corefbench.scoring.pronouns import RawText
from corefbench.scoring.ranking import (
    TITLES,
    Comparison,
    RankedGroup,
    Ranking,
    compare_all,
    ranked_groups,
    sample_of,
)
from corefbench.scoring.statistics import Sample
from corefbench.store.record import MACRO, Run, SystemRecord


@dataclass(frozen=True)
class Scores:
    run: Run
    datasets: list[Items]
    """Those that have gold."""
    cells: dict[tuple[str, str], Cell]
    """By system and dataset."""
    aside: list[Cell]
    """The floors that the user did not name."""
    raw_texts: list[RawText] = field(default_factory=list)
    _rankings: dict[tuple[str, str], Ranking] = field(default_factory=dict)
    _groups: dict[tuple[str, str], list[RankedGroup]] = field(default_factory=dict)
    _leans: dict[str, dict[str, Comparison]] = field(default_factory=dict)

    @property
    def systems(self) -> list[SystemRecord]:
        return [system for system in self.run.record.systems if not system.aside]

    @cached_property
    def all_cells(self) -> dict[tuple[str, str], Cell]:
        """With those on raw text, which have no scores."""
        raw = (cell for text in self.raw_texts for cell in text.cells)
        return self.cells | {(cell.system.name, cell.items.name): cell for cell in raw}

    @property
    def signature(self) -> str:
        return signature_of(items.scoring for items in self.datasets)

    @cached_property
    def macro(self) -> Macro | None:
        record = self.run.record
        return macro_average(self.datasets, self.cells, record.baseline, [*record.failed_datasets])

    def scored(self, items: Items) -> list[Cell]:
        """The systems that have scores on a dataset."""
        return [c for c in self.cells.values() if c.items is items and c.status == "ok"]

    def floors(self, items: Items) -> list[Cell]:
        cells = [*self.scored(items), *(c for c in self.aside if c.items is items)]
        return [c for c in cells if c.system.floor and c.status == "ok"]

    def main_measure(self, items: Items) -> str:
        """What a dataset's ranking goes by: the first of these that a system has."""
        offered = [m for m in self.run.record.measures if m.dataset == items.name and m.main_title]
        preferred = [
            items.record.main_measure,
            *(measure.name for measure in offered if measure.own),
            "conll",
            *(measure.name for measure in offered),
            "anchored_accuracy" if items.split.complete else "accuracy",
        ]
        cells = self.scored(items)
        found = (m for m in preferred if any(sample_of(cell, m) for cell in cells))
        return next(found, "conll" if items.split.complete and not cells else "accuracy")

    def measures(self, items: Items) -> list[str]:
        """Those that the dataset's systems are ranked and tested by."""
        cells, measures = self.scored(items), ["accuracy", "conll"]
        if items.split.complete:
            measures.append("anchored_accuracy")
        if unlike_the_key(cells):
            measures.append("conll_without_singletons")
        measures = list(dict.fromkeys([*measures, self.main_measure(items)]))
        return [m for m in measures if any(sample_of(cell, m) for cell in cells)]

    def title(self, measure: str) -> str:
        """What a sentence calls it."""
        offered = {m.name: m.main_title for m in self.run.record.measures if m.main_title}
        return (offered | TITLES)[measure]

    def groups(self, items: Items, measure: str) -> list[RankedGroup]:
        """One for each group of the ranking."""
        if (items.name, measure) not in self._groups:
            floors = Ranking.of(self.floors(items), measure)
            self._groups[items.name, measure] = ranked_groups(self.ranking(items, measure), floors)
        return self._groups[items.name, measure]

    def macro_groups(self, measure: str = "conll") -> list[RankedGroup]:
        if not self.macro:
            return []
        if (MACRO, measure) not in self._groups:
            floors = [self.floors(items) for items in self.macro.corpora]
            self._groups[MACRO, measure] = macro_groups(self.macro, self.cells, floors, measure)
        return self._groups[MACRO, measure]

    def ranking(self, items: Items, measure: str = "accuracy") -> Ranking:
        if (items.name, measure) not in self._rankings:
            self._rankings[items.name, measure] = Ranking.of(
                self.scored(items), measure, self.run.record.baseline
            )
        return self._rankings[items.name, measure]

    def seeded(self, items: Items) -> dict[str, Sample]:
        """The systems that have several seeds, by the dataset's main measure."""
        samples = self.ranking(items, self.main_measure(items)).samples
        return {system: sample for system, sample in samples.items() if len(sample.values) > 1}

    def leans(self, items: Items) -> dict[str, Comparison]:
        """By system: the percentage of items answered too near, minus that answered too far."""
        if items.name not in self._leans:
            tests = [(c.system.name, "", c.lean, None) for c in self.scored(items) if items.judges]
            self._leans[items.name] = {lean.a: lean for lean in compare_all(tests)}
        return self._leans[items.name]


@dataclass
class Cells:
    """Those of one run. Each is judged once, which may be while other jobs still run."""

    scorings: dict[str, Scoring] = field(default_factory=dict)
    """By dataset, for those that are to be scored otherwise than the run's record says."""
    _items: dict[str, Items] = field(default_factory=dict)
    _cells: dict[tuple[str, str], Cell] = field(default_factory=dict)

    def items(self, run: Run, dataset: str) -> Items:
        if dataset not in self._items:
            record = next(record for record in run.record.datasets if record.name == dataset)
            scoring = self.scorings.get(dataset) or run.record.scoring_of(dataset)
            self._items[dataset] = Items(record, run.tests[dataset], scoring)
        return self._items[dataset]

    def judge(self, run: Run, system: str, dataset: str) -> Cell:
        if (system, dataset) not in self._cells:
            self._cells[system, dataset] = _judged(run, self._unjudged(run, system, dataset))
        return self._cells[system, dataset]

    def judge_chains(self, run: Run, cores: int) -> None:
        """Several at once. Single items are judged faster than their verdicts could be sent."""
        waiting = [
            self._unjudged(run, system.name, dataset.name)
            for dataset in run.record.datasets
            for system in run.record.systems
            if run.tests[dataset.name].complete and (system.name, dataset.name) not in self._cells
        ]
        tokens = sum(len(cell.jobs) * cell.items.split.tokens for cell in waiting)
        calls = [partial(_scores_of, run, cell) for cell in waiting]
        for cell, scores in zip(waiting, results_of(calls, tokens, cores), strict=True):
            self._cells[cell.system.name, cell.items.name] = replace(cell, **scores)

    def _unjudged(self, run: Run, system: str, dataset: str) -> Cell:
        record = next(record for record in run.record.systems if record.name == system)
        jobs = [job for job in run.record.jobs if (job.system, job.dataset) == (system, dataset)]
        return Cell(record, self.items(run, dataset), jobs)


def _judged(run: Run, cell: Cell) -> Cell:
    return judge_outputs(cell.system, cell.items, cell.jobs, map(run.output, cell.jobs))


def _scores_of(run: Run, cell: Cell) -> dict[str, Any]:
    """The fields that judging fills in."""
    judged = _judged(run, cell)
    filled = {one.name for one in fields(Cell)} - {"system", "items", "jobs"}
    return {name: getattr(judged, name) for name in filled}


def score_run(run: Run, early: Cells | None = None, cores: int = 1) -> Scores:
    judged = early or Cells()
    judged.judge_chains(run, cores)
    every = [judged.items(run, dataset.name) for dataset in run.record.datasets]
    datasets = [items for items in every if not items.split.raw]
    systems = [system.name for system in run.record.systems if not system.aside]
    raw = [
        RawText(items, [judged.judge(run, system, items.name) for system in systems])
        for items in every
        if items.split.raw
    ]
    cells = [
        judged.judge(run, s.name, items.name) for s in run.record.systems for items in datasets
    ]
    named = {(c.system.name, c.items.name): c for c in cells if not c.system.aside}
    return Scores(run, datasets, named, [cell for cell in cells if cell.system.aside], raw)
