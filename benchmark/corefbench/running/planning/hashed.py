"""A split with the hash that stands for it in the store and the report."""

import hashlib
from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar, cast

from corefbench.data.annotation import Split
from corefbench.data.languages import ENGLISH
from corefbench.errors import CorefbenchError
from corefbench.formats import jsonl
from corefbench.store import derived
from corefbench.store.contents import digest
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
    """A split that follows from a recipe. It is made only for a job, or for a fact that is new."""

    def __init__(self, name: str, recipe: str, make: Callable[[], Split | None]) -> None:
        """`make` gives None if the recipe no longer holds."""
        self._name, self._recipe, self._make = name, recipe, make
        self._facts: dict[str, Any] = derived.find(derived.SPLITS, recipe) or {}

    @cached_property
    def split(self) -> Split:
        split = self._make()
        found = split and _sha256(split)
        if split is None or self._facts.setdefault("sha256", found) != found:
            derived.keep(derived.SPLITS, self._recipe, {})
            raise CorefbenchError(f"the training data of {self._name} has changed; run it again")
        return split

    def fact(self, name: str, compute: Callable[[Split], T]) -> T:
        if name not in self._facts:
            self._facts[name] = compute(self.split)
            derived.keep(derived.SPLITS, self._recipe, self._facts)
        return cast(T, self._facts[name])

    @cached_property
    def sha256(self) -> str:
        # Making the split finds it.
        return self.fact("sha256", lambda _: str(self._facts["sha256"]))


def _sha256(split: Split) -> str:
    found = hashlib.sha256()
    for entry in split.entries:
        found.update(jsonl.encode(entry))
    return found.hexdigest()
