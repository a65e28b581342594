"""The head: everything that is trained."""

import torch
from torch import Tensor, nn

from corefbench_systems.span_ranker.detection import Detector
from corefbench_systems.span_ranker.layers import WORD, Dropout, embedding
from corefbench_systems.span_ranker.mentions import Describer
from corefbench_systems.span_ranker.passages import Passage
from corefbench_systems.span_ranker.ranking import Ranker


class Network(nn.Module):
    mean: Tensor
    deviation: Tensor

    def __init__(self, width: int, heads: int, schemes: int) -> None:
        """`width` and `heads` are the encoder's. A scheme is one corpus's way of annotating."""
        super().__init__()
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("deviation", torch.ones(width))
        self.projection = nn.Linear(width, WORD)
        self.schemes = embedding(schemes, WORD)
        self.context = nn.LSTM(WORD, WORD // 2, bidirectional=True, batch_first=True)
        self.norm = nn.LayerNorm(WORD)
        self.input_dropout, self.dropout = Dropout(0.3), Dropout(0.2)
        self.detector = Detector(heads, schemes)
        self.describer = Describer(width)
        self.ranker = Ranker(heads)

    def read(self, passage: Passage, scheme: int) -> tuple[Tensor, Tensor]:
        """The encoder's vectors, standardised, and the network's own."""
        standardised = passage.vectors.float().sub_(self.mean).div_(self.deviation)
        words = self.projection(self.input_dropout(standardised)) + self.schemes.weight[scheme]
        words = self.dropout(self.norm(words))
        return standardised, self.dropout(words + 2 * self.context(words[None])[0][0])
