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
    return Sentence(text, tuple(TOKEN.findall(text)), tuple(mentions))


def story(
    id: str, sentences: Sequence[Sentence], question: str, answer: str, slices: Mapping[str, str]
) -> Annotated:
    """A story whose one annotated chain joins the anaphor to the entity `answer`."""
    document = Document.from_sentences(
        id, [s.tokens for s in sentences], " ".join([s.text for s in sentences]), language="en"
    )
    chain: list[Span] = []
    rivals: list[Span] = []
    for first, (_, _, mentions) in zip(document.sentence_starts, sentences, strict=True):
        for entity, start, end in mentions:
            span = _span(first + start, first + end)
            if entity == ANAPHOR:
                anaphor = span
            (chain if entity in (answer, ANAPHOR) else rivals).append(span)
    word = document.text_of(anaphor)
    antecedent = chain[chain.index(anaphor) - 1]
    gold = Gold(
        tuple(chain),
        tuple(rivals),
        answer=document.tokens[antecedent.end - 1],
        support=(document.sentence_of(antecedent.start), len(sentences) - 1),
        slices={"pronoun": word.lower(), **slices},
    )
    asked = Question(id, document, anaphor, question.replace("{anaphor}", word))
    return Annotated(document, (gold.chain,), (Example(asked, gold),))
