"""`corefbench compare`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import corefbench


def compare(
    before: Annotated[Path, Argument(metavar="RUN_A", help="The earlier run's folder.")],
    after: Annotated[Path, Argument(metavar="RUN_B", help="The later run's folder.")],
    fail_on_regression: Annotated[
        bool, Option("--fail-on-regression", help="Exit with 1 if RUN_B is worse anywhere.")
    ] = False,
) -> None:
    """List what changed significantly between two runs."""
    changes = corefbench.compare(before, after)
    print(changes)
    raise typer.Exit(int(fail_on_regression and changes.regressed))
