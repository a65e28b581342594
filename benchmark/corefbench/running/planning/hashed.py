"""A split with the hash that stands for it in the store and the report."""

import hashlib
from collections.abc import Callable
from functools import cached_property
from typing import TypeVar

from corefbench.data.annotation import Split
from corefbench.data.languages import ENGLISH
from corefbench.formats import jsonl
from corefbench.store.contents import digest
from corefbench.store.derived import SPLITS, remembered
from corefbench.store.packing import compress

T = TypeVar("T")


class Hashed:
    """A split with its bytes, as `export --format jsonl` prints them."""

    def __init__(self, split: Split) -> None:
        self._split = split

    @property
    def split(self) -> Split:
        return self._split

    def packed(self) -> bytes:
        content = b"".join(map(jsonl.encode, self.split.entries))
        self.sha256 = hashlib.sha256(content).hexdigest()
        return compress(content)

    def fact(self, name: str, compute: Callable[[Split], T]) -> T:
        """Something that follows from the split and from `name` alone."""
        return compute(self.split)

    @cached_property
    def sha256(self) -> str:
        return self.fact("sha256", _sha256)

    @cached_property
    def key(self) -> str:
        """Its part of a store key. A system may tune on the development split, so that counts."""

        def compute(split: Split) -> str:
            # The bytes do not tell English from an unknown language, and a system can.
            english = [document.language == ENGLISH for document in split.documents]
            return digest([self.sha256, english, Hashed(split.dev).key if split.dev else None])

        return self.fact("key", compute)

    @property
    def items(self) -> int:
        return self.fact("items", lambda split: len(split.examples))


class Generated(Hashed):
    """A split that follows from `recipe`. It is made only for a job, or for a fact that is new."""

    def __init__(self, recipe: str, make: Callable[[], Split]) -> None:
        self._recipe, self._make = recipe, make

    @cached_property
    def split(self) -> Split:
        return self._make()

    def fact(self, name: str, compute: Callable[[Split], T]) -> T:
        return remembered(SPLITS, digest([self._recipe, name]), lambda: compute(self.split))


def _sha256(split: Split) -> str:
    found = hashlib.sha256()
    for entry in split.entries:
        found.update(jsonl.encode(entry))
    return found.hexdigest()
