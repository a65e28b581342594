"""`corefbench list`."""

from typing import Annotated

from typer import Argument


def list_(
    name: Annotated[str | None, Argument(help="Show this plugin's options.")] = None,
) -> None:
    """List the systems, datasets and suites, and what each needs."""
    from corefbench.authoring.listing import describe, listing

    print(describe(name) if name else listing())
