"""The store: a file for each finished job, named by its key.

A file has two gzip members. The first holds the predictions, and is what a run's folder gets. The
second says what the job read and printed. Entries of earlier releases have only the first.
"""

import contextlib
import os
import re
import time
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pydantic

from corefbench.cache import CacheFolder
from corefbench.errors import CorefbenchError
from corefbench.store.packing import compress, decompress, first_member, unpack
from corefbench.store.reads import Reads

DRAFT = re.compile(r"[0-9a-f]{64}\.[0-9a-f]{32}\.draft")
STORE = CacheFolder(
    "store", "finished jobs' predictions", rf"[0-9a-f]{{64}}\.(json\.gz|items)|{DRAFT.pattern}"
)
_ABANDONED_SECONDS = 3600


class About(pydantic.BaseModel, frozen=True, defer_build=True):
    """How a job's predictions came about."""

    key: str
    seconds: float
    reads: Reads | None = None
    """None if nobody recorded them. Nothing then shows that the result still holds."""
    output: str = ""


@dataclass(frozen=True)
class Store:
    folder: Path

    def path(self, key: str) -> Path:
        return self.folder / f"{key}.json.gz"

    def get(self, key: str) -> tuple[bytes, About] | None:
        """A sound entry's packed predictions."""
        try:
            packed, rest = first_member(self.path(key).read_bytes())
            if not rest:
                output = unpack(key, packed)
                return (packed, About(key=key, seconds=output.seconds)) if output else None
            about = About.model_validate_json(decompress(rest))
        except (OSError, pydantic.ValidationError):
            return None
        return (packed, about) if about.key == key else None

    def put(self, packed: bytes, about: About) -> None:
        """An entry appears whole or not at all, so runs can share the store."""
        draft = self.folder / f"{about.key}.{uuid.uuid4().hex}.draft"
        try:
            with self.writing():
                draft.write_bytes(packed + compress(about.model_dump_json().encode()))
                draft.replace(self.path(about.key))
        finally:
            draft.unlink(missing_ok=True)

    def forget(self, key: str) -> None:
        with self.writing():
            self.path(key).unlink(missing_ok=True)

    def prepare(self) -> None:
        """Refuse a store that cannot be written, and clear the drafts that killed runs left."""
        with self.writing():
            self.folder.mkdir(parents=True, exist_ok=True)
            if not os.access(self.folder, os.W_OK):
                raise PermissionError(0, "Permission denied")
        long_ago = time.time() - _ABANDONED_SECONDS
        for draft in self.folder.glob("*.draft"):
            with contextlib.suppress(OSError):
                if DRAFT.fullmatch(draft.name) and draft.stat().st_mtime < long_ago:
                    draft.unlink()

    @contextlib.contextmanager
    def writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise CorefbenchError(
                f"cannot write to the store {self.folder}: {error.strerror}; "
                "COREFBENCH_CACHE moves it"
            ) from error
