"""Heads, zeros and gaps as plugins and stored files have them: a word is a number.

This is the API's edge. `coreference_of` and `markup_of` are the only ways across it.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from corefbench.data.documents import EmptyNode, Span
from corefbench.data.mentions import Coreference, Extent, Word, Zero, extent_of


@dataclass(frozen=True, slots=True)
class Mention:
    """A mention word by word, so it may have gaps and empty nodes."""

    words: tuple[float, ...]
    """The indices of its tokens and the positions of its empty nodes, in order."""
    head: float | None = None
    """One of `words`. Without it, the scorer finds the head from the key."""


@dataclass(frozen=True, slots=True)
class Markup:
    """A document's chains in full, as a key or a prediction has them."""

    chains: tuple[tuple[Mention, ...], ...]
    empty_nodes: tuple[EmptyNode, ...] = ()
    parents: tuple[int, ...] = ()
    """In a key with a dependency tree: each token's parent, -1 for a root."""
    tags: tuple[str, ...] = ()
    """In a key whose items come from its tags: each token's universal part of speech."""

    def check(self, tokens: int) -> None:
        """Raise ValueError unless it fits a document of that many tokens."""
        positions = {node.position for node in self.empty_nodes}
        for position in positions:
            if not (-1 < position < tokens and isinstance(word_at(position), Zero)):
                raise ValueError(f"an empty node lies between two tokens, and not at {position}")
        known = positions.union(range(tokens))
        for mention in (mention for chain in self.chains for mention in chain):
            words = mention.words
            if not words or not known.issuperset(words) or list(words) != sorted(set(words)):
                raise ValueError(
                    f"{str(words)[:60]} are not a mention's words: give indices of the {tokens}"
                    " tokens and positions of empty nodes, in order"
                )
            if mention.head is not None and mention.head not in words:
                raise ValueError(f"the head {mention.head} is not among its mention's words")
        if {len(self.parents), len(self.tags)} - {0, tokens}:
            raise ValueError(f"parents and tags need a value for each of the {tokens} tokens")

    @classmethod
    def from_json(cls, record: dict[str, Any]) -> "Markup":
        return cls(
            tuple(
                tuple(Mention(tuple(m["words"]), m["head"]) for m in chain)
                for chain in record["chains"]
            ),
            empty_nodes_from_json(record["empty_nodes"]),
            tuple(record["parents"]),
            tuple(record["tags"]),
        )


def empty_nodes_from_json(records: Iterable[dict[str, Any]]) -> tuple[EmptyNode, ...]:
    return tuple(
        EmptyNode(node["position"], tuple((a, b) for a, b in node["dependencies"]))
        for node in records
    )


def word_at(position: float) -> Word:
    index = int(position)
    return index if index == position else Zero(position)


def position_of(word: Word) -> float:
    return float(word) if isinstance(word, Zero) else word


def coreference_of(
    markup: Markup, tokens: Sequence[str] | None = None, name: str = ""
) -> Coreference:
    """A mention that is given twice has the first head that is named for it."""
    chains = [[_extent(mention.words) for mention in chain] for chain in markup.chains]
    heads: dict[Extent, Word] = {}
    for extents, mentions in zip(chains, markup.chains, strict=True):
        for extent, mention in zip(extents, mentions, strict=True):
            if mention.head is not None and extent not in heads:
                heads[extent] = word_at(mention.head)
    return Coreference(name, tokens, chains, heads, markup.parents, markup.empty_nodes)


def markup_of(coreference: Coreference, tags: Sequence[str] = ()) -> Markup:
    def spelled(mention: Extent) -> Mention:
        words = range(*mention) if isinstance(mention, Span) else map(position_of, sorted(mention))
        head = coreference.heads.get(mention)
        return Mention(tuple(words), None if head is None else position_of(head))

    chains = tuple(tuple(map(spelled, chain)) for chain in coreference.chains)
    return Markup(chains, tuple(coreference.empty_nodes), tuple(coreference.parents), tuple(tags))


def _extent(words: tuple[float, ...]) -> Extent:
    start = int(words[0])
    span = Span(start, start + len(words))
    # Most mentions are spans, and this test is the quicker one.
    return span if words == tuple(range(*span)) else extent_of(map(word_at, words))
