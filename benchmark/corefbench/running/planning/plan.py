"""Turn settings into systems and data, refusing what is wrong before any work starts."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from corefbench.errors import CorefbenchError, unknown
from corefbench.formats.reading import Reading, readings
from corefbench.plugins.registry import (
    DATASETS,
    SYSTEMS,
)
from corefbench.running.planning.outside_systems import outside_systems
from corefbench.running.planning.sources import open_source
from corefbench.running.planning.splits import PlannedDataset, cross_validate, hold_out
from corefbench.running.planning.systems import PlannedSystem, plan_system
from corefbench.running.settings import Settings, split_label
from corefbench.store.record import FLOORS


def plan(settings: Settings) -> tuple[list[PlannedSystem], list[PlannedDataset]]:
    named = _labelled("system", settings.systems, SYSTEMS.names())
    sources = _labelled("dataset", settings.datasets, DATASETS.names())
    lender = split_label(settings.train_on)[0] if settings.train_on else None
    known = [*named, *sources, *filter(None, [lender])]
    systems = [
        plan_system(name, source, settings.set.get(name, {}), settings.seeds, settings.timeout)
        for name, source in named.items()
    ]
    for name in sorted(settings.set.keys() - set(known)):
        raise unknown("system or dataset of this run", name, known)
    outside = [label.partition("@")[0] for label in settings.predictions]
    reading = readings(
        [*known, *outside], settings.clusters_key, settings.offsets, settings.word_column
    )
    datasets = list(_datasets(settings, sources, reading))
    systems += outside_systems(settings.predictions, datasets, [*named, *SYSTEMS.names()], reading)
    for name in FLOORS if settings.floors else ():
        if name not in named:
            floor = plan_system(name, name, {}, seeds=1)
            systems.append(replace(floor, record=floor.record.model_copy(update={"aside": True})))
    return systems, datasets


def _labelled(kind: str, entries: list[str], registered: list[str]) -> dict[str, str]:
    sources: dict[str, str] = {}
    for name, source in map(split_label, entries):
        if name in sources or (name != source and name in registered):
            raise CorefbenchError(
                f"the name {name!r} is taken by another {kind}; give it its own: NAME={source}"
            )
        sources[name] = source
    return sources


def _datasets(
    settings: Settings, sources: dict[str, str], reading: dict[str, Reading]
) -> Iterator[PlannedDataset]:
    opened = {
        name: open_source(
            s, settings.set.get(name), name, reading[name].word_column, settings.language
        )
        for name, s in sources.items()
    }
    lent = None
    if settings.train_on:
        name, source = split_label(settings.train_on)
        if name in sources and not _names_the_same(source, sources[name]):
            raise CorefbenchError(
                f"the name {name!r} is taken by another dataset; give it its own: "
                f"--train-on NAME={source}"
            )
        lender = opened.get(name) or open_source(
            source, settings.set.get(name), name, reading[name].word_column, settings.language
        )
        lent = name, lender.lend()
    for origin in opened.values():
        if settings.folds:
            dataset = cross_validate(origin, settings.limit, settings.folds)
        else:
            dataset = hold_out(origin, settings.limit, lent)
        if settings.mentions == "both" and dataset.test.split.complete:
            yield replace(dataset, name=f"{dataset.name}+gold", gold_mentions=True)
        yield replace(dataset, gold_mentions=settings.mentions == "gold")


def _names_the_same(given: str, source: str) -> bool:
    """`given` may also be the label that the run gave to `source`."""
    is_label = "/" not in given and given not in DATASETS.names() and not Path(given).exists()
    return is_label or Path(given).resolve() == Path(source).resolve()
