"""The cluster metrics. Each has counts that add up over documents, and a score of their sums."""

from abc import ABC, abstractmethod
from collections import Counter, namedtuple
from collections.abc import Hashable, Iterable, Mapping, Sequence, Sized
from dataclasses import dataclass
from math import fsum
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, TypeVar

from corefbench.metrics import corefud, references
from corefbench.metrics.assignment import best_pairs

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

M = TypeVar("M", bound=Hashable)
C = TypeVar("C", bound=Sized)


@dataclass(frozen=True)
class Overlaps:
    """What every metric is counted from, on one document. Each side's chains count from 0."""

    key_sizes: Sequence[int]
    response_sizes: Sequence[int]
    shared: Mapping[tuple[int, int], int]
    """The mentions that a key chain and a response chain have in common, where they have any."""
    cells: Sequence[tuple[int, int, int]]
    """For each entry of `shared`: those mentions, the key chain's size and the response chain's."""

    @classmethod
    def of(
        cls, key: Iterable[Iterable[Hashable]], response: Iterable[Iterable[Hashable]]
    ) -> "Overlaps":
        """Mentions match when they are equal."""
        keys, responses = without_repeats(key), without_repeats(response)
        key_sizes, response_sizes = list(map(len, keys)), list(map(len, responses))
        home = {mention: r for r, chain in enumerate(responses) for mention in chain}
        shared = Counter([(k, home[m]) for k, chain in enumerate(keys) for m in chain if m in home])
        cells = [(n, key_sizes[k], response_sizes[r]) for (k, r), n in shared.items()]
        return cls(key_sizes, response_sizes, shared, cells)


class Fractions(NamedTuple):
    """Recall and precision, each as a part and its whole. With nothing below the line, it is 0."""

    recall: tuple[float, float]
    precision: tuple[float, float]

    def score(self, scale: float = 100) -> dict[str, float]:
        """Plain arithmetic only, so that the numbers may be arrays."""
        recall, precision = scale * _ratio(*self.recall), scale * _ratio(*self.precision)
        f1 = _ratio(2 * recall * precision, recall + precision)
        return {"recall": recall, "precision": precision, "f1": f1}


class Metric(ABC):
    name: str
    """Its key in the results."""
    title: str
    """In ASCII, for a terminal or a BibTeX file."""
    symbol = ""
    """What a table calls it, if not its title."""
    bibtex = ""
    fields: tuple[str, ...]
    """The names of its counts in `Counts`."""

    @abstractmethod
    def count(self, overlaps: Overlaps) -> Sequence[float]:
        """A number for each of `fields`, on one document."""

    @abstractmethod
    def fractions(self, c: "Counts") -> Fractions:
        """From counts that are summed over documents. It may read those of other metrics."""

    def score(self, c: "Counts", scale: float = 100) -> dict[str, float]:
        return self.fractions(c).score(scale)


class Mentions(Metric):
    """Mention detection. It also counts the chains, which other metrics divide by."""

    name, title = "mentions", "Mentions"
    fields = (
        "common_mentions",
        "key_mentions",
        "response_mentions",
        "key_chains",
        "response_chains",
    )

    def count(self, overlaps: Overlaps) -> Sequence[float]:
        key, response = overlaps.key_sizes, overlaps.response_sizes
        return sum(overlaps.shared.values()), sum(key), sum(response), len(key), len(response)

    def fractions(self, c: "Counts") -> Fractions:
        return _of_common(c.common_mentions, c.key_mentions, c.response_mentions)


class Muc(Metric):
    name, title, bibtex = "muc", "MUC", references.MUC
    fields = ("muc",)

    def count(self, overlaps: Overlaps) -> Sequence[float]:
        return [sum(overlaps.shared.values()) - len(overlaps.shared)]

    def fractions(self, c: "Counts") -> Fractions:
        key, response = c.key_mentions - c.key_chains, c.response_mentions - c.response_chains
        return _of_common(c.muc, key, response)


class BCubed(Metric):
    name, title, symbol, bibtex = "bcub", "B-cubed", "B³", references.BCUB
    fields = ("bcub_recall", "bcub_precision")

    def count(self, overlaps: Overlaps) -> Sequence[float]:
        return (
            fsum(n * n / size for n, size, _ in overlaps.cells),
            fsum(n * n / size for n, _, size in overlaps.cells),
        )

    def fractions(self, c: "Counts") -> Fractions:
        return Fractions((c.bcub_recall, c.key_mentions), (c.bcub_precision, c.response_mentions))


class CeafM(Metric):
    name, title, bibtex = "ceafm", "CEAF-m", references.CEAF
    fields = ("ceafm",)

    def count(self, overlaps: Overlaps) -> Sequence[float]:
        return [sum(overlaps.shared[pair] for pair in best_pairs(overlaps.shared))]

    def fractions(self, c: "Counts") -> Fractions:
        return _of_common(c.ceafm, c.key_mentions, c.response_mentions)


class CeafE(Metric):
    name, title, bibtex = "ceafe", "CEAF-e", references.CEAF
    fields = ("ceafe",)

    def count(self, overlaps: Overlaps) -> Sequence[float]:
        cells = zip(overlaps.shared, overlaps.cells, strict=True)
        dice = {pair: 2 * n / (size + other) for pair, (n, size, other) in cells}
        return [fsum(dice[pair] for pair in best_pairs(dice))]

    def fractions(self, c: "Counts") -> Fractions:
        return _of_common(c.ceafe, c.key_chains, c.response_chains)


class Blanc(Metric):
    name, title, bibtex = "blanc", "BLANC", references.BLANC
    fields = (
        "common_links",
        "key_links",
        "response_links",
        "common_non_links",
        "key_non_links",
        "response_non_links",
    )

    def count(self, overlaps: Overlaps) -> Sequence[float]:
        key_found = [0] * len(overlaps.key_sizes)
        response_found = [0] * len(overlaps.response_sizes)
        for (k, r), shared in overlaps.shared.items():
            key_found[k] += shared
            response_found[r] += shared
        common = _links(overlaps.shared.values())
        key, response = _links(overlaps.key_sizes), _links(overlaps.response_sizes)
        linked_by_either = _links(key_found) + _links(response_found) - common
        return (
            common,
            key,
            response,
            _links([sum(key_found)]) - linked_by_either,
            _links([sum(overlaps.key_sizes)]) - key,
            _links([sum(overlaps.response_sizes)]) - response,
        )

    def links(self, c: "Counts") -> Fractions:
        return _of_common(c.common_links, c.key_links, c.response_links)

    def non_links(self, c: "Counts") -> Fractions:
        return _of_common(c.common_non_links, c.key_non_links, c.response_non_links)

    def fractions(self, c: "Counts") -> Fractions:
        means = self.score(c, scale=1)
        return Fractions((means["recall"], 1), (means["precision"], 1))

    def score(self, c: "Counts", scale: float = 100) -> dict[str, float]:
        """As in the CoNLL scorer, the mean over the kinds of link that the key has."""
        kinds = [kind.score(scale) for kind in (self.links(c), self.non_links(c)) if kind.recall[1]]
        parts = ("recall", "precision", "f1")
        return {part: sum(kind[part] for kind in kinds) / max(len(kinds), 1) for part in parts}


class Lea(Metric):
    name, title, bibtex = "lea", "LEA", references.LEA
    fields = ("lea_recall", "lea_precision")

    def count(self, overlaps: Overlaps) -> Sequence[float]:
        return (
            fsum(self._resolved(n, size, other) for n, size, other in overlaps.cells),
            fsum(self._resolved(n, size, other) for n, other, size in overlaps.cells),
        )

    def fractions(self, c: "Counts") -> Fractions:
        return Fractions((c.lea_recall, c.key_mentions), (c.lea_precision, c.response_mentions))

    @staticmethod
    def _resolved(shared: int, size: int, other: int) -> float:
        """A chain's size times the share of its links that one chain of the other side has."""
        if size == 1:
            # A singleton has one link, to itself, which only a singleton can match.
            return other == 1
        return shared * (shared - 1) / (size - 1)


METRICS = {m.name: m for m in (Mentions(), Muc(), BCubed(), CeafM(), CeafE(), Blanc(), Lea())}
CONLL = ("muc", "bcub", "ceafe")
"""The CoNLL score is the mean of their F1."""

if TYPE_CHECKING:
    # A type checker cannot follow fields that are gathered from the metrics.
    class Counts(tuple[float, ...]):
        _fields: ClassVar[tuple[str, ...]]

        def __new__(cls, *values: float, **named: float) -> "Counts": ...
        def _replace(self, **named: float) -> "Counts": ...
        def __getattr__(self, field: str) -> float: ...

else:
    _FIELDS = [field for metric in METRICS.values() for field in metric.fields]
    _FIELDS += [field for fields in corefud.FIELDS.values() for field in fields]
    Counts = namedtuple("Counts", _FIELDS, defaults=[0] * len(_FIELDS))
    Counts.__doc__ = "Every metric's counts. A corpus has the sums, by field, of its documents'."


def count(
    key: Iterable[Iterable[Hashable]],
    response: Iterable[Iterable[Hashable]],
    *,
    only_conll: bool = False,
) -> Counts:
    """Compare two sets of chains over one document. Mentions match when they are equal.

    With `only_conll`, the counts that the CoNLL score does not need are left at 0.
    """
    return count_overlaps(Overlaps.of(key, response), only_conll)


def count_overlaps(overlaps: Overlaps, only_conll: bool) -> Counts:
    counts: dict[str, float] = {}
    for name in ("mentions", *CONLL) if only_conll else METRICS:
        counts.update(zip(METRICS[name].fields, METRICS[name].count(overlaps), strict=True))
    return Counts(**counts)


def total(documents: Iterable[Counts]) -> Counts:
    return Counts(*map(fsum, zip(Counts(), *documents, strict=True)))


def summarise(counts: Iterable[float]) -> dict[str, dict[str, float]]:
    """Every metric's scores, in percent, from summed counts. CorefUD's only where they apply."""
    c = Counts(*map(float, counts))
    scores = {name: metric.score(c) for name, metric in METRICS.items()}
    for name, fields in corefud.FIELDS.items():
        common, key, response = (getattr(c, field) for field in fields)
        if key:
            scores[name] = f1_scores(common, key, response)
    return {**scores, "conll": {"f1": _conll(c)}}


def conll_f1(counts: "NDArray[Any]") -> "NDArray[np.float64]":
    """The CoNLL score of each set of counts along the last axis."""
    columns: list[Any] = [counts[..., field] for field in range(len(Counts._fields))]
    scores: NDArray[np.float64] = _conll(Counts(*columns))
    return scores


def pair_counts(counts: Iterable[float]) -> tuple[float, float, float]:
    """How many coreferent pairs of mentions are on both sides, in the key and in the response."""
    c = Counts(*map(float, counts))
    return c.common_links, c.key_links, c.response_links


def f1_scores(common: float, key: float, response: float) -> dict[str, float]:
    """Recall, precision and F1 from how many things are on both sides, and on each side."""
    return _of_common(float(common), float(key), float(response)).score()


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


def count_repeats(chains: Iterable[Iterable[Hashable]]) -> int:
    """How many mentions are also in an earlier chain."""
    distinct = list(map(set, chains))
    return sum(map(len, distinct)) - len(set().union(*distinct))


def without_singletons(chains: Iterable[C]) -> list[C]:
    """The chains of two mentions or more."""
    return [chain for chain in chains if len(chain) > 1]


def _conll(c: Counts) -> Any:
    return sum(METRICS[name].score(c)["f1"] for name in CONLL) / len(CONLL)


def _of_common(common: float, key: float, response: float) -> Fractions:
    return Fractions((common, key), (common, response))


def _ratio(part: float, whole: float) -> float:
    # No part is larger than its whole, so 0 / 1 stands in for 0 / 0.
    return part / (whole + (whole == 0))


def _links(sizes: Iterable[int]) -> int:
    return sum(size * (size - 1) for size in sizes) // 2
