"""What corefbench computed earlier, under a hash of its inputs and of the code that did it."""

import contextlib
import hashlib
import marshal
import pickle
import sys
import uuid
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

from corefbench.cache import IMPORTED_AT, CacheFolder
from corefbench.store.contents import digest, files_in, stamp
from corefbench.store.packing import compress, decompress

FIGURES = CacheFolder("figures", "drawn figures", r"[0-9a-f]{64}")
REPORTS = CacheFolder("reports", "the last report of each run's folder", r"[0-9a-f]{64}")
SPLITS = CacheFolder("splits", "hashes and sizes of generated training data", r"[0-9a-f]{64}")

T = TypeVar("T")


def key_of(*values: object) -> str:
    """It also covers Python, the harness and all that is installed. The pickle is never read."""
    return hashlib.sha256(pickle.dumps((_surroundings(), values))).hexdigest()


@cache
def _surroundings() -> str:
    # These folders are named after each distribution and its version.
    installed = sorted(path.name for entry in sys.path for path in Path(entry).glob("*.*-info"))
    return digest([sys.version, installed, package_hash(__name__)])


def package_hash(module: str) -> str:
    """Of the files of the top-level package that an imported module is in."""
    return _folder_hash(sys.modules[module.partition(".")[0]].__path__[0])


@cache
def _folder_hash(folder: str) -> str:
    found = digest(Path(folder))
    # After an upgrade or an edit, a notebook still runs the old code, which has no hash any more.
    changed = (state[2] for state in map(stamp, files_in([folder])) if state)
    return found if max(changed) < IMPORTED_AT else uuid.uuid4().hex


def remembered(folder: CacheFolder, key: str, compute: Callable[[], T]) -> T:
    """What `compute` gave before, or else gives now. It gives built-in types only."""
    if (value := find(folder, key)) is None:
        keep(folder, key, value := compute())
    return cast(T, value)


def find(folder: CacheFolder, name: str) -> Any:
    """None if it is not there. A file that is damaged or half written fails gzip's checksum."""
    try:
        return marshal.loads(decompress((folder.path / name).read_bytes()))
    except (OSError, EOFError, ValueError):
        return None


def keep(folder: CacheFolder, name: str, value: Any) -> None:
    with contextlib.suppress(OSError):
        folder.path.mkdir(parents=True, exist_ok=True)
        (folder.path / name).write_bytes(compress(marshal.dumps(value)))
