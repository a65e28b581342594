"""What a job read as it ran. Its result is reused only while all of that is as it was."""

import contextlib
import os
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from importlib import metadata
from pathlib import Path

import orjson
import pydantic

from corefbench.plugins.imports import locations
from corefbench.store.contents import HASHES, content


class Reads(pydantic.BaseModel, frozen=True, defer_build=True):
    """Paths are absolute."""

    files: dict[str, str] = {}
    """The hash of each file that it opened or imported."""
    checked: dict[str, str] = {}
    """What was at each path that it only looked at. Native code may then have read it."""
    listings: dict[str, list[str]] = {}
    packages: dict[str, str] = {}
    """The version of each installed package that it imported and no import statement led to."""
    named: dict[str, str] = {}
    """The hash of each file that an option or the plugin's text named."""
    folder: str | None = None
    """The working folder, if it may have decided which files those are."""

    def plus(self, other: "Reads") -> "Reads":
        return Reads(
            files=self.files | other.files,
            checked=self.checked | other.checked,
            listings=self.listings | other.listings,
            packages=self.packages | other.packages,
            folder=self.folder or other.folder,
        )


class Outputs:
    """The files that the jobs of one system have ever written. They are not its inputs."""

    def __init__(self, key: str) -> None:
        self._file = HASHES.path / f"{key}.outputs"
        self.paths: set[str] = set()
        with contextlib.suppress(OSError, ValueError, TypeError):
            self.paths.update(orjson.loads(self._file.read_bytes()))
        self._saved = set(self.paths)

    def save(self) -> None:
        """If this fails, a job may run again that need not have."""
        # A job that is under way may have announced a file and not yet made it.
        if new := set(filter(os.path.lexists, self.paths - self._saved)):
            self._saved |= new
            with contextlib.suppress(OSError, TypeError):
                self._file.parent.mkdir(parents=True, exist_ok=True)
                self._file.write_bytes(orjson.dumps([*filter(os.path.lexists, self._saved)]))


class Present:
    """The files as they are now, for the stored results of one system. Each is hashed once."""

    def __init__(self, named: Mapping[str, str], outputs: set[str]) -> None:
        self._named, self._outputs = named, outputs
        self._content = cache(content)

    def matches(self, reads: Reads) -> bool:
        return reads.folder in (None, str(Path.cwd())) and not any(self._differences(reads))

    def _differences(self, reads: Reads) -> Iterator[bool]:
        for path in self._inputs({**reads.named, **self._named}):
            yield reads.named.get(path) != self._named.get(path)
        for path in self._inputs(reads.checked):
            yield reads.checked[path] != self._content(path)
        for path, sha256 in reads.files.items():
            yield sha256 != self._content(path)
        for folder, names in reads.listings.items():
            yield bool(self._inputs(f"{folder}/{name}" for name in {*names} ^ {*listing(folder)}))
        for top, version in reads.packages.items():
            yield version != version_of(top)

    def _inputs(self, paths: Iterable[str]) -> list[str]:
        return [path for path in paths if path not in self._outputs]


def listing(folder: str) -> list[str]:
    try:
        return sorted(set(os.listdir(folder)) - {"__pycache__"})  # noqa: PTH208
    except OSError:
        return []


@cache
def version_of(top: str) -> str:
    """Of an installed module. Where its distribution has another name, its first file's hash."""
    with contextlib.suppress(metadata.PackageNotFoundError):
        return metadata.version(top)
    files = (place / "__init__.py" if place.is_dir() else place for place in locations(top))
    return " ".join(content(str(file)) for file in files)
