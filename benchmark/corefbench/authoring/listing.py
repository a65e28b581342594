"""The text of `corefbench list`."""

from collections.abc import Iterator
from typing import Any

from corefbench.data.languages import language_codes
from corefbench.errors import CorefbenchError
from corefbench.plugins.base import BaseSystem, Dataset, Plugin
from corefbench.plugins.registry import DATASETS, SYSTEMS, Registry, summary
from corefbench.running.settings import read_suite, suite_names


def listing() -> str:
    suites = [(name, [read_suite(name).summary]) for name in suite_names()]
    sections = {"Systems": _plugins(SYSTEMS), "Datasets": _plugins(DATASETS), "Suites": suites}
    width = 2 + max(len(name) for rows in sections.values() for name, _ in rows)
    lines = []
    for title, rows in sections.items():
        lines.append(title)
        for name, about in rows:
            lines += [f"  {'' if i else name:{width}}{line}" for i, line in enumerate(about)]
        lines.append("")
    return "\n".join([*lines, "For a plugin's options: corefbench list NAME"])


def describe(name: str) -> str:
    """One system or dataset, with its options."""
    registry: Registry[Any] = DATASETS if name in DATASETS.names() else SYSTEMS
    plugin = registry.load(name)
    lines = [f"{name}: {summary(plugin)}", *_facts(plugin)]
    for option, field in plugin.Options.model_fields.items():
        lines.append(f"  --set {name}.{option}={'' if field.is_required() else field.default}")
        if field.description:
            lines.append(f"      {' '.join(field.description.split())}")
    return "\n".join(lines)


def _plugins(registry: Registry[Any]) -> list[tuple[str, list[str]]]:
    rows = []
    for name in registry.names():
        try:
            plugin = registry.load(name)
            rows.append((name, [summary(plugin), *_facts(plugin)]))
        except CorefbenchError as error:
            rows.append((name, [f"broken: {error}"]))
    return rows


def _facts(plugin: type[Plugin]) -> Iterator[str]:
    if issubclass(plugin, BaseSystem):
        needs = [
            "a training split" * plugin.trainable(),
            "candidates" * getattr(plugin, "needs_candidates", False),
            plugin.needs,
        ]
        seeds = f"{plugin.seeds} seed{'s' * (plugin.seeds != 1)}"
        yield f"{seeds}; needs {', '.join(filter(None, needs)) or 'nothing'}"
        if languages := language_codes(plugin.languages):
            yield f"languages: {', '.join(languages)}"
    if issubclass(plugin, Dataset):
        yield "; ".join(filter(None, [", ".join(plugin.splits), plugin.licence, plugin.credit]))
