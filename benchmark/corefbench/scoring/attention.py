"""Whether a system attends to the antecedent's sentence, and its weights for the explorer."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from corefbench.data.prediction import AttentionRows
from corefbench.scoring.statistics import Floats, Spread


@dataclass(frozen=True)
class Attention:
    any_hop: Spread
    last_hop: Spread
    argmax: Spread
    attended: NDArray[np.bool_]
    """By seed and item: whether some hop's argmax is the antecedent's sentence."""

    @classmethod
    def of(cls, sentences: NDArray[np.int64], seeds: Sequence[Floats | None]) -> "Attention":
        """`seeds` has what `credits_of` gave for each seed that has attention."""
        credits = np.array([np.zeros((len(sentences), 3)) if s is None else s for s in seeds])
        total = (sentences >= 0).sum() or 1
        any_hop, last_hop, argmax = map(Spread, (100 * credits.sum(axis=1).T / total).tolist())
        return cls(any_hop, last_hop, argmax, attended=credits[..., 2] == 1)


@dataclass(frozen=True)
class Weights:
    """One seed's rows of attention, rounded, so that every seed's fit in memory."""

    hops: Sequence[int]
    """For each item: its number of rows."""
    lengths: NDArray[np.int32]
    """Of each row."""
    codes: NDArray[np.uint8] | Floats
    """Twice a weight's hundredths, plus 1 if it is the highest of its row."""

    @classmethod
    def of(cls, rows: AttentionRows) -> "Weights":
        lengths, weights = np.array(rows.lengths, np.int32), np.asarray(rows.weights, float)
        # Found before rounding, which would make ties that the system does not have.
        highest = np.maximum.reduceat(weights, lengths.cumsum() - lengths).repeat(lengths)
        codes = 2 * np.rint(100 * weights.clip(-1e12, 1e12)) + (weights == highest)
        small = codes.min() >= 0 and codes.max() < 256
        return cls(list(rows.hops), lengths, codes.astype(np.uint8) if small else codes)


def credits_of(weights: Weights, sentences: NDArray[np.int64]) -> Floats:
    """By item: whether its antecedent's sentence, or -1 for none, has the highest weight.

    In any hop and in the last, with a tie shared out; and in any hop, with a tie going to the
    earliest sentence, as argmax has it.
    """
    hops = np.array(weights.hops)
    items = np.arange(len(hops)).repeat(hops)
    tops, ends = weights.codes % 2 == 1, weights.lengths.cumsum()
    tops_before = np.concatenate([[0], tops.cumsum()])
    starts = ends - weights.lengths
    asked = starts + sentences[items]
    hit = tops[asked] & (asked >= starts)
    shares = hit / (tops_before[ends] - tops_before[starts])
    first = hit & (tops_before[asked] == tops_before[starts])

    credits = np.zeros((len(hops), 3))
    attending, last_rows = hops > 0, hops.cumsum()[hops > 0] - 1
    first_rows = last_rows + 1 - hops[attending]
    credits[attending, 0] = np.maximum.reduceat(shares, first_rows)
    credits[attending, 1] = shares[last_rows]
    credits[attending, 2] = np.maximum.reduceat(first, first_rows)
    return credits
