"""Scores from summed counts, as percentages. A ratio with nothing below the line is 0."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from corefbench.metrics.counts import Counts

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_CONLL = ("muc", "bcub", "ceafe")


def summarise(counts: Iterable[float]) -> dict[str, dict[str, float]]:
    c = Counts(*map(float, counts))
    scores = _scores(c)
    # As in the CoNLL scorer, BLANC averages over the kinds of link that the key has.
    kinds = [
        f1_scores(common, key, response)
        for common, key, response in [
            (c.common_links, c.key_links, c.response_links),
            (c.common_non_links, c.key_non_links, c.response_non_links),
        ]
        if key
    ]
    lea = scores.pop("lea")
    blanc = {name: sum(kind[name] for kind in kinds) / max(len(kinds), 1) for name in lea}
    return {**scores, "blanc": blanc, "lea": lea, "conll": {"f1": _conll(scores)}}


def conll_f1(counts: "NDArray[Any]") -> "NDArray[np.float64]":
    """The CoNLL score of each set of counts along the last axis."""
    columns: list[Any] = [counts[..., field] for field in range(len(Counts._fields))]
    scores: NDArray[np.float64] = _conll(_scores(Counts(*columns)))
    return scores


def pair_counts(counts: Iterable[float]) -> tuple[float, float, float]:
    """How many coreferent pairs of mentions are on both sides, in the key and in the response."""
    c = Counts(*map(float, counts))
    return c.common_links, c.key_links, c.response_links


def f1_scores(common: float, key: float, response: float) -> dict[str, float]:
    """Recall, precision and F1 from how many things are on both sides, and on each side."""
    return _score(float(common), float(key), float(common), float(response))


def _scores(c: Counts) -> dict[str, dict[str, float]]:
    """Plain arithmetic only, so that the fields may be arrays."""
    key, response = c.key_mentions, c.response_mentions
    return {
        "mentions": _score(c.common_mentions, key, c.common_mentions, response),
        "muc": _score(c.muc, key - c.key_chains, c.muc, response - c.response_chains),
        "bcub": _score(c.bcub_recall, key, c.bcub_precision, response),
        "ceafm": _score(c.ceafm, key, c.ceafm, response),
        "ceafe": _score(c.ceafe, c.key_chains, c.ceafe, c.response_chains),
        "lea": _score(c.lea_recall, key, c.lea_precision, response),
    }


def _conll(scores: dict[str, dict[str, float]]) -> Any:
    return sum(scores[metric]["f1"] for metric in _CONLL) / len(_CONLL)


def _score(found: float, key: float, right: float, response: float) -> dict[str, float]:
    recall, precision = 100 * _ratio(found, key), 100 * _ratio(right, response)
    f1 = _ratio(2 * recall * precision, recall + precision)
    return {"recall": recall, "precision": precision, "f1": f1}


def _ratio(part: float, whole: float) -> float:
    # No part is larger than its whole, so 0 / 1 stands in for 0 / 0.
    return part / (whole + (whole == 0))
