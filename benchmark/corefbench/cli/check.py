"""`corefbench check`."""

from typing import Annotated

import typer
from typer import Argument, Option

from corefbench.cli.options import Set, assignments


def check(
    system: Annotated[str, Argument(help="A name or a .py file.")],
    dataset: Annotated[
        str, Option(help="Where the sample items come from.", metavar="NAME")
    ] = "ds4",
    options: Set = None,
    timeout: Annotated[
        float, Option(help="How long each trial may take.", metavar="SECONDS")
    ] = 120,
) -> None:
    """Try a system against the contract, and say how to mend each fault."""
    from corefbench.authoring.check import findings

    faults = 0
    for finding in findings(system, dataset, assignments(options), timeout):
        print(finding, flush=True)
        faults += finding.level == "FAULT"
    print(f"{faults or 'No'} fault{'s' * (faults != 1)} in {system}.")
    raise typer.Exit(int(faults > 0))
