"""Spans that a file gives more than once."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace

from corefbench.data.documents import Span
from corefbench.data.marked import (
    Marked,
    Mention,
)
from corefbench.metrics import without_repeats

_log = logging.getLogger("corefbench")


def keep_first(documents: Sequence[Marked]) -> list[Marked]:
    """Leave a repeated span in the chain that starts first, and say how many there were."""
    kept, repeats, where = [], 0, ""
    for document in documents:
        chains = without_repeats(document.chains)
        lost = sum(map(len, document.chains)) - sum(map(len, chains))
        if lost and not repeats:
            where = document.where_is(_first_repeat(document.chains))
        repeats += lost
        kept.append(document if chains == document.chains else replace(document, chains=chains))
    if repeats:
        _log.warning(
            "%s: a repeated span is kept only where first seen (%d in all)", where, repeats
        )
    return kept


def _first_repeat(chains: Iterable[Iterable[Mention]]) -> int:
    seen: set[Mention] = set()
    starts = []
    for chain in chains:
        for mention in chain:
            if mention in seen:
                starts.append(mention.start if isinstance(mention, Span) else int(min(mention)))
            seen.add(mention)
    return min(starts)
