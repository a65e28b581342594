"""Seeds that score far below the rest. An interval cannot allow for those that were not drawn."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from corefbench.scoring.statistics import Sample

LEAST_GAP = 5
"""In points."""
ENOUGH_COLLAPSES = 6
"""With this many in view, their rate is known well enough for the interval."""
CEILING = 95
ENOUGH_SEEDS = 30


def collapsed(sample: Sample) -> int:
    """How many seeds lie further below the rest than those and the documents explain."""
    scores = np.sort(sample.values)[::-1]
    least = max(LEAST_GAP, 4 * np.median(np.linalg.norm(sample.influence, axis=1)))
    if np.median(scores) >= CEILING:
        return int((scores < np.median(scores) - least).sum())
    for above in range(max(2, len(scores) // 3), len(scores)):
        if scores[above - 1] - scores[above] > max(least, 2 * (scores[0] - scores[above - 1])):
            return len(scores) - above
    return 0


def doubtful(samples: Sequence[Sample], trained: bool) -> Literal["collapse", "ceiling"] | None:
    """Why one system's intervals, on all its datasets, may cover less often than they say.

    Those that miss are mostly the ones without a collapse, so one dataset's counts for all.
    """
    counts = [collapsed(sample) for sample in samples]
    if any(counts):
        return "collapse" if min(counts) < ENOUGH_COLLAPSES else None
    # Near 100, seeds can differ only by failing, so a small spread is no evidence of a steady one.
    few = (sample for sample in samples if len(sample.values) < ENOUGH_SEEDS)
    return "ceiling" if trained and any(np.median(s.values) >= CEILING for s in few) else None
