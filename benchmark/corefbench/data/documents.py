"""What a system sees: documents, and questions about them."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

ESCAPES = {
    **{"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"},
    **{"/.": ".", "/?": "?", "/-": "-"},
}
"""How the Penn Treebank and OntoNotes spell some tokens."""
ENGLISH = "en"
_LANGUAGE_TAG = re.compile(r"([a-z]{2,3})(?:[-_][a-z0-9]{2,8})*")


class Span(NamedTuple):
    """Tokens `start` up to, but not including, `end`."""

    start: int
    end: int


Chain = tuple[Span, ...]


@dataclass(frozen=True, slots=True)
class EmptyNode:
    """A word that the text leaves out, such as a dropped subject. It is not a token."""

    position: float
    """Between two tokens' indices: 7.001 and 7.002 follow token 7.

    7.501 comes before token 8 at the start of its sentence.
    """
    dependencies: tuple[tuple[float, str], ...] = ()
    """The index or position of each word that it hangs from, with the relation."""

    def stand_in(self, tokens: int) -> Span:
        """Where a span is needed: the token that it hangs from, or else its neighbour."""
        parents = (int(p) for p, _ in self.dependencies if p == int(p) and 0 <= p < tokens)
        token = next(parents, min(max(round(self.position), 0), tokens - 1))
        return Span(token, token + 1)


@dataclass(frozen=True, slots=True)
class Document:
    """A tokenised text. It holds no chains."""

    id: str
    text: str
    tokens: tuple[str, ...]
    offsets: tuple[int, ...]
    """Where each token starts in `text`."""
    sentence_starts: tuple[int, ...]
    """The index of each sentence's first token."""
    mentions: tuple[Span, ...] | None = None
    """The gold mentions in document order, without their chains.

    They are given only with `--mentions gold`, and only to a system that sets `takes_mentions`.
    """
    language: str = field(default="", compare=False)
    """An ISO 639 code, such as "es". Empty if it is not known."""
    empty_nodes: tuple[EmptyNode, ...] = ()
    """All that the file has, in order, whether they are mentions or not."""
    speakers: tuple[str, ...] = ()
    """Who says each token, "" where nobody is named. Empty if the document names nobody."""
    conllu: str = field(default="", compare=False, repr=False)
    """If it was read from CoNLL-U: its sentences there, with their trees and no coreference.

    In a test it is given only to a system that sets `takes_trees`.
    """
    guidelines: str = field(default="", compare=False)
    """What its dataset calls its annotation guidelines, such as "litbank". Empty if unknown."""

    def __hash__(self) -> int:
        """Strings keep their hash, while a tuple of tokens would be gone through each time."""
        return hash((self.id, self.text))

    @classmethod
    def from_sentences(
        cls,
        id: str,
        sentences: Iterable[Sequence[str]],
        text: str | None = None,
        *,
        language: str = "",
        empty_nodes: Iterable[EmptyNode] = (),
        speakers: Sequence[str] = (),
        conllu: str = "",
    ) -> "Document":
        """Build a document from tokens. Without `text`, they are joined by spaces."""
        tokens: list[str] = []
        starts = []
        for sentence in sentences:
            if sentence:
                starts.append(len(tokens))
                tokens += sentence
        if speakers and len(speakers) != len(tokens):
            raise ValueError(
                f"{len(speakers)} speakers for {len(tokens)} tokens; give one for each"
            )
        if text is None:
            text = " ".join(tokens)
        offsets: list[int] = []
        position = 0
        for token in tokens:
            position = text.find(token, position)
            if position < 0:
                raise ValueError(f"token {len(offsets)}, {token!r}, is not in the text")
            offsets.append(position)
            position += len(token)
        return cls(
            id,
            text,
            tuple(tokens),
            tuple(offsets),
            tuple(starts),
            None,
            language,
            tuple(empty_nodes),
            tuple(speakers) if any(speakers) else (),
            conllu,
        )

    def unescaped(self) -> "Document":
        """With "(" for "-LRB-" and the like, for a model that learnt from print.

        Its spans are this document's. Its ranges of characters are not.
        """
        if ESCAPES.keys().isdisjoint(self.tokens):
            return self
        tokens = tuple(ESCAPES.get(token, token) for token in self.tokens)
        pieces, offsets, read, written = [], [], 0, 0
        for offset, old, new in zip(self.offsets, self.tokens, tokens, strict=True):
            pieces += [self.text[read:offset], new]
            offsets.append(written + offset - read)
            read, written = offset + len(old), offsets[-1] + len(new)
        text = "".join(pieces) + self.text[read:]
        return replace(self, text=text, tokens=tokens, offsets=tuple(offsets))

    @property
    def sentence_spans(self) -> list[Span]:
        return [Span(a, b) for a, b in pairwise((*self.sentence_starts, len(self.tokens)))]

    @property
    def sentences(self) -> list[tuple[str, ...]]:
        tokens = self.tokens
        return [tokens[a:b] for a, b in pairwise((*self.sentence_starts, len(tokens)))]

    def sentence_span(self, index: int) -> Span:
        following = self.sentence_starts[index + 1 : index + 2]
        return Span(self.sentence_starts[index], following[0] if following else len(self.tokens))

    def sentence_of(self, token: int) -> int:
        """The index of the sentence that holds a token."""
        return bisect_right(self.sentence_starts, token) - 1

    def characters(self, span: Span) -> tuple[int, int]:
        """The half-open range of `text` that a span covers."""
        last = span.end - 1
        return self.offsets[span.start], self.offsets[last] + len(self.tokens[last])

    def text_of(self, span: Span) -> str:
        start, end = self.characters(span)
        return self.text[start:end]

    def span_at(self, start: int, end: int) -> Span | None:
        """The tokens that overlap a half-open range of characters, or None if none does."""
        first = max(bisect_right(self.offsets, start) - 1, 0)
        if self.tokens and self.offsets[first] + len(self.tokens[first]) <= start:
            first += 1
        stop = bisect_left(self.offsets, end)
        return Span(first, stop) if start < end and first < stop else None


@dataclass(frozen=True, slots=True)
class Question:
    """An anaphor to resolve."""

    id: str
    document: Document
    anaphor: Span
    text: str
    """The question in words, such as "Who is She?"."""
    candidates: tuple[Span, ...] = ()
    """The annotated mentions to choose from, for a system that sets `needs_candidates`."""
    zero: EmptyNode | None = None
    """The anaphor, if it is a zero. Then `anaphor` is the word that stands in for it."""


def language_code(tag: object) -> str:
    """`pt` for `pt` or `pt-BR`, and nothing for what is not such a tag."""
    match = _LANGUAGE_TAG.fullmatch(tag.strip().lower()) if isinstance(tag, str) else None
    if not match or match[1] == "und":
        return ""
    return ENGLISH if match[1] == "eng" else match[1]


@lru_cache(maxsize=256)
def may_be_english(language: str) -> bool:
    return language_code(language) in ("", ENGLISH)
