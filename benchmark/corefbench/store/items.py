"""The store of single items: results that are kept one by one, as they come.

Each job appends to a log of its own, in a folder that it shares with the jobs whose items it could
use. A line is a checksum and JSON, so one that a kill cut short is passed over.
"""

import contextlib
import time
import uuid
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import orjson

from corefbench.store.jobs import Store
from corefbench.store.reads import Reads


class ItemLog:
    def __init__(self, store: Store, key: str) -> None:
        self._store = store
        self._file = _folder(store, key) / f"{time.time_ns():020}-{uuid.uuid4().hex}.jsonl"

    def add(self, item: str, value: object) -> None:
        self._append({"item": item, "value": value})

    def depend_on(self, reads: Reads) -> None:
        """The last of these stands for all the log's items."""
        self._append({"reads": reads.model_dump()})

    def discard(self) -> None:
        self._file.unlink(missing_ok=True)

    def _append(self, record: dict[str, object]) -> None:
        line = orjson.dumps(record, default=list)
        with self._store.writing():
            self._file.parent.mkdir(parents=True, exist_ok=True)
            with self._file.open("ab") as log:
                log.write(b"%08x %s\n" % (zlib.crc32(line), line))


def stored_items(store: Store, key: str, still_hold: Callable[[Reads], bool]) -> dict[str, Any]:
    """The latest value of each item, from the logs whose reads still hold."""
    found: dict[str, Any] = {}
    for file in sorted(_folder(store, key).glob("*.jsonl")):
        records = list(_records(file))
        reads = [record["reads"] for record in records if "reads" in record]
        if reads and still_hold(Reads.model_validate(reads[-1])):
            found |= {record["item"]: record["value"] for record in records if "item" in record}
    return found


def _folder(store: Store, key: str) -> Path:
    return store.folder / f"{key}.items"


def _records(file: Path) -> Iterator[dict[str, Any]]:
    """Up to the first damaged line, which may have held what the later items read."""
    with contextlib.suppress(OSError), file.open("rb") as log:
        for line in log:
            checksum, _, text = line.rstrip(b"\n").partition(b" ")
            if checksum != b"%08x" % zlib.crc32(text):
                return
            yield orjson.loads(text)
