"""Open a dataset that the user names, and load its splits."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from corefbench.data.annotation import Split
from corefbench.errors import CorefbenchError, unknown
from corefbench.plugins.base import Dataset
from corefbench.plugins.registry import DATASETS, is_plugin_file, parse_options
from corefbench.running.planning.hashed import Hashed
from corefbench.running.planning.userdata import Files


@dataclass(frozen=True, eq=False)
class Source:
    """An opened dataset."""

    name: str
    source: str
    dataset: Dataset

    def load(self, split: str) -> Split:
        if split not in self.dataset.splits:
            if isinstance(self.dataset, Files) and Path(self.source).is_dir():
                raise CorefbenchError(f"{self.source}: no file's name says that it is {split} data")
            raise unknown(f"{self.name} split", split, self.dataset.splits)
        return Split(tuple(self.dataset.load(split)))

    @cached_property
    def train(self) -> Hashed | None:
        if "train" not in self.dataset.splits:
            return None
        dev = self.load("dev") if "dev" in self.dataset.splits else None
        return Hashed(replace(self.load("train"), dev=dev))

    def lend(self) -> Hashed:
        """What `--train-on` trains on: the training split, or all of a user's unsplit files."""
        if isinstance(self.dataset, Files) and self.dataset.splits == ("test",):
            return Hashed(self.load("test"))
        if self.train is None:
            raise CorefbenchError(f"cannot train on {self.name}: it has no training split")
        return self.train


def open_source(
    source: str,
    given: dict[str, Any] | None = None,
    name: str = "",
    word_column: int | None = None,
    language: str = "",
) -> Source:
    """A registered name, a plugin file, a story template, or a file or folder of data."""
    name, given, path = name or source, given or {}, Path(source).expanduser()
    plugin = source
    if source not in DATASETS.names() and not is_plugin_file(source):
        if path.is_file() and path.suffix.lower() == ".toml":
            plugin, given = "template", {"path": str(path), **given}
        elif path.exists():
            parse_options(name, Files, given)
            return Source(name, source, Files(path, word_column, language))
        elif path.suffix or "/" in source:
            raise CorefbenchError(f"{source}: no such file or folder")
    loaded = DATASETS.load(plugin)
    return Source(name, source, loaded(parse_options(name, loaded, given)))
