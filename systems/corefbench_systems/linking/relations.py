"""The features of a pair of mentions, packed into 16 bits an arc."""

import numpy as np
from numpy.typing import NDArray

from corefbench_systems.jit import compiled, compiled_entry

MENTION = np.dtype(
    [
        (field, np.int64)
        for field in (
            "start",
            "end",
            "head_start",
            "head_end",
            "sentence",
            "speaker",
            "name_class",  # 0 unless it is a name
            "initials",  # the word that would abbreviate the name
        )
    ]
)
"""Positions index the words of all the documents, one after another."""
PERSON_NAME, OTHER_NAME = 1, 2

FLAGS = (
    "exact match",
    "head match",
    "same speaker",
    "alias",
    "embedding",
    "new modifier",
    "string contained",
    "head contained",
)
"""One for each of the low bits. The two distances take four bits each above them."""
SENTENCE_SHIFT, TOKEN_SHIFT, DISTANCE_MASK = 8, 12, 15
MAX_SENTENCES, MAX_TOKENS = 5, 10

Words = NDArray[np.int64]


@compiled_entry
def relate(
    mentions: NDArray[np.void],
    words: Words,
    content: NDArray[np.bool_],
    bounds: NDArray[np.int64],
    relations: NDArray[np.uint16],
) -> None:
    """Fill in the `relations` of each arc, in the order of `Arcs.bounds`.

    `words` are equal where the lower-cased tokens are, and `content` is false on function words.
    """
    for i in range(len(mentions)):
        a = mentions[i]
        a_words, a_head = words[a["start"] : a["end"]], words[a["head_start"] : a["head_end"]]
        for back in range(bounds[i + 1] - bounds[i]):
            b = mentions[i - 1 - back]
            b_words, b_head = words[b["start"] : b["end"]], words[b["head_start"] : b["head_end"]]
            contained, head_contained = _nested(a_words, b_words), _nested(a_head, b_head)
            head_match = head_contained and len(a_head) == len(b_head)
            flags = (
                contained and len(a_words) == len(b_words),
                head_match,
                a["speaker"] == b["speaker"],
                not head_match and _alias(a, a_head, b, b_head),
                a["end"] <= b["end"],
                _new_modifier(a, b, words, content),
                contained,
                head_contained,
            )
            bits = min(a["sentence"] - b["sentence"], MAX_SENTENCES) << SENTENCE_SHIFT
            bits |= min(max(a["start"] - b["end"] + 1, 0), MAX_TOKENS) << TOKEN_SHIFT
            for bit, flag in enumerate(flags):
                bits |= int(flag) << bit
            relations[bounds[i] + back] = bits


@compiled
def _nested(a: Words, b: Words) -> bool:
    """Whether the shorter is a run of the longer."""
    short, long = (a, b) if len(a) <= len(b) else (b, a)
    for start in range(len(long) - len(short) + 1):
        matched = 0
        while matched < len(short) and long[start + matched] == short[matched]:
            matched += 1
        if matched == len(short):
            return True
    return False


@compiled
def _alias(a: np.void, a_name: Words, b: np.void, b_name: Words) -> bool:
    if a["name_class"] == 0 or a["name_class"] != b["name_class"]:
        return False
    shorter = min(len(a_name), len(b_name))
    if a["name_class"] == PERSON_NAME:
        same_first, same_last = a_name[0] == b_name[0], a_name[-1] == b_name[-1]
        return bool(same_last or (shorter == 1 and same_first))
    return bool(
        _nested(a_name[:shorter], b_name[:shorter])
        or (shorter == 1 and a["initials"] == b["initials"])
    )


@compiled
def _new_modifier(a: np.void, b: np.void, words: Words, content: NDArray[np.bool_]) -> bool:
    """Whether the anaphor `a` has a modifier that the antecedent `b` lacks."""
    for i in range(a["start"], a["end"]):
        if content[i] and not a["head_start"] <= i < a["head_end"]:
            shared = False
            for j in range(b["start"], b["end"]):
                shared |= words[j] == words[i] and not b["head_start"] <= j < b["head_end"]
            if not shared:
                return True
    return False
