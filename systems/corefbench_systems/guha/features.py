"""The features of pairs of mentions, hashed.

A mention's words are features of every pair that it is in, so they are stored once a mention.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import get_args

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from corefbench_systems.guha.options import GuhaOptions
from corefbench_systems.linking import relations
from corefbench_systems.linking.corpus import Encoded
from corefbench_systems.linking.features import SLOTS, Integers, hashes
from corefbench_systems.syntax.attributes import NAME
from corefbench_systems.syntax.lexicon import PRONOUNS, Gender
from corefbench_systems.syntax.mentions import tags_of
from corefbench_systems.syntax.vectors import WIDTH, vectors_of

Floats = NDArray[np.float64]

TYPES = (NAME, "definite", "indefinite", *PRONOUNS)
GENDERS = get_args(Gender)
TOKEN_BINS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 256, 512)
COSINE_BINS = (0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.999)
"""Each value is where a bin starts."""
MATCHES = ("exact match", "head match", "string contained", "embedding")
CHUNK = 10_000
"""How many pairs of vectors are in memory at once."""


@dataclass(frozen=True, eq=False)
class Pairs:
    """A matrix with a row for each arc and a column for each weight, as the sum of three parts."""

    parts: tuple[csr_array, ...]
    rows: tuple[Integers, ...]
    """For each part, the row that each arc takes from it."""

    def times(self, weights: Floats) -> Floats:
        pairs = zip(self.parts, self.rows, strict=True)
        return np.asarray(sum((part @ weights)[rows] for part, rows in pairs))

    def gradient(self, errors: Floats) -> Floats:
        pairs = zip(self.parts, self.rows, strict=True)
        return np.asarray(sum(np.bincount(r, errors, part.shape[0]) @ part for part, r in pairs))

    def slots(self) -> Integers:
        return np.unique(np.concatenate([part.indices for part in self.parts]))

    def only(self, slots: Integers) -> "Pairs":
        return Pairs(tuple(part[:, slots] for part in self.parts), self.rows)


def build_pairs(encoded: Encoded, options: GuhaOptions) -> Pairs:
    """It has a column for every slot."""
    words = list(_words(encoded, options.context))
    codes = np.stack(list(_codes(encoded, options.features)))
    # Few arcs differ in their codes, so each distinct set of codes is described once.
    _, first, kinds = np.unique(
        np.ravel_multi_index(tuple(codes), codes.max(axis=1, initial=0) + 1),
        return_index=True,
        return_inverse=True,
    )
    described = [_describe(*each) for each in codes[:, first].T.tolist()]
    parts = _matrix("anaphor", words), _matrix("antecedent", words), _matrix("pair", described)
    return Pairs(parts, (*encoded.ends, kinds))


def _words(encoded: Encoded, context: int) -> Iterator[set[str]]:
    for document, mentions in zip(encoded.documents, encoded.mentions, strict=True):
        pairs = zip(document.tokens, tags_of(document), strict=True)
        words = [f"{token.lower()} {tag}" for token, tag in pairs]
        for start, end in (mention.span for mention in mentions):
            yield {
                *(f"in {word}" for word in words[start:end]),
                *(f"before {word}" for word in words[max(start - context, 0) : start]),
                *(f"after {word}" for word in words[end : end + context]),
            }


def _codes(encoded: Encoded, features: str) -> Iterator[Integers]:
    """The arguments of `_describe`, each for every arc."""
    anaphors, antecedents = encoded.ends
    mentions = [mention for each in encoded.mentions for mention in each]
    starts, ends = np.array([m.span for m in mentions], np.int64).reshape(-1, 2).T
    bits = encoded.arcs.relations.astype(np.int64)
    yield np.digitize(starts[anaphors] - ends[antecedents], TOKEN_BINS)
    yield bits >> relations.SENTENCE_SHIFT & relations.DISTANCE_MASK
    yield np.digitize(_cosines(encoded), COSINE_BINS)
    if features != "paper":
        yield bits & sum(1 << relations.FLAGS.index(match) for match in MATCHES)
    if features == "types":
        types = np.array([TYPES.index(m.attributes.fine_type) for m in mentions], np.int64)
        yield types[anaphors] * len(TYPES) + types[antecedents]
        genders = np.array([GENDERS.index(m.attributes.gender) for m in mentions], np.int64)
        yield genders[anaphors] * len(GENDERS) + genders[antecedents]


def _describe(
    tokens: int,
    sentences: int,
    cosine: int,
    matches: int = 0,
    types: int | None = None,
    genders: int = 0,
) -> set[str]:
    features = {"bias", f"tokens={tokens}", f"sentences={sentences}", f"cosine={cosine}"}
    features |= {flag for bit, flag in enumerate(relations.FLAGS) if matches >> bit & 1}
    if types is not None:
        features.add(f"genders={genders}")
        features |= {f"{feature}, types={types}" for feature in features}
    return features


def _cosines(encoded: Encoded) -> Floats:
    """Between the mean word vectors of each arc's mentions; 0 if one has no known word."""
    texts: dict[tuple[str, ...], int] = {}
    numbers = np.array(
        [
            texts.setdefault(document.tokens[slice(*mention.span)], len(texts))
            for document, mentions in zip(encoded.documents, encoded.mentions, strict=True)
            for mention in mentions
        ],
        np.int64,
    )
    vectors = np.array([vectors_of(text).sum(axis=0) for text in texts]).reshape(-1, WIDTH)
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    vectors /= np.where(lengths > 0, lengths, 1)
    anaphors, antecedents = (numbers[end] for end in encoded.ends)
    distinct, places = np.unique(anaphors * len(texts) + antecedents, return_inverse=True)
    cosines = np.empty(len(distinct))
    for start in range(0, len(distinct), CHUNK):
        a, b = np.divmod(distinct[start : start + CHUNK], len(texts))
        cosines[start : start + CHUNK] = np.einsum("ij,ij->i", vectors[a], vectors[b])
    return cosines[places]


def _matrix(role: str, rows: Sequence[set[str]]) -> csr_array:
    slot = cache(lambda feature: hashes(role, feature)[0])
    slots = np.array([s for row in rows for s in sorted(map(slot, row))], np.int64)
    bounds = np.cumsum([0, *map(len, rows)])
    return csr_array((np.ones(len(slots)), slots, bounds), shape=(len(rows), SLOTS))
