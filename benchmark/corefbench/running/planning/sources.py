"""Open a dataset that the user names, and load its splits."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from corefbench.data.annotation import Annotated, Split
from corefbench.data.documents import Document
from corefbench.data.scoring import Scoring
from corefbench.errors import CorefbenchError, unknown
from corefbench.formats.annotating import with_document
from corefbench.metrics.conventions import Asked, scoring_of_split
from corefbench.plugins import registry
from corefbench.plugins.base import Dataset
from corefbench.plugins.facts import DatasetFacts
from corefbench.plugins.registry import (
    DATASETS,
    PluginError,
    is_plugin_file,
    parse_options,
    summary,
)
from corefbench.plugins.secrets import known_secrets, secrets_in
from corefbench.running.defaults import DEFAULTS
from corefbench.running.planning.hashed import Hashed
from corefbench.running.planning.userdata import Files
from corefbench.running.workers.guard import call_plugin


@dataclass(frozen=True, eq=False)
class Loaded:
    """A dataset in plain values, since a plugin's code runs only in a process of its own."""

    name: str
    source: str
    about: dict[str, Any]
    """What the run's record repeats: its summary, options, licence, credit and the like."""
    secrets: list[str]
    names: tuple[str, ...]
    """Of all its splits."""
    splits: dict[str, Split]
    """Those that were asked for."""
    works: dict[Document, str]
    """The text that each is a part of, where its id does not say."""
    labels: dict[str, dict[Document, str]]
    files: bool = False
    """It is the user's files, and no plugin."""
    corpora: Sequence[str] = ()
    """The CorefUD corpora that those files are of."""
    official_folds: Sequence[dict[str, Any]] = ()
    with_measures: registry.Source | None = None
    """The plugin, if it has measures of its own."""
    bibtex: str = ""
    texts_of: str = ""
    scoring: Scoring | None = None
    """The one that it declares."""

    def split(self, name: str) -> Split:
        if name not in self.names:
            if self.files and Path(self.source).is_dir():
                of = f" of {self.name}" if self.name in self.corpora else ""
                hint = "; to score its dev files, add --split dev" if "dev" in self.names else ""
                raise CorefbenchError(
                    f"{self.source}: no file's name says that it is {name} data{of}{hint}"
                )
            raise unknown(f"{self.name} split", name, self.names)
        return self.splits[name]

    def work_of(self, entry: Annotated) -> str:
        return self.works.get(entry.document, entry.document.id)

    @property
    def unsplit(self) -> bool:
        return self.files and self.names == ("test",)

    @cached_property
    def train(self) -> Hashed | None:
        if "train" not in self.names:
            return None
        return Hashed(replace(self.splits["train"], dev=self.splits.get("dev")))

    def training_data(self) -> Hashed:
        """What `--train-on` trains on: the training split, or all of a user's unsplit files."""
        if self.unsplit:
            if self.splits["test"].raw:
                raise CorefbenchError(f"cannot train on {self.name}: raw text has no annotation")
            return Hashed(self.splits["test"])
        if self.train is None:
            raise CorefbenchError(f"cannot train on {self.name}: it has no training split")
        return self.train

    def for_tuning(self, train: Hashed, asked: Asked) -> Hashed:
        """Its training data with its own scoring, whichever dataset the model is tested on."""
        own = scoring_of_split(train.split, self.scoring)
        return train.scored_by(asked.choose(own, [self.name]).scoring)


TRAINING = ("train", "dev")
_RECORDED = {"licence", "credit", "caveat", "main_measure", "guidelines"}


def open_source(
    source: registry.Source,
    given: dict[str, Any] | None = None,
    name: str = "",
    splits: Sequence[str] | None = None,
    timeout: float | None = None,
    word_column: int | None = None,
    language: str = "",
    corpus: str = "",
) -> Loaded:
    """A registered name, a plugin's file or class, or a file or folder of data.

    It loads those of `splits` that the dataset has, or else all. A plugin loads them in one call,
    because its splits may come from one shuffle.
    """
    name, given, plugin = name or str(source), given or {}, source
    if isinstance(source, str) and source not in DATASETS.names() and not is_plugin_file(source):
        path = Path(source).expanduser()
        if path.is_file() and path.suffix.lower() in DEFAULTS.openers:
            plugin, given = DEFAULTS.openers[path.suffix.lower()], {"path": str(path), **given}
        elif path.exists():
            parse_options(name, Files, given)
            files = Files(path, word_column, language, corpus)
            wanted = None if files.splits == ("test",) else splits
            return replace(_load(files, name, source, wanted), files=True, corpora=files.corpora)
        elif path.suffix or "/" in source:
            raise CorefbenchError(f"{source}: no such file or folder")
    load = partial(_load_plugin, plugin, given, name, str(source), splits)
    try:
        loaded = call_plugin(DATASETS, plugin, load, timeout)
    except PluginError as error:
        known_secrets().add_unknown(name)
        raise PluginError(f"the dataset {name} failed: {error}") from error
    known_secrets().add(loaded.secrets)
    return replace(loaded, about=known_secrets().hide_in(loaded.about))


def _load_plugin(
    plugin: registry.Source,
    given: dict[str, Any],
    name: str,
    source: str,
    splits: Sequence[str] | None,
) -> Loaded:
    kind = DATASETS.load(plugin)
    dataset = kind(parse_options(name, kind, given))
    loaded = _load(dataset, name, source, splits)
    return replace(loaded, with_measures=plugin if kind.measures else None)


def _load(dataset: Dataset, name: str, source: str, wanted: Sequence[str] | None) -> Loaded:
    facts = DatasetFacts.of(name, dataset)
    names = facts.splits
    splits = {
        split: Split(tuple(_checked(entry, facts) for entry in dataset.load(split)))
        for split in dict.fromkeys(names if wanted is None else wanted)
        if split in names
    }
    works = {}
    labels: dict[str, dict[Document, str]] = {}
    for entry in (entry for split in splits.values() for entry in split.entries):
        if (work := str(dataset.work_of(entry.document))) != entry.document.id:
            works[entry.document] = work
        for label, value in dataset.document_labels(entry.document).items():
            labels.setdefault(str(label), {})[entry.document] = str(value)
    about = {
        "summary": summary(type(dataset)),
        **facts.model_dump(include=_RECORDED),
        "options": dataset.options.model_dump(mode="json"),
    }
    secrets = list(secrets_in(dataset.options.model_dump()))
    return Loaded(
        name,
        source,
        about,
        secrets,
        names,
        splits,
        works,
        labels,
        official_folds=facts.official_folds,
        bibtex=facts.bibtex,
        texts_of=facts.texts_of,
        scoring=facts.scoring,
    )


def _checked(entry: object, facts: DatasetFacts) -> Annotated:
    if not isinstance(entry, Annotated):
        raise PluginError(f"load gave a {type(entry).__name__}; make each entry with annotate")
    return with_document(entry, guidelines=facts.guidelines) if facts.guidelines else entry
