"""A paper's claims, each put to a test on this run's predictions."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from corefbench.scoring.cell import Cell
from corefbench.scoring.ranking import MEASURES, Comparison, compare_all
from corefbench.scoring.scores import Scores
from corefbench.scoring.statistics import Sample, unseen_rate
from corefbench.store.papers import Claim, ClaimMeasure, Paper


@dataclass(frozen=True)
class Tested:
    claim: Claim
    margins: dict[str, Comparison]
    """By dataset, in the claim's favour."""
    bound: float | None
    """How large the margins that are not significant can be, if that is negligible."""

    @property
    def verdict(self) -> str:
        if any(test.significant and test.difference < 0 for test in self.margins.values()):
            return "does not hold"
        level = [dataset for dataset, test in self.margins.items() if not test.significant]
        if not level:
            return "holds"
        if self.bound is None:
            return "undecided"
        where = f" on {', '.join(level)}; holds elsewhere" if len(level) < len(self.margins) else ""
        return f"no difference above {self.bound:.1f} points{where}"


def check_claims(paper: Paper, scores: Scores) -> list[Tested]:
    """Those whose systems have the measure on all their datasets. They are one family for Holm."""
    testable, pairs = [], []
    for claim in paper.claims:
        found = []
        for dataset in claim.datasets:
            first = _sample(claim, scores.cells.get((claim.system, dataset)))
            second = _sample(claim, scores.cells.get((claim.other or "", dataset)))
            if first and (second or not claim.other):
                found.append((claim.system, claim.other or "", first, second))
        if len(found) == len(claim.datasets):
            testable.append(claim)
            pairs += found
    tests = zip(compare_all(pairs), (first for _, _, first, _ in pairs), strict=True)
    tested = []
    for claim in testable:
        margins = {dataset: next(tests) for dataset in claim.datasets}
        bounds = [_bound(test, sample) for test, sample in margins.values() if not test.significant]
        bound = max(bounds) if bounds and max(bounds) <= paper.negligible else None
        tested.append(Tested(claim, {d: test for d, (test, _) in margins.items()}, bound))
    return tested


def _bound(test: Comparison, sample: Sample) -> float:
    """The farther end of the margin's interval, rounded up to a tenth of a point."""
    if test.interval is None:
        return math.inf
    # Systems that agree on every test document may still differ on a kind that none of them is.
    unseen = unseen_rate(sum(sample.sizes))
    return math.ceil(10 * max(unseen, *map(abs, test.interval))) / 10


def _sample(claim: Claim, cell: Cell | None) -> Sample | None:
    if cell is None or cell.problem:
        return None
    if claim.measure == "conll":
        return MEASURES["conll"](cell)
    counted = np.ones(len(cell.items.judges), bool)
    for label, value in claim.where.items():
        having = cell.items.slices.get(label, {}).get(value, [])
        counted &= np.isin(np.arange(len(counted)), having)
    hits = _HITS[claim.measure](cell) if counted.any() else None
    return None if hits is None else cell.items.share(np.where(counted, hits, 0))


def _errors_with_wrong_attention(cell: Cell) -> NDArray[Any] | None:
    """1 for a wrong answer with wrong attention, and -1 for one with right attention."""
    if cell.attention is None:
        return None
    return np.where(cell.correct, 0, np.where(cell.attention.attended, -1, 1))


def _unresolved(cell: Cell) -> NDArray[Any]:
    """1 for an item that got no antecedent, and -1 for any other."""
    return np.where([[v.outcome == "none" for v in seed] for seed in cell.verdicts], 1, -1)


def _at_distance_1(cell: Cell) -> NDArray[Any]:
    """1 where only the choice is at distance 1, and -1 where only gold is."""
    chosen = cell.distance.sentences
    return np.where(chosen >= 0, (chosen == 1).astype(int) - (cell.items.distances == 1), 0)


_HITS: dict[ClaimMeasure, Callable[[Cell], NDArray[Any] | None]] = {
    "accuracy": lambda cell: cell.correct,
    "attention": lambda cell: cell.attention.attended if cell.attention else None,
    "errors_with_wrong_attention": _errors_with_wrong_attention,
    "unresolved": _unresolved,
    "at_distance_1": _at_distance_1,
}
