"""What spans cannot hold: heads, zero mentions, mentions with gaps and the dependency tree."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from corefbench.data.documents import EmptyNode, Span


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
    def spans(self) -> list[list[Span]]:
        """The chains without their zeros. A span that comes again stays where it is first seen."""
        seen: set[Span] = set()
        chains = []
        for chain in self.chains:
            spans = dict.fromkeys(mention.span for mention in chain)
            chains.append([span for span in spans if span and span not in seen])
            seen.update(chains[-1])
        return list(filter(None, chains))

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
