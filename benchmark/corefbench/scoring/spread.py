"""A figure's mean and spread over seeds."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Spread:
    """A percentage for each seed."""

    per_seed: list[float]

    @property
    def mean(self) -> float:
        return float(np.mean(self.per_seed))

    @property
    def sd(self) -> float:
        """The sample standard deviation, or 0 with one seed."""
        return float(np.std(self.per_seed, ddof=1)) if len(set(self.per_seed)) > 1 else 0.0
