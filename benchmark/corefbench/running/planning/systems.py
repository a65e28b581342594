"""A system as a run knows it: by a description, since its code runs only in other processes."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any

from corefbench.data.languages import language_codes
from corefbench.data.prediction import Output, Per
from corefbench.errors import CorefbenchError
from corefbench.plugins.registry import (
    SYSTEMS,
    PluginError,
    Source,
    parse_options,
    summary,
)
from corefbench.plugins.secrets import Secrets, known_secrets, secrets_in
from corefbench.running.workers.crashes import failure_of
from corefbench.running.workers.guard import call_plugin
from corefbench.running.workers.job import build, per_of
from corefbench.running.workers.task import Failure, Task
from corefbench.store.keys import Declared, Identity
from corefbench.store.reads import Outputs
from corefbench.store.record import SystemRecord


@dataclass(frozen=True)
class Traits:
    """What an instance says that it needs and promises."""

    per: Per
    trainable: bool
    takes_mentions: bool
    reusable: bool
    independent: bool
    seeds: int


@dataclass(frozen=True)
class Description:
    record: SystemRecord
    secrets: list[str]
    traits: Traits | None = None
    declared: Declared | None = None
    failure: Failure | None = None
    """Why no instance could be made. Then it has no traits."""


@dataclass(frozen=True)
class Runnable:
    """What it takes to make a system's tasks."""

    source: Source
    given: dict[str, Any]
    traits: Traits
    identity: Identity
    outputs: Outputs
    secrets: Secrets

    def task(self, key: str, seed: int, train: str | None, inputs: str) -> Task:
        declared = self.identity.declared
        return Task(
            *(key, self.source, self.given, declared.code, seed, train, inputs),
            reusable=self.traits.reusable,
            weights=tuple(declared.weights),
            secrets=self.secrets,
        )


@dataclass(frozen=True)
class PlannedSystem:
    record: SystemRecord
    runnable: Runnable | None = None
    """None for predictions that were made elsewhere, and for a system that has a `failure`."""
    failure: Failure | None = None
    seeds: int = 1
    ready: dict[str, list[Output | None]] = field(default_factory=dict)
    """By dataset and seed: predictions that were made elsewhere. None where a seed has none."""


def plan_system(
    name: str,
    source: Source,
    given: dict[str, Any],
    seeds: int | None,
    timeout: float | None = None,
) -> PlannedSystem:
    """Bad options are refused. A fault of the plugin's own fails only its jobs."""
    try:
        found = call_plugin(SYSTEMS, source, partial(describe, name, source, given), timeout)
    except PluginError as error:
        known_secrets().add_unknown(name.partition("(")[0])
        printed = Secrets(map(str, given.values())).hide(error.details)
        failure = Failure(str(error), printed).hidden(known_secrets())
        return PlannedSystem(SystemRecord(name=name, source=str(source)), failure=failure)
    known_secrets().add(found.secrets)
    secrets = known_secrets()
    record = found.record.model_copy(update={"options": secrets.hide_in(found.record.options)})
    if found.traits is None or found.declared is None:
        return PlannedSystem(record, failure=found.failure and found.failure.hidden(secrets))
    identity = Identity.of(found.declared, source)
    outputs = Outputs(identity.key)
    record.sha256 = identity.sha256(outputs.paths)
    runnable = Runnable(source, given, found.traits, identity, outputs, secrets)
    return PlannedSystem(
        record, runnable, seeds=1 if record.deterministic else seeds or found.traits.seeds
    )


def describe(name: str, source: Source, given: dict[str, Any]) -> Description:
    """This runs the plugin's code."""
    plugin = SYSTEMS.load(source)
    options = parse_options(name, plugin, given)
    secrets = list(secrets_in(options.model_dump()))
    record = SystemRecord(
        name=name,
        source=str(source),
        summary=summary(plugin),
        options=options.model_dump(mode="json"),
        changed=sorted(k for k, v in options if v != plugin.Options.model_fields[k].default),
    )
    try:
        system = build(plugin, options)
        declared = Declared.of(system)
        record.languages = language_codes(system.languages)
        if system.seeds < 1:
            raise CorefbenchError(f"seeds is {system.seeds}; it should be at least 1")
    except (Exception, SystemExit) as error:
        return Description(record, secrets, failure=failure_of(error))
    record.candidates = bool(getattr(system, "needs_candidates", False))
    record.pretrained_on = str(system.pretrained_on)
    record.licence = str(system.licence)
    record.deterministic = bool(system.deterministic)
    record.versions = declared.code.versions
    traits = Traits(
        per_of(system),
        system.trainable(),
        system.takes_mentions,
        system.reusable,
        system.independent,
        system.seeds,
    )
    return Description(record, secrets, traits, declared)
