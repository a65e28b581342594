"""What the ranker knows of each mention, and of each pair of them."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from corefbench import Span, head_of
from corefbench_systems.span_ranker.encoder import VECTOR_LAYERS
from corefbench_systems.span_ranker.layers import MENTION, WORD, Dropout, bucket, embedding
from corefbench_systems.span_ranker.passages import Passage, hashed

BAG = 1024
"""The slots into which a mention's words are hashed."""
PAIR_FEATURES = 16 + 2 * len(VECTOR_LAYERS)
WIDTH_BUCKETS = 10


@dataclass(frozen=True)
class Mentions:
    """Each tensor has a row for each mention, in document order."""

    spans: Tensor
    """In the document, as `heads` and `attended` are."""
    heads: Tensor
    places: Tensor
    """How many words, mentions, sentences and quotation marks come before the mention."""
    strings: Tensor
    """Hashes of its text, and of its head, first and last word."""
    bags: Tensor
    """Its words, and those of them that have a capital."""
    directions: Tensor
    """For each layer of the encoder, the unit vectors of its head and of its mean word."""
    attended: Tensor
    attention: Tensor
    vectors: Tensor

    def __len__(self) -> int:
        return len(self.spans)

    def __getitem__(self, rows: list[int]) -> "Mentions":
        return Mentions(*(column[rows] for column in vars(self).values()))

    def __add__(self, later: "Mentions") -> "Mentions":
        columns = zip(vars(self).values(), vars(later).values(), strict=True)
        return Mentions(*(torch.cat(pair) for pair in columns))


class Describer(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.salience = nn.Linear(WORD, 1)
        self.from_words = nn.Linear(3 * WORD, MENTION)
        self.from_encoder = nn.Linear(width, MENTION)
        self.widths = embedding(WIDTH_BUCKETS, MENTION)
        self.output = nn.Sequential(nn.GELU(), nn.Linear(MENTION, MENTION))
        self.norm = nn.LayerNorm(MENTION)
        self.input_dropout, self.dropout = Dropout(0.4), Dropout(0.2)

    def forward(
        self,
        passage: Passage,
        standardised: Tensor,
        words: Tensor,
        spans: list[tuple[int, int]],
        mentions_before: int = 0,
        quotes_before: int = 0,
    ) -> Mentions:
        """`spans` count from the passage's start. One that runs past its end is read that far."""
        device, tokens = words.device, passage.tokens
        read = [Span(start, min(end, len(tokens))) for start, end in spans]
        starts, ends = torch.tensor(read, device=device).unbind(1)
        heads = torch.tensor([head_of(tokens, span) for span in read], device=device)
        texts = torch.tensor([hashed(" ".join(tokens[a:b])) for a, b in read], device=device)
        positions = torch.arange(len(tokens), device=device)
        inside = (positions >= starts[:, None]) & (positions < ends[:, None])
        owners, members = inside.nonzero().unbind(1)

        at_head = standardised[heads]
        offsets = functional.pad((ends - starts).cumsum(0)[:-1], (1, 0))
        mean = functional.embedding_bag(members, standardised, offsets, mode="mean")
        layers = torch.cat([at_head, mean], -1).view(len(spans), 2 * len(VECTOR_LAYERS), -1)
        pooled = self.salience(words).T.masked_fill(~inside, -torch.inf).softmax(-1) @ words
        summed = (
            self.from_words(torch.cat([words[starts], words[ends - 1], pooled], -1))
            + self.from_encoder(self.input_dropout((at_head + mean) / 2))
            + self.widths(bucket(ends - starts - 1, WIDTH_BUCKETS))
        )

        bags = words.new_zeros(len(spans), 2, BAG)
        slots, capital = passage.words[members] % BAG, passage.capitals[members]
        bags[owners, 0, slots] = bags[owners[capital], 1, slots[capital]] = 1
        places = [
            starts + passage.start,
            torch.arange(len(spans), device=device) + mentions_before,
            passage.sentences[starts],
            passage.quotes[starts] + quotes_before,
        ]
        return Mentions(
            spans=torch.tensor(spans, device=device) + passage.start,
            heads=heads + passage.start,
            places=torch.stack(places, 1),
            strings=torch.stack([texts, *(passage.words[i] for i in (heads, starts, ends - 1))], 1),
            bags=bags,
            directions=functional.normalize(layers, dim=-1),
            attended=passage.attended[heads] + passage.start,
            attention=passage.attention[heads],
            vectors=self.dropout(self.norm(summed + self.output(summed))),
        )


def pair_features(anaphors: Mentions, candidates: Mentions) -> Tensor:
    """Anaphors × features × candidates: distances, nesting, string matches and cosines."""
    distances = (anaphors.places[:, :, None] - candidates.places.T).clamp(min=0)
    ends, head_slots = candidates.spans[:, 1], candidates.strings[:, 1] % BAG
    shared = torch.einsum("abs,cbs->abc", anaphors.bags, candidates.bags)
    sizes = anaphors.bags.sum(-1, keepdim=True), candidates.bags.sum(-1).T
    flags = [
        distances[:, 2] == 0,
        anaphors.spans[:, :1] < ends,
        anaphors.bags[:, 0, head_slots] > 0,
        candidates.bags[:, 0, anaphors.strings[:, 1] % BAG].T > 0,
    ]
    features = [
        distances.float().log1p() / 3,
        torch.stack(flags, 1).float(),
        (anaphors.strings[:, :, None] == candidates.strings.T).float(),
        *(shared / size.clamp(min=1) for size in sizes),
        2 * torch.einsum("ald,cld->alc", anaphors.directions, candidates.directions),
    ]
    return torch.cat(features, 1)
