"""Follow a plugin's import statements to its code, without importing its libraries."""

import ast
import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from importlib import metadata
from pathlib import Path

from corefbench.plugins.imports import imported_names, in_site_packages, locations
from corefbench.plugins.isolation.system import External, Isolated
from corefbench.store.contents import absolute, content


@dataclass
class Code:
    """What a plugin's module reaches through its imports."""

    sources: dict[str, str] = field(default_factory=dict)
    """The hash of each file."""
    data: list[str] = field(default_factory=list)
    """What lies beside a package's modules, and the files that a string in any module names."""
    versions: dict[str, str] = field(default_factory=dict)


def trace(plugin: type) -> Code:
    """Its own package and any code outside site-packages count by content, the rest by version."""
    code = Code()
    modules = [base.__module__ for base in plugin.__mro__]
    # A class of the calling script has no module here. It comes pickled, and is hashed that way.
    harness = {"corefbench", "__main__", *sys.stdlib_module_names}
    own = {module.partition(".")[0] for module in modules} - harness

    def visit(name: str) -> None:
        top, *rest = name.split(".")
        if top in harness:
            return
        for place in locations(top):
            if top not in own and in_site_packages(place):
                code.versions.update(versions_of(top))
                continue
            for depth in range(len(rest) + 1):
                stem = place.joinpath(*rest[:depth])
                package = [top, *rest[:depth]]
                read(stem / "__init__.py", ".".join(package))
                read(stem.with_suffix(".py"), ".".join(package[:-1]))

    def read(file: Path, package: str) -> None:
        if str(file) in code.sources or not file.is_file():
            return
        code.sources[str(file)] = content(str(file))
        tree = ast.parse(file.read_bytes(), file)
        code.data += map(absolute, _data_files(tree, file.parent, in_package=bool(package)))
        for name in imported_names(tree, package):
            visit(name)

    for module in modules:
        visit(module)
    if issubclass(plugin, External):
        code.sources |= {str(file): content(str(file)) for file in plugin.files()}
    if issubclass(plugin, Isolated):
        code.versions[f"environment {plugin.environment.key}"] = f"({plugin.environment})"
    code.data = list(dict.fromkeys(code.data))
    return code


def _data_files(tree: ast.AST, folder: Path, in_package: bool) -> Iterator[Path]:
    if in_package:
        for path in sorted(folder.iterdir()):
            is_code = path.suffix == ".py" or (path / "__init__.py").exists()
            if not is_code and not path.name.startswith((".", "__pycache__")):
                yield path
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            for base in [folder] if in_package else [folder, Path()]:
                # Path's methods raise on a string that cannot be a path.
                if len(node.value) <= 200 and os.path.isfile(base / node.value):  # noqa: PTH113
                    yield base / node.value


@cache
def versions_of(top: str) -> dict[str, str]:
    """The distributions that provide a top-level module, with their versions."""
    try:
        return {top: metadata.version(top)}
    except metadata.PackageNotFoundError:
        return {name: metadata.version(name) for name in _distributions().get(top, [])}


_distributions = cache(metadata.packages_distributions)
