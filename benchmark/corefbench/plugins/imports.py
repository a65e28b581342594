"""Read a file's import statements, and tell installed code from the user's own."""

import ast
import os
import sysconfig
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.metadata import distribution
from importlib.util import find_spec, resolve_name
from pathlib import Path


def imported_names(nodes: Iterable[ast.AST], package: str = "") -> Iterator[str]:
    """What a module imports, inside functions too. `from a import b` gives "a.b"."""
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def locations(top: str) -> list[Path]:
    """The file or the folders of a top-level module, which is not imported."""
    spec = find_spec(top)
    if spec is None:
        return []
    if spec.submodule_search_locations:
        return [Path(folder) for folder in spec.submodule_search_locations]
    return [Path(spec.origin)] if spec.origin else []


def in_site_packages(path: str | os.PathLike[str]) -> bool:
    return any(folder in f"{path}/" for folder in ("/site-packages/", "/dist-packages/"))


def is_installed(path: str | os.PathLike[str]) -> bool:
    """Whether it is part of Python, of an installed package or of corefbench."""
    return in_site_packages(path) or f"{path}/".startswith(_installed_folders())


@cache
def _installed_folders() -> tuple[str, ...]:
    # corefbench may be an editable install, whose packages lie in a checkout.
    points = distribution("corefbench").entry_points
    packages = {point.module.partition(".")[0] for point in points}
    folders: list[str | Path] = [
        sysconfig.get_path("stdlib"),
        *(p for top in packages for p in locations(top)),
    ]
    return tuple({f"{name}/" for f in folders for name in (f, os.path.realpath(f))})
