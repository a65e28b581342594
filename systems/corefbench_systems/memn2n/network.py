"""The model. This module defines it; the numba loop is tested against it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import orjson
import torch
from torch import Tensor, nn
from torch.nn.functional import embedding_bag

from corefbench import CorefbenchError
from corefbench_systems.memn2n.encoding import PADDING, Encoder, Integers, Stories
from corefbench_systems.memn2n.options import MemN2NOptions

PREDICTION_BATCH = 256
OVERFLOW = "MemN2N's weights overflowed; lower hops, dimension or learning_rate"


class Bags(NamedTuple):
    """Sentences end to end, so that one long sentence does not pad all the others."""

    words: Tensor
    places: Tensor
    starts: Tensor
    examples: Tensor
    """The example of the batch that each word belongs to."""


class Batch(NamedTuple):
    memories: Bags
    questions: Bags
    answers: Tensor


class Network(nn.Module):
    """The paper's A, B, H and W are `story`, `question`, `transition` and `output` transposed."""

    slopes: Tensor

    def __init__(self, encoder: Encoder, options: MemN2NOptions, rng: np.random.Generator) -> None:
        super().__init__()
        self.options = options
        words, d = len(encoder.vocabulary), options.dimension

        def normal(rows: int) -> nn.Parameter:
            return nn.Parameter(torch.from_numpy(rng.normal(0, 0.1, (rows, d))).float())

        self.story = normal(words)
        self.question = normal(words)
        self.temporal = normal(encoder.slots)
        self.transition = normal(d)
        self.output = normal(words)
        with torch.no_grad():
            self.story[PADDING] = self.question[PADDING] = 0
            if options.hinit:
                self.transition.fill_(1)
        self.register_buffer("slopes", (torch.arange(1, d + 1) - d / 2) / d)

    def embed(self, table: Tensor, bags: Bags) -> Tensor:
        """Sum each sentence's word vectors, weighting word j's entry k by 1 + place_j slope_k."""
        plain = embedding_bag(bags.words, table, bags.starts, mode="sum")
        placed = embedding_bag(
            bags.words, table, bags.starts, mode="sum", per_sample_weights=bags.places
        )
        return plain + placed * self.slopes

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """The logits (example, word) and the attention (example, hop, slot)."""
        state = self.embed(self.question, batch.questions)
        memory = self.embed(self.story, batch.memories).view(-1, *self.temporal.shape)
        memory = memory + self.temporal
        attention = []
        for _ in range(self.options.hops):
            scores = (memory * state[:, None]).sum(2)
            weights = (scores.tanh() if self.options.tanh else scores).softmax(1)
            state = state @ self.transition + (memory * weights[:, :, None]).sum(1)
            attention.append(weights)
        return state @ self.output.T, torch.stack(attention, 1)

    def loss(self, batch: Batch) -> Tensor:
        logits, _ = self(batch)
        if self.options.mask_training:
            # The answer may have left memory, and masking it would make the loss infinite.
            allowed = in_memory(batch, logits).scatter(1, batch.answers[:, None], True)
            logits = logits.masked_fill(~allowed, -torch.inf)
        return nn.functional.cross_entropy(logits, batch.answers, reduction="sum")

    @torch.no_grad()
    def answer(self, stories: Stories) -> Iterator[tuple[int, list[list[float]]]]:
        """Each example's word and attention. The word is PADDING if the mask leaves none."""
        for batch in self.batches(stories, np.arange(len(stories.questions)), PREDICTION_BATCH):
            logits, attention = self(batch)
            logits[:, PADDING] = -torch.inf
            if self.options.mask or self.options.mask_training:
                logits[~in_memory(batch, logits)] = -torch.inf
            yield from zip(logits.argmax(1).tolist(), _decimals(attention), strict=True)

    def batches(self, stories: Stories, order: Integers, size: int) -> Iterator[Batch]:
        device = self.output.device
        for start in range(0, len(order), size):
            examples = order[start : start + size]
            yield Batch(
                gather(stories, stories.memories[examples], device),
                gather(stories, stories.questions[examples], device),
                torch.as_tensor(stories.answers[examples], device=device),
            )


def _decimals(attention: Tensor) -> list[list[list[float]]]:
    """With a float32's own digits. `tolist` gives twice as many, and a run would store them all."""
    if not attention.isfinite().all():
        raise CorefbenchError(OVERFLOW)
    written = orjson.dumps(attention.cpu().numpy(), option=orjson.OPT_SERIALIZE_NUMPY)
    return list(orjson.loads(written))


def in_memory(batch: Batch, logits: Tensor) -> Tensor:
    present = torch.zeros_like(logits, dtype=torch.bool)
    present[batch.memories.examples, batch.memories.words] = True
    return present


def gather(stories: Stories, sentences: Integers, device: torch.device) -> Bags:
    """The words of `sentences`, which has a row for each example."""
    sources = stories.starts[sentences.ravel()]
    lengths = stories.starts[sentences.ravel() + 1] - sources
    starts = lengths.cumsum() - lengths
    owners = np.arange(sentences.size).repeat(lengths)
    picked = np.arange(len(owners)) + (sources - starts)[owners]
    arrays = stories.words[picked], stories.places[picked], starts, owners // sentences.shape[1]
    return Bags(*(torch.as_tensor(array, device=device) for array in arrays))
