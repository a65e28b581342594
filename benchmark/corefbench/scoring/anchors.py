"""Anchored accuracy: whether an anaphor is tied to a mention that says who is meant.

docs/reference/metrics.md has the rules.

Where a system gives antecedents, its links are followed from item to item until one reaches an
anchor. If they end at a pronoun that no item asks about, such as "I", the item is right when that
pronoun is in its gold chain, after an anchor. That slightly favours such a system over one that
gives chains. On partly annotated data the measure adds little and does not punish merging, so the
report's pages leave it out.
"""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from corefbench.data.items import THIRD_PERSON
from corefbench.data.mentions import Place, Zero
from corefbench.data.prediction import Prediction, Verdict
from corefbench.scoring.accuracy import Judge
from corefbench.scoring.error_kinds import type_of
from corefbench.scoring.gold_mentions import KeyDocument


def is_anchor(view: KeyDocument, place: Place) -> bool:
    """ "he himself" is none, because a lone pronoun would match it by its head."""
    if type_of(view, place) in ("pronoun", "zero"):
        return False
    head = view.head(place)
    if place[1] - place[0] == 1 or isinstance(head, Zero):
        return True
    if view.tags:
        return view.tags[head] != "PRON"
    return view.document.tokens[head].lower() not in THIRD_PERSON


def anchored_in(judges: Sequence[Judge], held: Sequence[Sequence[Sequence[Place]]]) -> list[bool]:
    """For each item: whether the nearest anchor in the clusters that hold it is right."""
    anchors: dict[int, list[Place]] = {}
    hits = []
    for judge, clusters in zip(judges, held, strict=True):
        mentions, nearest = judge.mentions, []
        for cluster in clusters:
            if id(cluster) not in anchors:
                known = (p for p in cluster if judge.complete or p in mentions.heads)
                anchors[id(cluster)] = [p for p in known if is_anchor(mentions.view, p)]
            if before := bisect_left(anchors[id(cluster)], judge.anaphor):
                nearest.append(anchors[id(cluster)][before - 1])
        hits.append(bool(nearest) and judge.in_chain(max(nearest)))
    return hits


class Anchors:
    """Judges the answers to the questions of a split, following links from one to another."""

    def __init__(self, judges: Sequence[Judge]) -> None:
        self._judges = judges
        firsts: dict[int, Place | None] = {}
        for judge in judges:
            if id(judge.chain) not in firsts:
                anchors = (p for p in judge.chain if is_anchor(judge.mentions.view, p))
                firsts[id(judge.chain)] = next(anchors, None)
        self._first = [firsts[id(judge.chain)] for judge in judges]
        self.counted = np.array([self._after_anchor(i, j.anaphor) for i, j in enumerate(judges)])
        """By item: whether its gold chain has an earlier anchor."""

    def of_answer(self, index: int, prediction: Prediction, verdict: Verdict) -> bool | None:
        """None if the answer is another item's pronoun, whose link has to be followed."""
        if verdict.choice is None:
            return False
        if prediction.antecedent is None and prediction.answer is None:
            judge = self._judges[index]
            return anchored_in([judge], [judge.clusters(prediction)])[0]
        place, onward = self._step(index, verdict)
        return self._is_right(index, place) if onward is None else None

    def followed(self, hits: Sequence[bool | None], verdicts: Sequence[Verdict]) -> list[bool]:
        """What `of_answer` gave for one seed's items, with the open ones settled."""
        ends: dict[int, Place | None] = {}
        return [
            self._is_right(index, self._follow(index, verdicts, ends)) if hit is None else hit
            for index, hit in enumerate(hits)
        ]

    def _follow(
        self, index: int, verdicts: Sequence[Verdict], ends: dict[int, Place | None]
    ) -> Place | None:
        """Where the links from an item end. `ends` keeps that for each item on the way."""
        path = []
        while index not in ends:
            # Links that run in a circle come back to this, and end nowhere.
            ends[index] = None
            path.append(index)
            place, onward = self._step(index, verdicts[index])
            if onward is None:
                ends[index] = place
            else:
                index = onward
        ends.update(dict.fromkeys(path, ends[index]))
        return ends[index]

    def _step(self, index: int, verdict: Verdict) -> tuple[Place | None, int | None]:
        """The chosen mention, and its item if it is a pronoun that was asked about."""
        if verdict.choice is None:
            return None, None
        mentions = self._judges[index].mentions
        place: Place = verdict.choice
        if verdict.zero:
            place = mentions.zero_at.get(place, place)
        onward = self._item_at.get((id(mentions.view), place))
        return place, None if onward is None or is_anchor(mentions.view, place) else onward

    def _is_right(self, index: int, end: Place | None) -> bool:
        """Links may end at a pronoun that no item asks about, such as "I"."""
        judge = self._judges[index]
        if end is None or end >= judge.anaphor or not judge.in_chain(end):
            return False
        return end == self._first[index] or self._after_anchor(index, end)

    def _after_anchor(self, index: int, place: Place) -> bool:
        first = self._first[index]
        return first is not None and first < place

    @cached_property
    def _item_at(self) -> dict[tuple[int, Place], int]:
        return {(id(j.mentions.view), j.anaphor): index for index, j in enumerate(self._judges)}
