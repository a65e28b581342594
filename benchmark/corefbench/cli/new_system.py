"""`corefbench new-system`."""

import shlex
from typing import Annotated

from typer import Argument

EXAMPLES = ("corefbench new-system mine",)


def new_system(name: Annotated[str, Argument(help="The system's name, such as mine.")]) -> None:
    """Write NAME.py, a short working system to start from.

    The file goes to the working folder, and never replaces one that is there. Edit its predict
    method, and give the file to `check`, `resolve` or `run --systems`.
    """
    from corefbench.authoring.starter import write_starter

    file = shlex.quote(str(write_starter(name)))
    print(f"Wrote {file}. Edit its predict method, and try it with:")
    print(f"  corefbench check {file}")
    print(f'  corefbench resolve --systems {file} "Ann met Bob. He smiled."')
    print(f"  corefbench run --systems {file}")
