"""A system as a run knows it: by a description, since its code runs only in other processes."""

import os
import uuid
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any

from corefbench.data.prediction import Per
from corefbench.errors import CorefbenchError
from corefbench.plugins.base import BaseSystem, per_of, saves
from corefbench.plugins.external.system import External, Isolated
from corefbench.plugins.facts import SystemFacts, WrongDeclarationError
from corefbench.plugins.registry import (
    SYSTEMS,
    PluginError,
    Source,
    is_plugin_file,
    parse_options,
    summary,
)
from corefbench.plugins.secrets import (
    COMMAND,
    Secrets,
    arguments_of,
    known_secrets,
    secrets_in,
    secrets_named_by,
)
from corefbench.running.planning.hashed import Hashed
from corefbench.running.workers.crashes import failure_of
from corefbench.running.workers.guard import call_plugin
from corefbench.running.workers.steps import build
from corefbench.running.workers.task import Failure, Task
from corefbench.store.contents import absolute, digest
from corefbench.store.keys import Declared, Identity
from corefbench.store.models import CARD, FILES, Card, StoredModel, read_card
from corefbench.store.packing import Packed
from corefbench.store.record import SystemRecord

if TYPE_CHECKING:
    # A worker that describes a plugin imports this module, and has no use for the settings.
    from corefbench.running.settings import Settings


@dataclass(frozen=True)
class Traits:
    """What follows from a system's class and methods."""

    per: Per
    trainable: bool
    saves: bool
    plans_requests: bool
    built_in: bool
    """All the code that it runs is corefbench's, so its key covers all that it reads."""


@dataclass(frozen=True)
class Description:
    record: SystemRecord
    secrets: list[str]
    traits: Traits | None = None
    facts: SystemFacts | None = None
    declared: Declared | None = None
    failure: Failure | None = None
    """Why no instance could be made. Then it has no traits."""


@dataclass(frozen=True)
class Runnable:
    """What it takes to make a system's tasks."""

    source: Source
    given: dict[str, Any]
    traits: Traits
    facts: SystemFacts
    identity: Identity
    secrets: Secrets
    reuses: bool
    """It may take what earlier runs stored."""
    model: Path | None = None
    """The files of the exported model that it loads."""
    card: Card | None = None
    run: str = field(default_factory=lambda: uuid.uuid4().hex)

    def storing_model(self, task: Task, train: Hashed, gold: bool | None) -> Task:
        """The task, with a place for its model if the system can save one.

        `gold` says whether the model will be given gold mentions. An export may be, or not.
        """
        if not (self.traits.saves and self.identity.storable):
            return task
        gold = gold if self.facts.model_per_mentions else None
        key = digest([self.identity.key, train.key, task.seed, gold])
        return replace(
            task, stored_model=StoredModel(key, self.run, self.reuses), gold_mentions=gold
        )

    def task(self, key: str, seed: int, train: str | None, inputs: str) -> Task:
        declared, seed = self.identity.declared, self.card.seed if self.card else seed
        return Task(
            key,
            self.source,
            self.given,
            declared.code,
            seed,
            train,
            inputs,
            reusable=self.facts.reusable,
            fingerprint=declared.fingerprint,
            weights=tuple(declared.weights),
            mentioned=tuple(self.identity.mentioned),
            secrets=self.secrets,
            model=self.model,
            resources=self.facts.resources,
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
    ready: dict[str, list[Packed | None]] = field(default_factory=dict)
    """By dataset and seed: predictions that were made elsewhere. None where a seed has none."""
    skipped: frozenset[str] = frozenset()
    """For a floor: the datasets on which it would show nothing."""


def plan_system(
    name: str, source: Source, given: dict[str, Any], settings: "Settings"
) -> PlannedSystem:
    """Bad options are refused. A fault of the plugin's own fails only its jobs."""
    shown, model, card = str(source), None, None
    folder = Path(shown).expanduser().absolute()
    if isinstance(source, str) and source not in SYSTEMS.names() and os.path.isfile(folder / CARD):  # noqa: PTH113 - never raises
        card = read_card(folder)
        source = absolute(folder / card.system) if is_plugin_file(card.system) else card.system
        if missing := [option for option in card.withheld if option not in given]:
            raise CorefbenchError(
                f"the model in {shown} was trained with a secret, which it does not hold; give it "
                f"again with {' '.join(f'--set {name}.{option}=VALUE' for option in missing)}"
            )
        given, model = card.options | given, folder / FILES
    arguments = list(arguments_of(given.get(COMMAND, [])))
    try:
        ask = partial(describe, name, source, given, model)
        found = call_plugin(SYSTEMS, source, ask, settings.timeout)
    except PluginError as error:
        known_secrets().add_unknown(name.partition("(")[0])
        printed = Secrets(map(str, given.values())).hide(error.details)
        failure = Failure(str(error), printed).hidden(known_secrets().plus(arguments))
        return PlannedSystem(SystemRecord(name=name, source=shown), failure=failure)
    known_secrets().add(found.secrets)
    secrets = known_secrets()
    record = found.record.model_copy(update={"options": secrets.hide_in(found.record.options)})
    record.prompts = secrets.hide_in(record.prompts)
    record.pretrained_on = secrets.hide(record.pretrained_on)
    secrets = secrets.plus(arguments) if arguments else secrets
    if found.traits is None or found.facts is None or found.declared is None:
        return PlannedSystem(record, failure=found.failure and found.failure.hidden(secrets))
    if card:
        record.source, record.deterministic = shown, True
        record.pretrained_on = f"{card.trained_on} (seed {card.seed}, the model in {shown})"
    identity = Identity.of(found.declared, source)
    record.sha256 = identity.sha256
    reuses = not settings.fresh and (settings.reuse or found.traits.built_in)
    record.unchecked_reuse = reuses and not found.traits.built_in
    runnable = Runnable(
        source, given, found.traits, found.facts, identity, secrets, reuses, model, card
    )
    seeds = 1 if record.deterministic else settings.seeds or found.facts.seeds
    return PlannedSystem(record, runnable, seeds=seeds)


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
        facts, inputs = SystemFacts.of(name, system), Declared.of(system)
        if model:
            inputs.weights.append(absolute(model))
            if not saves(plugin):
                raise CorefbenchError(f"{source} has no save(folder) and load(folder) any more")
    except WrongDeclarationError:
        raise
    except (Exception, SystemExit) as error:
        return Description(record, secrets, failure=failure_of(error))
    record.candidates, record.deterministic = facts.needs_candidates, facts.deterministic
    record.pretrained_on = facts.pretrained_on or ", ".join(s.dataset for s in facts.pretraining)
    record.languages, record.licence, record.bibtex = facts.languages, facts.licence, facts.bibtex
    record.prompts, record.trees = dict(facts.shown_prompts), facts.takes_trees
    record.versions = inputs.code.versions
    learns = system.learns if isinstance(system, External) else system.trainable()
    traits = Traits(
        per_of(system),
        trainable=learns and not model,
        saves=saves(plugin),
        plans_requests=plugin.planned_requests is not BaseSystem.planned_requests,
        # An `External` that is not `Isolated` runs a command that the user gives.
        built_in=SYSTEMS.is_built_in(source)
        and (issubclass(plugin, Isolated) or not issubclass(plugin, External)),
    )
    return Description(record, secrets, traits, facts, inputs)


LARGEST_SWEEP = 1000


def variants(
    name: str, given: Mapping[str, Any], swept: Mapping[str, Sequence[Any]]
) -> Iterator[tuple[str, dict[str, Any]]]:
    """The name in the report and the options of each: mine(size=3)."""
    if not swept:
        yield name, dict(given)
        return
    count = 1
    for option, values in swept.items():
        count *= len(values)
        if not values or len(set(map(str, values))) < len(values):
            raise CorefbenchError(f"--sweep {name}.{option} needs different values, as in =1,3,10")
    if count > LARGEST_SWEEP:
        raise CorefbenchError(
            f"the sweep of {name} has {count:,} systems; the limit is {LARGEST_SWEEP:,}"
        )
    for values in product(*swept.values()):
        chosen = dict(zip(swept, values, strict=True))
        # A command may hold a key, so it goes by its place in the list.
        shown = {k: swept[k].index(v) + 1 if k == COMMAND else v for k, v in chosen.items()}
        yield f"{name}({','.join(f'{k}={v}' for k, v in shown.items())})", {**given, **chosen}
