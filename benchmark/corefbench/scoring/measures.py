"""The scores that plugins compute from verdicts: installed measures, and a dataset's own."""

import logging
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import fmean
from typing import Any

from corefbench.data.annotation import Example
from corefbench.data.verdict import Verdict
from corefbench.errors import CorefbenchError
from corefbench.metrics import Counts, summarise
from corefbench.plugins.measure import Answered, Measure
from corefbench.plugins.registry import DATASETS, MEASURES, Registry, Source
from corefbench.scoring.items import Items
from corefbench.scoring.scores import Scores
from corefbench.store.record import MeasureRecord

Call = Callable[[Registry[Any], Source, Callable[[], Any]], Any]
"""Calls a function that runs a plugin's code, where that cannot end or hang the run."""
Answers = tuple[Sequence[Verdict], Mapping[int, Sequence[bool | None]]]
"""One seed's verdicts, and `Prediction.choices` by item."""

_TAKEN = {*summarise(Counts()), "conll_without_singletons", "pairs", "classified_pairs"}


@dataclass(frozen=True)
class _Origin:
    """An installed measure, or with `own` a dataset that may have measures."""

    source: Source
    own: bool = False

    @property
    def registry(self) -> Registry[Any]:
        return DATASETS if self.own else MEASURES

    def load(self) -> Sequence[type[Measure]]:
        if self.own:
            return DATASETS.load(self.source).measures
        return [MEASURES.load(self.source)]

    def needs(self) -> list[tuple[str, set[str]]]:
        """Each measure's name and slice labels."""
        for measure in (measures := self.load()):
            if not (isinstance(measure, type) and issubclass(measure, Measure)):
                raise CorefbenchError(f"{measure!r} is not a subclass of corefbench.Measure")
        return [(_name(measure), set(measure.slices)) for measure in measures]

    def apply(self, index: int, *arguments: Any) -> MeasureRecord:
        try:
            return apply_measure(self.load()[index], *arguments)
        except CorefbenchError:
            raise
        except Exception as error:
            # A built-in measure runs unguarded, and its fault should not lose the run either.
            raise CorefbenchError(f"{type(error).__name__}: {error}") from error


def apply_measure(
    measure: type[Measure],
    dataset: str,
    examples: Sequence[Example],
    systems: Mapping[str, Sequence[Answers]],
) -> MeasureRecord:
    """`systems` has the answers of each seed."""
    if _name(measure) in _TAKEN:
        raise CorefbenchError("its name is that of a cluster metric; give it another")
    scores = {}
    for system, seeds in systems.items():
        by_seed = [measure().score(_answered(examples, *answers)) for answers in seeds]
        means = {name: fmean(seed[name] for seed in by_seed) for name in by_seed[0]}
        scores[system] = {name: v if math.isfinite(v) else None for name, v in means.items()}
    columns = measure.columns or {name: name for found in scores.values() for name in found}
    return MeasureRecord(
        name=_name(measure),
        dataset=dataset,
        title=measure.title or _name(measure),
        about=measure.about,
        columns=dict(columns),
        decimals=dict(measure.decimals),
        scores=scores,
    )


def add_measures(scores: Scores, call: Call, own: Mapping[str, Source]) -> None:
    """Put the measures' scores in the run's record and in its cells.

    `own` has the plugin of each dataset that has measures of its own. The record keeps what is not
    computed again.
    """
    record = scores.run.record
    found = {(measure.dataset, measure.name): measure for measure in record.measures}
    judged = [items for items in scores.datasets if items.judges and scores.scored(items)]
    work = [(_Origin(name), judged) for name in MEASURES.names() if judged]
    work += [(_Origin(own[i.name], own=True), [i]) for i in judged if i.name in own]
    for origin, datasets in work:
        for measure in _measured(origin, datasets, scores, call):
            earlier = found.get((measure.dataset, measure.name))
            if origin.own or not (earlier and earlier.own):
                measure.own = origin.own
                found[measure.dataset, measure.name] = measure
    record.measures = list(found.values())
    for measure in record.measures:
        for system, values in measure.scores.items():
            cell = scores.cells.get((system, measure.dataset))
            if cell and measure.name not in _TAKEN:
                figures = {name: math.nan if v is None else v for name, v in values.items()}
                cell.metrics[measure.name] = figures


def _measured(
    origin: _Origin, datasets: Sequence[Items], scores: Scores, call: Call
) -> Iterator[MeasureRecord]:
    try:
        needs = call(origin.registry, origin.source, origin.needs)
    except CorefbenchError as error:
        # Without its slices, there is no telling which datasets it would apply to.
        logging.getLogger("corefbench").warning("no measure of %s: %s", origin.source, error)
        return
    for index, (name, labels) in enumerate(needs):
        for items in (items for items in datasets if labels <= items.labels):
            answers = {
                cell.system.name: list(zip(cell.verdicts, cell.choices, strict=True))
                for cell in scores.scored(items)
            }
            apply = partial(origin.apply, index, items.name, items.split.examples, answers)
            try:
                yield call(origin.registry, origin.source, apply)
            except CorefbenchError as error:
                yield MeasureRecord(name=name, dataset=items.name, error=str(error))


def _name(measure: type[Measure]) -> str:
    return measure.name or measure.__name__.lower()


def _answered(
    examples: Sequence[Example],
    verdicts: Sequence[Verdict],
    choices: Mapping[int, Sequence[bool | None]],
) -> list[Answered]:
    judged = enumerate(zip(examples, verdicts, strict=True))
    return [Answered(*example, verdict, choices.get(index)) for index, (example, verdict) in judged]
