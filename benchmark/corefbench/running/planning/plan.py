"""Turn settings into systems and data, refusing what is wrong before any work starts."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Protocol

from corefbench.errors import CorefbenchError, unknown
from corefbench.formats.folders import corpora_in, data_files
from corefbench.formats.reading import readings
from corefbench.metrics.conventions import EVERY, by_dataset
from corefbench.plugins.registry import DATASETS, SYSTEMS, Pickled, PluginError, Source
from corefbench.plugins.secrets import known_secrets
from corefbench.running.planning.floors import floors_beside, is_floor
from corefbench.running.planning.hashed import Hashed
from corefbench.running.planning.overlap import pretrained_on, seen_by
from corefbench.running.planning.prediction_systems import systems_from_files
from corefbench.running.planning.sources import TRAINING, Loaded, open_source
from corefbench.running.planning.splits import (
    PlannedDataset,
    asking_about,
    check_official,
    cross_validate,
    hold_out,
    pool_folds,
)
from corefbench.running.planning.systems import PlannedSystem, plan_system, variants
from corefbench.running.planning.userdata import check_all_named
from corefbench.running.settings import Settings, split_label
from corefbench.store.record import MACRO, Precision


class _Load(Protocol):
    def __call__(
        self, name: str, source: Source, splits: Sequence[str] | None, /, **fold: Any
    ) -> Loaded: ...


_log = logging.getLogger("corefbench")
FEWEST_SEEDS = 5
"""Under --precision. Fewer can agree by chance, which would end the run too early."""


@dataclass(frozen=True)
class Plan:
    systems: list[PlannedSystem]
    datasets: list[PlannedDataset]
    failed_datasets: dict[str, str]
    """The error of each dataset plugin that crashed or hung."""
    data_bibtex: dict[str, str]
    """By dataset, for all that were loaded."""
    precision: Precision | None = None


def plan(settings: Settings, classes: Mapping[str, Pickled]) -> Plan:
    """`classes` has the plugins that the caller gave as classes, by their names in `settings`."""
    reserved = SYSTEMS.names()
    named = _labelled("system", settings.systems, reserved, classes)
    sources = _labelled("dataset", settings.datasets, DATASETS.names(), classes)
    corpora = _corpora(sources, by_dataset(settings.scoring).get(EVERY) == "crac")
    sources = _by_corpus(sources, corpora)
    systems = [
        plan_system(label, source, given, settings)
        for name, source in named.items()
        for label, given in variants(name, settings.set.get(name, {}), settings.sweep.get(name, {}))
    ]
    known = [*named, *sources]
    if settings.train_on:
        known.append(split_label(settings.train_on)[0])
    _check_names(settings, known, [*named], [system.record.name for system in systems])
    from_files = [label.partition("@")[0] for label in settings.predictions]
    reading = readings(
        [*known, *from_files], settings.clusters_key, settings.offsets, settings.word_column
    )

    if settings.baseline and settings.baseline not in (
        compared := [*(system.record.name for system in systems), *from_files]
    ):
        raise unknown("baseline", settings.baseline, set(compared))

    data_bibtex = {}

    def load(name: str, source: Source, splits: Sequence[str] | None, /, **fold: Any) -> Loaded:
        given, column = settings.set.get(name, {}) | fold, reading[name].word_column
        corpus = name if any(name in names for names in corpora.values()) else ""
        loaded = open_source(
            source, given, name, splits, settings.timeout, column, settings.language, corpus
        )
        data_bibtex[name] = loaded.bibtex
        return loaded

    opened, failed = _open(settings, sources, load)
    training = _training(settings, sources, opened, load)
    folders = {name: label for label, names in corpora.items() for name in names}
    datasets = list(_datasets(settings, sources, opened, training, load, folders))
    trains_on = [training[0]] if training else []
    settings.asked.check_names([*sources, *corpora, *trains_on, *(d.name for d in datasets)])
    if MACRO in opened and len(opened) > 1:
        raise CorefbenchError(f"the name {MACRO!r} is the macro-average's; write NAME={MACRO}")
    if failed and settings.predictions:
        # Their files could otherwise be taken for answers to another dataset.
        raise CorefbenchError(next(iter(failed.values())))
    split = None if isinstance(settings.folds, int) else settings.split
    taken = [*named, *reserved]
    systems += systems_from_files(
        settings.predictions, datasets, split, taken, reading, settings.cores
    )
    for system in systems:
        if system.runnable and system.runnable.card:
            system.record.seen = seen_by(system.runnable.card, datasets)
        if system.runnable and (sets := system.runnable.facts.pretraining):
            scored = None if settings.folds else settings.split
            system.record.pretrained_on_scored = [
                d.name for d in datasets if any(pretrained_on(one, d, scored) for one in sets)
            ]
        system.record.floor = is_floor(system.record)
    precision = None
    if settings.precision:
        seeded = [s.record.name for s in systems if s.runnable and not s.record.deterministic]
        cap = settings.max_seeds
        precision = Precision(points=settings.precision, max_seeds=cap, systems=seeded)
        systems = [
            replace(s, seeds=min(max(s.seeds, FEWEST_SEEDS), cap)) if s.record.name in seeded else s
            for s in systems
        ]
    if bool(settings.systems) if settings.floors is None else settings.floors:
        systems += floors_beside(systems, datasets, settings)
    return Plan(systems, datasets, failed, data_bibtex, precision)


def _check_names(
    settings: Settings, known: list[str], systems: list[str], labels: list[str]
) -> None:
    if strange := settings.set.keys() - set(known):
        raise unknown("system or dataset of this run", min(strange), known)
    if strange := settings.sweep.keys() - set(systems):
        raise unknown("system to sweep", min(strange), systems)
    if any(known_secrets().hide(label) != label for label in set(labels) - set(systems)):
        raise CorefbenchError("a secret cannot be swept: its value would name the system")


def _labelled(
    kind: str, entries: list[str], registered: list[str], classes: Mapping[str, Pickled]
) -> dict[str, Source]:
    sources: dict[str, Source] = {}
    for name, source in map(split_label, entries):
        if name in sources or (name in registered and (name != source or source in classes)):
            raise CorefbenchError(
                f"the name {name!r} is taken by another {kind}; give it its own: NAME={source}"
            )
        sources[name] = classes.get(source, source)
    return sources


def _corpora(sources: dict[str, Source], shared_task: bool) -> dict[str, list[str]]:
    """The corpora of each source that is a folder of CorefUD files.

    A folder of one keeps the name that the user gave it, unless the run is the shared task's.
    """
    found = {}
    for name, source in sources.items():
        if isinstance(source, str) and source not in DATASETS.names():
            files = data_files(Path(source).expanduser())
            corpora = corpora_in(files)
            if len(corpora) > 1 or (corpora and shared_task):
                check_all_named(files)
                found[name] = corpora
    return found


def _by_corpus(sources: dict[str, Source], corpora: dict[str, list[str]]) -> dict[str, Source]:
    separate: dict[str, Source] = {}
    for label, source in sources.items():
        for name in corpora.get(label, [label]):
            if name in separate:
                raise CorefbenchError(f"{name} is in both {separate[name]} and {source}; give one")
            separate[name] = source
    return separate


def _open(
    settings: Settings, sources: dict[str, Source], load: _Load
) -> tuple[dict[str, Loaded], dict[str, str]]:
    """A plugin's fault loses only its own dataset, unless no other is left."""
    opened: dict[str, Loaded] = {}
    failed: dict[str, str] = {}
    training = split_label(settings.train_on)[0] if settings.train_on else None
    for name, source in sources.items():
        # A dataset without a development split gives the end of its training split instead.
        trains = training in (None, name) or settings.split == "dev"
        splits = [settings.split, *TRAINING] if trains else [settings.split]
        try:
            opened[name] = load(name, source, None if isinstance(settings.folds, int) else splits)
        except PluginError as error:
            if len(failed) + 1 == len(sources) or name == training:
                raise
            failed[name] = known_secrets().hide(str(error))
            _log.warning("%s", failed[name])
    return opened, failed


def _training(
    settings: Settings, sources: dict[str, Source], opened: dict[str, Loaded], load: _Load
) -> tuple[str, Hashed] | None:
    """The name and the data of `--train-on`. Under `--split dev` it has no development split."""
    if not settings.train_on:
        return None
    name, source = split_label(settings.train_on)
    if name in sources and not _names_the_same(source, str(sources[name])):
        raise CorefbenchError(
            f"the name {name!r} is taken by another dataset; give it its own: "
            f"--train-on NAME={source}"
        )
    loaded = opened.get(name) or load(name, source, TRAINING)
    train = loaded.training_data()
    if settings.split == "dev" and not loaded.unsplit:
        train = hold_out(loaded, "dev", None, None).folds[0].train or train
    return name, loaded.for_tuning(train, settings.asked)


def _datasets(
    settings: Settings,
    sources: dict[str, Source],
    opened: dict[str, Loaded],
    training: tuple[str, Hashed] | None,
    load: _Load,
    folders: Mapping[str, str],
) -> Iterator[PlannedDataset]:
    """`folders` has the name of the folder that each CorefUD corpus is in."""
    raw = [name for name, origin in opened.items() if any(s.raw for s in origin.splits.values())]
    if raw and (settings.folds or settings.mentions == "gold"):
        flag = "--folds" if settings.folds else "--mentions gold"
        raise CorefbenchError(f"{flag} needs annotation, and {raw[0]} is raw text")
    if not raw and (settings.pronouns or settings.judgements):
        flag = "--pronouns" if settings.pronouns else "--judgements"
        raise CorefbenchError(f"{flag} is for raw text, and every dataset here is annotated")
    for name, origin in opened.items():
        if name in raw:
            origin = asking_about(origin, settings.pronouns)
        if settings.folds == "official":
            check_official(origin, settings.set.get(name, {}))
            splits = [settings.split, *TRAINING]
            folds = [load(name, sources[name], splits, **fold) for fold in origin.official_folds]
            dataset = pool_folds(folds, settings.split, settings.limit)
        elif settings.folds:
            if origin.official_folds:
                _log.warning(
                    "--folds %d deals folds of its own, so its scores on %s are not comparable "
                    "with published figures; for its makers' folds, give --folds official",
                    settings.folds,
                    name,
                )
            dataset = cross_validate(origin, settings.limit, settings.folds)
        else:
            dataset = hold_out(origin, settings.split, settings.limit, training)
        gold = {name: settings.mentions == "gold"}
        if settings.mentions == "both" and dataset.test.split.complete:
            gold = {f"{name}+gold": True} | gold
        for label, given in gold.items():
            names = [label, name, folders.get(name, name)]
            choice = settings.asked.choose(dataset.own_choice, names)
            scored = dataset.scored_as(choice, own_training=training is None)
            yield replace(scored, name=label, gold_mentions=given)


def _names_the_same(given: str, source: str) -> bool:
    """`given` may also be the label that the run gave to `source`."""
    is_label = "/" not in given and given not in DATASETS.names() and not Path(given).exists()
    return is_label or Path(given).resolve() == Path(source).resolve()
