"""`corefbench resolve`."""

import sys
from typing import Annotated

import typer
from typer import Argument, Option

from corefbench.cli.options import Set, assignments
from corefbench.plugins.secrets import keeping_secrets
from corefbench.running.defaults import DEFAULTS


def resolve(
    text: Annotated[str, Argument(help="English text, or - to read standard input.")],
    systems: Annotated[str, Option(help="Names or .py files.", metavar="A,B")],
    train_on: Annotated[
        str, Option(help="For the systems that have to be trained.", metavar="DATASET")
    ] = DEFAULTS.resolve_train_on,
    candidates: Annotated[
        str | None,
        Option(help="For the systems that need them. Default: guessed.", metavar="PHRASE,PHRASE"),
    ] = None,
    options: Set = None,
    timeout: Annotated[
        float | None, Option(help="Fail a system that takes longer.", metavar="SECONDS")
    ] = None,
) -> None:
    """Show each system's chains in your own text, side by side."""
    from corefbench.authoring import columns, own_text, resolution

    if text == "-":
        text = sys.stdin.buffer.read(4 * own_text.MAX_CHARACTERS + 4).decode(
            "utf-8-sig", "surrogateescape"
        )
    asked = own_text.read(text, candidates)
    given = assignments(options)
    with keeping_secrets(given):
        found = resolution.resolve(asked, systems, train_on, given, timeout)
    columns.show(asked.document, found)
    raise typer.Exit(int(any(one.error for one in found)))
