"""What `run` prints in the terminal."""

from tabulate import tabulate

from corefbench.reporting import corpus, cost, macro, overview
from corefbench.reporting.blocks import Paragraph, Table, Text, plain
from corefbench.reporting.run_notes import split_note
from corefbench.scoring.scores import Scores


def terminal_summary(scores: Scores) -> str:
    notes = [
        *overview.caveats(scores),
        *(block.text for block in overview.problems(scores) if isinstance(block, Paragraph)),
    ]
    accuracy = table_text(overview.accuracy_table(scores))
    parts = [
        line_text(split_note(scores.run.record)),
        *map(captioned, macro.leading_tables(scores)),
        f"Accuracy (%), mean ± sd over seeds\n\n{accuracy}" if overview.has_items(scores) else "",
        *map(captioned, corpus.headline_tables(scores)),
        *map(captioned, cost.cost_tables(scores)),
        scores.run.scoring.signature if any(c.clusters for c in scores.cells.values()) else "",
        "\n".join(map(line_text, notes)),
    ]
    return "\n\n".join(filter(None, parts))


def captioned(table: Table) -> str:
    return f"{line_text(table.caption.partition(':')[0])}\n\n{table_text(table)}"


def table_text(table: Table) -> str:
    return tabulate(
        [[line_text(cell) for cell in row] for row in table.rows],
        [line_text(name) for name in table.header],
        disable_numparse=True,
    )


def line_text(text: Text) -> str:
    """Plain text, without the control characters that would steer a terminal."""
    joined = "".join(map(plain, text if isinstance(text, list) else [text]))
    return "".join(c if c.isprintable() else " " for c in joined)
