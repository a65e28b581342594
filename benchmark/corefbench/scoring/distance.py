"""The bins of a dataset's distance histograms."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from corefbench.data.verdict import CATAPHORA, NO_DISTANCE


@dataclass(frozen=True)
class Bins:
    """Cataphora, each distance below `tail`, `tail` or more, and none."""

    tail: int

    @classmethod
    def for_gold(cls, distances: Sequence[int]) -> "Bins":
        """The tail holds at most 1% of the gold distances, and depends on no system."""
        return cls(max(5, int(np.percentile(distances or [0], 99, method="higher")) + 1))

    @property
    def labels(self) -> list[str]:
        return ["cataphora", *map(str, range(self.tail)), f"{self.tail}+", "none"]

    def index(self, distances: Sequence[int] | NDArray[np.int64]) -> NDArray[np.int64]:
        values = np.asarray(distances, dtype=np.int64)
        bins = np.minimum(values, self.tail) - CATAPHORA
        return np.where(values == NO_DISTANCE, self.tail + 2, bins)
