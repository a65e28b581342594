"""Where a system loses its CoNLL F1: by kind of error, and by type of mention.

docs/reference/errors.md has the rules by which errors are mended.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from corefbench import metrics
from corefbench.data.mentions import Coreference, Extent, Place
from corefbench.metrics.conventions import Scoring
from corefbench.metrics.matching import Pair, with_chains
from corefbench.scoring.clusters import Scored, mean_of
from corefbench.scoring.error_kinds import (
    EXTRA,
    KINDS,
    MERGED,
    MISSING,
    SPLIT,
    TYPES,
    WRONG_SPAN,
    Error,
    type_of,
    unpaired,
)
from corefbench.scoring.gold_mentions import KeyDocument
from corefbench.scoring.statistics import Floats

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
    def of(cls, pair: Pair, errors: Iterable[Error], scoring: Scoring) -> "Paired":
        """`errors` tells which of the mentions that the scorer leaves over are wrong spans."""
        key, response, matched = pair.key, pair.response, _matched(pair, scoring)
        numbers = {m: number for number, m in enumerate(m for chain in key.chains for m in chain)}
        places = [key.place(mention) for mention in numbers]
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
                place = response.place(mention)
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
    def _missing(self) -> dict[int, str]:
        found = {self.meant.get(mention, mention) for c in self.response for mention in c}
        return dict(unpaired(self.key, found, MISSING))

    @cached_property
    def _given(self) -> list[tuple[int, int, int | None, str | None]]:
        """Each mention of the response, its cluster, its gold chain, and its kind if it is extra.

        An extra mention goes where the largest part of its cluster goes.
        """
        _, main = self._largest_parts
        entity, extra = self._entity, dict(unpaired(self.response, self._entity, EXTRA))
        return [
            (mention, number, entity.get(mention, main.get(number)), extra.get(mention))
            for number, cluster in enumerate(self.response)
            for mention in cluster
        ]

    def mended(self, kinds: Collection[str]) -> Chains:
        home, _ = self._largest_parts
        spans = self.meant if WRONG_SPAN in kinds else {}
        join, part = SPLIT in kinds, MERGED in kinds
        clusters: dict[tuple[int, int | None], list[int]] = defaultdict(list)
        for mention, number, chain, extra in self._given:
            if extra not in kinds:
                target = home[chain] if join and chain is not None else number
                clusters[target, chain if part else None].append(spans.get(mention, mention))
        for mention, kind in self._missing.items():
            if kind in kinds:
                chain = self._entity[mention]
                clusters[home.get(chain, ~chain), chain if part else None].append(mention)
        return list(clusters.values())


def _matched(pair: Pair, scoring: Scoring) -> Mapping[Extent, Extent]:
    """The key's mention for each of the response's that has one.

    Dropped singletons are matched last, so that they take no mention from the score's own pairs.
    """

    def rest(side: Coreference, taken: Collection[Extent]) -> Coreference:
        return with_chains(side, lambda chains: [[m for c in chains for m in c if m not in taken]])

    if scoring.singletons == "keep":
        return pair.twins(scoring.match, scoring.zeros)
    first = pair.linked.twins(scoring.match, scoring.zeros)
    left = Pair(rest(pair.key, set(first.values())), rest(pair.response, first))
    return {**first, **left.twins(scoring.match, scoring.zeros)}


ALL = "all"
_MENDED = {**{kind: (kind,) for kind in KINDS}, ALL: KINDS}


@dataclass(frozen=True)
class Diagnosis:
    """Means over seeds, under the dataset's scoring settings."""

    gains: dict[str, float]
    """The points of CoNLL F1 that mending each kind alone would add, and mending `ALL`."""
    by_type: dict[str, Scored]
    """For each type of mention that either side has: `mentions` and `bcub`."""
    gold_mentions: dict[str, int]

    @classmethod
    def of(cls, seeds: Sequence[tuple[Floats, Floats]]) -> "Diagnosis":
        """From what `diagnose_seed` gave for each."""
        mended, typed = map(np.array, zip(*seeds, strict=True))
        before, *after = metrics.conll_f1(mended).mean(axis=0).tolist()
        present = {name: typed[:, i] for i, name in enumerate(TYPES) if typed[:, i].any()}
        return cls(
            {kind: score - before for kind, score in zip(_MENDED, after, strict=True)},
            {name: mean_of(list(map(_type_scores, sums))) for name, sums in present.items()},
            {name: int(sums[0, 0]) for name, sums in present.items()},
        )


def diagnose_seed(
    views: Sequence[KeyDocument],
    pairs: Sequence[Pair],
    errors: Sequence[Sequence[Error]],
    scoring: Scoring,
) -> tuple[Floats, Floats]:
    """The counts after mending, and those by type, summed over the documents."""
    mended = np.zeros((1 + len(_MENDED), len(metrics.Counts._fields)))
    typed = np.zeros((len(TYPES), 5))
    for view, pair, found in zip(views, pairs, errors, strict=True):
        paired = Paired.of(pair, found, scoring)
        mended += _count_mended(paired, scoring)
        typed += _count_types(paired, view, scoring)
    return mended, typed


def _count_mended(paired: Paired, scoring: Scoring) -> list[metrics.Counts]:
    """The counts of the response as it is, and then with each of `_MENDED`."""
    key = _scored(paired.key, scoring)

    def count(response: Chains) -> metrics.Counts:
        return metrics.count(key, _scored(response, scoring), only_conll=True)

    before = count(paired.response)
    responses = map(paired.mended, _MENDED.values())
    return [
        before,
        *(before if mended == paired.response else count(mended) for mended in responses),
    ]


def _scored(chains: Chains, scoring: Scoring) -> Chains:
    return metrics.without_singletons(chains) if scoring.singletons == "drop" else chains


def _count_types(paired: Paired, view: KeyDocument, scoring: Scoring) -> Floats:
    """By type: gold, predicted and common mentions, and B³'s sums for recall and precision.

    B³ is a mean over mentions, so it can be taken over some of them. MUC and CEAF cannot.
    """
    key, response = _scored(paired.key, scoring), _scored(paired.response, scoring)
    scored = {mention for chain in (*key, *response) for mention in chain}
    types = {mention: TYPES.index(type_of(view, paired.places[mention])) for mention in scored}
    sums = np.zeros((len(TYPES), 5))
    for column, chains in enumerate((key, response)):
        sums[:, column] = np.bincount([types[m] for c in chains for m in c], minlength=len(TYPES))
    cluster = {mention: number for number, chain in enumerate(response) for mention in chain}
    common = [
        (k, cluster[m], types[m]) for k, chain in enumerate(key) for m in chain if m in cluster
    ]
    overlaps = Counter((k, r) for k, r, _ in common)
    for (k, r, row), mentions in Counter(common).items():
        shared = mentions * overlaps[k, r]
        sums[row, 2:] += mentions, shared / len(key[k]), shared / len(response[r])
    return sums


def _type_scores(sums: Floats) -> Scored:
    key, response, common, recall, precision = sums.tolist()
    counts = metrics.Counts(common, key, response, bcub_recall=recall, bcub_precision=precision)
    scores = metrics.summarise(counts)
    return {metric: scores[metric] for metric in ("mentions", "bcub")}
