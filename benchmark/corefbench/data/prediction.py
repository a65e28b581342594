"""What a system says, what that cost, and what became of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from typing import Any, Literal, NamedTuple, get_args

from corefbench.data.documents import Span
from corefbench.data.markup import Markup, coreference_of
from corefbench.data.mentions import Coreference

Per = Literal["question", "document"]
Outcome = Literal["correct", "wrong", "merged", "none", "failed"]
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)
CATAPHORA, NO_DISTANCE = -1, -2


@dataclass(frozen=True, slots=True)
class Usage:
    """What a request to a model or a service used. None stands for a figure that is not known."""

    tokens_in: int | None = None
    tokens_out: int | None = None
    cost: float | None = None
    """In US dollars."""
    seconds: float | None = None
    model: str = ""
    """The name that the service reported, which may say more than the one that was asked for."""
    date: str = ""
    """The day of the request, as YYYY-MM-DD."""
    requests: int = 1

    @property
    def tokens(self) -> int:
        return (self.tokens_in or 0) + (self.tokens_out or 0)


@dataclass(frozen=True, slots=True)
class Prediction:
    """What a system says: `clusters`, an `antecedent`, an `answer` word, or none of them."""

    clusters: Sequence[Sequence[Any]] | None = None
    """A mention is a span `(start, end)`, an `EmptyNode` for a zero, or a `Mention`."""
    antecedent: tuple[int, int] | None = None
    answer: str | None = None
    attention: Sequence[Sequence[float]] | None = None
    """A row for each hop, with a weight for each sentence of the document.

    Weights past the last sentence are for whatever else the model attends to, such as empty
    memory slots.
    """
    error: str | None = None
    """Why the system could not do this one. It counts as `failed`."""
    characters: bool = False
    """The spans are half-open ranges of `document.text`, and the harness aligns them to tokens."""
    links: Sequence[tuple[tuple[int, int], tuple[int, int]]] | None = None
    """Beside `clusters`: the pairs that a pair classifier accepted, before they were chained."""
    final: bool = False
    """Beside `error`: asking again cannot help, as with a text that is too long."""
    widened: int = 0
    """How many spans had an edge inside a token. The harness adds those that it finds."""
    unaligned: int = 0
    """How many spans were left out because they could not be placed on the tokens. Likewise."""
    choices: Sequence[bool | None] | None = None
    """Beside `error`, for a row of an answer file that is partly readable: what it says of each
    candidate."""
    markup: Markup | None = None
    """The clusters in full, where they have heads, zeros or gaps. The harness fills it in, and
    leaves their spans in `clusters`."""
    usage: Sequence[Usage] = field(default=(), compare=False)
    """What each request for it used. The report adds them up."""
    raw: str | None = field(default=None, compare=False)
    """The model's reply as it came, for the explorer."""
    prompt: str | None = field(default=None, compare=False)
    """What the model was asked, likewise."""

    def coreference(self) -> Coreference:
        """Its checked clusters as the scorer takes them. A failed prediction has none."""
        if self.markup:
            return coreference_of(self.markup)
        chains = [list(map(Span._make, cluster)) for cluster in self.clusters or ()]
        return Coreference("", None, chains, only_spans=True)


class AttentionRows(NamedTuple):
    """The attention of a job's predictions, end to end."""

    hops: Sequence[int]
    """For each prediction: its number of rows."""
    lengths: Sequence[int]
    """Of each row."""
    weights: Sequence[float]

    @classmethod
    def of(cls, given: Sequence[Sequence[Sequence[float]]]) -> "AttentionRows | None":
        if not (rows := list(chain.from_iterable(given))):
            return None
        weights = list(chain.from_iterable(rows))
        return cls(list(map(len, given)), list(map(len, rows)), weights)


@dataclass(frozen=True)
class Output:
    """A job's predictions, after the contract's checks. Their spans count tokens."""

    per: Per
    predictions: Sequence[Prediction]
    seconds: float = 0.0
    attention: AttentionRows | None = None
    """Packing takes it out of the predictions, so that equal answers can be one object."""

    def with_attention(self) -> Sequence[Prediction]:
        """The predictions as the system gave them."""
        if not self.attention:
            return self.predictions
        weights = iter(self.attention.weights)
        rows = (list(islice(weights, length)) for length in self.attention.lengths)
        return [
            replace(prediction, attention=list(islice(rows, hops))) if hops else prediction
            for prediction, hops in zip(self.predictions, self.attention.hops, strict=True)
        ]


class Verdict(NamedTuple):
    """What became of one item."""

    outcome: Outcome
    distance: int = NO_DISTANCE
    """In sentences, or one of the two constants."""
    choice: Span | None = None
    """The mention that the distance is measured to."""
    said: str = ""
    """The answer word or the error, where the system gave one."""
    rivals: int = 0
    """How many annotated rivals the cluster holds."""
    zero: bool = False
    """The choice is a zero, and `choice` is the word that stands in for it."""
