"""Find plugins: by entry point, or in a user's Python file."""

import hashlib
import inspect
import sys
import traceback
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any, Generic, TypeVar

import pydantic

from corefbench.errors import CorefbenchError, first_fault, unknown
from corefbench.plugins.base import BaseSystem, Dataset, Options, Plugin
from corefbench.plugins.measure import Measure

P = TypeVar("P", bound=Plugin | Measure)


class BrokenPluginError(CorefbenchError):
    """The plugin exists, but importing it failed."""


@dataclass(frozen=True)
class Registry(Generic[P]):
    kind: str
    base: Any

    def names(self) -> list[str]:
        return sorted(_entry_points(self.kind))

    def is_built_in(self, source: str) -> bool:
        point = _entry_points(self.kind).get(source)
        return bool(point and point.dist and point.dist.name == "corefbench")

    def load(self, source: str) -> type[P]:
        """The class of a registered name, of FILE.py, or of FILE.py:CLASS."""
        if is_plugin_file(source):
            return self._from_file(source)
        if source not in self.names():
            raise unknown(self.kind, source, self.names())
        try:
            plugin: type[P] = _entry_points(self.kind)[source].load()
        except (Exception, SystemExit) as error:
            raise BrokenPluginError(f"{source} cannot be imported: {_describe(error)}") from error
        if not self._fits(plugin):
            raise BrokenPluginError(f"{source} is not {self._wanted()}")
        return plugin

    def _from_file(self, source: str) -> type[P]:
        file, _, class_name = source.partition(".py:")
        path = Path(f"{file}.py" if class_name else file)
        if not path.is_file():
            raise CorefbenchError(f"{path}: no such file")
        found = {name: value for name, value in _execute(path).items() if self._fits(value)}
        if class_name:
            if class_name not in found:
                raise CorefbenchError(f"{path}: {unknown(self.kind, class_name, found)}")
            found = {class_name: found[class_name]}
        if not found:
            raise CorefbenchError(f"{path}: no class in it is {self._wanted()}")
        if len(found) > 1:
            raise CorefbenchError(
                f"{path} defines {', '.join(found)}; choose one, as in {path}:{next(iter(found))}"
            )
        plugin: type[P] = found.popitem()[1]
        return plugin

    def _fits(self, value: object) -> bool:
        is_subclass = isinstance(value, type) and issubclass(value, self.base)
        return is_subclass and not inspect.isabstract(value)

    def _wanted(self) -> str:
        method = {Dataset: "load", Measure: "score"}.get(self.base, "predict")
        return f"a subclass of corefbench.{self.kind.title()} with a {method} method"


SYSTEMS: Registry[BaseSystem] = Registry("system", BaseSystem)
DATASETS: Registry[Dataset] = Registry("dataset", Dataset)
MEASURES: Registry[Measure] = Registry("measure", Measure)


def is_plugin_file(source: str) -> bool:
    return source.endswith(".py") or ".py:" in source


def summary(plugin: type[Plugin]) -> str:
    return (plugin.__doc__ or "").strip().partition("\n")[0]


def parse_options(label: str, plugin: type[Plugin], values: Mapping[str, Any]) -> Options:
    for name in sorted(values.keys() - plugin.Options.model_fields.keys()):
        raise unknown(f"{label} option", name, plugin.Options.model_fields)
    try:
        return plugin.Options.model_validate(values)
    except pydantic.ValidationError as error:
        joint = "." if error.errors()[0]["loc"] else ": "
        raise CorefbenchError(f"{label}{joint}{first_fault(error)}") from None


@cache
def _entry_points(kind: str) -> dict[str, EntryPoint]:
    return {point.name: point for point in entry_points(group=f"corefbench.{kind}s")}


def _execute(path: Path) -> dict[str, Any]:
    """Run a plugin file, and return the classes that it defines itself."""
    where = path.resolve()
    name = f"corefbench_plugin_{hashlib.sha256(bytes(where)).hexdigest()[:12]}"
    spec = spec_from_file_location(name, where)
    assert spec is not None
    module = sys.modules[name] = module_from_spec(spec)
    if str(where.parent) not in sys.path:
        # Last, so that a file beside the plugin cannot hide an installed package.
        sys.path.append(str(where.parent))
    try:
        # Compiled from source each time: cached bytecode can miss a quick edit.
        exec(compile(where.read_bytes(), where, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(where)]
        line = lines[-1] if lines else getattr(error, "lineno", 1)
        raise BrokenPluginError(f"{path}:{line}: {_describe(error)}") from error
    return {k: v for k, v in vars(module).items() if isinstance(v, type) and v.__module__ == name}


def _describe(error: BaseException) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split())
