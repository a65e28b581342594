"""`corefbench cache`. The folder may hold other files, so ours are told by their names."""

import re
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument

from corefbench.cache import cache_dir
from corefbench.errors import CorefbenchError, unknown
from corefbench.store.jobs import DRAFT, ENTRY

_HASHED = r".+-[0-9a-f]{16}(\.lock|\.partial)?"
_ENVIRONMENT = r"[0-9a-f]{16}(\.lock)?"


def _named(pattern: str, folder: Path) -> list[Path]:
    return [path for path in folder.iterdir() if re.fullmatch(pattern, path.name)]


def _beside(marks: Iterator[Path]) -> list[Path]:
    """Each mark, and the file or folder whose name it extends."""
    return [path for mark in marks for path in (mark.with_suffix(""), mark) if path.exists()]


def _corpora(folder: Path) -> list[Path]:
    return _beside(folder.rglob("*.corefbench"))


def _pipelines(folder: Path) -> list[Path]:
    return _beside(folder.glob("en_core_web_*.lock"))


def _environments(folder: Path) -> list[Path]:
    built = _named(_ENVIRONMENT, folder)
    return built and [*_named("index|packages", folder), *built]


@dataclass(frozen=True)
class Part:
    holds: str
    find: Callable[[Path], list[Path]]


PARTS = {
    "store": Part(
        "finished jobs' predictions", partial(_named, f"{ENTRY.pattern}|{DRAFT.pattern}")
    ),
    "data": Part("downloaded corpora", _corpora),
    "spacy": Part("downloaded spaCy pipelines", _pipelines),
    "weights": Part("downloaded or trained weights", partial(_named, _HASHED)),
    "environments": Part("isolated systems' environments", _environments),
    "parses": Part("parsed sentences", partial(_named, r"parses\.sqlite(-journal|-wal|-shm)?")),
    "numba": Part("compiled code", partial(_named, _HASHED)),
}


def cache(
    action: Annotated[str, Argument(metavar="[show|clear]", help="Default: show.")] = "show",
    parts: Annotated[
        list[str] | None, Argument(metavar="[PART]...", help="Default: all of them.")
    ] = None,
) -> None:
    """Show what is stored and how large it is, or clear it."""
    if action not in ("show", "clear"):
        raise unknown("action", action, ("show", "clear"))
    for name in sorted(set(parts or ()) - PARTS.keys()):
        raise unknown("part of the cache", name, PARTS)
    print(cache_dir())
    total = 0
    try:
        for name in dict.fromkeys(parts or PARTS):
            total += _visit(name, action == "clear")
    except OSError as error:
        raise CorefbenchError(f"cannot {action} {error.filename}: {error.strerror}") from error
    print(_row("cleared" if action == "clear" else "total", total, ""))


def _visit(name: str, clear: bool) -> int:
    """Print a part's row, and return its bytes."""
    folder, part = cache_dir() / name, PARTS[name]
    if folder.is_symlink():
        print(f"  {name:<13}a link to {folder.readlink()}, which is neither counted nor cleared")
        return 0
    paths = part.find(folder) if folder.is_dir() else []
    size = _bytes(paths)
    count = f" ({sum(path.suffix == '.gz' for path in paths)})" * (name == "store")
    for path in paths if clear else ():
        if path.is_dir() and not path.is_symlink():
            # The mark of a whole environment goes first, in case this is interrupted.
            (path / "corefbench-finished.txt").unlink(missing_ok=True)
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
    print(_row(name, size, part.holds + count))
    return size


def _bytes(paths: list[Path]) -> int:
    """Environments share files by hard links, which count once."""
    sizes = {}
    for top in paths:
        for path in (top, *(() if top.is_symlink() else top.rglob("*"))):
            if path.is_file():
                status = path.lstat()
                sizes[status.st_dev, status.st_ino] = status.st_size
    return sum(sizes.values())


def _row(name: str, size: int, text: str) -> str:
    from rich.filesize import decimal

    return f"  {name:<13}{decimal(size):>10}  {text}".rstrip()
