"""From a key and a response to counts. Mentions are matched by CorefUD's rules."""

from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence, Set
from functools import cached_property, partial
from itertools import islice
from typing import cast

from corefbench.data.documents import Span
from corefbench.data.mentions import (
    Coreference,
    Extent,
    Word,
    Zero,
    extent_of,
    order_of,
    tokens_of,
    words_of,
)
from corefbench.errors import CorefbenchError
from corefbench.metrics import corefud
from corefbench.metrics.assignment import best_pairs
from corefbench.metrics.cluster_metrics import Counts, count, without_repeats, without_singletons
from corefbench.metrics.conventions import Match, Scoring, Zeros

MAX_PAIRS = 2_000_000
"""How many pairs of mentions may be weighed in a document."""

_Chains = Sequence[Sequence[Extent]]
_Heads = dict[Extent, Word]
_Weighed = Iterator[tuple[int, int, float]]


class Pair:
    """A key and a response over one document. Several scores share each way to match them."""

    def __init__(self, key: Coreference, response: Coreference) -> None:
        self.key, self.response = key, response
        self._twins: dict[tuple[Match, Zeros], dict[Extent, Extent]] = {}

    @cached_property
    def linked(self) -> "Pair":
        """Without singletons."""
        return Pair(*(with_chains(side, without_singletons) for side in (self.key, self.response)))

    def twins(self, match: Match, zeros: Zeros) -> Mapping[Extent, Extent]:
        """The mention of the key that each mention of the response matches, if there is one."""
        if (match, zeros) not in self._twins:
            self._twins[match, zeros] = _twins(self.key, self.response, match, zeros)
        return self._twins[match, zeros]

    def aligned(self, match: Match, zeros: Zeros) -> Sequence[Sequence[Hashable]]:
        """The response's chains, with each mention that matches one of the key replaced by it."""
        if _by_equality(self.key, self.response, match):
            return self.response.chains
        paired = self.twins(match, zeros)
        # What is left must not pass for a key mention that has the same words.
        return [[paired.get(m) or (m,) for m in chain] for chain in self.response.chains]


def comparable(keys: Sequence[Coreference], responses: Sequence[Coreference]) -> list[Pair]:
    """Each side with each mention once, and without zeros inside it if the other has none."""
    key_has_nodes = any(key.empty_nodes for key in keys if any(key.chains))
    response_has_nodes = any(response.empty_nodes for response in responses)
    pairs = []
    for key, response in zip(keys, responses, strict=True):
        if not response_has_nodes or response.only_spans:
            key = _on_tokens(key)
        elif not key_has_nodes:
            response = _on_tokens(response)
        pairs.append(Pair(*(with_chains(side, without_repeats) for side in (key, response))))
    return pairs


def count_documents(pairs: Sequence[Pair], scoring: Scoring) -> list[Counts]:
    """The scorer: every cluster score is made of these counts. `pairs` are `comparable`."""
    is_corefud = any(pair.key.heads or pair.key.parents for pair in pairs)
    counts = []
    for whole in pairs:
        pair = whole.linked if scoring.singletons == "drop" else whole
        aligned = pair.aligned(scoring.match, scoring.zeros)
        more = corefud.count(pair.key, pair.response, aligned) if is_corefud else {}
        counts.append(count(pair.key.chains, aligned)._replace(**more))
    return counts


def count_links(pairs: Iterable[Pair], zeros: Zeros) -> list[Counts]:
    """For "links only": by heads, without the mentions that the key lacks, and without singletons.

    Extra mentions cost nothing, so it can check a ranking but must not make one.
    """
    counts = []
    for pair in pairs:
        paired = pair.twins("head", zeros)
        known = [[paired[m] for m in chain if m in paired] for chain in pair.response.chains]
        counts.append(count(pair.linked.key.chains, without_singletons(known), only_conll=True))
    return counts


def with_chains(side: Coreference, change: Callable[[_Chains], _Chains]) -> Coreference:
    chains = change(side.chains)
    return Coreference(side.where, side.tokens, chains, side.heads, side.parents, side.empty_nodes)


def _on_tokens(side: Coreference) -> Coreference:
    if not side.empty_nodes:
        return side

    def surface(mention: Extent) -> Extent:
        if isinstance(mention, Span) or not (tokens := tokens_of(mention)):
            return mention
        return extent_of(tokens)

    chains = [list(map(surface, chain)) for chain in side.chains]
    heads = {surface(m): head for m, head in side.heads.items() if isinstance(head, int)}
    return Coreference(side.where, side.tokens, chains, heads, side.parents, side.empty_nodes)


def _by_equality(key: Coreference, response: Coreference, match: Match) -> bool:
    return match == "exact" and not (key.empty_nodes and response.empty_nodes)


def _twins(
    key: Coreference, response: Coreference, match: Match, zeros: Zeros
) -> dict[Extent, Extent]:
    if _by_equality(key, response, match):
        return {m: m for m in set().union(*key.chains) & set().union(*response.chains)}
    keys, responses = _heads(key, key), _heads(response, key)
    paired: dict[Extent, Extent] = {}

    def settle(pairs: Iterable[tuple[Extent, Extent]]) -> None:
        for ours, theirs in pairs:
            paired[theirs] = ours
            del keys[ours], responses[theirs]

    def best(
        weigh: Callable[[_Heads, _Heads], _Weighed], ours: _Heads, theirs: _Heads
    ) -> list[tuple[Extent, Extent]]:
        # Document order breaks ties between equal matches.
        rows, columns = sorted(ours, key=order_of), sorted(theirs, key=order_of)
        weighed = weigh({m: ours[m] for m in rows}, {m: theirs[m] for m in columns})
        candidates = list(islice(weighed, MAX_PAIRS + 1))
        if len(candidates) > MAX_PAIRS:
            raise CorefbenchError(
                f"{key.where}: over the limit of {MAX_PAIRS:,} pairs of overlapping mentions"
            )
        weights = {(k, r): weight for k, r, weight in candidates if weight}
        return [(rows[k], columns[r]) for k, r in best_pairs(weights)]

    if zeros == "dependency" and key.empty_nodes and response.empty_nodes:
        settle(best(partial(_by_dependency, key, response), _zeros(keys), _zeros(responses)))
    if match == "head":
        settle([(m, m) for m, head in keys.items() if responses.get(m) == head])
        common = set(keys.values()).intersection(responses.values())
        settle(best(_by_head, _headed_by(common, keys), _headed_by(common, responses)))
    else:
        settle([(m, m) for m in keys if m in responses])
        if match == "partial":
            settle(best(_by_part, keys, responses))
    return paired


def _heads(document: Coreference, key: Coreference) -> _Heads:
    """Where the file names no head the key decides, so that equal spans get equal heads."""
    named = document.heads.get
    heads = {mention: named(mention) for chain in document.chains for mention in chain}
    for mention in [mention for mention, head in heads.items() if head is None]:
        heads[mention] = key.heads[mention] if mention in key.heads else key.guess_head(mention)
    return cast(_Heads, heads)


def _headed_by(words: Set[Word], heads: _Heads) -> _Heads:
    return {mention: head for mention, head in heads.items() if head in words}


def _zeros(heads: _Heads) -> _Heads:
    return {mention: head for mention, head in heads.items() if isinstance(head, Zero)}


def _by_head(keys: _Heads, responses: _Heads) -> _Weighed:
    """The heads are the same word. The more of the key mention is covered, the better."""
    headed: dict[float, list[tuple[int, Extent]]] = {}
    for r, (mention, head) in enumerate(responses.items()):
        headed.setdefault(head, []).append((r, mention))
    for k, (ours, head) in enumerate(keys.items()):
        for r, theirs in headed.get(head, ()):
            yield k, r, _shared(ours, theirs) / len(words_of(ours))


def _by_part(keys: _Heads, responses: _Heads) -> _Weighed:
    """The response mention lies within the key mention and holds its head."""
    mentions = list(responses)
    starts = [order_of(mention)[0] for mention in mentions]
    for k, (ours, head) in enumerate(keys.items()):
        for r in range(bisect_left(starts, order_of(ours)[0]), len(mentions)):
            if starts[r] > head:
                break
            words = words_of(mentions[r])
            fits = _holds(mentions[r], head) and _shared(ours, mentions[r]) == len(words)
            yield k, r, len(words) / len(words_of(ours)) if fits else 0


def _by_dependency(
    key: Coreference, response: Coreference, keys: _Heads, responses: _Heads
) -> _Weighed:
    """Zeros of one sentence hang from the same words. The same relations count ten times more."""
    attached: dict[float, list[int]] = {}
    theirs = _dependencies(response, responses.values())
    for r, dependencies in enumerate(theirs):
        for parent in _parents(dependencies):
            attached.setdefault(parent, []).append(r)
    for k, ours in enumerate(_dependencies(key, keys.values())):
        for r in sorted({r for parent in _parents(ours) for r in attached.get(parent, ())}):
            yield k, r, 10 * _dice(ours, theirs[r]) + _dice(_parents(ours), _parents(theirs[r]))


def _dependencies(side: Coreference, heads: Iterable[Word]) -> list[frozenset[tuple[float, str]]]:
    nodes = {node.position: frozenset(node.dependencies) for node in side.empty_nodes}
    return [nodes.get(head, frozenset()) for head in heads]


def _parents(dependencies: Iterable[tuple[float, str]]) -> set[float]:
    return {parent for parent, _ in dependencies}


def _dice(a: Set[Hashable], b: Set[Hashable]) -> float:
    return 2 * len(a & b) / (len(a) + len(b))


def _holds(mention: Extent, word: Word) -> bool:
    if isinstance(mention, Span):
        return isinstance(word, int) and mention.start <= word < mention.end
    return word in mention


def _shared(a: Extent, b: Extent) -> int:
    if not isinstance(a, Span):
        return sum(_holds(b, word) for word in a)
    if not isinstance(b, Span):
        return _shared(b, a)
    return max(min(a.end, b.end) - max(a.start, b.start), 0)
