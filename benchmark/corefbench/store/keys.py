"""Hash all that can change a system's predictions, without importing its libraries."""

import ast
import hashlib
import platform
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from importlib import metadata
from importlib.util import find_spec, resolve_name
from pathlib import Path

import orjson

from corefbench.plugins.base import BaseSystem
from corefbench.plugins.isolation.system import External, Isolated

_HARNESS = Path(__file__).parents[1]
# The only parts of the harness that stand between the data and a stored prediction.
_HARNESS_FILES = (
    "data/annotation.py",
    "data/documents.py",
    "data/heads.py",
    "data/markup.py",
    "data/prediction.py",
    "plugins/base.py",
    "plugins/contract.py",
    "running/workers/inputs.py",
    "running/workers/job.py",
)


@dataclass
class Code:
    """What a plugin's module reaches through its imports."""

    sources: dict[Path, str] = field(default_factory=dict)
    data: dict[Path, str] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=dict)


def digest(value: object) -> str:
    """The sha256 of JSON values. A `Path` stands for its content."""
    options = orjson.OPT_SORT_KEYS | orjson.OPT_NON_STR_KEYS
    return hashlib.sha256(orjson.dumps(value, default=_plain, option=options)).hexdigest()


def content_digest(path: Path) -> str:
    if path.is_dir():
        files = sorted(p for p in path.rglob("*") if p.is_file() and "__pycache__" not in p.parts)
        return digest({str(file.relative_to(path)): file for file in files})
    if not path.is_file():
        return f"absent: {path}"
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def system_digest(system: BaseSystem, code: Code) -> str:
    options = system.options.model_dump()
    named_files = [Path(value) for value in options.values() if _names_a_file(value, Path())]
    return digest(
        [
            type(system).__qualname__,
            # Contents without paths, so that a moved checkout or a wheel finds its results.
            list(code.sources.values()),
            list(code.data.values()),
            code.versions,
            options,
            named_files,
            system.fingerprint(),
            [_HARNESS / name for name in _HARNESS_FILES],
            platform.python_version_tuple()[:2],
        ]
    )


def trace(plugin: type) -> Code:
    """Follow a plugin's imports, those inside functions too.

    Its own package and any code outside site-packages count by content, other packages by version.
    """
    code = Code()
    modules = [sys.modules[base.__module__] for base in plugin.__mro__]
    own = {module.__name__.partition(".")[0] for module in modules}
    own -= {"corefbench", *sys.stdlib_module_names}

    def visit(name: str) -> None:
        top, *rest = name.split(".")
        if top == "corefbench" or top in sys.stdlib_module_names:
            return
        for place in _locations(top):
            if top not in own and {"site-packages", "dist-packages"} & set(place.parts):
                code.versions.update(_versions(top))
                continue
            for depth in range(len(rest) + 1):
                stem = place.joinpath(*rest[:depth])
                package = [top, *rest[:depth]]
                read(stem / "__init__.py", ".".join(package))
                read(stem.with_suffix(".py"), ".".join(package[:-1]))

    def read(file: Path, package: str) -> None:
        if file in code.sources or not file.is_file():
            return
        code.sources[file] = content_digest(file)
        tree = ast.parse(file.read_bytes(), file)
        for path in _data_files(tree, file.parent, in_package=bool(package)):
            if path not in code.data:
                code.data[path] = content_digest(path)
        for name in _imports(tree, package):
            visit(name)

    for module in modules:
        if module.__name__.partition(".")[0] in own:
            visit(module.__name__)
    if issubclass(plugin, External):
        code.sources |= {file: content_digest(file) for file in plugin.files()}
    if issubclass(plugin, Isolated):
        code.versions[f"environment {plugin.environment.key}"] = f"({plugin.environment})"
    return code


def _locations(top: str) -> list[Path]:
    spec = find_spec(top)
    if spec is None:
        return []
    if spec.submodule_search_locations:
        return [Path(folder) for folder in spec.submodule_search_locations]
    return [Path(spec.origin)] if spec.origin else []


def _imports(tree: ast.AST, package: str) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def _data_files(tree: ast.AST, folder: Path, in_package: bool) -> Iterator[Path]:
    """The files beside a package's module, and those that a string in any module names."""
    if in_package:
        for path in sorted(folder.iterdir()):
            is_code = path.suffix == ".py" or (path / "__init__.py").exists()
            if not is_code and not path.name.startswith((".", "__pycache__")):
                yield path
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            for base in [folder] if in_package else [folder, Path()]:
                if _names_a_file(node.value, base):
                    yield base / node.value


def _names_a_file(value: object, base: Path) -> bool:
    if not isinstance(value, str) or len(value) > 200 or not value.isprintable():
        return False
    try:
        return (base / value).is_file()
    except OSError:
        return False


@cache
def _versions(top: str) -> dict[str, str]:
    try:
        return {top: metadata.version(top)}
    except metadata.PackageNotFoundError:
        return {name: metadata.version(name) for name in _distributions().get(top, [])}


_distributions = cache(metadata.packages_distributions)


def _plain(value: object) -> object:
    if isinstance(value, Path):
        return content_digest(value.expanduser())
    return sorted(map(repr, value)) if isinstance(value, set | frozenset) else repr(value)
