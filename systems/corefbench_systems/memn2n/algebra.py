"""Compiled matrix operations on rows that are padded to a multiple of WIDTH."""

from collections.abc import Callable
from functools import reduce
from math import log
from typing import cast

from corefbench_systems.jit import compiled
from corefbench_systems.memn2n.encoding import Floats
from corefbench_systems.memn2n.lanes import (
    TILE,
    WIDTH,
    Lanes,
    broadcast,
    flush,
    load,
    maximum,
    nearest_whole,
    power_of_two,
    spread,
    store,
    transpose_tile,
    unfused_add,
)

# Arithmetic on denormal numbers is many times slower on some CPUs, and a trained model is full of
# vanishing probabilities. This is far below Adam's ε, and its square is still a normal number.
NEGLIGIBLE = 1e-16
LOG_2 = log(2)


@compiled
def exp(x: Lanes) -> Lanes:
    """exp(x) = 2^n exp(r), with a Taylor series for the small r. It is zero where negligible."""
    x = maximum(x, -40.0)
    n = nearest_whole(x * (1 / LOG_2))
    r = x - n * LOG_2
    series = 1 + r * (1 + r * (1 / 2 + r * (1 / 6 + r * (1 / 24 + r * (1 / 120 + r * (1 / 720))))))
    return flush(power_of_two(n) * series, NEGLIGIBLE)


@compiled
def tanh(x: Lanes) -> Lanes:
    return 2 / (1 + exp(-2 * maximum(x, -20.0))) - 1


@compiled
def add(matrix: Floats, row: int, column: int, vector: Lanes) -> None:
    store(matrix, row, column, load(matrix, row, column) + vector)


@compiled
def clear(matrix: Floats) -> None:
    for k in range(0, matrix.shape[1], WIDTH):
        for row in range(len(matrix)):
            store(matrix, row, k, spread(0.0))


@compiled
def transpose(out: Floats, matrix: Floats) -> None:
    """out = matrix.T, apart from padding. Both have a multiple of TILE rows."""
    for row in range(0, len(matrix), TILE):
        for column in range(0, len(out), TILE):
            transpose_tile(out, matrix, row, column)


@compiled
def _product(a: Floats, b: Floats, row: int, column: int) -> Lanes:
    return load(a, row, column) * load(b, row, column) if row < len(b) else spread(0.0)


Term = Callable[[Floats, Floats, int, int], Lanes]


def _in_pairs(term: Term, gap: int) -> Term:
    @compiled
    def both(a: Floats, b: Floats, row: int, column: int) -> Lanes:
        return unfused_add(term(a, b, row, column), term(a, b, row + gap, column))

    return both


_32_products = reduce(_in_pairs, (16, 8, 4, 2, 1), cast(Term, _product))


@compiled
def dot_columns(a: Floats, b: Floats, column: int) -> Lanes:
    """(a * b).sum(0), added in pairs. Another order would change what each seed learns."""
    found = spread(0.0)
    for row in range(0, len(b), 32):
        found += _32_products(a, b, row, column)
    return found


@compiled
def add_product(out: Floats, left: Floats, right: Floats) -> None:
    """out += left[: len(out), : len(right)] @ right"""
    last = len(out) - 1
    for k in range(0, out.shape[1], WIDTH):
        # Four rows share each load of `right`. At the end, the last row may be done repeatedly.
        for a in range(0, len(out), 4):
            b, c, d = min(a + 1, last), min(a + 2, last), min(a + 3, last)
            sum_a, sum_b = load(out, a, k), load(out, b, k)
            sum_c, sum_d = load(out, c, k), load(out, d, k)
            for i in range(len(right)):
                vector = load(right, i, k)
                sum_a += broadcast(left, a, i) * vector
                sum_b += broadcast(left, b, i) * vector
                sum_c += broadcast(left, c, i) * vector
                sum_d += broadcast(left, d, i) * vector
            store(out, a, k, sum_a)
            store(out, b, k, sum_b)
            store(out, c, k, sum_c)
            store(out, d, k, sum_d)


@compiled
def softmax_columns(out: Floats, scores: Floats) -> None:
    for k in range(0, scores.shape[1], WIDTH):
        highest = load(scores, 0, k)
        for row in range(len(scores)):
            highest = maximum(highest, load(scores, row, k))
        mass = spread(0.0)
        for row in range(len(scores)):
            weight = exp(load(scores, row, k) - highest)
            store(out, row, k, weight)
            mass += weight
        scale = 1 / mass
        for row in range(len(scores)):
            store(out, row, k, load(out, row, k) * scale)
