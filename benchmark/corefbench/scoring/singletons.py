"""Whether systems and their key differ in having singletons, which can decide a CoNLL F1."""

from collections.abc import Sequence

from corefbench.metrics import Counts
from corefbench.scoring.cell import Cell
from corefbench.scoring.clusters import ClusterScores

STRAY = 0.01
"""Up to this share of the chains, singletons are slips and no convention."""


def singleton_shares(clusters: ClusterScores) -> tuple[float, float]:
    """Of the key's chains and of the system's, as scored: so 0 where singletons are dropped."""
    kept = Counts(*clusters.counts.sum(axis=(0, 1)))
    linked = Counts(*clusters.without_singletons.sum(axis=(0, 1)))
    return (
        (kept.key_chains - linked.key_chains) / max(kept.key_chains, 1),
        (kept.response_chains - linked.response_chains) / max(kept.response_chains, 1),
    )


def unlike_the_key(cells: Sequence[Cell]) -> list[Cell]:
    """The systems that have singletons where the key has none, or none where it has some."""
    shares = [(cell, *singleton_shares(cell.clusters)) for cell in cells if cell.clusters]
    return [cell for cell, key, given in shares if (key > STRAY) != (given > STRAY)]
