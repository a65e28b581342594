"""A split with the hash that stands for it in the store and the report."""

import hashlib
from functools import cached_property

from corefbench.data.annotation import Split
from corefbench.data.documents import ENGLISH
from corefbench.data.scoring import Scoring
from corefbench.formats import jsonl
from corefbench.store.contents import digest
from corefbench.store.packing import compress


class Hashed:
    """A split with its bytes, as `export --format jsonl` prints them."""

    def __init__(self, split: Split) -> None:
        self.split = split

    def scored_by(self, scoring: Scoring) -> "Hashed":
        return self if scoring == self.split.scoring else Hashed(self.split.scored_by(scoring))

    def packed(self) -> bytes:
        content = b"".join(map(jsonl.encode, self.split.entries))
        self.sha256 = hashlib.sha256(content).hexdigest()
        return compress(content)

    @cached_property
    def sha256(self) -> str:
        found = hashlib.sha256()
        for entry in self.split.entries:
            found.update(jsonl.encode(entry))
        return found.hexdigest()

    @cached_property
    def key(self) -> str:
        """Its part of a store key. A system may tune on the development split, so that counts."""
        split = self.split
        # The bytes do not tell English from an unknown language, and a system can.
        english = [document.language == ENGLISH for document in split.documents]
        guidelines = [document.guidelines for document in split.documents]
        dev = Hashed(split.dev).key if split.dev else None
        return digest([self.sha256, english, guidelines, split.scoring, dev])
