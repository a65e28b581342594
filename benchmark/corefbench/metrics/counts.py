"""Every metric's counts for one document, from one table of overlaps between chains."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sized
from math import fsum
from typing import NamedTuple, TypeVar

from corefbench.metrics.assignment import best_pairs

M = TypeVar("M", bound=Hashable)
C = TypeVar("C", bound=Sized)


class Counts(NamedTuple):
    """Sufficient statistics. Those of a corpus are the sums, field by field, of its documents'."""

    common_mentions: float = 0
    key_mentions: float = 0
    response_mentions: float = 0
    key_chains: float = 0
    response_chains: float = 0
    muc: float = 0
    bcub_recall: float = 0
    bcub_precision: float = 0
    ceafm: float = 0
    ceafe: float = 0
    lea_recall: float = 0
    lea_precision: float = 0
    common_links: float = 0
    key_links: float = 0
    response_links: float = 0
    common_non_links: float = 0
    key_non_links: float = 0
    response_non_links: float = 0


def without_repeats(chains: Iterable[Iterable[M]]) -> list[list[M]]:
    """Each mention once, in the first chain that has it. No chain is empty."""
    listed = [mentions for chain in chains if (mentions := list(chain))]
    if len(set().union(*listed)) == sum(map(len, listed)):
        return listed
    seen: set[M] = set()
    kept = []
    for chain in listed:
        if fresh := [mention for mention in dict.fromkeys(chain) if mention not in seen]:
            seen.update(fresh)
            kept.append(fresh)
    return kept


def without_singletons(chains: Iterable[C]) -> list[C]:
    """The chains of two mentions or more."""
    return [chain for chain in chains if len(chain) > 1]


def count(
    key: Iterable[Iterable[Hashable]], response: Iterable[Iterable[Hashable]], *, ceafm: bool = True
) -> Counts:
    """Compare two sets of chains over one document. Mentions match when they are equal.

    CEAF-m is slow on a book and is no part of the CoNLL score, so it can be left at 0.
    """
    keys, responses = without_repeats(key), without_repeats(response)
    key_sizes, response_sizes = list(map(len, keys)), list(map(len, responses))
    home = {mention: r for r, chain in enumerate(responses) for mention in chain}
    overlaps = Counter((k, home[m]) for k, chain in enumerate(keys) for m in chain if m in home)

    key_found, response_found = [0] * len(keys), [0] * len(responses)
    for (k, r), shared in overlaps.items():
        key_found[k] += shared
        response_found[r] += shared
    common = sum(key_found)
    common_links = _links(overlaps.values())
    key_links, response_links = _links(key_sizes), _links(response_sizes)
    cells = [(n, key_sizes[k], response_sizes[r]) for (k, r), n in overlaps.items()]
    dice = {(k, r): 2 * n / (key_sizes[k] + response_sizes[r]) for (k, r), n in overlaps.items()}
    return Counts(
        common_mentions=common,
        key_mentions=sum(key_sizes),
        response_mentions=len(home),
        key_chains=len(keys),
        response_chains=len(responses),
        muc=common - len(overlaps),
        bcub_recall=fsum(n * n / size for n, size, _ in cells),
        bcub_precision=fsum(n * n / size for n, _, size in cells),
        ceafm=sum(overlaps[pair] for pair in best_pairs(overlaps)) if ceafm else 0,
        ceafe=fsum(dice[pair] for pair in best_pairs(dice)),
        lea_recall=fsum(_lea(n, size, other) for n, size, other in cells),
        lea_precision=fsum(_lea(n, size, other) for n, other, size in cells),
        common_links=common_links,
        key_links=key_links,
        response_links=response_links,
        # Of all pairs of common mentions, take away those that either side links.
        common_non_links=(
            _links([common]) - _links(key_found) - _links(response_found) + common_links
        ),
        key_non_links=_links([sum(key_sizes)]) - key_links,
        response_non_links=_links([len(home)]) - response_links,
    )


def _links(sizes: Iterable[int]) -> int:
    return sum(size * (size - 1) for size in sizes) // 2


def _lea(shared: int, size: int, other: int) -> float:
    """A chain's size times the share of its links that one chain of the other side has."""
    if size == 1:
        # A singleton has one link, to itself, which only a singleton can match.
        return other == 1
    return shared * (shared - 1) / (size - 1)
