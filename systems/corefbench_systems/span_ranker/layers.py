"""The sizes and small layers that the parts of the network share."""

import torch
from torch import Tensor, nn

WORD = 320
MENTION = 256


class Dropout(nn.Module):
    """Dropout from one random byte for each value. torch's own took a fifth of a CPU's time."""

    def __init__(self, share: float) -> None:
        super().__init__()
        self.cut = round(256 * share)

    def forward(self, values: Tensor) -> Tensor:
        if not self.training:
            return values
        count = values.numel()
        bits = torch.empty(count // 8 + 1, dtype=torch.int64, device=values.device)
        draws = bits.random_(-(2**63), None).view(torch.uint8)[:count].view(values.shape)
        return values * (draws >= self.cut).to(values.dtype).mul_(256 / (256 - self.cut))


def bucket(counts: Tensor, buckets: int) -> Tensor:
    """The counts 0 to 4 each have a bucket, and then there are two for each doubling."""
    logarithmic = (2 * counts.clamp(min=1).log2()).long()
    return torch.where(counts < 4, counts, logarithmic).clamp(0, buckets - 1)


def embedding(rows: int, width: int) -> nn.Embedding:
    table = nn.Embedding(rows, width)
    nn.init.normal_(table.weight, std=0.1)
    return table
