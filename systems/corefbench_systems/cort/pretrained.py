"""cort-like-pre's weights. To rebuild them: python -m corefbench_systems.cort.pretrained [FILE]"""

import sys
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import corefbench
from corefbench_systems.cort.options import PRETRAINED, CortOptions
from corefbench_systems.cort.ranker import Ranker, train_ranker
from corefbench_systems.linking import choice, features
from corefbench_systems.linking.corpus import Encoder
from corefbench_systems.linking.mention_filter import MentionFilter
from corefbench_systems.syntax.attributes import NAME

OPTIONS = CortOptions()
NAME_BONUS = 50
"""For an arc between "he" or "she" and a name. In fiction a pronoun mostly follows another, so
the learner alone leaves too many chains of pronouns without a name in other kinds of text."""


def build() -> Ranker:
    # Whole books are few, and seldom show the ranker a person's first mention.
    train = corefbench.load_dataset("litbank-passages", "train")
    ranker = train_ranker(train, OPTIONS, seed=0, progress=lambda share: None)
    for pronoun in ("he", "she"):
        a, b = features.hashes("fine_type", pronoun), features.hashes("fine_type", NAME)
        ranker.weights[[a[0] ^ b[1], b[0] ^ a[1]]] += NAME_BONUS
    return ranker


def save(ranker: Ranker, path: Path) -> None:
    """Each table as the gaps between the slots that it uses, and their weights in 16 bits."""
    assert ranker.encoder.mention_filter
    arrays: dict[str, Any] = {}
    for name, weights in (
        ("ranker", ranker.weights),
        ("filter", ranker.encoder.mention_filter.weights),
    ):
        slots = np.flatnonzero(weights)
        arrays[f"{name}_gaps"] = np.diff(slots, prepend=0).astype(np.uint32)
        arrays[f"{name}_weights"] = weights[slots].astype(np.float16)
    with path.open("wb") as file:
        np.savez_compressed(file, **arrays)


@cache
def load(path: Path) -> Ranker:
    with np.load(path, allow_pickle=False) as arrays:

        def table(name: str, size: int) -> NDArray[np.float32]:
            weights = np.zeros(size, np.float32)
            weights[np.cumsum(arrays[f"{name}_gaps"])] = arrays[f"{name}_weights"]
            return weights

        mention_filter = MentionFilter(table("filter", choice.SLOTS))
        encoder = Encoder(OPTIONS.locatives, OPTIONS.window, mention_filter)
        return Ranker(encoder, table("ranker", features.SLOTS))


if __name__ == "__main__":
    save(build(), Path(sys.argv[1]) if sys.argv[1:] else PRETRAINED)
