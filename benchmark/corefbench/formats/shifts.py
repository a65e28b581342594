"""Notice a key and a response whose mentions are a token apart, where no flag could mend it."""

import logging
from collections.abc import Sequence

from corefbench.data.marked import Marked

_SHIFTS = {
    (0, 1): "end one token earlier",
    (1, 1): "lie one token earlier",
    (1, 2): "start one token and end two tokens earlier",
    (0, -1): "end one token later",
    (-1, -1): "lie one token later",
}
_FEWEST = 5


def warn_of_shift(pairs: Sequence[tuple[Marked, Marked]], file: str) -> None:
    """A converter may have shifted the brackets, or the key's JSON may count in another way."""
    spans = [
        tuple({span for chain in document.spans for span in chain} for document in pair)
        for pair in pairs
    ]
    size = sum(len(theirs) for _, theirs in spans)
    found = sum(len(ours & theirs) for ours, theirs in spans)
    if 3 * found > size:
        return
    shifted = {
        how: sum((a + da, b + db) in ours for ours, theirs in spans for a, b in theirs)
        for (da, db), how in _SHIFTS.items()
    }
    how = max(shifted, key=shifted.__getitem__)
    if shifted[how] >= max(3 * found, size / 2, _FEWEST):
        logging.getLogger("corefbench").warning(
            "%s: %d of its %d mentions are in the key, and %d %s than one there;"
            " check how both files count tokens",
            *(file, found, size, shifted[how], how),
        )
