"""Make the items of a document in any language, from the annotation's own tags."""

from collections.abc import Container, Iterator
from itertools import pairwise

from corefbench.data.annotation import Annotated, Example, Gold
from corefbench.data.documents import Document, Question, Span
from corefbench.data.markup import Markup, Mention, Place, is_zero

ZERO = "∅"


def annotate_by_tags(
    document: Document, markup: Markup, third_person: Container[float]
) -> Annotated:
    """Each of these pronouns and zeros that has an earlier mention is an item."""
    chains = tuple(sorted(tuple(sorted(chain)) for chain in markup.spans))
    found = sorted(_examples(document, markup, third_person), key=lambda pair: pair[0])
    return Annotated(document, chains, tuple(e for _, e in found), complete=True, markup=markup)


def _examples(
    document: Document, markup: Markup, third_person: Container[float]
) -> Iterator[tuple[Place, Example]]:
    nodes = {node.position: node for node in document.empty_nodes}

    def span_of(place: Place) -> Span:
        if is_zero(place):
            return nodes[place[0]].stand_in(len(document.tokens))
        return Span(int(place[0]), int(place[1]))

    def is_anaphor(place: Place) -> bool:
        return place[1] - place[0] <= 1 and place[0] in third_person

    for mentions in markup.places:
        chain = tuple(sorted(set(map(span_of, mentions))))
        named = None
        for before, place in pairwise(sorted(mentions)):
            if not is_zero(before) and (named is None or not is_anaphor(before)):
                named = before
            if not is_anaphor(place):
                continue
            anaphor, zero = span_of(place), nodes.get(place[0])
            word = document.text_of(anaphor)
            text = f"Who or what is {word}?"
            if zero:
                relation = zero.dependencies[0][1] if zero.dependencies else "word"
                text = f"Who or what is the unspoken {relation} at {word}?"
            answer = _head(mentions[named], markup) if named else span_of(before).start
            gold = Gold(
                chain,
                answer=document.tokens[answer],
                support=tuple(sorted({document.sentence_of(round(p[0])) for p in (before, place)})),
                slices={"pronoun": ZERO if zero else word.lower()},
            )
            question = Question(f"{document.id}:{place[0]}", document, anaphor, text, zero=zero)
            yield place, Example(question, gold)


def _head(mention: Mention, markup: Markup) -> int:
    tokens = [int(word) for word in mention.words if not word % 1]
    if mention.head is not None and mention.head in tokens:
        return int(mention.head)
    inside = set(tokens)
    return next(
        (t for t in tokens if markup.parents and markup.parents[t] not in inside), tokens[0]
    )
