"""The averaged, latent, cost-augmented perceptron that ranks antecedents."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from corefbench_systems.jit import compiled, compiled_entry
from corefbench_systems.linking.features import (
    MENTION_FEATURES,
    NEW,
    NO_ENTITY,
    SLOTS,
    Arcs,
    Integers,
    Slots,
    hashes,
)
from corefbench_systems.linking.relations import DISTANCE_MASK, FLAGS, SENTENCE_SHIFT, TOKEN_SHIFT

WRONG_LINK_COST, FALSE_NEW_COST = 1, 2

FLAG_SLOTS = np.array([hashes(flag, True)[0] for flag in FLAGS], np.uint32)
SENTENCE_SLOTS, TOKEN_SLOTS = (
    np.array([hashes(feature, distance)[0] for distance in range(DISTANCE_MASK + 1)], np.uint32)
    for feature in ("sentence distance", "token distance")
)
COLUMNS = len(MENTION_FEATURES)
MAX_FEATURES = 3 * (COLUMNS - 1) + len(FLAGS) + 2

Weights = NDArray[np.float32]


def train(
    arcs: Arcs,
    entities: Integers,
    epochs: int,
    cost_scale: float,
    seed: int,
    progress: Callable[[float], None],
) -> Weights:
    """Learn from each mention's gold entity. The seed shuffles the order of the mentions."""
    weights, delayed = np.zeros(SLOTS, np.float32), np.zeros(SLOTS, np.int64)
    slots = np.empty(MAX_FEATURES, np.uint32)
    shuffler = np.random.default_rng(seed)
    for epoch in range(epochs):
        order = shuffler.permutation(len(entities))
        _epoch(
            arcs, entities, order, float(cost_scale), weights, delayed, epoch * len(order), slots
        )
        progress((epoch + 1) / epochs)
    touched = np.flatnonzero(delayed != 0)
    weights[touched] -= delayed[touched] / (epochs * len(entities))
    return weights


def best_antecedents(arcs: Arcs, weights: Weights) -> Integers:
    """For each mention, the antecedent with the highest score, or `NEW`."""
    best = np.full(len(arcs.as_anaphor), NEW, np.int64)
    _rank(arcs, weights, best, np.empty(MAX_FEATURES, np.uint32))
    return best


@compiled
def _plain_features(arcs: Arcs, anaphor: int, antecedent: int, out: Slots) -> int:
    """Write the slots of an arc's uncrossed features to `out`, and return their number."""
    a, b = arcs.as_anaphor, arcs.as_antecedent
    count = 0
    for k in range(1, COLUMNS):
        out[count] = a[anaphor, k]
        out[count + 1] = b[antecedent, k]
        out[count + 2] = a[anaphor, k] ^ b[antecedent, k]
        count += 3
    relations = arcs.relations[arcs.bounds[anaphor] + anaphor - 1 - antecedent]
    out[count] = SENTENCE_SLOTS[relations >> SENTENCE_SHIFT & DISTANCE_MASK]
    out[count + 1] = TOKEN_SLOTS[relations >> TOKEN_SHIFT & DISTANCE_MASK]
    count += 2
    for bit in range(len(FLAG_SLOTS)):
        if relations >> bit & 1:
            out[count] = FLAG_SLOTS[bit]
            count += 1
    return count


@compiled
def _fine_types(arcs: Arcs, anaphor: int, antecedent: int) -> tuple[np.uint32, ...]:
    """Each is a feature by itself, and is crossed with every one of the plain features."""
    a, b = arcs.as_anaphor[anaphor, 0], arcs.as_antecedent[antecedent, 0]
    return a, b, np.uint32(a ^ b)


@compiled
def _score(arcs: Arcs, anaphor: int, antecedent: int, weights: Weights, slots: Slots) -> float:
    a, b, both = _fine_types(arcs, anaphor, antecedent)
    score = float(weights[a] + weights[b] + weights[both])
    for k in range(_plain_features(arcs, anaphor, antecedent, slots)):
        slot = slots[k]
        score += weights[slot] + weights[slot ^ a] + weights[slot ^ b] + weights[slot ^ both]
    return score


@compiled
def _candidates(arcs: Arcs, anaphor: int) -> range:
    """The nearest first, so that it wins a tie."""
    return range(anaphor - 1, anaphor - 1 - (arcs.bounds[anaphor + 1] - arcs.bounds[anaphor]), -1)


@compiled_entry
def _epoch(
    arcs: Arcs,
    entities: Integers,
    order: Integers,
    cost_scale: float,
    weights: Weights,
    delayed: Integers,
    steps_done: int,
    slots: Slots,
) -> None:
    """`delayed` sums each update times its step, which is all that averaging needs."""
    for step, anaphor in enumerate(order):
        best, best_score, best_is_correct = NEW, -np.inf, False
        gold, gold_score = NEW, -np.inf
        for antecedent in _candidates(arcs, anaphor):
            score = _score(arcs, anaphor, antecedent, weights, slots)
            correct = entities[anaphor] != NO_ENTITY and entities[anaphor] == entities[antecedent]
            if not correct:
                score += cost_scale * WRONG_LINK_COST
            elif score > gold_score:
                gold, gold_score = antecedent, score
            if score > best_score:
                best, best_score, best_is_correct = antecedent, score, correct
        if (0.0 if gold == NEW else cost_scale * FALSE_NEW_COST) > best_score:
            best, best_is_correct = NEW, gold == NEW
        if best_is_correct:
            continue
        for antecedent, sign in ((gold, 1), (best, -1)):
            if antecedent != NEW:
                a, b, both = _fine_types(arcs, anaphor, antecedent)
                for slot in (a, b, both):
                    weights[slot] += sign
                    delayed[slot] += sign * (steps_done + step)
                for plain in slots[: _plain_features(arcs, anaphor, antecedent, slots)]:
                    for fine_type in (np.uint32(0), a, b, both):
                        weights[plain ^ fine_type] += sign
                        delayed[plain ^ fine_type] += sign * (steps_done + step)


@compiled_entry
def _rank(arcs: Arcs, weights: Weights, best: Integers, slots: Slots) -> None:
    for anaphor in range(len(best)):
        best_score = -np.inf
        for antecedent in _candidates(arcs, anaphor):
            score = _score(arcs, anaphor, antecedent, weights, slots)
            if score >= 0 and score > best_score:
                best[anaphor], best_score = antecedent, score
