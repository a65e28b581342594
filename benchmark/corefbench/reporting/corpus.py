"""The tables that only some data has: cluster metrics, and GAP's and WinoBias's own scores."""

import math
from collections.abc import Iterator

from corefbench.reporting.blocks import (
    Inline,
    Strong,
    Table,
    interval_text,
    spread_text,
    system_label,
)
from corefbench.scoring.cell import Cell
from corefbench.scoring.items import Items
from corefbench.scoring.scores import Scores
from corefbench.scoring.spread import Spread
from corefbench.store.folder import slug

METRICS = {
    "mentions": "Mentions",
    "muc": "MUC",
    "bcub": "B³",
    "ceafe": "CEAF-e",
    "ceafm": "CEAF-m",
    "blanc": "BLANC",
    "lea": "LEA",
}
PAIRS = {"pairs": "Pairs in the chains", "classified_pairs": "Pairs that the classifier accepted"}
_GAP = {"f1": "F1", "masculine_f1": "Masculine", "feminine_f1": "Feminine", "bias": "Bias"}
_WINOBIAS = {
    f"type{kind}_{part}": f"Type {kind} {part}" for kind in "12" for part in ("pro", "anti", "gap")
}


def headline_tables(scores: Scores) -> Iterator[Table]:
    for items in scores.datasets:
        cells = scores.scored(items)
        if any(cell.clusters for cell in cells):
            yield _clusters(scores, items)
        caption = (
            f"GAP's scores on {items.name}: by the official rules. Bias is feminine/masculine."
        )
        yield from _own_scores(cells, "gap", _GAP, caption)
        caption = (
            f"WinoBias's scores on {items.name}: accuracy where the answer is the stereotyped one "
            "(pro) and where it is not (anti), and the gap between them."
        )
        yield from _own_scores(cells, "winobias", _WINOBIAS, caption)


def _clusters(scores: Scores, items: Items) -> Table:
    ranking = scores.ranking(items, "conll")
    rows: list[list[Inline]] = []
    for cell in scores.scored(items):
        if sample := ranking.samples.get(cell.system.name):
            conll = spread_text(Spread(sample.values.tolist()))
            rows.append(
                [
                    cell.system.name,
                    Strong(conll) if cell.system.name in ranking.top else conll,
                    interval_text(sample),
                    *(
                        f"{cell.metrics[m]['f1']:.1f}"
                        for m in [*METRICS, "conll_without_singletons"]
                    ),
                ]
            )
    mentions = "gold" if items.record.gold_mentions else "predicted"
    return Table(
        f"{slug(items.name)}-clusters",
        f"Cluster metrics on {items.name}: F1 with {mentions} mentions, {items.scoring}. "
        "A system that answers single questions gives no clusters, and has no row.",
        ["System", "CoNLL", "95% interval", *METRICS.values(), "CoNLL without singletons"],
        rows,
    )


def _own_scores(
    cells: list[Cell], metric: str, columns: dict[str, str], caption: str
) -> Iterator[Table]:
    def text(name: str, value: float) -> str:
        return "–" if math.isnan(value) else f"{value:z.{2 if name == 'bias' else 1}f}"

    if cells and metric in cells[0].metrics:
        rows = [
            [system_label(c.system), *(text(name, c.metrics[metric][name]) for name in columns)]
            for c in cells
        ]
        name = f"{slug(cells[0].items.name)}-{metric}-scores"
        yield Table(name, caption, ["System", *columns.values()], rows)


def precision_and_recall(scores: dict[str, float]) -> list[str]:
    return [f"{scores[name]:.1f}" for name in ("precision", "recall", "f1")]
