"""Find a document's chains a passage at a time, remembering a bounded number of mentions."""

from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass

import numpy as np
import torch

from corefbench import Document, Span
from corefbench_systems.span_ranker import passages
from corefbench_systems.span_ranker.cache import CachedEncoder
from corefbench_systems.span_ranker.detection import best_spans
from corefbench_systems.span_ranker.mentions import Mentions
from corefbench_systems.span_ranker.network import Network

PASSAGE_WINDOWS = 4
RECENT = 500
"""How many of the latest mentions stay candidates after a passage."""
OLDER = 500
"""How many stay beside those: the latest use of each of the entities' commonest wordings."""
GIVEN = 1e4
"""The logit of a gold mention."""


@dataclass(frozen=True)
class Thresholds:
    """What is chosen on development data."""

    mention: float = -0.5
    """The logit above which a span is a mention."""
    singleton: float = 0.0
    """The logit above which it is kept though it is linked to nothing."""
    link: float = 0.0
    """The score above which it joins an entity."""


@torch.no_grad()
def resolve(
    document: Document,
    encoder: CachedEncoder,
    network: Network,
    scheme: int,
    thresholds: Thresholds,
) -> list[list[Span]]:
    windows = encoder.encoder.windows(document)
    entities = Entities(thresholds.link)
    logits: list[float] = []
    given = sorted(document.mentions or ())
    quotes = 0
    for index in range(0, len(windows), PASSAGE_WINDOWS):
        passage = passages.read(document, windows[index : index + PASSAGE_WINDOWS], encoder)
        standardised, words = network.read(passage, scheme)
        if document.mentions is None:
            spans, span_logits, _ = network.detector(passage, words, scheme)
            found = best_spans(spans, span_logits, thresholds.mention, most=len(words))
        else:
            first, last = (bisect_left(given, (passage.start + n,)) for n in (0, len(words)))
            found = {(a - passage.start, b - passage.start): GIVEN for a, b in given[first:last]}
        if found:
            ordered = sorted(found, key=outer_first)
            mentions = network.describer(passage, standardised, words, ordered, len(logits), quotes)
            entities.add(mentions, network)
            logits += [found[span] for span in ordered]
        quotes += int(passage.quotes[-1])
    return [
        sorted(chain.values())
        for chain in entities.chains
        if len(chain) > 1 or logits[min(chain)] > thresholds.singleton
    ]


def outer_first(span: tuple[int, int]) -> tuple[int, int]:
    return span[0], -span[1]


class Entities:
    """The chains so far, and those of their mentions that can still be antecedents."""

    def __init__(self, threshold: float) -> None:
        self.threshold = threshold
        self.chains: list[dict[int, Span]] = []
        """Each chain's mentions, by their number in the document."""
        self.remembered: Mentions | None = None
        self.entity_of: list[int] = []
        """For each remembered mention."""
        self.uses: Counter[tuple[int, int]] = Counter()
        """For each entity and wording."""

    def add(self, mentions: Mentions, network: Network) -> None:
        candidates = mentions if self.remembered is None else self.remembered + mentions
        scores = network.ranker(mentions, candidates)
        columns = mentions.places[:, 1], mentions.spans, mentions.strings[:, 0]
        rows = zip(
            *(column.tolist() for column in (*columns, scores.kept, scores.fine)), strict=True
        )
        for number, span, text, antecedents, fine in rows:
            entity = self._choose(antecedents, fine)
            if entity is None:
                entity = len(self.chains)
                self.chains.append({})
            self.chains[entity][number] = Span(*span)
            self.entity_of.append(entity)
            self.uses[entity, text] += 1
        self._remember(candidates)

    def _choose(self, antecedents: list[int], scores: list[float]) -> int | None:
        """The entity whose mentions together hold most of the probability, if that is enough."""
        totals: dict[int, float] = {}
        for antecedent, score in zip(antecedents, scores, strict=True):
            if antecedent < len(self.entity_of):
                entity = self.entity_of[antecedent]
                totals[entity] = np.logaddexp(totals.get(entity, -np.inf), score)
        best = max(totals, key=totals.__getitem__, default=None)
        return best if best is not None and totals[best] > self.threshold else None

    def _remember(self, candidates: Mentions) -> None:
        wordings = list(zip(self.entity_of, candidates.strings[:, 0].tolist(), strict=True))
        first_recent = max(len(wordings) - RECENT, 0)
        latest = {wording: row for row, wording in enumerate(wordings)}
        older = [row for row in latest.values() if row < first_recent]
        older.sort(key=lambda row: (self.uses[wordings[row]], row), reverse=True)
        rows = [*sorted(older[:OLDER]), *range(first_recent, len(wordings))]
        self.remembered = candidates[rows]
        self.entity_of = [self.entity_of[row] for row in rows]
