"""`corefbench list`."""

from typing import Annotated

from typer import Argument

EXAMPLES = (
    "corefbench list",
    "corefbench list mine.py",
)


def list_(
    name: Annotated[
        str | None,
        Argument(help="A system, dataset, suite or system's .py file: show its options."),
    ] = None,
) -> None:
    """List the systems, datasets and suites, and what each needs."""
    from corefbench.authoring.listing import describe, listing

    print(describe(name) if name else listing())
