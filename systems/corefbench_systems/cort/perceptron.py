"""The averaged, latent, cost-augmented perceptron that ranks antecedents."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from corefbench_systems.cort.layout import Layout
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

RELATION_SLOTS = np.array(
    [
        *(hashes("sentence distance", distance)[0] for distance in range(DISTANCE_MASK + 1)),
        *(hashes("token distance", distance)[0] for distance in range(DISTANCE_MASK + 1)),
        *(hashes(flag, True)[0] for flag in FLAGS),
    ],
    np.uint32,
)
FIRST_TOKENS, FIRST_FLAG = DISTANCE_MASK + 1, 2 * (DISTANCE_MASK + 1)
COLUMNS = len(MENTION_FEATURES)
MAX_FEATURES = 3 * (COLUMNS - 1) + len(FLAGS) + 2

Weights = NDArray[np.float32]


class _Room(NamedTuple):
    """What finding an arc's features takes, besides the arcs."""

    relation_slots: Slots
    slots: Slots


def _room(relation_slots: Slots = RELATION_SLOTS) -> _Room:
    return _Room(relation_slots, np.empty(MAX_FEATURES, np.uint32))


def train(
    arcs: Arcs,
    entities: Integers,
    epochs: int,
    cost_scale: float,
    seed: int,
    progress: Callable[[float], None],
) -> Weights:
    """Learn from each mention's gold entity. The seed shuffles the order of the mentions."""
    layout = Layout.for_types(np.concatenate([arcs.as_anaphor[:, 0], arcs.as_antecedent[:, 0]]))
    arcs = arcs._replace(
        as_anaphor=layout.placed(arcs.as_anaphor), as_antecedent=layout.placed(arcs.as_antecedent)
    )
    room = _room(layout.placed(RELATION_SLOTS))
    weights, delayed, touched = (np.zeros(SLOTS, kind) for kind in (np.float32, np.int64, bool))
    shuffler = np.random.default_rng(seed)
    for epoch in range(epochs):
        order = shuffler.permutation(len(entities))
        done = epoch * len(order)
        _epoch(arcs, entities, order, float(cost_scale), weights, delayed, touched, done, room)
        progress((epoch + 1) / epochs)
    places = np.flatnonzero(touched).astype(np.uint32)
    averaged = weights[places] - delayed[places] / (epochs * len(entities))
    weights[places] = 0
    weights[layout.original(places)] = averaged
    return weights


def best_antecedents(arcs: Arcs, weights: Weights) -> Integers:
    """For each mention, the antecedent with the highest score, or `NEW`."""
    best = np.full(len(arcs.as_anaphor), NEW, np.int64)
    _rank(arcs, weights, best, _room())
    return best


@compiled
def _plain_features(arcs: Arcs, anaphor: int, antecedent: int, room: _Room) -> int:
    """Write the slots of an arc's uncrossed features to `room`, and return their number."""
    relation_slots, out = room
    a, b = arcs.as_anaphor, arcs.as_antecedent
    count = 0
    for k in range(1, COLUMNS):
        out[count] = a[anaphor, k]
        out[count + 1] = b[antecedent, k]
        out[count + 2] = a[anaphor, k] ^ b[antecedent, k]
        count += 3
    relations = arcs.relations[arcs.bounds[anaphor] + anaphor - 1 - antecedent]
    out[count] = relation_slots[relations >> SENTENCE_SHIFT & DISTANCE_MASK]
    out[count + 1] = relation_slots[FIRST_TOKENS + (relations >> TOKEN_SHIFT & DISTANCE_MASK)]
    count += 2
    for bit in range(len(FLAGS)):
        if relations >> bit & 1:
            out[count] = relation_slots[FIRST_FLAG + bit]
            count += 1
    return count


@compiled
def _fine_types(arcs: Arcs, anaphor: int, antecedent: int) -> tuple[np.uint32, ...]:
    """Each is a feature by itself, and is crossed with every one of the plain features."""
    a, b = arcs.as_anaphor[anaphor, 0], arcs.as_antecedent[antecedent, 0]
    return a, b, np.uint32(a ^ b)


@compiled
def _score(arcs: Arcs, anaphor: int, antecedent: int, weights: Weights, room: _Room) -> float:
    a, b, both = _fine_types(arcs, anaphor, antecedent)
    score = float(weights[a] + weights[b] + weights[both])
    for k in range(_plain_features(arcs, anaphor, antecedent, room)):
        slot = room.slots[k]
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
    touched: NDArray[np.bool_],
    steps_done: int,
    room: _Room,
) -> None:
    """`delayed` sums each update times its step, which is all that averaging needs."""
    for step, anaphor in enumerate(order):
        best, best_score, best_is_correct = NEW, -np.inf, False
        gold, gold_score = NEW, -np.inf
        for antecedent in _candidates(arcs, anaphor):
            score = _score(arcs, anaphor, antecedent, weights, room)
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
                    touched[slot] = True
                for plain in room.slots[: _plain_features(arcs, anaphor, antecedent, room)]:
                    for fine_type in (np.uint32(0), a, b, both):
                        weights[plain ^ fine_type] += sign
                        delayed[plain ^ fine_type] += sign * (steps_done + step)
                        touched[plain ^ fine_type] = True


@compiled_entry
def _rank(arcs: Arcs, weights: Weights, best: Integers, room: _Room) -> None:
    for anaphor in range(len(best)):
        best_score = -np.inf
        for antecedent in _candidates(arcs, anaphor):
            score = _score(arcs, anaphor, antecedent, weights, room)
            if score >= 0 and score > best_score:
                best[anaphor], best_score = antecedent, score
