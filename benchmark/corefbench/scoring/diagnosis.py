"""Where a system loses its CoNLL F1: by kind of error, and by type of mention."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from corefbench import metrics
from corefbench.data.prediction import Prediction
from corefbench.metrics.matching import Side
from corefbench.metrics.settings import Scoring
from corefbench.scoring.clusters import Scored, mean_of
from corefbench.scoring.counting import comparable_sides
from corefbench.scoring.error_kinds import KINDS, TYPES, Error, type_of
from corefbench.scoring.gold_mentions import SpanView
from corefbench.scoring.mending import Chains, Paired
from corefbench.scoring.statistics import Floats

ALL = "all"
_MENDED = {**{kind: (kind,) for kind in KINDS}, ALL: KINDS}


@dataclass(frozen=True)
class Diagnosis:
    """Means over seeds, under the run's scoring settings."""

    gains: dict[str, float]
    """The points of CoNLL F1 that mending each kind alone would add, and mending `ALL`."""
    by_type: dict[str, Scored]
    """For each type of mention that either side has: `mentions` and `bcub`."""
    gold_mentions: dict[str, int]

    @classmethod
    def of(
        cls,
        keys: Sequence[Side],
        views: Sequence[SpanView],
        seeds: Sequence[tuple[Sequence[Prediction], Sequence[Sequence[Error]]]],
        scoring: Scoring,
    ) -> "Diagnosis":
        """`seeds` has the prediction and the errors of each document."""
        mended = np.zeros((len(seeds), 1 + len(_MENDED), len(metrics.Counts._fields)))
        typed = np.zeros((len(seeds), len(TYPES), 5))
        for seed, (predictions, errors) in enumerate(seeds):
            documents = zip(comparable_sides(keys, predictions), views, errors, strict=True)
            for (key, response), view, found in documents:
                paired = Paired.of(key, response, found, scoring)
                mended[seed] += _count_mended(paired, scoring)
                typed[seed] += _count_types(paired, view, scoring)
        before, *after = metrics.conll_f1(mended).mean(axis=0).tolist()
        present = {name: typed[:, i] for i, name in enumerate(TYPES) if typed[:, i].any()}
        return cls(
            {kind: score - before for kind, score in zip(_MENDED, after, strict=True)},
            {name: mean_of(list(map(_type_scores, sums))) for name, sums in present.items()},
            {name: int(sums[0, 0]) for name, sums in present.items()},
        )


def _count_mended(paired: Paired, scoring: Scoring) -> list[metrics.Counts]:
    """The counts of the response as it is, and then with each of `_MENDED`."""
    key = _scored(paired.key, scoring)

    def count(response: Chains) -> metrics.Counts:
        return metrics.count(key, _scored(response, scoring), ceafm=False)

    before = count(paired.response)
    responses = map(paired.mended, _MENDED.values())
    return [
        before,
        *(before if mended == paired.response else count(mended) for mended in responses),
    ]


def _scored(chains: Chains, scoring: Scoring) -> Chains:
    return metrics.without_singletons(chains) if scoring.singletons == "drop" else chains


def _count_types(paired: Paired, view: SpanView, scoring: Scoring) -> Floats:
    """By type: gold, predicted and common mentions, and B³'s sums for recall and precision.

    B³ is a mean over mentions, so it can be taken over some of them. MUC and CEAF cannot.
    """
    key, response = _scored(paired.key, scoring), _scored(paired.response, scoring)
    types = [TYPES.index(type_of(view, place)) for place in paired.places]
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
