"""Score a response file against a key file."""

import logging
import re
from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import version
from math import fsum
from os import PathLike
from pathlib import Path
from typing import Any, Literal, get_args

from corefbench.data.marked import Marked, Mention, mention_of, words_of
from corefbench.errors import unknown
from corefbench.formats.chains import read_chains, read_responses
from corefbench.metrics import Counts, count, summarise, without_repeats, without_singletons
from corefbench.metrics.matching import Match, Zeros, align

Singletons = Literal["keep", "drop"]

_INCOMPLETE = re.compile(r'"complete":\s*false')


def score(
    key: str | PathLike[str],
    response: str | PathLike[str],
    singletons: Singletons = "keep",
    match: Match = "exact",
    zeros: Zeros = "dependency",
) -> dict[str, Any]:
    """Recall, precision and F1 of each cluster metric in percent, and the settings' `signature`.

    Each file is CoNLL-2012, CorefUD's CoNLL-U or e2e-coref's jsonlines. Bad input raises a
    `CorefbenchError`, and warnings go to the logger `corefbench`.
    """
    settings = {
        "singletons": (singletons, Singletons),
        "match": (match, Match),
        "zeros": (zeros, Zeros),
    }
    for name, (value, choices) in settings.items():
        if value not in get_args(choices):
            raise unknown(f"{name} setting", str(value), get_args(choices))
    keys = read_chains(Path(key))
    if partial := [k.where for k in keys if k.note and _INCOMPLETE.search(k.note[1])]:
        logging.getLogger("corefbench").warning(
            "%s: the key annotates only some chains, so precision is too low (%d documents in all)",
            *(partial[0], len(partial)),
        )
    found = read_responses(Path(response), keys)
    responses = [r or replace(k, chains=()) for k, r in zip(keys, found, strict=True)]
    if not _has_empty_nodes(responses):
        keys = list(map(_on_tokens, keys))
    elif not _has_empty_nodes(keys):
        responses = list(map(_on_tokens, responses))
    rows = [Counts()]
    for ours, theirs in zip(keys, responses, strict=True):
        if singletons == "drop":
            ours, theirs = _without_singletons(ours), _without_singletons(theirs)
        rows.append(count(ours.chains, align(ours, theirs, match, zeros)))
    signature = [f"corefbench:{version('corefbench')}"]
    signature += [f"{name}:{value}" for name, (value, _) in settings.items()]
    return {**summarise(map(fsum, zip(*rows, strict=True))), "signature": "|".join(signature)}


def _without_singletons(document: Marked) -> Marked:
    return replace(document, chains=without_singletons(document.chains))


def _has_empty_nodes(documents: Sequence[Marked]) -> bool:
    return any(document.empty_nodes for document in documents if document.chains)


def _on_tokens(document: Marked) -> Marked:
    """Take empty nodes out of longer mentions, for a comparison with a file that has none."""
    if not document.empty_nodes:
        return document

    def surface(mention: Mention) -> Mention:
        tokens = [word for word in words_of(mention) if not word % 1]
        return mention_of(tokens) if tokens else mention

    chains = without_repeats(map(surface, chain) for chain in document.chains)
    heads = {surface(mention): head for mention, head in document.heads.items() if not head % 1}
    return replace(document, chains=chains, heads=heads)
