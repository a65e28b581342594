"""Who goes where. Everyone ends in a different place, so each ending has exactly one answer."""

from collections.abc import Sequence
from functools import cache
from itertools import permutations, product
from math import perm
from typing import NamedTuple

from corefbench_datasets.stories.draws import Draws
from corefbench_datasets.stories.template import Kind, Rules, Template, Unseen

MAX_LISTED = 200_000


class Move(NamedTuple):
    person: str
    verb: str
    place: str


class Plot(NamedTuple):
    moves: tuple[Move, ...]
    asked: int
    """The move that the ending is about, which is its person's last."""


def listed_plots(template: Template, split: str) -> list[Plot] | None:
    """For two people who move once: a split of all plots, if they are enough and few enough."""
    words = (list(template.people), template.moves.places, template.moves.verbs)
    count = 2 * perm(len(words[0]), 2) * perm(len(words[1]), 2) * perm(len(words[2]), 2)
    wanted = template.train + template.test
    if (template.plot, template.unseen) != (Rules(), Unseen()) or not wanted <= count <= MAX_LISTED:
        return None
    who, where, how = (permutations(choices, 2) for choices in words)
    every = list(product(who, where, how, range(2)))
    drawn = Draws(template.seed).sample(every, wanted)
    part = drawn[: template.train] if split == "train" else drawn[template.train :]
    move = cache(Move)
    return [Plot(tuple(map(move, who, verbs, places)), asked) for who, places, verbs, asked in part]


def draw_plot(
    template: Template, people: Sequence[str], places: Sequence[str], kind: Kind, draws: Draws
) -> Plot:
    """A plot in which all of `people` move. The ending is about the first."""
    ends = draws.sample(places, len(people))
    # Where "there" is asked, no one else passes through it: its last mention is the asked move.
    others = [place for place in places if kind == "person" or place != ends[0]]
    routes = []
    for index, end in enumerate(ends):
        route = [end]
        for step in range(1, draws.between(*template.plot.moves)):
            # The second person is a decoy, who has just left the place that is asked about.
            decoy = (kind, index, step) == ("person", 1, 1)
            open_to = [place for place in (others if index else places) if place != route[-1]]
            route.append(ends[0] if decoy else draws.choice(open_to))
        routes.append(route)
    late_decoy = kind == "person" and len(routes[1]) > 1 and not draws.below(3)
    turns = _turns([len(route) for route in routes], late_decoy, draws)
    verbs = template.moves.verbs
    moves = tuple(Move(people[turn], draws.choice(verbs), routes[turn].pop()) for turn in turns)
    return Plot(moves, _last(turns, 0))


def _turns(counts: list[int], late_decoy: bool, draws: Draws) -> list[int]:
    """Whose move each sentence is.

    By chance alone the last to arrive in a place has nearly always stayed there. A late decoy
    arrives after the asked person, and leaves again.
    """
    held = 2 if late_decoy else 0
    counts = [counts[0], counts[1] - held, *counts[2:]]
    turns = draws.sample([i for i, count in enumerate(counts) for _ in range(count)], sum(counts))
    for _ in range(held):
        turns.insert(draws.between(_last(turns, 0) + 1, len(turns)), 1)
    return turns


def _last(turns: list[int], person: int) -> int:
    return len(turns) - 1 - turns[::-1].index(person)
