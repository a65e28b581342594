"""Try a system against the contract on a small sample."""

import re
import sys
import textwrap
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import pydantic

from corefbench.authoring.sample import sample
from corefbench.authoring.trial import Predictions, Trial, read_settings, run_trials
from corefbench.errors import CorefbenchError, first_fault
from corefbench.plugins.base import BaseSystem, DocumentSystem, Options
from corefbench.plugins.registry import SYSTEMS, BrokenPluginError, summary
from corefbench.running.planning.probe import import_failure
from corefbench.running.planning.sources import open_source
from corefbench.running.planning.systems import plan_system
from corefbench.running.settings import split_label
from corefbench.running.workers.inputs import Inputs
from corefbench.running.workers.task import Failure

_HEAVY = ("spacy", "tensorflow", "torch", "transformers")
_SEED_IT = (
    "Draw random numbers from random.Random(self.seed) or numpy.random.default_rng(self.seed), "
    "and keep no state in the class, the module or a file from one job to the next."
)


@dataclass(frozen=True)
class Finding:
    level: Literal["ok", "note", "FAULT"]
    what: str
    mend: str = ""
    output: str = ""

    def __str__(self) -> str:
        last_lines = "\n".join(self.output.splitlines()[-12:])
        more = "\n".join(filter(None, [textwrap.indent(last_lines, "| "), self.mend]))
        return f"{self.level:7}{self.what}\n{textwrap.indent(more, ' ' * 7)}".rstrip()


def findings(
    entry: str, dataset: str, options: Mapping[str, str], timeout: float
) -> Iterator[Finding]:
    """It stops at a fault that would make the later trials meaningless."""
    settings = read_settings([entry], dataset, options, timeout)
    name, source = split_label(entry)
    given = settings.set.get(name, {})

    plugin = _load(source, timeout)
    if isinstance(plugin, Finding):
        yield plugin
        return
    yield Finding("ok", "it imports")
    yield from _advice(plugin)
    if fault := _options_fault(name, plugin, given):
        yield fault
        return
    yield Finding(
        "ok", f"its options are sound: {', '.join(plugin.Options.model_fields) or 'none'}"
    )

    planned = plan_system(name, source, given, None)
    system = planned.system
    if system is None:
        mend = (
            "__init__ and fingerprint run before every job and must succeed. An __init__ takes "
            "options and calls super().__init__(options); load models in prepare."
        )
        yield Finding("FAULT", f"it cannot be set up: {planned.error}", mend)
        return
    label, origin = split_label(dataset)
    train, test = sample(open_source(origin, settings.set.get(label), label), system.trainable())
    inputs = Inputs.of(test, planned.record.candidates)
    yield from _trials(system, Trial(planned, train, inputs), timeout)


def _load(source: str, timeout: float) -> type[BaseSystem] | Finding:
    if failure := import_failure(source, timeout):
        mend = "Keep only definitions at the top of the module, and move the work into prepare."
        return Finding("FAULT", failure.error, mend, failure.details)
    try:
        return SYSTEMS.load(source)
    except BrokenPluginError as error:
        return Finding("FAULT", str(error), "Correct that line, or install what it imports.")
    except CorefbenchError as error:
        if not Path(re.sub(r"\.py:\w*$", ".py", source)).is_file():
            raise
        return Finding("FAULT", str(error), "corefbench new-system NAME writes a file to compare.")


def _advice(plugin: type[BaseSystem]) -> Iterator[Finding]:
    if not summary(plugin):
        mend = "Give the class a docstring. Its first line describes the system in reports."
        yield Finding("note", "it has no summary", mend)
    if heavy := [library for library in _HEAVY if library in sys.modules]:
        mend = "Import heavy libraries inside methods, so that stored results come back at once."
        yield Finding("note", f"importing it loads {', '.join(heavy)}", mend)


def _options_fault(
    name: str, plugin: type[BaseSystem], given: Mapping[str, object]
) -> Finding | None:
    declared: object = plugin.Options
    if not (isinstance(declared, type) and issubclass(declared, Options)):
        mend = "Declare it as: class Options(corefbench.Options)"
        return Finding("FAULT", "its Options is not a subclass of corefbench.Options", mend)
    defaults = {}
    for option, field in declared.model_fields.items():
        if not field.is_required():
            defaults[option] = field.get_default(call_default_factory=True)
        elif option not in given:
            mend = f"Give it one, or pass --set {name}.{option}=VALUE every time."
            return Finding("FAULT", f"the option {option} has no default", mend)
    try:
        # pydantic does not hold defaults to their types.
        declared.model_validate({**defaults, **given})
    except pydantic.ValidationError as error:
        where = set(error.errors()[0]["loc"])
        # A bad --set is the caller's mistake, and is refused as it is in a run.
        if not given or where & (defaults.keys() - given.keys()):
            mend = "Change the default, or the option's type or bounds."
            return Finding("FAULT", f"a default is invalid: {first_fault(error)}", mend)
    return None


def _trials(system: BaseSystem, trial: Trial, timeout: float) -> Iterator[Finding]:
    whole = isinstance(system, DocumentSystem)
    per = "document" if whole else "question"
    ids = [asked.id for asked in (trial.inputs.documents if whole else trial.inputs.questions)]

    (first,) = run_trials([trial], 1, timeout)
    if isinstance(first, Failure):
        yield _failed(first)
        return
    yield Finding("ok", f"one prediction for each of {len(ids)} {per}s, with every span in range")
    yield from _oddities(first, ids, per)

    def compare(other: Predictions | Failure, kept: str, broken: str, mend: str) -> Finding:
        if isinstance(other, Failure):
            return _failed(other)
        if differing := [id for id, a, b in zip(ids, first, other, strict=True) if a != b]:
            where = f"{len(differing)} of {len(ids)} predictions differ, first at {differing[0]}"
            return Finding("FAULT", f"{broken}: {where}", mend)
        return Finding("ok", kept)

    # In another process and after another seed, as a job may well be run.
    trials = [replace(trial, seed=1), trial, *[trial] * system.reusable]
    reseeded, again, *reused = run_trials(trials, 1, timeout)
    same = compare(again, "the same seed gives the same output", "with the same seed", _SEED_IT)
    yield same
    if same.level != "ok":
        return
    if system.deterministic or isinstance(reseeded, Failure):
        yield compare(
            reseeded,
            "it is deterministic, as it says",
            "it says deterministic = True, but with another seed",
            "Remove that line, so that --seeds applies to it.",
        )
    for twice in reused:
        yield compare(
            twice,
            "it is reusable, as it says",
            "it says reusable = True, but in a second predict",
            "Remove that line, or keep predict from changing the system's state.",
        )


def _failed(failure: Failure) -> Finding:
    # A message of the contract's says itself how to mend the fault.
    mend = ""
    if "Traceback" in failure.details:
        mend = "Correct the code at the end of the traceback. For an item that the system cannot do"
        mend += ', give Prediction(error="why").'
    elif "timeout" in failure.error:
        mend = "Look for a loop or a wait that never ends. If it is only slow, raise --timeout."
    elif "process" in failure.error:
        mend = "Raise an exception in place of exiting. If a library crashed, check its install."
    return Finding("FAULT", failure.error, mend, failure.details)


def _oddities(predictions: Predictions, ids: list[str], per: str) -> Iterator[Finding]:
    if failed := [(id, p.error) for id, p in zip(ids, predictions, strict=True) if p.error]:
        what = "it gave up on {} of the {}s, first {}: {}".format(len(failed), per, *failed[0])
        yield Finding("note", what, "Each counts as failed, and so against its accuracy.")
    if not any(p.clusters or p.antecedent or p.answer for p in predictions):
        yield Finding("note", "it answered nothing", "Give clusters, an antecedent or an answer.")
    if count := sum(p.unaligned + p.widened for p in predictions):
        mend = "With characters=True, a span is a half-open range of document.text."
        yield Finding("note", f"{count} spans do not start and end with a token", mend)
