"""A run of windows as the tensors that the network reads."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from zlib import crc32

import torch
from torch import Tensor

from corefbench import Document
from corefbench_systems.span_ranker.cache import CachedEncoder
from corefbench_systems.span_ranker.windows import Window

_QUOTE = re.compile(r"[\"“”„«»‘’'`]+")


@dataclass(frozen=True)
class Passage:
    """Each tensor has a row for each word. Positions count from `start`."""

    document: Document
    start: int
    tokens: tuple[str, ...]
    vectors: Tensor
    attended: Tensor
    attention: Tensor
    sentences: Tensor
    """The index of the word's sentence in the document."""
    quotes: Tensor
    """How many quotation marks the passage has up to the word."""
    words: Tensor
    """A hash of the word in lower case."""
    capitals: Tensor


def read(document: Document, windows: Sequence[Window], encoder: CachedEncoder) -> Passage:
    device = encoder.encoder.device
    start, end = windows[0].start, windows[-1].end
    tokens = document.tokens[start:end]
    encodings = [encoder.encode(window) for window in windows]
    offsets = torch.cat([encoding.attended for encoding in encodings]).to(device)

    def column(values: Sequence[int]) -> Tensor:
        return torch.tensor(values, device=device)

    return Passage(
        document,
        start,
        tokens,
        vectors=torch.cat([encoding.vectors for encoding in encodings]).to(device),
        attended=offsets + torch.arange(len(tokens), device=device).int()[:, None, None],
        attention=torch.cat([encoding.attention for encoding in encodings]).to(device).float(),
        sentences=column([document.sentence_of(token) for token in range(start, end)]),
        quotes=column([bool(_QUOTE.fullmatch(token)) for token in tokens]).cumsum(0),
        words=column([hashed(token) for token in tokens]),
        capitals=column([token[:1].isupper() for token in tokens]),
    )


def hashed(text: str) -> int:
    return crc32(text.lower().encode(errors="replace"))


def attention_into(attended: Tensor, attention: Tensor, starts: Tensor, ends: Tensor) -> Tensor:
    """For each attention head, how much a word attends to a span. The root lifts small weights."""
    inside = (attended >= starts.int()[..., None, None]) & (attended < ends.int()[..., None, None])
    return ((attention * inside) @ attention.new_ones(attention.shape[-1])).sqrt()
