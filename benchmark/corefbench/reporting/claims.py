"""The claims of Ross and Bhattacharyya, each put to a test on this run's predictions."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from corefbench.reporting.blocks import Block, Inline, Strong, Table
from corefbench.scoring.cell import Cell
from corefbench.scoring.ranking import Comparison, compare_all
from corefbench.scoring.scores import Scores

DATASETS = ("ds1", "ds2", "ds3", "ds4")
Hits = Callable[[Cell], NDArray[Any]]


def _correct(cell: Cell) -> NDArray[Any]:
    return cell.correct


def _attended(cell: Cell) -> NDArray[Any]:
    assert cell.attention
    return cell.attention.attended


def _there(cell: Cell) -> NDArray[Any]:
    return np.array([gold.slices["pronoun"] == "there" for _, gold in cell.items.split.examples])


def _misattended(cell: Cell) -> NDArray[Any]:
    """1 for a wrong answer with wrong attention, and -1 for one with right attention."""
    return np.where(cell.correct, 0, np.where(_attended(cell), -1, 1))


def _there_unresolved(cell: Cell) -> NDArray[Any]:
    none = [[verdict.outcome == "none" for verdict in seed] for seed in cell.verdicts]
    return np.where(_there(cell), np.where(none, 1, -1), 0)


def _at_one(cell: Cell) -> NDArray[Any]:
    """1 where only the choice is at distance 1, and -1 where only gold is."""
    beyond_gold = (cell.distance.sentences == 1).astype(int) - (cell.items.distances == 1)
    return np.where(cell.distance.sentences >= 0, beyond_gold, 0)


@dataclass(frozen=True)
class Claim:
    """That `hits` is higher for `system` than for `other`, or else above 0, on each dataset."""

    text: str
    system: str
    other: str | None
    hits: Hits = _correct
    datasets: tuple[str, ...] = DATASETS


_LATER = DATASETS[2:]
CLAIMS = [
    Claim("MemN2N beats Cort-synth", "memn2n", "cort-like"),
    Claim("MemN2N beats Cort-pre", "memn2n", "cort-like-pre"),
    Claim("Cort-synth beats Cort-pre", "cort-like", "cort-like-pre"),
    Claim("MASK raises accuracy on ds3 and ds4", "memn2n-mask", "memn2n", datasets=_LATER),
    Claim("H-INIT raises accuracy on ds1 and ds2", "memn2n-hinit", "memn2n", datasets=DATASETS[:2]),
    Claim("H-INIT raises attention accuracy", "memn2n-hinit", "memn2n", _attended),
    Claim("TANH raises accuracy on ds3 and ds4", "memn2n-tanh", "memn2n", datasets=_LATER),
    Claim("TANH raises attention accuracy", "memn2n-tanh", "memn2n", _attended),
    Claim(
        'TANH makes fewer errors on "there"',
        "memn2n-tanh",
        "memn2n",
        lambda cell: cell.correct & _there(cell),
        _LATER,
    ),
    Claim("Most wrong answers come with wrong attention", "memn2n", None, _misattended),
    Claim('Cort leaves "there" unresolved', "cort-like", None, _there_unresolved, _LATER),
    Claim("Cort-pre leans toward distance 1", "cort-like-pre", None, _at_one),
    Claim("Cort-synth leans less than Cort-pre", "cort-like-pre", "cort-like", _at_one),
]


def claims(scores: Scores) -> Iterator[Block]:
    """The claims whose systems and datasets all have scores in this run."""
    cells = {key: cell for key, cell in scores.cells.items() if cell.status == "ok"}
    testable = [
        claim
        for claim in CLAIMS
        if all((s, d) in cells for s in (claim.system, claim.other) if s for d in claim.datasets)
    ]
    pairs = []
    for claim in testable:
        for dataset in claim.datasets:
            share = cells[claim.system, dataset].items.share
            first = share(claim.hits(cells[claim.system, dataset]))
            second = share(claim.hits(cells[claim.other, dataset])) if claim.other else None
            pairs.append((claim.text, dataset, first, second))
    tests = {(test.a, test.b): test for test in compare_all(pairs)}
    rows = [
        [
            claim.text,
            _verdict([tests[claim.text, dataset] for dataset in claim.datasets]),
            *(_evidence(tests.get((claim.text, dataset))) for dataset in DATASETS),
        ]
        for claim in testable
    ]
    if rows:
        yield Table(
            "paper-claims",
            "The paper's claims. A figure is the margin in the claim's favour, in percent of the "
            "items, and bold if significant (Holm's correction over this table). A claim holds if "
            "every margin is significantly for it, and does not if one is significantly against.",
            ["Claim", "Here", *DATASETS],
            rows,
            text_columns=2,
        )


def _verdict(tests: list[Comparison]) -> str:
    if any(test.significant and test.difference < 0 for test in tests):
        return "does not hold"
    return "holds" if all(test.significant for test in tests) else "undecided"


def _evidence(test: Comparison | None) -> Inline:
    if test is None:
        return ""
    text = f"{test.difference:+z.1f}"
    return Strong(text) if test.significant else text
