"""The top of the report: the result, and what a reader must know before quoting it."""

from collections.abc import Callable, Iterator

from corefbench.reporting import macro
from corefbench.reporting.blocks import (
    Block,
    Bullets,
    Heading,
    Inline,
    Paragraph,
    Strong,
    Table,
    Verbatim,
    count_text,
    interval_text,
    listed,
    spread_text,
    system_label,
)
from corefbench.reporting.comparisons import bold_means, ranked_text
from corefbench.reporting.cost import cost_notes, cost_tables
from corefbench.reporting.lead import findings, macro_finding
from corefbench.reporting.matching_notes import matching_notes
from corefbench.reporting.run_notes import run_notes, split_note
from corefbench.scoring.cell import Cell
from corefbench.scoring.scores import Scores
from corefbench.store.record import pooled_note

FEW_TEXTS = 20


def result(scores: Scores) -> Iterator[Block]:
    if note := split_note(scores.run.record):
        yield Paragraph(Strong(note))
    if first := macro_finding(scores):
        yield Paragraph(first)
    yield from macro.leading_tables(scores)
    if found := list(findings(scores)):
        yield Bullets(found)
    if has_items(scores):
        yield accuracy_table(scores)
        yield _intervals(scores)
    yield from cost_tables(scores)
    if notes := [*caveats(scores), *_training(scores), *_few_texts(scores)]:
        yield Bullets(notes)


def has_items(scores: Scores) -> bool:
    return any(items.judges for items in scores.datasets)


def _intervals(scores: Scores) -> Table:
    def interval(cell: Cell) -> str:
        return interval_text(cell.sample) if cell.status == "ok" and cell.items.judges else "–"

    return Table(
        "accuracy-intervals",
        "95% intervals of those means, over test documents and seeds. With one seed, an interval "
        "and a test cover the test documents alone.",
        ["System", *(items.name for items in scores.datasets)],
        _rows(scores, interval),
    )


def accuracy_table(scores: Scores) -> Table:
    def accuracy(cell: Cell) -> Inline:
        if cell.status != "ok":
            return cell.status
        if not cell.items.judges:
            return "no items"
        return ranked_text(scores.ranking(cell.items), cell.system.name)

    rows = _rows(scores, accuracy)
    for row, system in zip(rows, scores.systems, strict=True):
        row.append(str(max(len(scores.cells[system.name, i.name].jobs) for i in scores.datasets)))
    return Table(
        "accuracy",
        "Single-chain accuracy in percent, mean ± sd over seeds. "
        + bold_means(scores.run.record.baseline),
        ["System", *(items.name for items in scores.datasets), "Seeds"],
        rows,
    )


def _rows(scores: Scores, text: Callable[[Cell], Inline]) -> list[list[Inline]]:
    return [
        [system_label(system), *(text(scores.cells[system.name, i.name]) for i in scores.datasets)]
        for system in scores.systems
    ]


def caveats(scores: Scores) -> Iterator[str]:
    """What could make a figure mislead. The terminal shows these too."""
    datasets = scores.run.record.datasets
    yield from run_notes(scores.run.record)
    if any(system.candidates for system in scores.systems):
        yield "† chooses among annotated candidates, which the other systems do not get."
    if gold := [dataset.name for dataset in datasets if dataset.gold_mentions]:
        yield f"On {listed(gold)}, every system is given the gold mentions."
    if cut := [d for d in datasets if d.items < d.all_items]:
        parts = [f"{d.name} to the first {d.items:,} of its {d.all_items:,}" for d in cut]
        yield f"The test items are cut, the same for every system: {', '.join(parts)}."
    trained_for = {cell.items.name for cell in scores.cells.values() if cell.jobs[0].trained_on}
    pretrained = any(system.pretrained_on for system in scores.systems)
    for dataset in datasets:
        if dataset.name in trained_for and (share := dataset.overlap.get("documents")):
            yield (
                f"{share:.3g}% of {dataset.name}'s {dataset.split} documents are in the training "
                "data too."
            )
        if dataset.pooled:
            yield pooled_note(dataset.name, dataset.pooled)
        if dataset.folds and not dataset.official_folds:
            yield (
                f"The {dataset.folds} folds of {dataset.name} were dealt for this run, so its "
                "scores are not comparable with published figures."
            )
        if pretrained and dataset.folds:
            yield f"--folds tests on all of {dataset.name}; a pretrained system may have seen some."
        elif pretrained and dataset.caveat:
            yield f"{dataset.name}: {dataset.caveat}"
    if scores.macro:
        yield from macro.caveats(scores.macro)
    yield from matching_notes(scores)
    yield from _options(scores)
    for measure in scores.run.record.measures:
        if measure.error:
            yield f"The measure {measure.name} failed on {measure.dataset}: {measure.error}"
    for cell in scores.cells.values():
        if cell.status == "ok":
            yield from _lost(cell)
    yield from cost_notes(scores)


def _lost(cell: Cell) -> Iterator[str]:
    system, dataset = cell.system.name, cell.items.name
    if failed := cell.outcomes["failed"]:
        first = next(v.said for seed in cell.verdicts for v in seed if v.outcome == "failed")
        yield (
            f"{system} failed on {count_text(failed)} items of {dataset}, which count against it. "
            f"The first: {first}"
        )
    elif errors := [p.error for p in cell.first_seed if p.error is not None]:
        yield (
            f"{system} failed on {len(errors):,} documents of {dataset}, which count as empty. "
            f"The first: {errors[0]}"
        )
    if unaligned := cell.alignment["unaligned"]:
        yield f"{count_text(unaligned)} spans of {system} on {dataset} could not be aligned."


def _training(scores: Scores) -> Iterator[str]:
    groups: dict[str, list[str]] = {}
    for system in scores.systems:
        cells = [scores.cells[system.name, items.name] for items in scores.datasets]
        trained = {cell.items.name: cell.jobs[0].trained_on for cell in cells}
        sources = list(filter(None, trained.values()))
        if sources and all(
            on in (None, name.removesuffix("+gold")) for name, on in trained.items()
        ):
            sources = ["the dataset's own training split"]
        if named := list(dict.fromkeys(filter(None, [system.pretrained_on, *sources]))):
            groups.setdefault(" and ".join(named), []).append(system.name)
    for source, systems in groups.items():
        yield f"{listed(systems)} {'were' if systems[1:] else 'was'} trained on {source}."
    for system in scores.systems:
        if system.licence:
            yield f"The licence of {system.name} is {system.licence}."


def _few_texts(scores: Scores) -> Iterator[str]:
    for items in scores.datasets:
        texts = len(items.sizes) or len(set(items.works))
        if texts == 1:
            bold = " or test" if scores.run.record.baseline else ", and bold marks only the best"
            yield f"{items.name} is one text, so it has no interval{bold}."
        elif texts < min(FEW_TEXTS, len(items.judges) or FEW_TEXTS):
            yield (
                f"The {'items' if items.judges else 'chains'} of {items.name} come from {texts} "
                "texts, so only a large and steady difference can be significant."
            )


def _options(scores: Scores) -> Iterator[str]:
    for system in scores.systems:
        if system.changed:
            changes = ", ".join(f"{name}={system.options[name]}" for name in system.changed)
            base = f" is {system.source}" if system.source != system.name else " runs"
            yield f"{system.name}{base} with {changes}."


def problems(scores: Scores) -> Iterator[Block]:
    """Each distinct error once, with the datasets on which it happened."""
    groups: dict[tuple[str, str, str], list[Cell]] = {}
    for cell in scores.cells.values():
        if cell.problem:
            groups.setdefault((cell.system.name, cell.status, cell.problem.error), []).append(cell)
    if groups:
        yield Heading(2, "Systems without a score")
    for (system, status, error), cells in groups.items():
        verb = "failed" if status == "failed" else "is unsupported"
        where = listed([cell.items.name for cell in cells])
        yield Paragraph([Strong(system), f" {verb} on {where}: {error}"])
        if details := cells[0].problem and cells[0].problem.details:
            yield Verbatim(details)


def attention(scores: Scores) -> Iterator[Block]:
    rows = []
    for system in scores.systems:
        cells = [scores.cells[system.name, items.name] for items in scores.datasets]
        if any(cell.attention for cell in cells):
            kinds = {
                "any": [c.attention.any_hop if c.attention else None for c in cells],
                "last": [c.attention.last_hop if c.attention else None for c in cells],
                "any, by argmax": [c.attention.argmax if c.attention else None for c in cells],
            }
            texts = {k: [spread_text(s) if s else "–" for s in v] for k, v in kinds.items()}
            if texts["any, by argmax"] == texts["any"]:
                del texts["any, by argmax"]
            rows += [[system.name, hop, *figures] for hop, figures in texts.items()]
    if rows:
        yield Heading(2, "Attention accuracy")
        yield Table(
            "attention",
            "Percent of items whose antecedent's sentence has the highest weight, in any hop and "
            "in the last. Sentences that tie share the credit. Where ties matter, a third row "
            "gives them to the earliest sentence, as argmax does.",
            ["System", "Hop", *(items.name for items in scores.datasets)],
            rows,
            text_columns=2,
        )
