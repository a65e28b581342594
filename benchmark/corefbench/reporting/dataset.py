"""One dataset's section of the main page: its shortcuts, and gold against predicted distance."""

from collections.abc import Iterator

import numpy as np

from corefbench.reporting import figures
from corefbench.reporting.blocks import (
    Block,
    Bullets,
    Figure,
    Heading,
    Inline,
    Link,
    Paragraph,
    Strong,
    Table,
    count_text,
    listed,
)
from corefbench.scoring.cell import Cell
from corefbench.scoring.items import Items
from corefbench.scoring.scores import Scores
from corefbench.store.folder import slug


def details_path(items: Items) -> str:
    return f"details/{slug(items.name)}.md"


def section(scores: Scores, items: Items) -> Iterator[Block]:
    record = items.record
    yield Heading(2, items.name)
    size = f"{record.items:,} test items" if record.items else "Chains, but no items"
    about = f"{record.summary} {size}. "
    cells = scores.scored(items)
    if not cells:
        yield Paragraph(f"{about}No system has a score on it.")
        return
    if not items.judges:
        yield Paragraph([about, Link("Metrics, errors and paired tests", details_path(items)), "."])
        return
    more = "Paired tests, the distance matrix, outcomes and errors"
    yield Paragraph([about, Link(more, details_path(items)), "."])
    yield Bullets([note for note in (_floors(scores, items), _overlap(items)) if note])
    yield from _distances(scores, items, cells)
    labels = list(cells[0].accuracy_by_distance)
    curves = {cell.system.name: list(cell.accuracy_by_distance.values()) for cell in cells}
    name, title = f"{slug(items.name)}-accuracy", f"{items.name}: accuracy by gold distance"
    yield Figure(name, title, figures.accuracy_curves(title, labels, curves))


def _floors(scores: Scores, items: Items) -> str:
    if found := [f"{c.system.name} {c.accuracy.mean:.1f}%" for c in scores.floors(items)]:
        return f"Shortcuts: the floors score {listed(found)}."
    problems = [c.problem for c in scores.aside if c.items is items and c.problem]
    if problems and all(problem.status == "unsupported" for problem in problems):
        return ""
    errors = [problem.error for problem in problems]
    return f"Shortcuts: the floors have no score: {errors[0] if errors else 'they were not run'}"


def _overlap(items: Items) -> str:
    record = items.record
    if not record.overlap:
        return "Overlap: there is no training data."
    shares = [f"{share:.1f}% of the {unit}" for unit, share in record.overlap.items()]
    return f"Overlap: of the test data, {listed(shares)} are in the training data."


def used_bins(items: Items, cells: list[Cell]) -> list[int]:
    """The bins that hold anything, and always `none`."""
    totals = items.gold_histogram + sum(cell.distance.histogram for cell in cells)
    return sorted({*np.flatnonzero(totals).tolist(), items.bins.none})


def _distances(scores: Scores, items: Items, cells: list[Cell]) -> Iterator[Block]:
    used = used_bins(items, cells)
    labels = [items.bins.labels[index] for index in used]
    histograms = [("gold", items.gold_histogram[used].astype(float))]
    histograms += [(cell.system.name, cell.distance.histogram[used]) for cell in cells]
    name, title = f"{slug(items.name)}-distance", f"{items.name}: gold and predicted distance"
    yield Figure(name, title, figures.distance_bars(title, labels, histograms))
    summaries: list[list[Inline]] = [["", ""]]
    for cell in cells:
        lean = scores.leans(items)[cell.system.name]
        text = f"{lean.difference:+z.1f}"
        summaries.append(
            [f"{cell.distance.total_variation:.1f}", Strong(text) if lean.significant else text]
        )
    yield Table(
        name,
        "Items by sentences back to the antecedent, as means over seeds. Total variation is the "
        "percentage of items that would have to change bin to give the gold row. Lean is the "
        "percentage answered too near minus that answered too far, in bold if significant.",
        ["System", *labels, "Total variation", "Lean"],
        [
            [system, *map(count_text, counts), *summary]
            for (system, counts), summary in zip(histograms, summaries, strict=True)
        ],
    )
