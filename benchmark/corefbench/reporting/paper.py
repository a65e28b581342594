"""Our figures beside those that Ross and Bhattacharyya published."""

from collections.abc import Iterator
from statistics import fmean

from corefbench.reporting.blocks import Block, Heading, Paragraph, Table
from corefbench.reporting.claims import DATASETS, claims
from corefbench.scoring.cell import Cell
from corefbench.scoring.scores import Scores

# By our name for the system: the paper's name, and its figures on the four sets.
ACCURACY = {
    "memn2n": ("MemN2N", (99.05, 99.23, 89.99, 88.51)),
    "memn2n-mask": ("MASK", (99.06, 99.23, 92.28, 89.02)),
    "memn2n-hinit": ("H-INIT", (100, 100, 92.94, 86.98)),
    "memn2n-tanh": ("TANH", (99.99, 98.34, 99.75, 99.55)),
    "cort-like-pre": ("Cort-pre", (63.02, 35.17, 32.5, 17.40)),
    "cort-like": ("Cort-synth", (80.42, 79.90, 40.66, 41.04)),
}
ATTENTION = {
    "memn2n": (85.06, 78.56, 76.53, 73.37),
    "memn2n-mask": (85.06, 78.56, 76.53, 73.37),
    "memn2n-hinit": (99.83, 99.53, 87.87, 75.61),
    "memn2n-tanh": (87.05, 93.02, 92.4, 89.32),
}
_TABLE_2 = ("cort-like-pre", "cort-like", "memn2n")


def beside_the_paper(scores: Scores) -> Iterator[Block]:
    first, second = _cells(scores, tuple(ATTENTION)), _cells(scores, _TABLE_2)
    if not first and not second:
        return
    yield Heading(2, "Beside the paper")
    yield Paragraph(
        'The paper is Ross and Bhattacharyya, "Towards Harnessing Memory Networks for Coreference '
        'Resolution" (2017). Its data and code are not available, so the stories and systems here '
        "are a reconstruction, and agreement is no independent proof. A difference is ours minus "
        "the paper's."
    )
    if any(_departs(cell) for cell in first + second):
        yield Paragraph(
            "This run changes the paper's settings (options, seeds or data), so the figures "
            "are not directly comparable."
        )
    yield from claims(scores)
    header = ["System", "In the paper", "Dataset", "Accuracy", "Paper", "Difference"]
    if first:
        gap = fmean(abs(cell.accuracy.mean - _published(cell)) for cell in first)
        yield Table(
            "paper-table-1",
            "The paper's Table 1: MemN2N and its changes. These accuracies differ from the "
            f"paper's by {gap:.2f} points on average. The paper gives no rule for tied "
            "attention, so attention here is by argmax, the usual one.",
            [*header, "Attention", "Paper", "Difference"],
            [_row(cell) + _attention(cell) for cell in first],
            text_columns=3,
        )
    if second:
        rows = [_row(cell) for cell in second]
        yield Table("paper-table-2", "The paper's Table 2: Cort and MemN2N.", header, rows, 3)


def _cells(scores: Scores, systems: tuple[str, ...]) -> list[Cell]:
    cells = (scores.cells.get((system, dataset)) for system in systems for dataset in DATASETS)
    return [cell for cell in cells if cell and cell.status == "ok"]


def _departs(cell: Cell) -> bool:
    dataset = cell.items.record
    fewer_seeds = cell.system.name in ATTENTION and len(cell.jobs) != 10
    trained_elsewhere = cell.jobs[0].trained_on not in (None, dataset.name)
    cut = dataset.items < dataset.all_items
    changed = cell.system.changed or dataset.gold_mentions or dataset.folds
    return bool(changed) or cut or fewer_seeds or trained_elsewhere


def _published(cell: Cell) -> float:
    return ACCURACY[cell.system.name][1][DATASETS.index(cell.items.name)]


def _row(cell: Cell) -> list[str]:
    names = [cell.system.name, ACCURACY[cell.system.name][0], cell.items.name]
    return names + _beside(cell.accuracy.mean, _published(cell))


def _attention(cell: Cell) -> list[str]:
    assert cell.attention
    return _beside(
        cell.attention.argmax.mean, ATTENTION[cell.system.name][DATASETS.index(cell.items.name)]
    )


def _beside(ours: float, published: float) -> list[str]:
    return [f"{ours:.2f}", f"{published:.2f}", f"{ours - published:+z.2f}"]
