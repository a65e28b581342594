"""Turn settings into systems and data, refusing what is wrong before any work starts."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from corefbench.errors import CorefbenchError, unknown
from corefbench.plugins.base import BaseSystem
from corefbench.plugins.registry import (
    DATASETS,
    SYSTEMS,
    BrokenPluginError,
    is_plugin_file,
    parse_options,
    summary,
)
from corefbench.running.planning.outside import read_predictions
from corefbench.running.planning.probe import import_failure
from corefbench.running.planning.sources import open_source
from corefbench.running.planning.splits import PlannedDataset, cross_validate, hold_out
from corefbench.running.settings import Settings, split_label
from corefbench.running.workers.job import build
from corefbench.store.keys import Code, digest, system_digest, trace
from corefbench.store.record import FLOORS, SystemRecord


@dataclass(frozen=True)
class PlannedSystem:
    record: SystemRecord
    system: BaseSystem | None = None
    """An instance to ask what the system needs. None when it is broken, and `error` says how."""
    error: str = ""
    given: dict[str, Any] = field(default_factory=dict)
    code: Code = field(default_factory=Code)
    seeds: int = 1
    ready: dict[str, dict[str, Any]] = field(default_factory=dict)
    """By dataset: predictions that were made elsewhere."""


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
    datasets = list(_datasets(settings, sources))
    systems += _outside(settings.predictions, datasets, [*named, *SYSTEMS.names()])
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


def plan_system(
    name: str, source: str, given: dict[str, Any], seeds: int | None, timeout: float | None = None
) -> PlannedSystem:
    known = is_plugin_file(source) or source in SYSTEMS.names()
    if known and (failure := import_failure(source, timeout)):
        return PlannedSystem(SystemRecord(name=name, source=source), error=failure.error)
    try:
        plugin = SYSTEMS.load(source)
    except BrokenPluginError as error:
        return PlannedSystem(SystemRecord(name=name, source=source), error=str(error))
    options = parse_options(name, plugin, given)
    try:
        code = trace(plugin)
        system = build(plugin, options)
        sha256 = system_digest(system, code)
    except Exception as error:
        kind = "" if isinstance(error, CorefbenchError) else f"{type(error).__name__}: "
        return PlannedSystem(SystemRecord(name=name, source=source), error=f"{kind}{error}")
    record = SystemRecord(
        name=name,
        source=source,
        summary=summary(plugin),
        options=options.model_dump(mode="json"),
        changed=sorted(k for k, v in options if v != plugin.Options.model_fields[k].default),
        candidates=getattr(system, "needs_candidates", False),
        pretrained_on=system.pretrained_on,
        deterministic=system.deterministic,
        versions=code.versions,
        sha256=sha256,
    )
    count = 1 if system.deterministic else seeds or system.seeds
    return PlannedSystem(record, system, given=given, code=code, seeds=count)


def _datasets(settings: Settings, sources: dict[str, str]) -> Iterator[PlannedDataset]:
    opened = {name: open_source(s, settings.set.get(name), name) for name, s in sources.items()}
    lent = None
    if settings.train_on:
        name, source = split_label(settings.train_on)
        if name in sources and not _names_the_same(source, sources[name]):
            raise CorefbenchError(
                f"the name {name!r} is taken by another dataset; give it its own: "
                f"--train-on NAME={source}"
            )
        lender = opened.get(name) or open_source(source, settings.set.get(name), name)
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


def _outside(
    files: dict[str, str], datasets: list[PlannedDataset], taken: list[str]
) -> Iterator[PlannedSystem]:
    by_name = {dataset.name: dataset for dataset in datasets}
    plain = [dataset for dataset in datasets if not dataset.gold_mentions] or datasets
    ready: dict[str, dict[str, dict[str, Any]]] = {}
    paths: dict[str, list[str]] = {}
    for label, file in files.items():
        name, at, dataset = label.partition("@")
        if name in taken:
            raise CorefbenchError(f"the name {name!r} is taken by a system; give {file} another")
        if not at and len(plain) > 1:
            raise CorefbenchError(
                f"say which dataset {file} answers: name one in --datasets, or write "
                f"--predictions {name}@{plain[0].name}={file}"
            )
        if at and dataset not in by_name:
            raise unknown("dataset of this run", dataset, by_name)
        answered = by_name[dataset] if at else plain[0]
        if not name or answered.name in ready.setdefault(name, {}):
            raise CorefbenchError(f"--predictions {label}={file} needs a name of its own")
        ready[name][answered.name] = read_predictions(Path(file).expanduser(), answered)
        paths.setdefault(name, []).append(file)
    for name, predictions in ready.items():
        record = SystemRecord(
            name=name,
            source=", ".join(paths[name]),
            summary=f"Predictions from {', '.join(paths[name])}.",
            pretrained_on="data that its file does not name",
            deterministic=True,
            sha256=digest(predictions),
        )
        yield PlannedSystem(record, ready=predictions)
