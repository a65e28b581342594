"""A system as a run knows it."""

from dataclasses import dataclass, field
from typing import Any

from corefbench.data.languages import language_codes
from corefbench.data.prediction import Output
from corefbench.errors import CorefbenchError
from corefbench.plugins.base import BaseSystem
from corefbench.plugins.registry import (
    SYSTEMS,
    BrokenPluginError,
    is_plugin_file,
    parse_options,
    summary,
)
from corefbench.running.planning.probe import import_failure
from corefbench.running.workers.job import build
from corefbench.store.keys import Code, system_digest, trace
from corefbench.store.record import SystemRecord


@dataclass(frozen=True)
class PlannedSystem:
    record: SystemRecord
    system: BaseSystem | None = None
    """An instance to ask what the system needs. None when it is broken, and `error` says how."""
    error: str = ""
    given: dict[str, Any] = field(default_factory=dict)
    code: Code = field(default_factory=Code)
    seeds: int = 1
    ready: dict[str, Output] = field(default_factory=dict)
    """By dataset: predictions that were made elsewhere."""


def plan_system(
    name: str, source: str, given: dict[str, Any], seeds: int | None, timeout: float | None = None
) -> PlannedSystem:
    known = is_plugin_file(source) or source in SYSTEMS.names()
    if known and (failure := import_failure(source, timeout)):
        return PlannedSystem(SystemRecord(name=name, source=source), error=failure.error)
    try:
        plugin = SYSTEMS.load(source)
    except BrokenPluginError as error:
        return PlannedSystem(SystemRecord(name=name, source=source), error=str(error))
    options = parse_options(name, plugin, given)
    try:
        code = trace(plugin)
        system = build(plugin, options)
        sha256 = system_digest(system, code)
    except Exception as error:
        kind = "" if isinstance(error, CorefbenchError) else f"{type(error).__name__}: "
        return PlannedSystem(SystemRecord(name=name, source=source), error=f"{kind}{error}")
    record = SystemRecord(
        name=name,
        source=source,
        summary=summary(plugin),
        options=options.model_dump(mode="json"),
        changed=sorted(k for k, v in options if v != plugin.Options.model_fields[k].default),
        candidates=getattr(system, "needs_candidates", False),
        pretrained_on=system.pretrained_on,
        languages=language_codes(system.languages),
        deterministic=system.deterministic,
        versions=code.versions,
        sha256=sha256,
    )
    count = 1 if system.deterministic else seeds or system.seeds
    return PlannedSystem(record, system, given=given, code=code, seeds=count)
