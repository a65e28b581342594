"""Parsing a sentence that is already tokenised."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from importlib import metadata
from itertools import pairwise
from typing import TYPE_CHECKING

from corefbench import Document
from corefbench_systems.syntax import lexicon, parse_cache, pipeline
from corefbench_systems.syntax.tree import Sentence, from_plain_form, plain_form

if TYPE_CHECKING:
    from spacy.tokens import Doc

Tokens = tuple[str, ...]

NO_SPACE_BEFORE = frozenset(
    [*".,;:!?)]%”’-", "n't", "n’t"]
    + [mark + clitic for mark in "'’" for clitic in ("s", "d", "m", "ll", "re", "ve")]
)
NO_SPACE_AFTER = frozenset("([$“‘-")
LONGEST_SENTENCE = 400
"""Tokens. The work on a tree grows faster than its size. LitBank's longest sentence has 307."""
STORED_FORM = 2
"""Raise it when `_run_pipeline` or `plain_form` changes, so that older parses are not used."""


def fingerprint() -> dict[str, object]:
    """What decides the mentions, besides the code."""
    return {**pipeline.identity(pipeline.SMALL), "words": lexicon.FOLDER}


def sentences_bounded(document: Document) -> Document:
    """With overlong sentences cut, if possible after a stop or a comma."""
    return document if len(document.tokens) <= LONGEST_SENTENCE else _cut(document)


@lru_cache(maxsize=16)
def _cut(document: Document) -> Document:
    starts = []
    for start, end in document.sentence_spans:
        starts.append(start)
        while end - starts[-1] > LONGEST_SENTENCE:
            cuts = range(starts[-1] + LONGEST_SENTENCE, starts[-1] + LONGEST_SENTENCE // 2, -1)
            after = (i for marks in (".?!", ";:,") for i in cuts if document.tokens[i - 1] in marks)
            starts.append(next(after, cuts[0]))
    if len(starts) == len(document.sentence_starts):
        return document
    return replace(document, sentence_starts=tuple(starts))


@lru_cache(maxsize=256)
def parse(tokens: Tokens) -> Sentence:
    """One tree over exactly these tokens."""
    return parse_batch([tokens])[0]


def parse_batch(sentences: Sequence[Tokens]) -> list[Sentence]:
    """Trees are built from the stored form even when they are new, so the cache changes nothing."""
    keys = {tokens: _key(tokens) for tokens in sentences}
    stored = {tokens: form for tokens, key in keys.items() if (form := parse_cache.find(key))}
    if missing := [tokens for tokens in keys if tokens not in stored]:
        stored.update(zip(missing, _run_pipeline(missing), strict=True))
        parse_cache.keep({keys[tokens]: stored[tokens] for tokens in missing})
    return [from_plain_form(tokens, json.loads(stored[tokens])) for tokens in sentences]


def is_parsed(tokens: Tokens) -> bool:
    return parse_cache.find(_key(tokens)) is not None


def _key(tokens: Tokens) -> bytes:
    return json.dumps([_parser(), tokens, _spaces(tokens)]).encode()


def _spaces(tokens: Tokens) -> list[bool]:
    """The model reads spacing, and was trained on ordinary text, which many corpora do not keep."""
    between = (a not in NO_SPACE_AFTER and b not in NO_SPACE_BEFORE for a, b in pairwise(tokens))
    return [*between, False]


def _run_pipeline(sentences: Sequence[Tokens]) -> list[bytes]:
    parsed = _documents(sentences)
    return [json.dumps(plain_form(doc), separators=(",", ":")).encode() for doc in parsed]


def _documents(sentences: Sequence[Tokens]) -> "Iterator[Doc]":
    """spaCy's BLIS rounds each row of a product alike, so a batch changes no bit of a sentence."""
    from spacy.tokens import Doc

    nlp = pipeline.load(pipeline.SMALL)
    return nlp.pipe(
        Doc(nlp.vocab, list(words), _spaces(words), sent_starts=[not i for i in range(len(words))])
        for words in sentences
    )


@cache
def _parser() -> list[object]:
    return [STORED_FORM, pipeline.identity(pipeline.SMALL), metadata.version("spacy")]
