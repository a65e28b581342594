"""A log-linear model that picks one of several options, each a list of hashed features."""

import math
from array import array
from collections.abc import Iterable, Sequence
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from corefbench_systems.jit import compiled_entry

SLOTS = 2**22
EPOCHS = 5
LEARNING_RATE = 0.2
DAMPING = 0.1

Option = Sequence[str]
Weights = NDArray[np.float32]


class _Choices(NamedTuple):
    slots: NDArray[np.int32]
    rows: NDArray[np.int64]
    """Where each option starts in `slots`."""
    bounds: NDArray[np.int64]
    """Where each choice starts in `rows`."""
    right: NDArray[np.int64]


def choose(weights: Weights, options: Sequence[Option]) -> int:
    """The index of the option with the highest score; the first, in a tie."""
    if len(options) == 1:
        return 0
    scores = [sum(map(weights.item, _slots(option))) for option in options]
    return scores.index(max(scores))


def train(choices: Iterable[tuple[Sequence[Option], int]]) -> Weights:
    """Learn from sets of options, each with the index of the right one."""
    slots, row_bounds, bounds, right = array("i"), [0], [0], []
    for options, index in choices:
        right.append(index)
        bounds.append(bounds[-1] + len(options))
        for option in options:
            slots.extend(_slots(option))
            row_bounds.append(len(slots))
    weights = np.zeros(SLOTS, np.float32)
    if not slots:
        return weights
    packed = _Choices(np.array(slots), np.array(row_bounds), np.array(bounds), np.array(right))
    squares, scores = np.zeros(SLOTS, np.float32), np.empty(np.diff(bounds).max())
    shuffler = np.random.default_rng(0)
    for _ in range(EPOCHS):
        _epoch(packed, shuffler.permutation(len(right)), weights, squares, scores)
    return weights


@compiled_entry
def _epoch(
    choices: _Choices,
    order: NDArray[np.int64],
    weights: Weights,
    squares: Weights,
    scores: NDArray[np.float64],
) -> None:
    """AdaGrad on the log loss. Unlike a library's solver, it sums in one order on every machine."""
    slots, rows, bounds, right = choices
    for choice in order:
        first, total = bounds[choice], -np.inf
        for k in range(bounds[choice + 1] - first):
            scores[k] = 0
            for slot in slots[rows[first + k] : rows[first + k + 1]]:
                scores[k] += weights[slot]
            total = np.logaddexp(total, scores[k])
        for k in range(bounds[choice + 1] - first):
            error = (k == right[choice]) - math.exp(scores[k] - total)
            for slot in slots[rows[first + k] : rows[first + k + 1]]:
                squares[slot] += error * error
                weights[slot] += LEARNING_RATE * error / math.sqrt(DAMPING + squares[slot])


def _slots(option: Option) -> list[int]:
    return [crc32(feature.encode(errors="surrogatepass")) % SLOTS for feature in option]
