"""Cort's features, hashed.

Each simple feature has a hash, and a conjunction's is the exclusive or of its parts' (tabulation
hashing). So the 200 or so features of an arc are made as they are needed and never stored.
"""

from collections.abc import Sequence
from hashlib import blake2b
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from corefbench import Document
from corefbench_systems.linking import relations
from corefbench_systems.syntax.attributes import NAME, Attributes
from corefbench_systems.syntax.lexicon import FUNCTION_WORDS
from corefbench_systems.syntax.mentions import Mention

SLOTS = 2**24
MENTION_FEATURES = (*Attributes._fields, "previous word", "next word")
"""The fine type is first."""
NEW = -1
"""The antecedent of a mention that has none. Its arc has no features, so it scores 0."""
NO_ENTITY = -1
_OPENING = frozenset(["“", "``", '"'])

Integers = NDArray[np.int64]
Slots = NDArray[np.uint32]


class Arcs(NamedTuple):
    """Every link from an anaphor to a candidate antecedent."""

    rows: Integers
    """Each mention's row in the next two. Mentions with the same features share one."""
    as_anaphor: Slots
    """It has a column for each of `MENTION_FEATURES`."""
    as_antecedent: Slots
    bounds: Integers
    """Mention i has the arcs from `bounds[i]` up to `bounds[i + 1]`, to i − 1, i − 2 and so on."""
    relations: NDArray[np.uint16]
    """For each arc."""


def hashes(feature: str, value: object) -> tuple[int, int]:
    """Two independent slots, for the two ends of an arc, that are the same in every process."""
    digest = blake2b(f"{feature}={value}".encode(errors="surrogatepass"), digest_size=8).digest()
    return int.from_bytes(digest[:4]) % SLOTS, int.from_bytes(digest[4:]) % SLOTS


def build_arcs(
    documents: Sequence[Document], found: Sequence[Sequence[Mention]], window: int
) -> Arcs:
    mentions = list(chain.from_iterable(found))
    counts = np.array([len(each) for each in found], np.int64)

    # The empty word before and after each document is the neighbour of a mention at its edge.
    vocabulary = {"": 0}
    words = np.array(
        [
            vocabulary.setdefault(token.lower(), len(vocabulary))
            for document in documents
            for token in ("", *document.tokens, "")
        ],
        np.int64,
    )
    lengths = np.array([len(document.tokens) + 2 for document in documents], np.int64)
    table = _table(mentions, np.repeat(np.cumsum(lengths) - lengths + 1, counts))
    table["speaker"] = [s for pair in zip(documents, found, strict=True) for s in _speakers(*pair)]

    kinds: dict[Attributes, int] = {}
    kind = np.array([kinds.setdefault(m.attributes, len(kinds)) for m in mentions], np.int64)
    abbreviations: dict[str, int] = {}
    initials = [abbreviations.setdefault(_initials(k.head), len(abbreviations)) for k in kinds]
    table["initials"] = np.array(initials, np.int64)[kind]
    table["name_class"] = np.array([_name_class(k) for k in kinds], np.int64)[kind]

    before, after = words[table["start"] - 1], words[table["end"]]
    _, neighbours = np.unique(before * len(vocabulary) + after, return_inverse=True)
    _, firsts, rows = np.unique(
        neighbours * len(kinds) + kind, return_index=True, return_inverse=True
    )
    columns = [
        _column(name, [getattr(k, name) for k in kinds])[kind[firsts]]
        for name in Attributes._fields
    ]
    columns.append(_column("previous word", list(vocabulary))[before[firsts]])
    columns.append(_column("next word", list(vocabulary))[after[firsts]])
    as_anaphor, as_antecedent = np.stack(columns).T.copy()

    earlier = np.arange(len(mentions)) - np.repeat(np.cumsum(counts) - counts, counts)
    bounds = np.concatenate([[0], np.cumsum(np.minimum(earlier, min(window, len(mentions))))])
    content = np.array([word not in FUNCTION_WORDS for word in vocabulary])[words]
    related = np.empty(bounds[-1], np.uint16)
    relations.relate(table, words, content, bounds, related)
    return Arcs(rows, as_anaphor, as_antecedent, bounds, related)


def _column(feature: str, values: Sequence[object]) -> Slots:
    hashed = {value: hashes(feature, value) for value in set(values)}
    return np.array([hashed[value] for value in values], np.uint32).reshape(-1, 2)


def _table(mentions: Sequence[Mention], offsets: Integers) -> NDArray[np.void]:
    table = np.zeros(len(mentions), relations.MENTION)
    table["start"] = offsets + [mention.span.start for mention in mentions]
    table["end"] = offsets + [mention.span.end for mention in mentions]
    table["head_start"] = offsets + [mention.head_words.start for mention in mentions]
    table["head_end"] = offsets + [mention.head_words.end for mention in mentions]
    table["sentence"] = [mention.sentence for mention in mentions]
    return table


def _speakers(document: Document, mentions: Sequence[Mention]) -> list[int]:
    """0 for the narrator, and a number for each quotation, since documents name no speakers."""
    if _OPENING.isdisjoint(document.tokens):
        return [0] * len(mentions)
    speakers, quotations, quoted = [], 0, False
    for token in document.tokens:
        if token in _OPENING and not (quoted and token == '"'):
            quotations, quoted = quotations + 1, True
        elif token in ("”", "''", '"'):
            quoted = False
        speakers.append(quotations if quoted else 0)
    return [speakers[mention.head] for mention in mentions]


def _initials(name: str) -> str:
    """The same for "united nations", "u.n." and "un"."""
    words = name.split()
    return "".join(word[0] for word in words) if len(words) > 1 else name.replace(".", "")


def _name_class(attributes: Attributes) -> int:
    if attributes.fine_type != NAME:
        return 0
    is_person = attributes.semantic_class in ("person", "unknown")
    return relations.PERSON_NAME if is_person else relations.OTHER_NAME
