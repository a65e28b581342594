"""The store: a gzipped JSON file of predictions for each finished job, named by its key."""

import contextlib
import gzip
import os
import re
import time
import uuid
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import orjson

from corefbench.errors import CorefbenchError

FORMAT = 1
ENTRY = re.compile(r"[0-9a-f]{64}\.json\.gz")
DRAFT = re.compile(r"[0-9a-f]{64}\.[0-9a-f]{32}\.draft")
LARGEST = 1 << 30
"""The most bytes that a file may unpack to, so that a small one cannot fill the memory."""
_ABANDONED_SECONDS = 3600


def pack(key: str, record: dict[str, Any]) -> bytes:
    return compress(orjson.dumps({"format": FORMAT, "key": key, **record}))


def compress(content: bytes) -> bytes:
    return gzip.compress(content, compresslevel=1, mtime=0)


def decompress(packed: bytes) -> bytes:
    """The content, or nothing if it is damaged or too large. gzip's checksum tells."""
    stream = zlib.decompressobj(wbits=zlib.MAX_WBITS | 16)
    try:
        content = stream.decompress(packed, LARGEST)
    except zlib.error:
        return b""
    return content if stream.eof else b""


def unpack(packed: bytes) -> dict[str, Any] | None:
    """The record, or None if it is damaged."""
    try:
        record = orjson.loads(decompress(packed))
    except orjson.JSONDecodeError:
        return None
    match record:
        case {"key": str(), "per": "question" | "document", "predictions": list()}:
            return dict(record) if record.get("format") == FORMAT else None
    return None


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
        match unpack(packed):
            case {"key": found, "seconds": float(seconds)} if found == key:
                return packed, seconds
        return None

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
