"""`corefbench check`."""

from typing import Annotated

import typer
from typer import Argument, Option

from corefbench.cli.options import Set, assignments
from corefbench.plugins.secrets import keeping_secrets
from corefbench.running.defaults import DEFAULTS


def check(
    system: Annotated[str, Argument(help="A name or a .py file.")],
    dataset: Annotated[
        str, Option(help="Where the sample items come from.", metavar="NAME")
    ] = DEFAULTS.check_on,
    options: Set = None,
    timeout: Annotated[
        float, Option(help="How long each trial may take.", metavar="SECONDS")
    ] = 120,
) -> None:
    """Try a system against the contract, and say how to mend each fault."""
    from corefbench.authoring.check import findings

    faults = 0
    given = assignments(options)
    with keeping_secrets(given) as secrets:
        for finding in findings(system, dataset, given, timeout):
            print(secrets.hide(str(finding)), flush=True)
            faults += finding.level == "FAULT"
    print(f"1 fault in {system}." if faults == 1 else f"{faults or 'No'} faults in {system}.")
    raise typer.Exit(int(faults > 0))
