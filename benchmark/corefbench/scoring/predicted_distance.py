"""How far back a system's choices lie, beside the gold antecedents."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from corefbench.scoring.items import Items
from corefbench.scoring.statistics import Floats, Sample


@dataclass(frozen=True)
class PredictedDistance:
    """Counts are means over seeds."""

    items: Items
    sentences: NDArray[np.int64]
    """By seed and item."""

    @cached_property
    def nearer(self) -> NDArray[np.int64]:
        """By seed and item: 1 where the choice is nearer than gold, and -1 where farther."""
        gold = self.items.distances
        return np.where((gold >= 0) & (self.sentences >= 0), np.sign(gold - self.sentences), 0)

    @cached_property
    def bins(self) -> NDArray[np.int64]:
        return self.items.bins.index(self.sentences)

    @cached_property
    def matrix(self) -> Floats:
        """Items by gold bin (rows) and predicted bin (columns)."""
        size = len(self.items.bins.labels)
        pairs = (self.items.gold_bins * size + self.bins).ravel()
        return np.bincount(pairs, minlength=size * size).reshape(size, size) / len(self.sentences)

    @cached_property
    def histogram(self) -> Floats:
        size = len(self.items.bins.labels)
        return np.bincount(self.bins.ravel(), minlength=size) / len(self.sentences)

    @property
    def total_variation(self) -> float:
        """The percentage of items that would have to change bin for the histograms to agree.

        Only the items that have a gold antecedent count.
        """
        none = self.items.bins.none
        matrix = self.matrix[: none + 1, : none + 1]
        gold = self.items.gold_histogram[: none + 1]
        return float(50 * np.abs(matrix.sum(axis=0) - gold).sum() / max(gold.sum(), 1))

    @property
    def lean(self) -> Sample:
        """The percentage answered too near minus that answered too far, of those same items."""
        counted = self.items.with_antecedent
        return self.items.share(self.nearer, counted if counted.any() else None)
