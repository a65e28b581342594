"""A document's gold mentions, and which of them a predicted mention stands for."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from math import inf
from typing import NamedTuple

from corefbench.data.annotation import Annotated
from corefbench.data.documents import Span
from corefbench.data.mentions import Coreference, Extent, Place, Word, Zero, head_of, is_zero
from corefbench.data.prediction import Prediction
from corefbench.metrics.matching import Pair, with_chains

Groups = dict[Place, list[list[Place]]]
"""For each mention, the clusters that hold it. Each is in document order."""


class Predicted(NamedTuple):
    clusters: Sequence[Sequence[Place]]
    heads: Mapping[Place, Word]
    """Those that the system names."""


class KeyDocument:
    """A document's gold chains as its items see them.

    Where items come from the annotation's tags, so do heads, and zeros count. In other data there
    are only spans, with heads by a rule for English that treats all systems alike.
    """

    def __init__(self, entry: Annotated) -> None:
        self._entry = entry
        self.document = entry.document
        self.chains: Sequence[Sequence[Place]] = entry.chains
        self.tags = entry.markup.tags if entry.markup else ()
        self.zeros: dict[Place, Span] = {}
        """The word that stands in for each gold zero."""
        self._heads: dict[Place, Word | None] = {}
        """Those that the annotation names, and those that have been found."""
        if self.tags:
            places = self.key.places
            self.chains = [sorted(chain) for chain in places]
            for place, mention in (both for chain in places for both in chain.items()):
                self._heads[place] = None if is_zero(place) else self.key.heads.get(mention)
            for node in self.key.empty_nodes:
                if (place := (Zero(node.position),) * 2) in self._heads:
                    self.zeros[place] = node.stand_in(len(self.document.tokens))

    @cached_property
    def key(self) -> Coreference:
        return self._entry.coreference()

    def head(self, place: Place) -> Word:
        if (head := self._heads.get(place)) is None:
            head = self._heads[place] = self._find_head(place)
        return head

    def _find_head(self, place: Place) -> Word:
        if not self.tags:
            start, end = int(place[0]), int(place[1])
            return head_of(self.document.tokens, (start, end)) if end - start > 1 else start
        return place[0] if is_zero(place) else self.key.guess_head(self.span(place))

    def span(self, place: Place) -> Span:
        if isinstance(place, Span):
            return place
        if not is_zero(place):
            return Span(int(place[0]), int(place[1]))
        token = min(max(round(place[0]), 0), len(self.document.tokens) - 1)
        return self.zeros.get(place) or Span(token, token + 1)

    def predicted(self, prediction: Prediction, response: Coreference | None = None) -> Predicted:
        """`response` is the prediction's, if that has been made."""
        if not (self.tags and prediction.markup):
            return Predicted(prediction.clusters or [], {})
        response = response or prediction.coreference()
        paired: Mapping[Extent, Extent] = {}
        if response.empty_nodes:
            pair = Pair(self._key_without_spans, _without_spans(response))
            paired = pair.twins("exact", "dependency")
        clusters, heads = [], {}
        for chain in response.chains:
            cluster: list[Place] = []
            for mention in chain:
                # A plain tuple is several times as quick to send from another process.
                place: Place = response.place(mention)[:]
                if is_zero(place):
                    # One that is paired with none must not pass for a gold zero in its position.
                    twin = paired.get(mention)
                    place = self.key.place(twin)[:] if twin else (place[0], inf)
                elif (head := response.heads.get(mention)) is not None:
                    heads[place] = head
                cluster.append(place)
            clusters.append(cluster)
        return Predicted(clusters, heads)

    @cached_property
    def _key_without_spans(self) -> Coreference:
        return _without_spans(self.key)


def _without_spans(side: Coreference) -> Coreference:
    """All that a zero can match."""
    return with_chains(side, lambda all: [[m for c in all for m in c if not isinstance(m, Span)]])


class Mentions:
    """Some gold mentions of a document."""

    def __init__(
        self, view: KeyDocument, places: Iterable[Place], names: Sequence[Span] = ()
    ) -> None:
        """`names` are those of `places` that mark a bare name, and not its whole phrase."""
        self.view = view
        self.names = names
        self.heads = {place: view.head(place) for place in places}
        zeros = reversed(view.zeros.items())
        self.zero_at: dict[Place, Place] = {s: zero for zero, s in zeros if s not in self.heads}
        """The zero that a word stands in for, unless that word is a mention itself."""

    def match(self, place: Place, head: Word | None = None) -> Place:
        """The gold mention in this place, or the closest with its head, or else the place."""
        if place in self.heads or is_zero(place):
            return place
        return min(
            self._by_head.get(self.view.head(place) if head is None else head, ()),
            key=lambda gold: (abs(gold[0] - place[0]) + abs(gold[1] - place[1]), gold),
            default=place,
        )

    def meant(self, place: Place, head: Word | None = None) -> Sequence[Place]:
        """As `match`, but a span stands for each name that it holds or lies within.

        Published systems' chains are matched to names in this way:
        docs/reference/metrics.md has the source.
        """
        if self.names and place not in self.heads and not is_zero(place):
            start, end = place
            # Two spans are nested unless both ends of one lie to the same side of the other's.
            nested = [name for name in self.names if (name.start - start) * (name.end - end) <= 0]
            if nested:
                return sorted(nested)
        return [self.match(place, head)]

    def group(self, predicted: Predicted) -> Groups:
        found: Groups = defaultdict(list)
        for cluster in predicted.clusters:
            places = set(cluster)
            for place in [place for place in places if place not in self.heads]:
                places.remove(place)
                places.update(self.meant(place, predicted.heads.get(place)))
            members = sorted(places)
            for member in members:
                found[member].append(members)
        return found

    def named(self, words: Sequence[str], head: str) -> Iterable[list[Place]]:
        """What an answer could mean, from the likeliest reading on. Each is in document order."""
        if words[1:]:
            yield self._by_words.get((head, *words), [])
        yield self._by_head_word.get(head, [])
        yield self._tokens.get(head, [])

    @cached_property
    def _by_head(self) -> dict[Word, list[Place]]:
        found = defaultdict(list)
        for place, head in self.heads.items():
            found[head].append(place)
        return found

    @cached_property
    def _by_head_word(self) -> dict[str, list[Place]]:
        found, tokens = defaultdict(list), self.view.document.tokens
        for place, head in sorted(self.heads.items()):
            if isinstance(head, int):
                found[tokens[head].casefold()].append(place)
        return found

    @cached_property
    def _by_words(self) -> dict[tuple[str, ...], list[Place]]:
        found = defaultdict(list)
        for head, places in self._by_head_word.items():
            for place in places:
                words = self.view.document.text_of(self.view.span(place)).casefold().split()
                found[head, *words].append(place)
        return found

    @cached_property
    def _tokens(self) -> dict[str, list[Place]]:
        found: dict[str, list[Place]] = defaultdict(list)
        for index, token in enumerate(self.view.document.tokens):
            found[token.casefold()].append((index, index + 1))
        return found
