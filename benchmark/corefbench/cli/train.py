"""`corefbench train`."""

import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from corefbench.cli.options import Set, assignments
from corefbench.errors import clear_os_errors
from corefbench.plugins.secrets import keeping_secrets


def train(
    system: Annotated[str, Argument(help="A name or a .py file.")],
    train_on: Annotated[str, Option(help="A name or a path.", metavar="DATASET")],
    out: Annotated[Path, Option(help="A new folder for the model.", metavar="DIR")],
    seed: Annotated[int, Option(min=0, max=999, metavar="N")] = 0,
    options: Set = None,
    fresh: Annotated[
        bool, Option("--fresh", help="Train again, even if an earlier run left this model.")
    ] = False,
) -> None:
    """Export a trained model, to a folder that --systems takes."""
    from corefbench.authoring.exporting import export_model

    with keeping_secrets(), clear_os_errors():
        failure = export_model(system, train_on, out, seed, assignments(options), fresh)
    if failure:
        print(f"{failure.details}\n{system} failed: {failure.error}".lstrip(), file=sys.stderr)
        raise typer.Exit(1)
    print(f"Wrote {out}. Score it with: corefbench run --systems {shlex.quote(str(out))}")
