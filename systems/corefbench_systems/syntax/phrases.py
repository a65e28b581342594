"""Finding the noun phrases, pronouns and named entities in a dependency tree."""

from collections.abc import Iterator
from typing import NamedTuple

from corefbench import Span
from corefbench_systems.syntax.lexicon import CITATION_FORM, DEMONSTRATIVES, LOCATIVES
from corefbench_systems.syntax.tree import Sentence, Token

AMOUNTS = frozenset({"CARDINAL", "MONEY", "ORDINAL", "PERCENT", "QUANTITY"})
NOUN_TAGS = frozenset({"NN", "NNS", "NNP", "NNPS"})
PREMODIFIERS = frozenset({"amod", "compound", "nmod"})
COORDINATION = frozenset({"cc", "conj", "preconj"})
OUTSIDE_PHRASE = frozenset(
    {"appos", "aux", "case", "ccomp", "dep", "intj", "mark", "nsubj", "parataxis", "punct"}
)
"""Dependents that do not extend a noun's phrase. Most occur when the noun heads a fragment."""


class Phrase(NamedTuple):
    span: Span
    head: Token
    """The conjunction, in a coordination."""
    root: Token
    """The token that attaches the phrase to the rest of the sentence."""
    pronoun: str = ""
    """The citation form, if it is a pronoun."""


def find_phrases(sentence: Sentence) -> list[Phrase]:
    """One phrase for each head, locatives included, by start and with the longer first."""
    found: dict[Span, Phrase] = {}
    for phrase in _phrases(sentence):
        found.setdefault(phrase.span, phrase)
    return sorted(found.values(), key=lambda phrase: (phrase.span.start, -phrase.span.end))


def phrase_at(sentence: Sentence, span: Span) -> Phrase:
    """Any span as a phrase, whether or not the tree has it as one."""
    phrases = find_phrases(sentence)
    for phrase in phrases:
        if phrase.span == span:
            return phrase
    root = min(
        (sentence[i] for i in range(*span)),
        key=lambda token: (token.is_punct, token.depth, -token.i),
    )
    for phrase in phrases:
        if phrase.root.i == root.i and root.i < phrase.head.i < span.end:
            return phrase._replace(span=span)
    is_pronoun = span.end - span.start == 1 or root.tag == "PRP"
    return Phrase(span, root, root, CITATION_FORM.get(root.lower, "") if is_pronoun else "")


def _phrases(sentence: Sentence) -> Iterator[Phrase]:
    for token in sentence:
        if pronoun := _pronoun(token):
            yield Phrase(Span(token.i, token.i + 1), token, token, pronoun)
        elif token.tag not in NOUN_TAGS or token.entity in AMOUNTS:
            continue
        elif token.dep not in PREMODIFIERS:
            yield Phrase(_extent(token, OUTSIDE_PHRASE | COORDINATION), token, token)
        else:
            # "London" in "the London fog", but not "John" in "John Smith" or a name's title.
            if token.i in sentence.entities and token.head.entity != token.entity:
                yield Phrase(sentence.entities[token.i], token, token)
            continue
        if token.dep != "conj" and token.conjuncts and pronoun not in LOCATIVES:
            members = (token, *token.conjuncts)
            links = [child for m in members for child in m.rights if child.dep == "cc"]
            if links:
                yield Phrase(_extent(token, OUTSIDE_PHRASE), links[0], token)


def _pronoun(token: Token) -> str:
    form = CITATION_FORM.get(token.lower, "")
    if form in LOCATIVES:
        refers = token.tag != "EX"
    elif form in DEMONSTRATIVES:
        refers = token.tag == "DT" and token.dep != "det"
    else:
        # The tag sets "US" and "a gold mine" apart.
        refers = form in ("he", "she", "they") or token.tag not in NOUN_TAGS
        refers = refers and not _is_pleonastic(token)
    return form if refers else ""


def _is_pleonastic(token: Token) -> bool:
    """Cort's two patterns: "it is clear that" and "you know"."""
    following = [word.lower for word in token.sentence[token.i + 1 : token.i + 4]]
    if token.lower == "it":
        return "that" in following[1:]
    return token.lower == "you" and following[:1] == ["know"]


def _extent(head: Token, excluded: frozenset[str]) -> Span:
    kept = [child for child in head.children if child.dep not in excluded]
    start = min([head.i, *(child.left_edge for child in kept)])
    last = max([head.i, *(child.right_edge for child in kept)])
    sentence = head.sentence
    while start < head.i and sentence[start].is_punct:
        start += 1
    while last > head.i and (sentence[last].is_punct or sentence[last].tag == "POS"):
        last -= 1
    return Span(start, last + 1)
