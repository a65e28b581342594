"""Scoring arcs, and AdaGrad on the loss-augmented marginal likelihood.

A mention's options are numbered by how many mentions back they link. Option 0 is no antecedent.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from corefbench_systems.berkeley.features import Features
from corefbench_systems.jit import compiled, compiled_entry
from corefbench_systems.linking.features import Integers, Slots

Floats = NDArray[np.float64]

NEGLIGIBLE = 1e-6
"""An option whose share of the gradient is less than this is skipped, as most of them are."""


class Settings(NamedTuple):
    learning_rate: float
    penalty: float
    false_anaphor_cost: float
    false_new_cost: float
    wrong_link_cost: float


class State(NamedTuple):
    """The first three have an entry for each slot."""

    weights: Floats
    gradient: Floats
    squares: Floats
    """AdaGrad's sum of squared gradients."""
    slots: Slots
    """Room for one option's features."""
    scores: Floats
    """Room for one mention's options."""
    touched: Slots
    """Room for every slot."""
    pending: NDArray[np.bool_]
    """Whether a slot is among those that the document has touched."""


@compiled
def _features(features: Features, mention: int, back: int, out: Slots) -> int:
    """Write the slots of an option to `out`, and return their number."""
    own = features.types[mention, 0]
    count = 0
    if back == 0:
        for slot in features.as_new[mention]:
            out[count], out[count + 1] = slot, slot ^ own
            count += 2
        return count
    both = own ^ features.types[mention - back, 1]
    arc = features.bounds[mention] + back - 1
    for row in (
        features.as_anaphor[mention],
        features.as_antecedent[mention - back],
        features.pairs[arc],
    ):
        for slot in row:
            out[count], out[count + 1], out[count + 2] = slot, slot ^ own, slot ^ both
            count += 3
    return count


@compiled
def _score(features: Features, mention: int, back: int, weights: Floats, slots: Slots) -> float:
    score = 0.0
    for k in range(_features(features, mention, back, slots)):
        score += weights[slots[k]]
    return score


@compiled_entry
def score_arcs(features: Features, weights: Floats, slots: Slots, out: Floats) -> None:
    """Each arc's score, less that of leaving its anaphor with no antecedent."""
    bounds = features.bounds
    for mention in range(len(bounds) - 1):
        new = _score(features, mention, 0, weights, slots)
        for arc in range(bounds[mention], bounds[mention + 1]):
            out[arc] = _score(features, mention, arc - bounds[mention] + 1, weights, slots) - new


@compiled_entry
def epoch(
    features: Features,
    correct: NDArray[np.bool_],
    document_bounds: Integers,
    order: Integers,
    settings: Settings,
    state: State,
) -> None:
    """One step for each document. `correct` tells which arcs stay within a gold chain."""
    for document in order:
        touched = 0
        for mention in range(document_bounds[document], document_bounds[document + 1]):
            arcs = correct[features.bounds[mention] : features.bounds[mention + 1]]
            touched = _add_gradient(features, mention, arcs, settings, state, touched)
        for slot in state.touched[:touched]:
            state.squares[slot] += state.gradient[slot] ** 2
            rate = settings.learning_rate / (1 + math.sqrt(state.squares[slot]))
            moved = state.weights[slot] + rate * state.gradient[slot]
            state.weights[slot] = math.copysign(max(abs(moved) - rate * settings.penalty, 0), moved)
            state.gradient[slot], state.pending[slot] = 0, False


@compiled
def _add_gradient(
    features: Features,
    mention: int,
    correct: NDArray[np.bool_],
    settings: Settings,
    state: State,
    touched: int,
) -> int:
    """The features' expectation over the right options, less that over all with their costs."""
    anaphoric = correct.any()
    link_cost = settings.wrong_link_cost if anaphoric else settings.false_anaphor_cost
    scores = state.scores[: len(correct) + 1]
    total, right_total = -np.inf, -np.inf
    for back in range(len(scores)):
        scores[back] = _score(features, mention, back, state.weights, state.slots)
        if correct[back - 1] if back else not anaphoric:
            right_total = np.logaddexp(right_total, scores[back])
        else:
            scores[back] += link_cost if back else settings.false_new_cost
        total = np.logaddexp(total, scores[back])
    for back in range(len(scores)):
        share = -math.exp(scores[back] - total)
        if correct[back - 1] if back else not anaphoric:
            share += math.exp(scores[back] - right_total)
        if abs(share) > NEGLIGIBLE:
            for slot in state.slots[: _features(features, mention, back, state.slots)]:
                state.gradient[slot] += share
                if not state.pending[slot]:
                    state.pending[slot], state.touched[touched] = True, slot
                    touched += 1
    return touched
