"""A response with some kinds of error mended. docs/errors.md has the rules."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from corefbench.data import markup
from corefbench.data.documents import Span
from corefbench.data.marked import Mention
from corefbench.data.markup import Place
from corefbench.metrics import without_singletons
from corefbench.metrics.matching import Side, align
from corefbench.metrics.settings import Scoring
from corefbench.scoring.error_kinds import (
    EXTRA,
    MERGED,
    MISSING,
    SPLIT,
    WRONG_SPAN,
    Error,
    unpaired,
)

Chains = Sequence[Sequence[int]]


@dataclass(frozen=True)
class Paired:
    """One document's mentions by number. Two that the scorer matches have the same number."""

    key: Chains
    response: Chains
    """Both have their singletons, which mending may join to a chain."""
    meant: Mapping[int, int]
    """The gold mention that each wrong span stands for."""
    places: Sequence[Place]

    @classmethod
    def of(cls, key: Side, response: Side, errors: Iterable[Error], scoring: Scoring) -> "Paired":
        """`errors` tells which of the mentions that the scorer leaves over are wrong spans."""
        matched = _matched(key, response, scoring)
        numbers = {m: number for number, m in enumerate(m for chain in key.chains for m in chain)}
        places = [_place(mention, key) for mention in numbers]
        found = set(matched.values())
        unfound = {places[number]: number for m, number in numbers.items() if m not in found}
        gold_place = {error.given: error.place for error in errors if error.kind == WRONG_SPAN}
        clusters, meant = [], {}
        for chain in response.chains:
            cluster = []
            for mention in chain:
                if mention in matched:
                    cluster.append(numbers[matched[mention]])
                    continue
                place = _place(mention, response)
                # A mention with the wrong gap or head is in the right place.
                if (gold := gold_place.get(place, place)) in unfound:
                    meant[len(places)] = unfound.pop(gold)
                cluster.append(len(places))
                places.append(place)
            clusters.append(cluster)
        return cls([[numbers[m] for m in chain] for chain in key.chains], clusters, meant, places)

    @cached_property
    def _entity(self) -> dict[int, int]:
        """The gold chain of each gold mention and of each wrong span."""
        entity = {mention: number for number, chain in enumerate(self.key) for mention in chain}
        return entity | {given: entity[gold] for given, gold in self.meant.items()}

    @cached_property
    def _largest_parts(self) -> tuple[dict[int, int], dict[int, int]]:
        """The cluster that has most of each chain, and the chain that has most of each cluster."""
        parts = Counter(
            (self._entity[mention], number)
            for number, cluster in enumerate(self.response)
            for mention in cluster
            if mention in self._entity
        )
        rising = [part for part, _ in reversed(parts.most_common())]
        return dict(rising), {cluster: chain for chain, cluster in rising}

    @cached_property
    def _extra(self) -> dict[int, str]:
        return dict(unpaired(self.response, self._entity, EXTRA))

    @cached_property
    def _missing(self) -> dict[int, str]:
        found = {self.meant.get(mention, mention) for c in self.response for mention in c}
        return dict(unpaired(self.key, found, MISSING))

    def mended(self, kinds: Collection[str]) -> Chains:
        home, main = self._largest_parts
        entity, extra = self._entity, self._extra
        spans = self.meant if WRONG_SPAN in kinds else {}
        join, part = SPLIT in kinds, MERGED in kinds
        clusters: dict[tuple[int, int | None], list[int]] = defaultdict(list)
        for number, cluster in enumerate(self.response):
            for mention in cluster:
                if extra.get(mention) not in kinds:
                    # An extra mention goes where the largest part of its cluster goes.
                    chain = entity.get(mention, main.get(number))
                    target = home[chain] if join and chain is not None else number
                    clusters[target, chain if part else None].append(spans.get(mention, mention))
        for mention, kind in self._missing.items():
            if kind in kinds:
                chain = entity[mention]
                clusters[home.get(chain, ~chain), chain if part else None].append(mention)
        return list(clusters.values())


def _matched(key: Side, response: Side, scoring: Scoring) -> dict[Mention, Mention]:
    """The key's mention for each of the response's that has one.

    Dropped singletons are matched last, so that they take no mention from the score's own pairs.
    """

    def pairs(ours: Side, theirs: Side) -> dict[Mention, Mention]:
        gold: dict[Hashable, Mention] = {m: m for chain in ours.chains for m in chain}
        aligned = align(ours, theirs, scoring.match, scoring.zeros)
        return {
            mention: gold[twin]
            for chain, twins in zip(theirs.chains, aligned, strict=True)
            for mention, twin in zip(chain, twins, strict=True)
            if twin in gold
        }

    def rest(side: Side, taken: Collection[Mention]) -> Side:
        return replace(side, chains=[[m for chain in side.chains for m in chain if m not in taken]])

    if scoring.singletons == "keep":
        return pairs(key, response)
    first = pairs(*(replace(s, chains=without_singletons(s.chains)) for s in (key, response)))
    return first | pairs(rest(key, set(first.values())), rest(response, first))


def _place(mention: Mention, side: Side) -> Place:
    if isinstance(mention, Span):
        return mention
    return markup.Mention(tuple(sorted(mention)), side.heads.get(mention)).place
