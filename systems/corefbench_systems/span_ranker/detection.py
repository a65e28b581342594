"""Find mentions: first the words that may start or end one, then the spans between them."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from corefbench_systems.span_ranker.layers import WORD, Dropout, bucket, embedding
from corefbench_systems.span_ranker.passages import Passage, attention_into

WIDEST = 60
LEAST_BOUNDARY = -4.5
"""The logit below which a word is not tried as a start or an end."""
HIDDEN = 256
WIDTH_BUCKETS = 12


class Detector(nn.Module):
    def __init__(self, heads: int, schemes: int) -> None:
        super().__init__()
        self.parts = nn.Linear(WORD, 3 * HIDDEN)
        self.widths = embedding(WIDTH_BUCKETS, HIDDEN)
        self.attention = nn.Linear(2 * heads, HIDDEN)
        self.hidden = nn.Linear(2 * HIDDEN, HIDDEN // 2)
        self.starts, self.ends = (
            nn.ModuleList(nn.Linear(HIDDEN, 1) for _ in range(schemes)) for _ in range(2)
        )
        self.spans = nn.ModuleList(nn.Linear(HIDDEN // 2, 1) for _ in range(schemes))
        self.dropout = Dropout(0.2)

    def forward(
        self, passage: Passage, words: Tensor, scheme: int, gold: Tensor | None = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        """The spans that were tried, their logits, and the loss if there are gold spans."""
        as_first, as_last, inside = self.parts(words).chunk(3, -1)
        boundaries = torch.cat(
            [self.starts[scheme](as_first.relu()), self.ends[scheme](as_last.relu())], -1
        )
        is_boundary = torch.zeros_like(boundaries, dtype=torch.bool)
        if gold is not None:
            is_boundary[gold[:, 0], 0] = is_boundary[gold[:, 1] - 1, 1] = True
        spans = _between((boundaries > LEAST_BOUNDARY) | is_boundary, passage.sentences)

        starts, ends = spans.unbind(1)
        first, last = as_first.index_select(0, starts), as_last.index_select(0, ends - 1)
        sums = functional.pad(inside.cumsum(0), (0, 0, 1, 0))
        mean = (sums.index_select(0, ends) - sums.index_select(0, starts)) / spans.diff()
        attention = [
            attention_into(passage.attended[word], passage.attention[word], starts, ends)
            for word in (starts, ends - 1)
        ]
        summed = first + last + mean + self.widths(bucket(ends - starts - 1, WIDTH_BUCKETS))
        summed = summed + self.attention(torch.cat(attention, -1))
        hidden = self.hidden(self.dropout(torch.cat([summed.relu(), first * last], -1)))
        logits = self.spans[scheme](functional.gelu(hidden)).squeeze(-1)
        if gold is None:
            return spans, logits, logits.new_zeros(())
        loss = _loss(boundaries, is_boundary) / 2 + _loss(logits, among(spans, gold))
        return spans, logits, loss


def among(spans: Tensor, others: Tensor) -> Tensor:
    """Which of the spans are among the others."""
    return torch.isin(spans[:, 0] << 32 | spans[:, 1], others[:, 0] << 32 | others[:, 1])


def best_spans(
    spans: Tensor, logits: Tensor, threshold: float, most: int
) -> dict[tuple[int, int], float]:
    """The spans above the threshold, without those that cross a likelier one."""
    order = logits.argsort(descending=True, stable=True)[:most]
    order = order[logits[order] > threshold]
    ranked = spans[order]
    starts, ends = ranked.unbind(1)
    crossing = (starts[:, None] < starts) & (starts < ends[:, None]) & (ends[:, None] < ends)
    dropped: set[int] = set()
    for better, worse in (crossing | crossing.T).triu().nonzero().tolist():
        if better not in dropped:
            dropped.add(worse)
    scored = zip(ranked.tolist(), logits[order].tolist(), strict=True)
    return {(a, b): logit for rank, ((a, b), logit) in enumerate(scored) if rank not in dropped}


def _between(boundaries: Tensor, sentences: Tensor) -> Tensor:
    starts, lasts = (column.nonzero()[:, 0] for column in boundaries.unbind(1))
    widths = lasts - starts[:, None]
    fits = (widths >= 0) & (widths < WIDEST) & (sentences[lasts] == sentences[starts, None])
    rows, columns = fits.nonzero().unbind(1)
    return torch.stack([starts[rows], lasts[columns] + 1], 1)


def _loss(logits: Tensor, truth: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(logits, truth.float(), reduction="sum")
