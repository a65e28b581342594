"""Turn sentence patterns and their words into an annotated story."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from corefbench import Annotated, Document, Example, Gold, Question, Span

TOKEN = re.compile(r"\w+(?:-\w+)*|'s\b|\S")
MENTION = re.compile(r"\[([^\[\]]*)\]")
SLOT = re.compile(r"\{(\w+)\}")
ENTITIES = frozenset(["person", "place", "thing"])
ANAPHOR = ""

_span = lru_cache(maxsize=20_000)(Span)
"""Stories share their spans, which makes a split smaller and quicker to send to a worker."""


class Sentence(NamedTuple):
    text: str
    tokens: tuple[str, ...]
    offsets: tuple[int, ...]
    mentions: tuple[tuple[str, int, int], ...]
    """The entity, or `ANAPHOR`, and the tokens of each mention."""


@lru_cache(maxsize=20_000)
def sentence(pattern: str, **words: str) -> Sentence:
    """Fill a pattern. A [mention] that names no person, place or thing is the anaphor."""
    text = ""
    mentions = []
    for index, piece in enumerate(MENTION.split(pattern)):
        start = len(TOKEN.findall(text))
        text += SLOT.sub(lambda slot: words[slot[1]], piece)
        if index % 2:
            named = [slot for slot in SLOT.findall(piece) if slot in ENTITIES]
            entity = words[named[-1]] if named else ANAPHOR
            mentions.append((entity, start, len(TOKEN.findall(text))))
    text = text[0].upper() + text[1:]
    offsets = tuple(token.start() for token in TOKEN.finditer(text))
    return Sentence(text, tuple(TOKEN.findall(text)), offsets, tuple(mentions))


def story(
    id: str, sentences: Sequence[Sentence], question: str, answer: str, slices: Mapping[str, str]
) -> Annotated:
    """A story whose one annotated chain joins the anaphor to the entity `answer`."""
    text = ""
    tokens: list[str] = []
    offsets: list[int] = []
    starts = []
    chain: list[Span] = []
    rivals: list[Span] = []
    for own_text, own_tokens, own_offsets, mentions in sentences:
        first, shift = len(tokens), len(text)
        for entity, start, end in mentions:
            span = _span(first + start, first + end)
            if entity == ANAPHOR:
                anaphor = span
            (chain if entity in (answer, ANAPHOR) else rivals).append(span)
        starts.append(first)
        tokens += own_tokens
        offsets += [shift + offset for offset in own_offsets]
        text += f"{own_text} "
    document = Document(id, text[:-1], tuple(tokens), tuple(offsets), tuple(starts), language="en")
    word = document.text_of(anaphor)
    start, end = chain[chain.index(anaphor) - 1]
    support = document.sentence_of(start), len(sentences) - 1
    labels = {"pronoun": word.lower(), **slices}
    gold = Gold(tuple(chain), tuple(rivals), tokens[end - 1], support, labels)
    asked = Question(id, document, anaphor, question.replace("{anaphor}", word))
    return Annotated(document, (gold.chain,), (Example(asked, gold),))
