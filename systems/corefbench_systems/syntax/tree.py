"""A parsed sentence in plain objects, so that reading a stored parse needs no spaCy.

Importing spaCy takes seconds, and its tokens are slow to read one by one.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from corefbench import Span

if TYPE_CHECKING:
    from spacy.tokens import Doc


@dataclass(slots=True, eq=False)
class Token:
    sentence: "Sentence" = field(repr=False)
    i: int
    text: str
    lower: str
    tag: str
    lemma: str
    shape: str
    is_punct: bool
    dep: str
    parent: int
    """Its own index, if it is a root."""
    left_edge: int
    """The first token of its subtree."""
    right_edge: int
    entity: str
    """The type of the named entity that it is in."""
    children: "list[Token]" = field(repr=False)

    @property
    def head(self) -> "Token":
        return self.sentence[self.parent]

    @property
    def rights(self) -> "list[Token]":
        return [child for child in self.children if child.i > self.i]

    @property
    def depth(self) -> int:
        depth, token = 0, self
        while token.parent != token.i:
            depth, token = depth + 1, token.head
        return depth

    @property
    def conjuncts(self) -> "list[Token]":
        """The other members of its coordination."""
        first = self
        while first.parent != first.i and first.dep == "conj":
            first = first.head
        members = [first]
        for member in members:
            members += [child for child in member.rights if child.dep == "conj"]
        return [member for member in members if member is not self]


class Sentence(list[Token]):
    entities: dict[int, Span]
    """The named entities, by their highest token."""


def plain_form(parsed: "Doc") -> list[Any]:
    """JSON values for `from_plain_form`. A row has `Token`'s fields from `tag` to `entity`."""
    rows = [
        (
            *(t.tag_, t.lemma_, t.shape_, t.is_punct),
            *(t.dep_, t.head.i, t.left_edge.i, t.right_edge.i, t.ent_type_),
        )
        for t in parsed
    ]
    return [rows, [(entity.root.i, entity.start, entity.end) for entity in parsed.ents]]


def from_plain_form(words: Sequence[str], form: list[Any]) -> Sentence:
    rows, entities = form
    sentence = Sentence()
    sentence.entities = {root: Span(start, end) for root, start, end in entities}
    for i, (word, row) in enumerate(zip(words, rows, strict=True)):
        sentence.append(Token(sentence, i, word, word.lower(), *row, []))  # type: ignore[call-arg]
    for token in sentence:
        if token.parent != token.i:
            sentence[token.parent].children.append(token)
    return sentence
