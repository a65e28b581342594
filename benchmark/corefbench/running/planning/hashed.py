"""A split with the hash that stands for it in the store and the report."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

from corefbench.data.annotation import Split
from corefbench.formats import jsonl


@dataclass(frozen=True, eq=False)
class Hashed:
    """A split with its bytes, as `export --format jsonl` prints them."""

    split: Split

    def content(self) -> bytes:
        return "".join(jsonl.write(self.split.entries)).encode()

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(self.content()).hexdigest()

    @cached_property
    def key(self) -> str:
        """Its part of a store key. A system may tune on the development split, so that counts."""
        return f"{self.sha256} {Hashed(self.split.dev).sha256}" if self.split.dev else self.sha256
