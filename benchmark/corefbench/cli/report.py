"""`corefbench report`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

import corefbench
from corefbench.cli.options import Baseline, Match, Scoring, Singletons, Zeros
from corefbench.cli.run import finish


def report(
    folder: Annotated[Path, Argument(metavar="DIR", help="A run's folder.")],
    scoring: Scoring = None,
    singletons: Singletons = None,
    match: Match = None,
    zeros: Zeros = None,
    baseline: Baseline = None,
) -> None:
    """Rebuild the report from a run's predictions, under its own settings or others."""
    finish(
        corefbench.report(
            folder,
            scoring=scoring,
            singletons=singletons,
            match=match,
            zeros=zeros,
            baseline=baseline,
        )
    )
