"""The store: a gzipped JSON file of predictions for each finished job, named by its key."""

import contextlib
import os
import re
import time
import uuid
from dataclasses import dataclass
from pathlib import Path

from corefbench.errors import CorefbenchError
from corefbench.store.packing import unpack

ENTRY = re.compile(r"[0-9a-f]{64}\.json\.gz")
DRAFT = re.compile(r"[0-9a-f]{64}\.[0-9a-f]{32}\.draft")
_ABANDONED_SECONDS = 3600


@dataclass(frozen=True)
class Store:
    folder: Path

    def path(self, key: str) -> Path:
        return self.folder / f"{key}.json.gz"

    def get(self, key: str) -> tuple[bytes, float] | None:
        """A sound entry, and the seconds that its job took."""
        try:
            packed = self.path(key).read_bytes()
        except OSError:
            return None
        output = unpack(key, packed)
        return (packed, output.seconds) if output else None

    def put(self, key: str, packed: bytes) -> None:
        """An entry appears whole or not at all, so runs can share the store."""
        draft = self.folder / f"{key}.{uuid.uuid4().hex}.draft"
        try:
            draft.write_bytes(packed)
            draft.replace(self.path(key))
        except OSError as error:
            raise self._unwritable(error.strerror) from error
        finally:
            draft.unlink(missing_ok=True)

    def prepare(self) -> None:
        """Refuse a store that cannot be written, and clear the drafts that killed runs left."""
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise self._unwritable(error.strerror) from error
        if not os.access(self.folder, os.W_OK):
            raise self._unwritable("Permission denied")
        long_ago = time.time() - _ABANDONED_SECONDS
        for draft in self.folder.glob("*.draft"):
            with contextlib.suppress(OSError):
                if DRAFT.fullmatch(draft.name) and draft.stat().st_mtime < long_ago:
                    draft.unlink()

    def _unwritable(self, cause: str | None) -> CorefbenchError:
        return CorefbenchError(
            f"cannot write to the store {self.folder}: {cause}; COREFBENCH_CACHE moves it"
        )
