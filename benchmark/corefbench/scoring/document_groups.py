"""The groups of documents that the cluster scores are broken down by."""

import re
from bisect import bisect_left
from collections.abc import Mapping, Sequence

from corefbench.data.documents import Document

LENGTH = "length in tokens"
PREFIX = "start of the name"
Groups = dict[str, list[int]]
"""The numbers of the documents that have each value."""


def document_groups(
    documents: Sequence[Document], labels: Mapping[str, Sequence[str]]
) -> dict[str, Groups]:
    """`labels` has each document's value of each label. One that divides nothing is left out."""
    given = labels or _prefixes([document.id for document in documents])
    found = {LENGTH: _thirds([len(document.tokens) for document in documents])}
    for label, values in given.items():
        found[label] = {value: [] for value in sorted(set(values))}
        for number, value in enumerate(values):
            found[label][value].append(number)
    return {label: groups for label, groups in found.items() if len(groups) > 1}


def _thirds(lengths: Sequence[int]) -> Groups:
    """Documents of the same length stay together."""
    ordered = sorted(lengths)
    thirds: list[list[int]] = [[], [], []]
    for number, length in enumerate(lengths):
        thirds[3 * bisect_left(ordered, length) // len(lengths)].append(number)
    groups = {}
    for members in filter(None, thirds):
        low, high = min(lengths[n] for n in members), max(lengths[n] for n in members)
        groups[f"{low:,} to {high:,}" if low < high else f"{low:,}"] = members
    return groups


def _prefixes(names: Sequence[str]) -> dict[str, Sequence[str]]:
    """Corpora often put the genre first in a name: `bc/cctv/00/cctv_0005`, `XY_news_nasa`."""
    columns = zip(*(re.split("[/_]", name)[:-1] for name in names), strict=False)
    words = next((column for column in columns if len(set(column)) > 1), ())
    grouped = all(map(str.isalpha, words)) and len(words) >= 2 * len(set(words))
    return {PREFIX: words} if grouped else {}
