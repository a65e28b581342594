"""Run systems on a user's own text, and turn what each says into chains."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from corefbench.data.annotation import Annotated
from corefbench.data.documents import Chain, Document, Span
from corefbench.data.mentions import chained
from corefbench.errors import CorefbenchError
from corefbench.metrics.conventions import Asked
from corefbench.parallel import available_cores
from corefbench.plugins.registry import Source
from corefbench.running.own_text import (
    GUESSED,
    MAX_CHARACTERS,
    OwnText,
    inputs_of,
    occurrences,
    size_of,
)
from corefbench.running.planning.sources import TRAINING, open_source
from corefbench.running.planning.systems import PlannedSystem, plan_system
from corefbench.running.settings import split_label
from corefbench.running.trials import Predictions, Trial, read_settings, run_trials
from corefbench.running.workers.task import Failure


@dataclass(frozen=True)
class Resolution:
    system: str
    chains: Sequence[Chain] = ()
    notes: Sequence[str] = ()
    error: str = ""
    singletons: Sequence[Chain] = ()

    def annotating(self, document: Document) -> Annotated:
        return Annotated(document, tuple(sorted([*self.chains, *self.singletons])), (), True)


@dataclass(frozen=True)
class Resolved:
    """What a system found in one text."""

    id: str
    text: str
    chains: list[list[tuple[int, int]]]
    """Those of two mentions or more. A mention is `text[start:end]`."""
    singletons: list[tuple[int, int]]
    error: str = ""
    """Why the system failed on this text, if it did."""

    @property
    def strings(self) -> list[list[str]]:
        return [[self.text[start:end] for start, end in chain] for chain in self.chains]


def resolve(
    texts: Sequence[OwnText],
    systems: str | list[str],
    train_on: str,
    options: Mapping[str, object],
    timeout: float | None,
    reuse: bool = False,
    classes: Mapping[str, Source] | None = None,
) -> list[list[Resolution]]:
    """For each text, what each system found. `classes` has the systems given as such, by name."""
    settings = read_settings(systems, train_on, options, timeout=timeout, reuse=reuse)
    plans = [
        plan_system(name, (classes or {}).get(source, source), settings.set.get(name, {}), settings)
        for name, source in map(split_label, settings.systems)
    ]
    trained_on, origin = split_label(train_on)
    learns = any(planned.runnable and planned.runnable.traits.trainable for planned in plans)
    splits = TRAINING if learns else ()
    source = open_source(origin, settings.set.get(trained_on), trained_on, splits, timeout)

    results: dict[int, Predictions | Failure] = {}
    trials: dict[int, Trial] = {}
    train = None
    size = size_of(text.document for text in texts)
    for index, planned in enumerate(plans):
        system = planned.runnable
        if system is None:
            assert planned.failure
            results[index] = planned.failure
        elif not any(text.questions or system.traits.per == "document" for text in texts):
            results[index] = []
        elif size > MAX_CHARACTERS and system.traits.per == "question":
            results[index] = Failure(
                f"it is asked about one pronoun at a time, up to {MAX_CHARACTERS:,} characters"
            )
        elif not system.traits.trainable:
            trials[index] = Trial(system, None, inputs_of(texts, planned.record.candidates))
        else:
            train = train or source.for_tuning(source.training_data(), Asked())
            logging.getLogger("corefbench").info(
                "%s learns from %s", planned.record.name, trained_on
            )
            inputs = inputs_of(texts, planned.record.candidates)
            trials[index] = Trial(system, train.split, inputs, model_of=train, gold_mentions=False)
    outcomes = run_trials(list(trials.values()), available_cores(), settings.timeout)
    results.update(zip(trials, outcomes, strict=True))
    found = [_read_all(texts, planned, results[i], trained_on) for i, planned in enumerate(plans)]
    return list(map(list, zip(*found, strict=True)))


def by_characters(documents: Sequence[Document], found: Sequence[Resolution]) -> list[Resolved]:
    """`found` has one system's results for the documents that are not empty."""
    failed = [one for one in found if one.error]
    if failed and len(failed) == len(found):
        raise CorefbenchError(f"{failed[0].system} failed: {failed[0].error}")
    log = logging.getLogger("corefbench")
    if failed:
        log.warning("%s failed on %d texts: %s", failed[0].system, len(failed), failed[0].error)
    for note in dict.fromkeys(note for one in found for note in one.notes):
        log.warning("%s", note)
    resolved, rest = [], iter(found)
    for document in documents:
        one = next(rest) if document.tokens else Resolution("")
        chains = [list(map(document.characters, chain)) for chain in one.chains]
        singletons = [document.characters(span) for (span,) in one.singletons]
        resolved.append(Resolved(document.id, document.text, chains, singletons, one.error))
    return resolved


def _read_all(
    texts: Sequence[OwnText], planned: PlannedSystem, result: Predictions | Failure, trained_on: str
) -> list[Resolution]:
    if isinstance(result, Failure):
        return [Resolution(planned.record.name, error=result.error)] * len(texts)
    assert planned.runnable
    whole, rest = planned.runnable.traits.per == "document", iter(result)
    return [
        _read(text, planned, list(islice(rest, 1 if whole else len(text.questions))), trained_on)
        for text in texts
    ]


def _read(
    text: OwnText, planned: PlannedSystem, result: Predictions, trained_on: str
) -> Resolution:
    name = planned.record.name
    if not result:
        return Resolution(name, notes=["It is asked about third-person pronouns; there is none."])
    assert planned.runnable
    notes = []
    known, language = planned.record.languages, text.document.language
    if known and language and language not in known:
        notes.append(f"{name} is for {', '.join(known)}, and the text is in {language}.")
    if planned.runnable.traits.trainable:
        notes.append(f"Trained on {trained_on}. See --train-on.")
    if planned.record.candidates and text.guessed:
        notes.append(GUESSED)
    if planned.runnable.traits.per == "document":
        chains = sorted(tuple(sorted(Span(*span) for span in c)) for c in result[0].clusters or ())
        linked, alone = [c for c in chains if len(c) > 1], [c for c in chains if len(c) == 1]
        return Resolution(name, linked, notes, result[0].error or "", alone)

    groups: list[Sequence[tuple[int, int]]] = []
    for question, prediction in zip(text.questions, result, strict=True):
        anaphor, word = question.anaphor, text.document.text_of(question.anaphor)
        groups += [c for c in prediction.clusters or () if anaphor in map(tuple, c)]
        if prediction.antecedent:
            groups.append([prediction.antecedent, anaphor])
        elif prediction.error is not None:
            notes.append(f'It failed on "{word}": {prediction.error}')
        elif answer := prediction.answer:
            named = [span for span in occurrences(text.document, answer) if span != anaphor]
            if named:
                groups.append([max((s for s in named if s < anaphor), default=named[0]), anaphor])
            else:
                notes.append(f'For "{word}" it says "{answer}", which is not in the text.')
    joined = chained([Span(*span) for span in group] for group in groups)
    return Resolution(name, [tuple(c) for c in joined if len(c) > 1], list(dict.fromkeys(notes)))
