"""Train the head on one corpus, or on several that annotate differently."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from corefbench import Annotated, Split
from corefbench_systems.span_ranker import passages
from corefbench_systems.span_ranker.cache import CachedEncoder
from corefbench_systems.span_ranker.detection import among
from corefbench_systems.span_ranker.network import Network
from corefbench_systems.span_ranker.ranking import link_loss
from corefbench_systems.span_ranker.resolving import outer_first
from corefbench_systems.span_ranker.windows import Window

LEARNING_RATE = 1e-3
WEIGHT_DECAY = 0.1
WARM_UP = 0.03
AVERAGED = 0.1
"""The share of the steps over which the weights are averaged."""
STEP_WINDOWS = (2, 4)
"""The fewest and the most windows in a step."""
LEAST_MISTAKE = -1.0
"""The logit above which a span that is not gold is ranked too, as it may be in a test."""
ENCODING_SHARE = 0.3
"""Of the progress bar."""


@dataclass(frozen=True)
class Text:
    entry: Annotated
    scheme: int
    windows: list[Window]


def train(
    splits: Sequence[Split],
    encoder: CachedEncoder,
    epochs: int,
    seed: int,
    progress: Callable[[float], None],
) -> Network:
    """Each split is a scheme of its own."""
    torch.manual_seed(seed)
    draws = random.Random(seed)
    texts = [
        Text(entry, scheme, encoder.encoder.windows(entry.document))
        for scheme, split in enumerate(splits)
        for entry in split.entries
    ]
    network = Network(encoder.encoder.width, encoder.encoder.heads, len(splits))
    # In an order of their own, seeds that start together each encode a part for the others.
    windows = [window for text in texts for window in text.windows]
    draws.shuffle(windows)
    network.mean, network.deviation = _moments(
        windows, encoder, lambda share: progress(ENCODING_SHARE * share)
    )
    network.to(encoder.encoder.device).train()

    steps = [step for _ in range(epochs) for step in _epoch(texts, draws)]
    weights: list[Tensor] = list(network.parameters())
    averages = [weight.detach().clone() for weight in weights]
    decay = 1 - 1 / max(AVERAGED * len(steps), 1)
    optimiser = torch.optim.AdamW(weights, betas=(0.9, 0.98), weight_decay=WEIGHT_DECAY, fused=True)
    for number, (text, run) in enumerate(steps, 1):
        share = number / len(steps)
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * min(share / WARM_UP, 1.1 - share)
        optimiser.zero_grad()
        passage = passages.read(text.entry.document, run, encoder)
        torch.autograd.backward(_loss(network, passage, text) / 200)
        torch.nn.utils.clip_grad_norm_(weights, 1.0, foreach=True)
        optimiser.step()
        for weight, average in zip(weights, averages, strict=True):
            average.lerp_(weight.detach(), 1 - decay)
        progress(ENCODING_SHARE + (1 - ENCODING_SHARE) * share)
    for weight, average in zip(weights, averages, strict=True):
        weight.detach().copy_(average)
    # Weights are saved in 16 bits, and a loaded model must predict what the trained one did.
    return network.half().float().eval()


def _moments(
    windows: Sequence[Window], encoder: CachedEncoder, progress: Callable[[float], None]
) -> tuple[Tensor, Tensor]:
    """The mean and standard deviation of the word vectors. This is what fills the cache."""
    sums = torch.zeros(2, encoder.encoder.width, dtype=torch.float64)
    for number, window in enumerate(windows, 1):
        vectors = encoder.encode(window).vectors.float()
        sums += torch.stack([vectors.sum(0), vectors.square().sum(0)])
        progress(number / len(windows))
    mean, square = sums / sum(window.end - window.start for window in windows)
    return mean.float(), (square - mean**2).clamp(min=1e-4).sqrt().float()


def _epoch(texts: Sequence[Text], draws: random.Random) -> list[tuple[Text, list[Window]]]:
    steps = [(text, run) for text in texts for run in _runs(text.windows, draws)]
    draws.shuffle(steps)
    return steps


def _runs(windows: list[Window], draws: random.Random) -> Iterator[list[Window]]:
    start = 0
    while start < len(windows):
        end = start + draws.randint(*STEP_WINDOWS)
        if end == len(windows) - 1:
            end += 1
        yield windows[start:end]
        start = end


def _loss(network: Network, passage: passages.Passage, text: Text) -> Tensor:
    standardised, words = network.read(passage, text.scheme)
    entity_of = {
        (start - passage.start, end - passage.start): entity
        for entity, chain in enumerate(text.entry.chains)
        for start, end in chain
        if passage.start <= start < end <= passage.start + len(words)
    }
    gold = torch.tensor(list(entity_of), dtype=torch.long, device=words.device).view(-1, 2)
    spans, logits, loss = network.detector.forward(passage, words, text.scheme, gold)
    wrong = logits.detach().masked_fill(among(spans, gold), -torch.inf)
    likeliest, rows = wrong.topk(min(len(gold) // 4, len(wrong)))
    for number, (start, end) in enumerate(spans[rows[likeliest > LEAST_MISTAKE]].tolist(), 1):
        entity_of[start, end] = -number
    if not entity_of:
        return loss
    ordered = sorted(entity_of, key=outer_first)
    mentions = network.describer(passage, standardised, words, ordered)
    entities = torch.tensor([entity_of[span] for span in ordered], device=words.device)
    return loss + link_loss(network.ranker(mentions, mentions), entities)
