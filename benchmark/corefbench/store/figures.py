"""Drawn figures, each under a hash of all that it was drawn from."""

import contextlib
import hashlib
import pickle
from functools import cache
from importlib.metadata import version
from pathlib import Path

from corefbench.cache import CacheFolder
from corefbench.store.contents import digest
from corefbench.store.packing import compress, decompress

FIGURES = CacheFolder("figures", "drawn figures", r"[0-9a-f]{64}")
_LIBRARIES = ("fonttools", "matplotlib", "numpy", "scipy")


def key_of(*values: object) -> str:
    """It also covers the harness's code and its libraries. The pickle is hashed, never read."""
    return hashlib.sha256(pickle.dumps((_code(), values))).hexdigest()


@cache
def _code() -> str:
    return digest([Path(__file__).parents[1], *map(version, _LIBRARIES)])


def find(key: str) -> tuple[bytes, bytes] | None:
    """Its SVG and its PDF. A file that is damaged or half written fails gzip's checksum."""
    try:
        svg, _, pdf = decompress((FIGURES.path / key).read_bytes()).partition(b"\0")
    except OSError:
        return None
    return (svg, pdf) if pdf else None


def keep(key: str, svg: bytes, pdf: bytes) -> None:
    with contextlib.suppress(OSError):
        FIGURES.path.mkdir(parents=True, exist_ok=True)
        (FIGURES.path / key).write_bytes(compress(svg + b"\0" + pdf))
