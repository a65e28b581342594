"""Score antecedents: every earlier mention roughly, and then the best few with care."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from corefbench_systems.span_ranker.layers import MENTION, bucket
from corefbench_systems.span_ranker.mentions import PAIR_FEATURES, Mentions, pair_features
from corefbench_systems.span_ranker.passages import attention_into

KEPT = 20
KEPT_IN_TESTS = 40
HIDDEN = 192
RANK = 128
DISTANCE_BUCKETS = (20, 16, 12, 8)
"""For each column of `Mentions.places`."""
IMPOSSIBLE = -1e4


@dataclass(frozen=True)
class Scores:
    """Each has a row for each anaphor. Starting a new entity scores 0."""

    earlier: Tensor
    """Which candidates come before it."""
    rough: Tensor
    kept: Tensor
    """The indices of the best candidates."""
    fine: Tensor
    """Their scores."""


class RoughScorer(nn.Module):
    """A bilinear form, plus the pair's features as the anaphor weighs them."""

    def __init__(self) -> None:
        super().__init__()
        self.anaphor = nn.Linear(MENTION, RANK + PAIR_FEATURES + 1)
        self.candidate = nn.Linear(MENTION, RANK)

    def forward(self, anaphors: Tensor, candidates: Tensor, features: Tensor) -> Tensor:
        query, weights, bias = self.anaphor(anaphors).split([RANK, PAIR_FEATURES, 1], -1)
        bilinear = query @ self.candidate(candidates).T / RANK**0.5
        scores: Tensor = bilinear + (weights[:, None] @ features)[:, 0] / 2 + bias - 3
        return scores


class Ranker(nn.Module):
    def __init__(self, heads: int) -> None:
        super().__init__()
        self.rough = RoughScorer()
        self.anaphor, self.candidate = (nn.Linear(MENTION, HIDDEN + RANK) for _ in range(2))
        self.product = nn.Linear(RANK, HIDDEN)
        self.features = nn.Linear(PAIR_FEATURES + 3 * heads + sum(DISTANCE_BUCKETS), HIDDEN)
        self.output = nn.Sequential(nn.ReLU(), nn.Linear(HIDDEN, 64), nn.ReLU(), nn.Linear(64, 1))

    def forward(self, anaphors: Mentions, candidates: Mentions) -> Scores:
        earlier = candidates.places[:, 1] < anaphors.places[:, 1:2]
        features = pair_features(anaphors, candidates)
        rough = self.rough(anaphors.vectors, candidates.vectors, features)
        rough = rough.masked_fill(~earlier, IMPOSSIBLE)
        best, kept = rough.topk(min(KEPT if self.training else KEPT_IN_TESTS, len(candidates)))

        of_kept = features.gather(2, kept[:, None].expand(-1, PAIR_FEATURES, -1)).transpose(1, 2)
        described = torch.cat([of_kept, *_further_features(anaphors, candidates, kept)], -1)
        own, own_factor = self.anaphor(anaphors.vectors)[:, None].split([HIDDEN, RANK], -1)
        others = functional.embedding(kept, self.candidate(candidates.vectors))
        other, other_factor = torch.split(others, [HIDDEN, RANK], -1)
        hidden = own + other + self.product(own_factor * other_factor) + self.features(described)
        return Scores(earlier, rough, kept, best + self.output(hidden).squeeze(-1))


def _further_features(anaphors: Mentions, candidates: Mentions, kept: Tensor) -> list[Tensor]:
    """The distances in buckets, and the encoder's attention between the two mentions."""
    distances = (anaphors.places[:, None] - candidates.places[kept]).unbind(-1)
    forward = anaphors.attended[:, None], anaphors.attention[:, None]
    backward = candidates.attended[kept], candidates.attention[kept]
    heads = candidates.heads[kept]
    return [
        *(
            functional.one_hot(bucket(distance, buckets), buckets).float()
            for distance, buckets in zip(distances, DISTANCE_BUCKETS, strict=True)
        ),
        3 * attention_into(*forward, *candidates.spans[kept].unbind(-1)),
        3 * attention_into(*forward, heads, heads + 1),
        3 * attention_into(*backward, *anaphors.spans[:, None].unbind(-1)),
    ]


def link_loss(scores: Scores, entities: Tensor) -> Tensor:
    """For mentions that were ranked against each other. One that is not gold has its own entity."""
    right = (entities[:, None] == entities) & scores.earlier
    fine = _marginal_loss(scores.fine, right.gather(1, scores.kept))
    return fine + _marginal_loss(scores.rough, right) / 2


def _marginal_loss(scores: Tensor, right: Tensor) -> Tensor:
    scores = functional.pad(scores, (1, 0))
    right = torch.cat([~right.any(1, keepdim=True), right], 1)
    return (scores.logsumexp(1) - scores.masked_fill(~right, IMPOSSIBLE).logsumexp(1)).sum()
