"""The cluster metrics of one system on completely annotated documents."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from corefbench import metrics
from corefbench.data.annotation import Annotated
from corefbench.data.documents import Span
from corefbench.data.prediction import Prediction
from corefbench.metrics import Counts
from corefbench.metrics.conventions import Scoring
from corefbench.metrics.matching import Pair, count_documents, count_links
from corefbench.scoring.statistics import Floats, Sample, by_text

Scored = dict[str, dict[str, float]]


class SeedCounts(NamedTuple):
    documents: Sequence[Counts]
    without_singletons: Sequence[Counts]
    links: Floats
    """Accepted pairs that are right, gold pairs, accepted pairs."""
    classified: bool
    """The system tells which pairs it accepted."""

    @classmethod
    def of(
        cls,
        entries: Sequence[Annotated],
        predictions: Sequence[Prediction],
        pairs: Sequence[Pair],
        scoring: Scoring,
    ) -> "SeedCounts":
        linked = replace(scoring, singletons="drop")
        counts = count_documents(pairs, scoring)
        links = [_links(e, p.links or ()) for e, p in zip(entries, predictions, strict=True)]
        return cls(
            counts,
            counts if linked == scoring else count_documents(pairs, linked),
            np.sum(links, axis=0),
            any(prediction.links is not None for prediction in predictions),
        )


@dataclass(frozen=True)
class ClusterScores:
    counts: Floats
    """By seed, text and statistic."""
    without_singletons: Floats
    links: Floats | None
    """By seed."""
    documents: Floats
    """As `counts`, but with the parts of a text apart."""

    @classmethod
    def of(cls, seeds: Sequence[SeedCounts], works: NDArray[np.int64]) -> "ClusterScores":
        documents, dropped, links, classified = map(np.array, zip(*seeds, strict=True))
        counts = by_text(documents, works)
        return cls(counts, dropped, links if classified.any() else None, documents)

    @cached_property
    def conll(self) -> Sample:
        return Sample.of(self.counts, metrics.conll_f1)

    @cached_property
    def by_document(self) -> Floats:
        """Each document's own CoNLL F1, as a mean over seeds."""
        means: Floats = metrics.conll_f1(self.documents).mean(axis=0)
        return means

    def conll_on(self, documents: Sequence[int]) -> float:
        return float(metrics.conll_f1(self.documents[:, documents].sum(axis=1)).mean())

    @cached_property
    def summary(self) -> Scored:
        """Means over seeds of the scores of the counts, summed over documents."""
        seeds = []
        for seed, totals in enumerate(self.counts.sum(axis=1)):
            scored = metrics.summarise(totals)
            linked = metrics.summarise(self.without_singletons[seed].sum(axis=0))
            scored["conll_without_singletons"] = linked["conll"]
            scored["pairs"] = metrics.f1_scores(*metrics.pair_counts(totals))
            if self.links is not None:
                scored["classified_pairs"] = metrics.f1_scores(*self.links[seed])
            seeds.append(scored)
        return mean_of(seeds)


def links_only(pairs: Sequence[Pair], scoring: Scoring) -> float:
    """One seed's CoNLL F1 with no regard to what counts as a mention."""
    return float(metrics.conll_f1(np.sum(count_links(pairs, scoring.zeros), axis=0)))


def mean_of(seeds: Sequence[Scored]) -> Scored:
    return {
        metric: {name: fmean(seed[metric][name] for seed in seeds) for name in values}
        for metric, values in seeds[0].items()
        if all(metric in seed for seed in seeds)
    }


def _links(entry: Annotated, links: Sequence[Sequence[Sequence[int]]]) -> tuple[int, int, int]:
    chains = enumerate(entry.chains if links else ())
    chain_of = {span: number for number, chain in chains for span in chain}
    pairs = {(min(a, b), max(a, b)) for a, b in ((Span(*a), Span(*b)) for a, b in links) if a != b}
    right = sum(chain_of.get(a, -1) == chain_of.get(b, -2) for a, b in pairs)
    return right, sum(len(chain) * (len(chain) - 1) // 2 for chain in entry.chains), len(pairs)


STRAY = 0.01
"""Up to this share of the chains, singletons are slips and no convention."""


def singleton_shares(clusters: ClusterScores) -> tuple[float, float]:
    """Of the key's chains and of the system's, as scored: so 0 where singletons are dropped."""
    kept = Counts(*clusters.counts.sum(axis=(0, 1)).tolist())
    linked = Counts(*clusters.without_singletons.sum(axis=(0, 1)).tolist())
    return (
        (kept.key_chains - linked.key_chains) / max(kept.key_chains, 1),
        (kept.response_chains - linked.response_chains) / max(kept.response_chains, 1),
    )
