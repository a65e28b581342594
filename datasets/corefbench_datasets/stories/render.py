"""Turn sentence patterns and their words into an annotated story."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from corefbench import Annotated, Document, Example, Gold, Question, Span

TOKEN = re.compile(r"\w+(?:-\w+)*|'s\b|\S")
MENTION = re.compile(r"\[([^\[\]]*)\]")
SLOT = re.compile(r"\{(\w+)\}")
ENTITIES = frozenset(["person", "place", "thing"])
ANAPHOR = ""

_span = lru_cache(maxsize=20_000)(Span)
"""Stories share their spans, which makes a split smaller and quicker to send to a worker."""


@dataclass(frozen=True, eq=False)
class Sentence:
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


@lru_cache(maxsize=20_000)
def _placed(told: Sentence, token: int, character: int) -> tuple[list[int], list[tuple[str, Span]]]:
    """Its offsets and mentions, where it starts at this token and character of a story."""
    mentions = [(entity, _span(token + start, token + end)) for entity, start, end in told.mentions]
    return [character + offset for offset in told.offsets], mentions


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
    for told in sentences:
        own_offsets, mentions = _placed(told, len(tokens), len(text))
        for entity, span in mentions:
            if entity == ANAPHOR:
                anaphor = span
            (chain if entity in (answer, ANAPHOR) else rivals).append(span)
        starts.append(len(tokens))
        tokens += told.tokens
        offsets += own_offsets
        text += f"{told.text} "
    document = Document(id, text[:-1], tuple(tokens), tuple(offsets), tuple(starts), language="en")
    word = document.text_of(anaphor)
    start, end = chain[chain.index(anaphor) - 1]
    support = document.sentence_of(start), len(sentences) - 1
    labels = {"pronoun": word.lower(), **slices}
    gold = Gold(tuple(chain), tuple(rivals), tokens[end - 1], support, labels)
    asked = Question(id, document, anaphor, question.replace("{anaphor}", word))
    return Annotated(document, (gold.chain,), (Example(asked, gold),))
