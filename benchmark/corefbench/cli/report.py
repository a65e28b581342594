"""`corefbench report`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

import corefbench
from corefbench.cli.run import finish


def report(folder: Annotated[Path, Argument(metavar="DIR", help="A run's folder.")]) -> None:
    """Rebuild the report from a run's predictions."""
    finish(corefbench.report(folder))
