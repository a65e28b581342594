"""Carry a system to a machine that shares no files with us, and check that it is the same there.

The files that its store key covers are copied under a root folder, at their own absolute paths, so
that relative paths and `__file__` lead where they do here. Installed software is not copied.
"""

import os
import re
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from corefbench.errors import CorefbenchError
from corefbench.plugins.base import BaseSystem, Options
from corefbench.plugins.registry import SYSTEMS, is_plugin_file, parse_options
from corefbench.running.planning.systems import PlannedSystem
from corefbench.running.workers.job import build
from corefbench.running.workers.task import Task
from corefbench.store.keys import Code, digest, system_digest, trace

_BATCH_BYTES = 16 << 20


@dataclass(frozen=True)
class Layout:
    """The client's working folder and import path."""

    folder: str = field(default_factory=os.getcwd)
    imports: list[str] = field(default_factory=lambda: [_whole(p) for p in sys.path if p])


@dataclass(frozen=True)
class Parcel:
    source: str
    """A registered name, or a plugin file by its real path."""
    files: list[str]
    """The files and folders to copy."""
    spellings: dict[str, str]
    """The absolute path for each way in which an option may name one of those."""
    sha256: str
    layout: Layout = field(default_factory=Layout)


@dataclass(frozen=True)
class Piece:
    """A folder, or the next bytes of a file."""

    path: str
    content: bytes | None = None
    mode: int = 0

    def save(self, root: Path) -> None:
        path = mirrored(root, self.path)
        (path if self.content is None else path.parent).mkdir(parents=True, exist_ok=True)
        if self.content is not None:
            with path.open("ab") as file:
                file.write(self.content)
            path.chmod(self.mode & 0o777 | 0o600)


def mirrored(root: Path, path: str) -> Path:
    return root / path.lstrip("/")


def wrap(planned: PlannedSystem) -> Parcel:
    system, code, source = planned.system, planned.code, planned.record.source
    assert system
    named: list[Path] = []
    _change([_options(system, str), system.fingerprint()], str, named.append)
    packages = _installed_packages()
    tops = {_whole(path) for path in (*code.sources, *code.data, *named)}
    tops = {top for top in tops if Path(top).exists() and not _installed(Path(top), packages)}
    files = {str(path) for top in tops for path in (Path(top), *Path(top).rglob("*"))}
    files = {file for file in files if "__pycache__" not in Path(file).parts}
    home = f"{Path.home()}/"
    spellings = {top: top for top in tops}
    spellings |= {f"~/{top.removeprefix(home)}": top for top in tops if top.startswith(home)}
    if is_plugin_file(source):
        file, _, name = source.partition(".py:")
        source = f"{Path(f'{file}.py').resolve()}:{name}" if name else str(Path(file).resolve())
    sha256 = _portable_digest(system, code, lambda text: _respelled(text, spellings, ""))
    if system_digest(system, code) != planned.record.sha256:
        raise CorefbenchError(f"a file of {planned.record.name} changed; run it again")
    return Parcel(source, sorted(files), spellings, sha256)


def pieces(files: Iterable[str]) -> Iterator[list[Piece]]:
    """The files in batches, so that neither large nor many small ones make trouble."""
    batch: list[Piece] = []
    size = 0
    for path in map(Path, files):
        if path.is_dir():
            batch.append(Piece(str(path)))
        elif path.is_file():
            with path.open("rb") as file:
                while True:
                    content = file.read(_BATCH_BYTES - size)
                    batch.append(Piece(str(path), content, path.stat().st_mode))
                    size += len(content)
                    if size < _BATCH_BYTES:
                        break
                    yield batch
                    batch, size = [], 0
    if batch:
        yield batch


def adopt(task: Task, parcel: Parcel, root: Path) -> Task:
    """In a worker process: the task with that machine's paths, if its key holds there too."""
    source = f"{root}{parcel.source}" if is_plugin_file(parcel.source) else parcel.source
    options = _change(task.options, lambda text: _respelled(text, parcel.spellings, str(root)))
    plugin = SYSTEMS.load(source)
    code = trace(plugin)
    system = build(plugin, parse_options(task.source, plugin, options))
    if _portable_digest(system, code, lambda text: text.replace(str(root), "")) != parcel.sha256:
        raise CorefbenchError(_difference(task.code, code))
    return replace(task, source=source, options=options, code=code)


def _portable_digest(system: BaseSystem, code: Code, plain: Callable[[str], str]) -> str:
    """All that the store key covers, less the places at which the options' files lie."""
    bare = object.__new__(type(system))
    vars(bare).update(vars(system), options=Options(), fingerprint=system.fingerprint)
    return digest([system_digest(bare, code), _options(system, plain)])


def _options(system: BaseSystem, plain: Callable[[str], str]) -> object:
    """Its options, with a `Path` for each string that names a file."""
    values = system.options.model_dump()
    return _change(values, lambda text: Path(text) if _is_file(text) else plain(text), Path)


def _difference(client: Code, here: Code) -> str:
    for name in sorted(client.versions | here.versions):
        ours, theirs = (code.versions.get(name, "not installed") for code in (here, client))
        if ours != theirs:
            return f"{name} is {ours}, but {theirs} on the client; install the same on both"
    for one, other in ((client, here), (here, client)):
        for path, sha256 in (one.sources | one.data).items():
            if sha256 not in (other.sources | other.data).values():
                return f"{path} is missing or is not the client's; install the same on both"
    return "the system's options, its weights or a program that it runs are not the client's"


def _change(
    value: Any, text: Callable[[str], object], path: Callable[[Path], object] | None = None
) -> Any:
    """Apply a function to each string and each path in nested values."""
    match value:
        case str():
            return text(value)
        case Path():
            return path(value) if path else text(str(value))
        case dict():
            return {key: _change(item, text, path) for key, item in value.items()}
        case list() | tuple():
            return [_change(item, text, path) for item in value]
    return value


def _respelled(text: str, spellings: dict[str, str], root: str) -> str:
    """Paths may stand inside a longer option, as in a command: ./run --model=/models/a."""
    present = [re.escape(spelling) for spelling in spellings if spelling in text]
    if not present:
        return text
    pattern = rf"""(?<![^\s="'])({"|".join(present)})(?![^\s/"'])"""
    return re.sub(pattern, lambda found: root + spellings[found[0]], text)


def _whole(path: str | Path) -> str:
    # Not resolve(): a link has to be copied under the name that the plugin uses.
    return os.path.abspath(Path(path).expanduser())  # noqa: PTH100


def _is_file(text: str) -> bool:
    # Path's methods raise on a string that cannot be a path.
    return os.path.isfile(os.path.expanduser(text))  # noqa: PTH111, PTH113


def _installed_packages() -> list[Path]:
    """The folders of corefbench and of registered plugins, which may be editable installs."""
    points = [*entry_points(group="corefbench.systems"), *entry_points(group="corefbench.datasets")]
    specs = map(find_spec, {"corefbench", *(point.module.partition(".")[0] for point in points)})
    return [
        Path(place)
        for spec in filter(None, specs)
        for place in spec.submodule_search_locations or [str(spec.origin)]
    ]


def _installed(path: Path, packages: list[Path]) -> bool:
    return (
        bool({"site-packages", "dist-packages"} & set(path.parts))
        or any(map(path.is_relative_to, packages))
        or str(path) in (sys.executable, shutil.which(path.name))
    )
