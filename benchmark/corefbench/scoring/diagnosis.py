"""Where a system loses its CoNLL F1: by kind of error, and by type of mention.

docs/reference/errors.md has the rules by which errors are mended.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count

import numpy as np
from numpy.typing import NDArray

from corefbench import metrics
from corefbench.data.mentions import Coreference, Extent, Place
from corefbench.metrics.cluster_metrics import Overlaps, count_overlaps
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
)
from corefbench.scoring.gold_mentions import KeyDocument
from corefbench.scoring.statistics import Floats

Numbers = NDArray[np.int64]
NONE = -1


@dataclass(frozen=True)
class Paired:
    """The mentions of a key and of one seed's response, as columns.

    Chains and clusters are numbered through all documents. Both sides have their singletons, which
    mending may join to a chain.
    """

    chain: Numbers
    """By gold mention."""
    gold_type: Numbers
    cluster: Numbers
    """By mention of the response, as are the rest."""
    matched: Numbers
    """The gold mention that the scorer matches it with, or `NONE`."""
    meant: Numbers
    """The gold mention that a wrong span stands for, or `NONE`."""
    given_type: Numbers

    @classmethod
    def of(
        cls,
        views: Sequence[KeyDocument],
        pairs: Sequence[Pair],
        errors: Sequence[Sequence[Error]],
        scoring: Scoring,
    ) -> "Paired":
        """`errors` tells which of the mentions that the scorer leaves over are wrong spans."""
        chains: list[int] = []
        gold_types: list[int] = []
        clusters, matches, meants, types = [], [], [], []
        chain_numbers, cluster_numbers = count(), count()
        for view, pair, found in zip(views, pairs, errors, strict=True):
            key, response, twins = pair.key, pair.response, _matched(pair, scoring)
            numbers = dict(zip((m for chain in key.chains for m in chain), count(len(chains))))
            for chain, number in zip(key.chains, chain_numbers, strict=False):
                chains += [number] * len(chain)
            gold_types += [_type_number(view, key.place(mention)) for mention in numbers]
            taken = set(twins.values())
            unfound = {key.place(m): number for m, number in numbers.items() if m not in taken}
            gold_place = {error.given: error.place for error in found if error.kind == WRONG_SPAN}
            for cluster, number in zip(response.chains, cluster_numbers, strict=False):
                clusters += [number] * len(cluster)
                for mention in cluster:
                    if twin := twins.get(mention):
                        matches.append(numbers[twin])
                        meants.append(NONE)
                        types.append(gold_types[matches[-1]])
                    else:
                        place = response.place(mention)
                        matches.append(NONE)
                        # A mention with the wrong gap or head is in the right place.
                        meants.append(unfound.pop(gold_place.get(place, place), NONE))
                        types.append(_type_number(view, place))
        columns = chains, gold_types, clusters, matches, meants, types
        return cls(*(np.array(column, np.int64) for column in columns))

    def chain_of(self, gold: Numbers) -> Numbers:
        return np.append(self.chain, NONE)[gold]

    @cached_property
    def _entity(self) -> Numbers:
        """The gold chain of each mention that is matched or a wrong span."""
        return self.chain_of(np.maximum(self.matched, self.meant))

    @cached_property
    def _largest_parts(self) -> tuple[Numbers, Numbers]:
        """The cluster that has most of each chain, and the chain that has most of each cluster.

        The earliest part wins a tie. A chain that no cluster has a part of gets a new cluster.
        """
        known = self._entity != NONE
        chains, clusters = self._entity[known], self.cluster[known]
        parts = _joined(chains, clusters)
        _, firsts, sizes = np.unique(parts, return_index=True, return_counts=True)
        rising = firsts[np.lexsort((-firsts, sizes))]
        home = len(self.cluster) + np.arange(len(self.chain))
        main = np.full(len(self.cluster), NONE)
        # Where an index is repeated, the last value stays.
        home[chains[rising]], main[clusters[rising]] = clusters[rising], chains[rising]
        return home, main

    @cached_property
    def _missing(self) -> NDArray[np.bool_]:
        found = np.zeros(len(self.chain) + 1, bool)
        found[self.matched] = found[self.meant] = True
        return ~found[:-1]

    def mended(self, kinds: Collection[str]) -> tuple[Numbers, Numbers]:
        """The response's mentions after mending: each one's cluster, and its chain if it is gold.

        An extra mention goes where the largest part of its cluster goes.
        """
        home, main = self._largest_parts
        extra = self._entity == NONE
        follows = np.where(extra, main[self.cluster], self._entity)
        clusters = self.cluster.copy()
        if SPLIT in kinds:
            clusters[follows != NONE] = home[follows[follows != NONE]]
        chains = self._entity if WRONG_SPAN in kinds else self.chain_of(self.matched)
        kept = ~(extra & _is_mended(EXTRA, follows == NONE, kinds))
        unfound = home[self.chain] >= len(self.cluster)
        added = self.chain[self._missing & _is_mended(MISSING, unfound, kinds)]
        clusters = np.concatenate([clusters[kept], home[added]])
        if MERGED in kinds:
            clusters = _joined(clusters, 1 + np.concatenate([follows[kept], added]))
        return np.unique(clusters, return_inverse=True)[1], np.concatenate([chains[kept], added])


def _is_mended(
    either: tuple[str, str], whole: NDArray[np.bool_], kinds: Collection[str]
) -> NDArray[np.bool_]:
    """`either` is `EXTRA` or `MISSING`, and `whole` tells where the whole entity is."""
    mention, entity = either
    return np.where(whole, entity in kinds, mention in kinds)


def _joined(first: Numbers, second: Numbers) -> Numbers:
    """A number for each distinct pair."""
    return first * (int(second.max(initial=0)) + 1) + second


def _type_number(view: KeyDocument, place: Place) -> int:
    return TYPES.index(type_of(view, place))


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
    paired = Paired.of(views, pairs, errors, scoring)
    fewest = 2 if scoring.singletons == "drop" else 1
    responses = map(paired.mended, [(), *_MENDED.values()])
    mended = [_counts(paired.chain, *response, fewest) for response in responses]
    return np.array(mended, float), _count_types(paired, fewest)


def _sizes(groups: Numbers, fewest: int) -> Numbers:
    """Of each chain or cluster, or 0 if it is too small to be scored. The last is `NONE`'s."""
    sizes = np.append(np.bincount(groups), 0)
    return np.where(sizes >= fewest, sizes, 0)


def _counts(key: Numbers, clusters: Numbers, chains: Numbers, fewest: int) -> metrics.Counts:
    """`key` has each gold mention's chain, and the others are as `Paired.mended` gives them."""
    key_sizes, response_sizes = _sizes(key, fewest), _sizes(clusters, fewest)
    common = (key_sizes[chains] > 0) & (response_sizes[clusters] > 0)
    k, r = chains[common], clusters[common]
    _, firsts, shared = np.unique(_joined(k, r), return_index=True, return_counts=True)
    k, r, mentions = k[firsts], r[firsts], shared.tolist()
    # Those that are scored are numbered anew, without gaps.
    rows, columns = (key_sizes > 0).cumsum()[k] - 1, (response_sizes > 0).cumsum()[r] - 1
    overlaps = Overlaps(
        key_sizes[key_sizes > 0].tolist(),
        response_sizes[response_sizes > 0].tolist(),
        dict(zip(zip(rows.tolist(), columns.tolist(), strict=True), mentions, strict=True)),
        list(zip(mentions, key_sizes[k].tolist(), response_sizes[r].tolist(), strict=True)),
    )
    return count_overlaps(overlaps, only_conll=True)


def _count_types(paired: Paired, fewest: int) -> Floats:
    """By type: gold, predicted and common mentions, and B³'s sums for recall and precision.

    B³ is a mean over mentions, so it can be taken over some of them. MUC and CEAF cannot.
    """
    key_sizes, response_sizes = _sizes(paired.chain, fewest), _sizes(paired.cluster, fewest)
    chains, scored = paired.chain_of(paired.matched), response_sizes[paired.cluster] > 0
    common = scored & (key_sizes[chains] > 0)
    k, r, types = chains[common], paired.cluster[common], paired.given_type[common]
    _, cells, shared = np.unique(_joined(k, r), return_inverse=True, return_counts=True)
    columns = [
        (paired.gold_type[key_sizes[paired.chain] > 0], None),
        (paired.given_type[scored], None),
        (types, None),
        (types, shared[cells] / key_sizes[k]),
        (types, shared[cells] / response_sizes[r]),
    ]
    return np.array([np.bincount(*column, minlength=len(TYPES)) for column in columns], float).T


def _type_scores(sums: Floats) -> Scored:
    key, response, common, recall, precision = sums.tolist()
    counts = metrics.Counts(common, key, response, bcub_recall=recall, bcub_precision=precision)
    scores = metrics.summarise(counts)
    return {metric: scores[metric] for metric in ("mentions", "bcub")}
