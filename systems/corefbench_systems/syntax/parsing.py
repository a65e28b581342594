"""Parsing a sentence that is already tokenised."""

import json
from functools import cache, lru_cache
from importlib import metadata
from itertools import pairwise

from corefbench_systems.syntax import lexicon, parse_cache, pipeline
from corefbench_systems.syntax.tree import Sentence, from_plain_form, plain_form

NO_SPACE_BEFORE = frozenset(
    [*".,;:!?)]%”’-", "n't", "n’t"]
    + [mark + clitic for mark in "'’" for clitic in ("s", "d", "m", "ll", "re", "ve")]
)
NO_SPACE_AFTER = frozenset("([$“‘-")
STORED_FORM = 2
"""Raise it when `_run_pipeline` or `plain_form` changes, so that older parses are not used."""


def fingerprint() -> dict[str, object]:
    """What decides the mentions, besides the code."""
    return {**pipeline.identity(pipeline.SMALL), "words": lexicon.FOLDER}


@lru_cache(maxsize=256)
def parse(tokens: tuple[str, ...]) -> Sentence:
    """One tree over exactly these tokens.

    It is built from the stored form even when it is new, so the cache's state changes nothing.
    """
    words = list(tokens)
    # The model reads spacing, and was trained on ordinary text, which many corpora do not keep.
    spaces = [a not in NO_SPACE_AFTER and b not in NO_SPACE_BEFORE for a, b in pairwise(tokens)]
    spaces.append(False)
    key = json.dumps([_parser(), words, spaces]).encode()
    stored = parse_cache.cached(key, lambda: _run_pipeline(words, spaces))
    return from_plain_form(tokens, json.loads(stored))


def _run_pipeline(words: list[str], spaces: list[bool]) -> bytes:
    """Sentences are never batched: the rounding of a matrix product depends on its shape, so a
    sentence's neighbours in a batch could flip a close decision.
    """
    from spacy.tokens import Doc

    nlp = pipeline.load(pipeline.SMALL)
    starts: list[bool | int | None] = [i == 0 for i in range(len(words))]
    parsed = nlp(Doc(nlp.vocab, words=words, spaces=spaces, sent_starts=starts))
    return json.dumps(plain_form(parsed), separators=(",", ":")).encode()


@cache
def _parser() -> list[object]:
    return [STORED_FORM, pipeline.identity(pipeline.SMALL), metadata.version("spacy")]
