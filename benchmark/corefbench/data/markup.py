"""What spans cannot hold: heads, zero mentions, mentions with gaps and the dependency tree."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, cast

from corefbench.data.documents import EmptyNode, Span

Place = tuple[float, float]
"""A mention as items see it: a span, or for a zero its position twice. These sort in order."""


def is_zero(place: Place) -> bool:
    return bool(place[0] % 1)


def run_of(words: tuple[float, ...]) -> Span | None:
    """The span of words that are a run of tokens, as those of most mentions are."""
    start = int(words[0]) if words else 0
    end = start + len(words)
    return Span(start, end) if words and words == tuple(range(start, end)) else None


@dataclass(frozen=True, slots=True)
class Mention:
    """A mention word by word, so it may have gaps and empty nodes."""

    words: tuple[float, ...]
    """The indices of its tokens and the positions of its empty nodes, in order."""
    head: float | None = None
    """One of `words`. Without it, the scorer finds the head from the key."""

    @property
    def span(self) -> Span | None:
        """The run of its tokens that holds the head, or the first run. None for a zero."""
        if run := run_of(self.words):
            return run
        tokens = {int(word) for word in self.words if not word % 1}
        if not tokens:
            return None
        start = end = (
            int(self.head) if self.head is not None and self.head in tokens else min(tokens)
        )
        while start - 1 in tokens:
            start -= 1
        while end in tokens:
            end += 1
        return Span(start, end)

    @property
    def place(self) -> Place:
        return self.span or (self.words[0], self.words[0])


@dataclass(frozen=True, slots=True)
class Markup:
    """A document's chains in full, as a key or a prediction has them."""

    chains: tuple[tuple[Mention, ...], ...]
    empty_nodes: tuple[EmptyNode, ...] = ()
    parents: tuple[int, ...] = ()
    """In a key with a dependency tree: each token's parent, -1 for a root."""
    tags: tuple[str, ...] = ()
    """In a key whose items come from its tags: each token's universal part of speech."""

    @property
    def places(self) -> list[dict[Place, Mention]]:
        """Each chain's mentions by their places. A place stays where it is first seen."""
        seen: set[Place] = set()
        chains = []
        for chain in self.chains:
            places = {}
            for mention in chain:
                if (place := mention.place) not in seen:
                    seen.add(place)
                    places[place] = mention
            chains.append(places)
        return list(filter(None, chains))

    @property
    def spans(self) -> list[list[Span]]:
        """The chains without their zeros."""
        chains = [[place for place in chain if isinstance(place, Span)] for chain in self.places]
        return cast(list[list[Span]], [chain for chain in chains if chain])

    def describes(self, chains: Iterable[Iterable[Span]]) -> bool:
        return set(map(frozenset, self.spans)) == set(map(frozenset, chains))

    def check(self, tokens: int) -> None:
        """Raise ValueError unless it fits a document of that many tokens."""
        positions = {node.position for node in self.empty_nodes}
        for position in positions:
            if not (-1 < position < tokens and position % 1):
                raise ValueError(f"an empty node lies between two tokens, and not at {position}")
        for mention in (mention for chain in self.chains for mention in chain):
            words = mention.words
            known = (word in positions if word % 1 else 0 <= word < tokens for word in words)
            if not words or not all(known) or list(words) != sorted(set(words)):
                raise ValueError(
                    f"{str(words)[:60]} are not a mention's words: give indices of the {tokens}"
                    " tokens and positions of empty nodes, in order"
                )
            if mention.head is not None and mention.head not in words:
                raise ValueError(f"the head {mention.head} is not among its mention's words")
        if {len(self.parents), len(self.tags)} - {0, tokens}:
            raise ValueError(f"parents and tags need a value for each of the {tokens} tokens")

    @property
    def has_heads(self) -> bool:
        return any(mention.head is not None for chain in self.chains for mention in chain)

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
