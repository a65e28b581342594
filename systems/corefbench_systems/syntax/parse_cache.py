"""Parses on disk, shared by every process. The cache only ever saves time: it never fails a run."""

import os
import sqlite3
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from hashlib import blake2b
from itertools import chain
from pathlib import Path
from threading import get_ident

from corefbench_systems.cache_folders import PARSES

WAIT_SECONDS = 2
"""For another process's write. After that it is quicker to parse again."""
DIGEST_SIZE = 16


def location() -> Path:
    return PARSES.path / "parses.sqlite"


def find(key: bytes) -> bytes | None:
    key = _digest(key)
    rows = _execute("SELECT CAST(value AS BLOB), checksum FROM parses WHERE key = ?", key)
    for value, check in rows:
        if isinstance(value, bytes) and check == _digest(key + value):
            return value
    return None


def keep(values: Mapping[bytes, bytes]) -> None:
    rows = [(key := _digest(name), value, _digest(key + value)) for name, value in values.items()]
    _execute(f"REPLACE INTO parses VALUES {', '.join(['(?, ?, ?)'] * len(rows))}", *chain(*rows))


def _digest(data: bytes) -> bytes:
    return blake2b(data, digest_size=DIGEST_SIZE).digest()


def _execute(statement: str, *values: bytes) -> list[tuple[object, ...]]:
    """One transaction."""
    path = location()
    try:
        return _connection(path, os.getpid(), get_ident()).execute(statement, values).fetchall()
    except (OSError, sqlite3.OperationalError):
        # Busy, full, read-only, or removed while it was open.
        pass
    except sqlite3.DatabaseError:
        with suppress(OSError):
            path.unlink()
    _connection.cache_clear()
    return []


@lru_cache(maxsize=8)
def _connection(path: Path, process: int, thread: int) -> sqlite3.Connection:
    """Threads and forks must not share one. Opening it takes ten times as long as a query."""
    path.parent.mkdir(parents=True, exist_ok=True)
    database = sqlite3.connect(path, WAIT_SECONDS, isolation_level=None, check_same_thread=False)
    # What a power cut might damage is caught by the checksums.
    database.execute("PRAGMA synchronous = OFF")
    database.execute("CREATE TABLE IF NOT EXISTS parses (key PRIMARY KEY, value, checksum)")
    return database
