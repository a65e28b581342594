"""Choose the thresholds on development data."""

from dataclasses import replace
from functools import cache
from itertools import accumulate

import corefbench
from corefbench import Split
from corefbench_systems.span_ranker.cache import CachedEncoder
from corefbench_systems.span_ranker.network import Network
from corefbench_systems.span_ranker.resolving import Thresholds, resolve

NO_SINGLETONS = 100.0
CHOICES = {
    "singleton": (-0.5, 0.5, 1.0, NO_SINGLETONS),
    "mention": (-1.5, -1.0, 0.0),
    "link": (-1.0, -0.5, 0.5),
}
MOST_WORDS = 30_000
"""Of the development split. Each choice costs a pass over them."""


def tune(dev: Split, encoder: CachedEncoder, network: Network, scheme: int) -> Thresholds:
    """One threshold after another, each by CoNLL F1. In a tie the default stays."""
    words_before = accumulate((len(document.tokens) for document in dev.documents), initial=0)
    entries = [e for e, words in zip(dev.entries, words_before, strict=False) if words < MOST_WORDS]
    documents = [replace(entry.document, mentions=None) for entry in entries]

    @cache
    def conll(thresholds: Thresholds) -> float:
        found = [resolve(document, encoder, network, scheme, thresholds) for document in documents]
        return corefbench.score_chains([entry.chains for entry in entries], found)["conll"]["f1"]

    best = Thresholds()
    for name, values in CHOICES.items():
        best = max([best, *(replace(best, **{name: value}) for value in values)], key=conll)
    return best
