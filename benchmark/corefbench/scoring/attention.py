"""How often a system's attention falls on the antecedent's sentence."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from corefbench.data.prediction import Prediction
from corefbench.scoring.judging import Judge
from corefbench.scoring.spread import Spread

Credits = list[tuple[float, float, float]]


@dataclass(frozen=True)
class Attention:
    any_hop: Spread
    last_hop: Spread
    argmax: Spread
    attended: NDArray[np.bool_]
    """By seed and item: whether some hop's argmax is the antecedent's sentence."""

    @classmethod
    def of(cls, judges: Sequence[Judge], seeds: Sequence[Credits]) -> "Attention | None":
        """`seeds` has what `credits_of` gave for each seed."""
        if not any(seeds):
            return None
        credits = np.array([seed or [(0.0,) * 3] * len(judges) for seed in seeds])
        total = sum(judge.antecedent is not None for judge in judges) or 1
        any_hop, last_hop, argmax = map(Spread, (100 * credits.sum(axis=1).T / total).tolist())
        return cls(any_hop, last_hop, argmax, attended=credits[..., 2] == 1)


def credits_of(judges: Sequence[Judge], predictions: Sequence[Prediction]) -> Credits:
    """Each item's three credits, or nothing if the system gives no attention."""
    if not any(prediction.attention for prediction in predictions):
        return []
    both = zip(judges, predictions, strict=True)
    return [judge.attention_credit(prediction.attention or ()) for judge, prediction in both]
