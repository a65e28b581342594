"""Score chains that are in memory, as in a training loop."""

from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from corefbench.data.annotation import Annotated
from corefbench.data.mentions import Coreference
from corefbench.data.prediction import Prediction
from corefbench.errors import CorefbenchError
from corefbench.metrics import Counts, summarise
from corefbench.metrics.cluster_metrics import total
from corefbench.metrics.conventions import Asked, Choice, Match, Preset, Scoring, Singletons, Zeros
from corefbench.metrics.matching import comparable, count_documents
from corefbench.plugins.contract import check_predictions

_SHAPE = "give a list of documents, each a list of chains, each a list of mentions"
_Chains = list[list[Any]]


class Scorer:
    """Adds up the cluster metrics' counts over batches of documents."""

    def __init__(
        self,
        scoring: Preset | Scoring | None = None,
        *,
        singletons: Singletons | None = None,
        match: Match | None = None,
        zeros: Zeros | None = None,
    ) -> None:
        if scoring == "auto":
            raise CorefbenchError(
                'scoring="auto" goes by the whole key, and a scorer sees one batch at a time; give'
                ' "conll", "crac" or singletons="drop"'
            )
        start, preset = (scoring, None) if isinstance(scoring, Scoring) else (Scoring(), scoring)
        self._scoring = Asked(preset, singletons, match, zeros).choose(Choice(start, "")).scoring
        self.reset()

    @property
    def signature(self) -> str:
        return self._scoring.signature

    def reset(self) -> None:
        self.state: NDArray[np.float64] = np.zeros(len(Counts._fields))
        """The counts so far. The sum of several scorers' is that of all their documents."""
        self._chains_look_like_spans: set[bool] = set()
        self._documents = 0

    def update(self, keys: Iterable[Any], responses: Iterable[Any]) -> None:
        """Add a batch: the gold and the predicted chains of each document.

        A key may also be an `Annotated`, which head and partial matching need. Its response is then
        what a system would give: a `Prediction`, or clusters of half-open spans.
        """
        pairs = [self._pair(*document) for document in _documents(keys, responses)]
        sides = comparable([key for key, _ in pairs], [response for _, response in pairs])
        self.state = self.state + total(count_documents(sides, self._scoring))
        chains = (mentions for pair in pairs for side in pair for mentions in side.chains)
        self._documents += len(pairs)
        self._chains_look_like_spans.update(map(_looks_like_a_span, chains))

    def compute(self, state: Any = None) -> dict[str, dict[str, float]]:
        """The scores so far, or those of `state`, such as the sum over several processes."""
        # Only now: a single batch of numbered mentions may well have chains of two and no others.
        if self._chains_look_like_spans == {True}:
            raise CorefbenchError(
                f"every chain is two numbers, like a span, so a list seems to be missing: {_SHAPE}."
                " If the mentions are numbers, give them as strings"
            )
        counts = np.array(_plain(self.state if state is None else state))
        if not (self._documents or counts.any()):
            raise CorefbenchError("there are no documents to score")
        if counts.shape != self.state.shape:
            raise CorefbenchError(f"a state has the shape {self.state.shape}, not {counts.shape}")
        return summarise(counts)

    def _pair(self, name: str, key: Any, response: Any) -> tuple[Coreference, Coreference]:
        if isinstance(key, Annotated):
            if not key.complete:
                raise CorefbenchError(f"{name}: the key annotates only some of its chains")
            if not isinstance(response, Prediction):
                response = Prediction(_chains(response, f"the response to {name}"))
            (checked,) = check_predictions([response], [key.document], "document")
            return key.coreference(), checked.coreference()
        if self._scoring.match != "exact":
            raise CorefbenchError(
                f"{self._scoring.match} matching needs the text: give each key as an Annotated,"
                " from load_dataset, read_file or annotate"
            )
        ours, theirs = (
            _chains(key, f"the key of {name}"),
            _chains(response, f"the response to {name}"),
        )
        if ours and theirs and _forms(ours).isdisjoint(_forms(theirs)):
            raise CorefbenchError(
                f"{name}: the key has mentions like {ours[0][0]!r:.60} and the response like"
                f" {theirs[0][0]!r:.60}, which can never match; {_SHAPE}"
            )
        return Coreference(name, None, ours), Coreference(name, None, theirs)


def score_chains(
    keys: Iterable[Any],
    responses: Iterable[Any],
    *,
    scoring: Preset | Scoring | None = None,
    singletons: Singletons | None = None,
    match: Match | None = None,
    zeros: Zeros | None = None,
) -> dict[str, dict[str, float]]:
    """The cluster metrics, from the gold and the predicted chains of each document.

    Lists, tuples, arrays and tensors may stand at any level. A mention is `[start, end]` or any
    hashable value, and two match when they are equal. Dictionaries of documents are paired by name.
    """
    scorer = Scorer(scoring, singletons=singletons, match=match, zeros=zeros)
    scorer.update(keys, responses)
    return scorer.compute()


def _documents(keys: Any, responses: Any) -> list[tuple[str, Any, Any]]:
    """What to call each document, with its key and its response."""
    if isinstance(keys, Mapping) and isinstance(responses, Mapping):
        if alone := keys.keys() ^ responses.keys():
            raise CorefbenchError(f"only one side has the document {min(map(repr, alone))}")
        return [(f"document {name!r}", keys[name], responses[name]) for name in keys]
    ours, theirs = _members(keys, "the keys"), _members(responses, "the responses")
    if len(ours) != len(theirs):
        raise CorefbenchError(f"{len(ours)} keys and {len(theirs)} responses; {_SHAPE}")
    return [(f"document {n}", *pair) for n, pair in enumerate(zip(ours, theirs, strict=True))]


def _members(given: Any, what: str) -> list[Any]:
    # An array's rows stay arrays, so that their padding is known for what it is.
    iterable = isinstance(given, Iterable) and getattr(given, "ndim", None) != 0
    if not iterable or isinstance(given, str | bytes | Mapping):
        raise CorefbenchError(f"{what}: {given!r:.60} stands where a list should; {_SHAPE}")
    return list(given)


def _chains(document: Any, what: str) -> _Chains:
    chains = []
    for given in _members(document, what):
        is_array = hasattr(given, "tolist")
        mentions = _members(_plain(given), what)
        if not _are_plain_spans(mentions):
            mentions = [_mention(mention, what) for mention in mentions]
            mentions = [
                m
                for m in mentions
                if not _is_padding((m,) if is_array and isinstance(m, int) else m)
            ]
        if is_array and len(set(mentions)) < len(mentions):
            raise CorefbenchError(
                f"{what}: a chain has a mention twice; if that is padding, use -1"
            )
        if mentions:
            chains.append(mentions)
    return chains


def _are_plain_spans(mentions: list[Any]) -> bool:
    """As most are. This test is several times as quick as going through them."""
    if not all(issubclass(kind, tuple) for kind in set(map(type, mentions))):
        return False
    numbers = list(chain.from_iterable(mentions))
    return set(map(type, numbers)) == {int} and min(numbers) >= 0


def _mention(given: Any, what: str) -> Any:
    """A value that compares by its content, as a tensor does not."""
    mention = _plain(given)
    if isinstance(mention, list | tuple):
        parts = tuple(map(_plain, mention))
        if isinstance(mention, list) and any(isinstance(part, list | tuple) for part in parts):
            raise CorefbenchError(
                f"{what}: {mention!r:.60} stands where a mention should; {_SHAPE}"
            )
        mention = tuple(_mention(part, what) for part in parts)
    try:
        hash(mention)
    except TypeError:
        raise CorefbenchError(f"{what}: {mention!r:.60} is no mention; give [start, end]") from None
    return mention


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else value


def _is_padding(mention: Any) -> bool:
    return isinstance(mention, tuple) and all(isinstance(n, int | float) and n < 0 for n in mention)


def _forms(chains: _Chains) -> set[int]:
    """The lengths of the mentions that are tuples, and 0 for any other."""
    return {len(m) if isinstance(m, tuple) else 0 for mentions in chains for m in mentions}


def _looks_like_a_span(mentions: Any) -> bool:
    return len(mentions) == 2 and all(isinstance(mention, int | float) for mention in mentions)
