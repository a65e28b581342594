"""What a mention's own sentence says about it."""

from typing import NamedTuple

from corefbench import Span
from corefbench_systems.syntax import lexicon
from corefbench_systems.syntax.lexicon import Agreement, Gender, SemanticClass
from corefbench_systems.syntax.phrases import Phrase
from corefbench_systems.syntax.tree import Token

NAME = "name"
PROPER_TAGS = ("NNP", "NNPS")
ENTITY_CLASS: dict[str, SemanticClass] = {
    "PERSON": "person",
    "FAC": "place",
    "GPE": "place",
    "LOC": "place",
    "DATE": "numeric",
    "TIME": "numeric",
}


class Attributes(NamedTuple):
    """Words are in lower case."""

    fine_type: str
    """`name`, `definite`, `indefinite`, or a pronoun's citation form."""
    gender: Gender
    number: lexicon.Number
    semantic_class: SemanticClass
    relation: str
    entity: str
    length: int
    head: str
    first: str
    last: str
    governor: str
    ancestry: str
    """The direction and tag of the two nearest ancestors."""


def head_words(phrase: Phrase) -> Span:
    """The head, or the whole name that it belongs to: "Ada Lovelace" in "poor Ada Lovelace"."""
    sentence, start, end = phrase.head.sentence, phrase.head.i, phrase.head.i + 1
    if phrase.head.tag in PROPER_TAGS:
        while start > phrase.span.start and sentence[start - 1].tag in PROPER_TAGS:
            start -= 1
        while end < phrase.span.end and sentence[end].tag in PROPER_TAGS:
            end += 1
    return Span(start, end)


def describe(phrase: Phrase) -> Attributes:
    head, root = phrase.head, phrase.root
    words = head.sentence[phrase.span.start : phrase.span.end]
    name = [head.sentence[i].lower for i in range(*head_words(phrase))]
    if phrase.pronoun:
        fine_type = phrase.pronoun
    elif head.tag in PROPER_TAGS:
        fine_type = NAME
    elif words[0].lower in lexicon.DEFINITE or words[0].tag in ("PRP$", *PROPER_TAGS):
        fine_type = "definite"
    else:
        fine_type = "indefinite"
    return Attributes(
        fine_type,
        *_agreement(phrase, name),
        relation=root.dep,
        entity=head.entity,
        length=len(words),
        head=" ".join(name),
        first=words[0].lower,
        last=words[-1].lower,
        governor="" if root.head.i == root.i else root.head.lower,
        ancestry=_ancestry(root),
    )


def _agreement(phrase: Phrase, name: list[str]) -> Agreement:
    head = phrase.head
    if phrase.pronoun:
        return lexicon.PRONOUNS[phrase.pronoun]
    if head.i != phrase.root.i:
        conjunct = phrase.root
        form = lexicon.CITATION_FORM.get(conjunct.lower, "")
        first = _agreement(Phrase(phrase.span, conjunct, conjunct, form), [conjunct.lower])
        return Agreement("plural", "plural", first.semantic_class)
    if head.tag in PROPER_TAGS:
        gender, semantic_class = _name(name, head.entity)
    else:
        gender = lexicon.noun_gender(head.lower)
        semantic_class = ENTITY_CLASS.get(head.entity) or lexicon.noun_class(head.lemma.lower())
    if head.tag in ("NNS", "NNPS"):
        return Agreement("plural", "plural", semantic_class)
    if semantic_class in ("person", "unknown"):
        return Agreement(gender or "unknown", "singular", semantic_class)
    return Agreement("neuter", "singular", semantic_class)


def _name(words: list[str], entity: str) -> tuple[Gender | None, SemanticClass]:
    # The last of several words is a surname, and many surnames are also first names.
    given = words[:-1] or words
    title = lexicon.noun_gender(words[0])
    first_name = next(filter(None, map(lexicon.first_name_gender, given)), None)
    gender = title or first_name
    if entity in ENTITY_CLASS:
        return gender, ENTITY_CLASS[entity]
    # Out of context the recogniser often takes a person for a company or a product, or misses
    # them. It is trusted on "Morgan Stanley", but not on a bare first name or after a title.
    if title or (first_name and (len(words) == 1 or not entity)):
        return gender, "person"
    return None, "object" if entity else "unknown"


def _ancestry(token: Token) -> str:
    steps = []
    for _ in range(2):
        if token.head.i == token.i:
            break
        steps.append(("<" if token.head.i < token.i else ">") + token.head.tag)
        token = token.head
    return " ".join(steps)
