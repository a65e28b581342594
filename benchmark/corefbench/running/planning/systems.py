"""A system as a run knows it: by a description, since its code runs only in other processes."""

import os
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from corefbench.data.languages import language_codes
from corefbench.data.prediction import Output, Per
from corefbench.errors import CorefbenchError
from corefbench.plugins.base import BaseSystem, saves
from corefbench.plugins.declarations import SYSTEM_FORMS, declared, warn_of_ignored
from corefbench.plugins.registry import (
    SYSTEMS,
    PluginError,
    Source,
    is_plugin_file,
    parse_options,
    summary,
)
from corefbench.plugins.resources import Resources
from corefbench.plugins.secrets import Secrets, known_secrets, secrets_in, secrets_named_by
from corefbench.running.planning.hashed import Hashed
from corefbench.running.workers.crashes import failure_of
from corefbench.running.workers.guard import call_plugin
from corefbench.running.workers.job import build, per_of
from corefbench.running.workers.task import Failure, Kept, Task
from corefbench.store.contents import absolute, digest
from corefbench.store.keys import Declared, Identity
from corefbench.store.models import CARD, FILES, Card, read_card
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
    saves: bool
    model_per_mentions: bool
    resources: Resources
    plans_requests: bool = False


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
    model: Path | None = None
    """The files of the exported model that it loads."""
    card: Card | None = None

    def kept(self, train: Hashed, seed: int, fresh: bool, gold: bool | None) -> Kept | None:
        """`gold` says whether the model will be given gold mentions. An export may be, or not."""
        if not self.traits.saves or self.identity.named is None:
            return None
        gold = gold if self.traits.model_per_mentions else None
        system = [self.identity.key, self.identity.sha256(self.outputs.paths), seed, gold]
        keys = digest([system, "with dev", train.key]), digest([system, train.sha256])
        return Kept(*keys, set(self.outputs.paths), fresh, gold)

    def task(self, key: str, seed: int, train: str | None, inputs: str) -> Task:
        declared, seed = self.identity.declared, self.card.seed if self.card else seed
        return Task(
            *(key, self.source, self.given, declared.code, seed, train, inputs),
            reusable=self.traits.reusable,
            weights=tuple(declared.weights),
            secrets=self.secrets,
            model=self.model,
            resources=self.traits.resources,
        )


@dataclass(frozen=True)
class PlannedSystem:
    record: SystemRecord
    runnable: Runnable | None = None
    """None for predictions that were made elsewhere, and for a system that has a `failure`."""
    failure: Failure | None = None
    seeds: int = 1
    first_seed: int = 0
    """Those before it ran in an earlier round."""
    ready: dict[str, list[Output | None]] = field(default_factory=dict)
    """By dataset and seed: predictions that were made elsewhere. None where a seed has none."""
    skipped: frozenset[str] = frozenset()
    """For a floor: the datasets on which it would show nothing."""


def plan_system(
    name: str,
    source: Source,
    given: dict[str, Any],
    seeds: int | None,
    timeout: float | None = None,
) -> PlannedSystem:
    """Bad options are refused. A fault of the plugin's own fails only its jobs."""
    shown, model, card = str(source), None, None
    folder = Path(shown).expanduser().absolute()
    if isinstance(source, str) and source not in SYSTEMS.names() and os.path.isfile(folder / CARD):  # noqa: PTH113 - never raises
        card = read_card(folder)
        source = absolute(folder / card.system) if is_plugin_file(card.system) else card.system
        given, model = card.options | given, folder / FILES
    try:
        ask = partial(describe, name, source, given, model)
        found = call_plugin(SYSTEMS, source, ask, timeout)
    except PluginError as error:
        known_secrets().add_unknown(name.partition("(")[0])
        printed = Secrets(map(str, given.values())).hide(error.details)
        failure = Failure(str(error), printed).hidden(known_secrets())
        return PlannedSystem(SystemRecord(name=name, source=shown), failure=failure)
    known_secrets().add(found.secrets)
    secrets = known_secrets()
    record = found.record.model_copy(update={"options": secrets.hide_in(found.record.options)})
    record.prompts = secrets.hide_in(record.prompts)
    if found.traits is None or found.declared is None:
        return PlannedSystem(record, failure=found.failure and found.failure.hidden(secrets))
    if card:
        record.source, record.deterministic = shown, True
        record.pretrained_on = f"{card.trained_on} (seed {card.seed}, the model in {shown})"
    identity = Identity.of(found.declared, source)
    outputs = Outputs(identity.key)
    record.sha256 = identity.sha256(outputs.paths)
    runnable = Runnable(source, given, found.traits, identity, outputs, secrets, model, card)
    return PlannedSystem(
        record, runnable, seeds=1 if record.deterministic else seeds or found.traits.seeds
    )


def describe(
    name: str, source: Source, given: dict[str, Any], model: Path | None = None
) -> Description:
    """This runs the plugin's code. `model` has the files of an exported model for it to load."""
    plugin = SYSTEMS.load(source)
    options = parse_options(name, plugin, given)
    secrets = [*secrets_in(options.model_dump()), *secrets_named_by(options.model_dump())]
    record = SystemRecord(
        name=name,
        source=str(source),
        summary=summary(plugin),
        options=options.model_dump(mode="json"),
        changed=sorted(k for k, v in options if v != plugin.Options.model_fields[k].default),
    )
    try:
        system = build(plugin, options)
        inputs = Declared.of(system)
        warn_of_ignored(name, system, SYSTEM_FORMS)
        record.languages = language_codes(declared(system, "languages"))
        record.prompts = {str(k): str(v) for k, v in declared(system, "shown_prompts").items()}
        if model:
            inputs.weights.append(absolute(model))
            if not saves(plugin):
                raise CorefbenchError(f"{source} has no save(folder) and load(folder) any more")
        if system.seeds < 1:
            raise CorefbenchError(f"seeds is {system.seeds}; it should be at least 1")
    except (Exception, SystemExit) as error:
        return Description(record, secrets, failure=failure_of(error))
    record.candidates = bool(getattr(system, "needs_candidates", False))
    record.pretrained_on = str(system.pretrained_on)
    record.licence = declared(system, "licence")
    record.bibtex = declared(system, "bibtex")
    record.deterministic = bool(system.deterministic)
    record.versions = inputs.code.versions
    traits = Traits(
        per_of(system),
        system.trainable() and not model,
        system.takes_mentions,
        system.reusable,
        declared(system, "independent"),
        system.seeds,
        saves(plugin),
        declared(system, "model_per_mentions"),
        declared(system, "resources"),
        plans_requests=plugin.planned_requests is not BaseSystem.planned_requests,
    )
    return Description(record, secrets, traits, inputs)
