"""What the annotation says. A system sees it in training, and never in a test."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from corefbench.data.documents import Chain, Document, Question, Span
from corefbench.data.markup import Markup, coreference_of
from corefbench.data.mentions import Coreference
from corefbench.data.scoring import Scoring


@dataclass(frozen=True, slots=True)
class Gold:
    """The answer to a question. `predict` never receives it."""

    chain: Chain
    """The mentions of the anaphor's entity in document order, the anaphor among them.

    A zero is here as the word that stands in for it.
    """
    rivals: tuple[Span, ...] = ()
    """Mentions of other entities. Empty in a complete document, whose other chains are rivals."""
    answer: str = ""
    """The word that answers the question. Empty when the anaphor has no antecedent."""
    support: tuple[int, ...] = ()
    """The sentences that are needed to answer."""
    slices: Mapping[str, str] = field(default_factory=dict)
    """Labels by which the report breaks accuracy down, such as {"pronoun": "she"}."""
    names: tuple[Span, ...] = ()
    """For a single item whose mentions are bare names, not phrases: those, in the corpus's order.

    A predicted span then stands for each name that it holds or lies within.
    """


class Example(NamedTuple):
    question: Question
    gold: Gold


@dataclass(frozen=True, slots=True)
class Annotated:
    """A document with its gold chains and its questions."""

    document: Document
    chains: tuple[Chain, ...]
    examples: tuple[Example, ...]
    complete: bool = False
    """Whether `chains` has every chain of the text, not only those that are asked about."""
    markup: Markup | None = field(default=None, compare=False)
    """The chains in full, where the annotation has heads, zeros, gaps or a tree."""
    repeated_spans: int = field(default=0, compare=False)
    """How many mentions of its file were left out because an earlier chain has them."""
    own_tokens: bool = field(default=False, compare=False)
    """It was annotated on characters, so a response may split the text in another way."""

    @property
    def raw(self) -> bool:
        """It has no gold. A run may have given it questions, but nobody knows their answers."""
        if self.chains or self.complete:
            return False
        return not any(gold.chain[1:] or gold.rivals or gold.answer for _, gold in self.examples)

    def coreference(self) -> Coreference:
        """Its chains as the scorer takes them."""
        if self.markup:
            return coreference_of(self.markup, self.document.tokens, self.document.id)
        chains = [list(map(Span._make, chain)) for chain in self.chains]
        return Coreference(self.document.id, self.document.tokens, chains)


@dataclass(frozen=True, eq=False)
class Split:
    """The training, development or test part of a dataset.

    A split hashes by identity, and a worker hands the same object to each seed's `fit`. So
    `functools.lru_cache` can share preprocessing between seeds.
    """

    entries: tuple[Annotated, ...]
    dev: "Split | None" = None
    """On a training split: the dataset's development split, if it has one."""
    scoring: Scoring = field(default_factory=Scoring)
    """On a training split and its `dev`: how the dataset is scored, and so what to tune for."""

    def scored_by(self, scoring: Scoring) -> "Split":
        return Split(self.entries, self.dev and self.dev.scored_by(scoring), scoring)

    def with_dev(self) -> "tuple[Split, Split]":
        """What to train on and what to tune on: `dev`, or else the last tenth of the documents."""
        if self.dev is not None:
            return self, self.dev
        cut = len(self.entries) - max(1, len(self.entries) // 10)
        rest, last = self.entries[:cut] or self.entries, self.entries[cut:]
        return replace(self, entries=rest), replace(self, entries=last)

    @cached_property
    def documents(self) -> tuple[Document, ...]:
        return tuple(entry.document for entry in self.entries)

    @cached_property
    def examples(self) -> tuple[Example, ...]:
        return tuple(example for entry in self.entries for example in entry.examples)

    @cached_property
    def tokens(self) -> int:
        """How many it has."""
        return sum(len(entry.document.tokens) for entry in self.entries)

    @cached_property
    def complete(self) -> bool:
        return all(entry.complete for entry in self.entries)

    @cached_property
    def raw(self) -> bool:
        return bool(self.entries) and all(entry.raw for entry in self.entries)
