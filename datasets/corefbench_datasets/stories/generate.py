"""Make the stories that a template describes."""

from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from itertools import cycle, islice
from typing import NamedTuple

from corefbench import Annotated
from corefbench_datasets.stories.draws import Draws
from corefbench_datasets.stories.plots import Move, Plot, draw_plot, listed_plots
from corefbench_datasets.stories.render import Sentence, sentence, story
from corefbench_datasets.stories.template import Kind, Template, TemplateError

_PATIENCE = 2000
"""How far repeated plots may outnumber new ones before a template counts as exhausted."""


class Filler(NamedTuple):
    person: str
    verb: str
    thing: str


class Draft(NamedTuple):
    """A story before it is put into words."""

    events: list[Move | Filler]
    asked: Move
    kind: Kind


def generate(template: Template, split: str) -> Iterator[Annotated]:
    """One split's stories. No plot is used twice, so no test story is a training story."""
    plots = listed_plots(template, split)
    drafts = _drawn(template, split) if plots is None else _listed(template, split, plots)
    pronouns, _ = template.cast(split)
    fewest, most = template.plot.people
    worded = lru_cache(maxsize=20_000, typed=True)(partial(_sentence, template))
    for number, (events, (person, _, place), kind) in enumerate(drafts, 1):
        ending = template.endings[kind]
        sentences = list(map(worded, events))
        sentences.append(
            sentence(ending.sentence, person=person, place=place, pronoun=pronouns[person])
        )
        slices = {}
        if fewest < most:
            slices["people"] = str(len({e.person for e in events if isinstance(e, Move)}))
        answer = person if kind == "person" else place
        yield story(f"{split}-{number}", sentences, ending.question, answer, slices)


def _sentence(template: Template, event: Move | Filler) -> Sentence:
    if isinstance(event, Filler) and template.fillers:
        return sentence(template.fillers.sentence, **event._asdict())
    return sentence(template.moves.sentence, **event._asdict())


def _listed(template: Template, split: str, plots: list[Plot]) -> Iterator[Draft]:
    draws = _draws(template, split)
    people = list(template.people)
    for plot, kind in zip(plots, cycle(template.endings)):
        events = _with_fillers(template, plot, people, draws)
        yield Draft(events, plot.moves[plot.asked], kind)


def _drawn(template: Template, split: str) -> list[Draft]:
    """Test stories are drawn first, so they do not change with the size of the training split."""
    seen: set[object] = set()
    test = list(islice(_new_drafts(template, "test", seen), template.test))
    if split == "test":
        return test
    return list(islice(_new_drafts(template, "train", seen), template.train))


def _new_drafts(template: Template, split: str, seen: set[object]) -> Iterator[Draft]:
    draws = _draws(template, split)
    pronouns, places = template.cast(split)
    groups: dict[str, list[str]] = {}
    for person, pronoun in pronouns.items():
        groups.setdefault(pronoun if template.plot.same_pronoun else "", []).append(person)
    repeats = 0
    for found, (kind, movers, distance) in enumerate(_shapes(template, draws)):
        # A repeat is drawn again in the same shape, or rare shapes would thin out as a split grows.
        while True:
            people = draws.choice(list(groups.values()))
            plot = draw_plot(template, draws.sample(people, movers), places, kind, draws)
            events = _with_fillers(template, plot, people, draws)
            asked = plot.moves[plot.asked]
            if distance:
                events.remove(asked)
                events.insert(len(events) + 1 - distance, asked)
            key = (*(event for event in events if isinstance(event, Move)), asked.person, kind)
            if key not in seen:
                break
            repeats += 1
            if repeats > found + _PATIENCE:
                raise TemplateError(
                    f"{split}: new plots ran out after {found:,} stories; ask for fewer, or add"
                    " people, places or verbs"
                )
        seen.add(key)
        yield Draft(events, asked, kind)


def _shapes(template: Template, draws: Draws) -> Iterator[tuple[Kind, int, int]]:
    """Each ending, number of people and distance (0 for any) comes once before any comes again."""
    fewest, most = template.plot.people
    nearest, farthest = template.plot.distance or (0, 0)
    shapes = [
        (kind, movers, distance)
        for kind in template.endings
        for movers in range(fewest, most + 1)
        for distance in range(nearest, farthest + 1)
    ]
    while True:
        yield from draws.sample(shapes, len(shapes))


def _draws(template: Template, split: str) -> Draws:
    return Draws(template.seed + (1 if split == "train" else 2))


def _with_fillers(
    template: Template, plot: Plot, people: Sequence[str], draws: Draws
) -> list[Move | Filler]:
    events: list[Move | Filler] = list(plot.moves)
    if fillers := template.fillers:
        movers = {move.person for move in plot.moves}
        bystanders = [person for person in people if person not in movers]
        for _ in range(draws.between(*fillers.count)):
            filler = Filler(*map(draws.choice, (bystanders, fillers.verbs, fillers.things)))
            events.insert(draws.below(len(events) + 1), filler)
    return events
