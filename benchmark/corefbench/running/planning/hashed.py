"""A split with the hash that stands for it in the store and the report."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

from corefbench.data.annotation import Split
from corefbench.data.languages import ENGLISH
from corefbench.formats import jsonl
from corefbench.store.contents import digest


@dataclass(frozen=True, eq=False)
class Hashed:
    """A split with its bytes, as `export --format jsonl` prints them."""

    split: Split

    def content(self) -> bytes:
        return b"".join(map(jsonl.encode, self.split.entries))

    @cached_property
    def sha256(self) -> str:
        found = hashlib.sha256()
        for entry in self.split.entries:
            found.update(jsonl.encode(entry))
        return found.hexdigest()

    @cached_property
    def key(self) -> str:
        """Its part of a store key. A system may tune on the development split, so that counts."""
        # The bytes do not tell English from an unknown language, and a system can.
        english = [document.language == ENGLISH for document in self.split.documents]
        dev = Hashed(self.split.dev).key if self.split.dev else None
        return digest([self.sha256, english, dev])
