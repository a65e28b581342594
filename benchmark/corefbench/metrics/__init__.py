"""The cluster metrics, as counts that add up over documents and the scores of their sums."""

from corefbench.metrics.counts import Counts, count, without_repeats, without_singletons
from corefbench.metrics.summary import conll_f1, f1_scores, pair_counts, summarise

__all__ = [
    "Counts",
    "conll_f1",
    "count",
    "f1_scores",
    "pair_counts",
    "summarise",
    "without_repeats",
    "without_singletons",
]
