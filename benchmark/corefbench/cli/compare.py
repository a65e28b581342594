"""`corefbench compare`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import corefbench
from corefbench.errors import CorefbenchError

EXAMPLES = (
    "corefbench compare reports/before reports/latest --fail-on-regression",
    "corefbench compare reports/before reports/latest --pair mine=mine-v2",
)


def compare(
    before: Annotated[Path, Argument(metavar="RUN_A", help="The earlier run's folder.")],
    after: Annotated[Path, Argument(metavar="RUN_B", help="The later run's folder.")],
    fail_on_regression: Annotated[
        bool,
        Option(
            "--fail-on-regression",
            help="Exit with 1 if a score fell significantly, or if RUN_B lacks a score of RUN_A.",
        ),
    ] = False,
    pair: Annotated[
        list[str] | None,
        Option(help="A system's names in RUN_A and in RUN_B. May be repeated.", metavar="OLD=NEW"),
    ] = None,
) -> None:
    """Test each difference between two runs.

    For each system and dataset that both runs have, it prints the change in score with its 95%
    interval and a paired test. Both folders need their predictions/.
    """
    pairs = {}
    for entry in pair or ():
        old, _, new = entry.partition("=")
        if not old or not new or old in pairs:
            raise CorefbenchError(f"write --pair {entry} as OLD=NEW, with each OLD only once")
        pairs[old] = new
    changes = corefbench.compare(before, after, pairs=pairs)
    print(changes)
    raise typer.Exit(int(fail_on_regression and changes.regressed))
