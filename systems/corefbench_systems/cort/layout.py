"""An order of the slots in which a feature's crossings with the fine types lie close together.

Training waits for memory, since nearly every weight that it reads is in another page of a large
table. A crossing is an exclusive or, so any renumbering that is linear in the bits keeps every
feature and every collision. This one turns the commonest types' hashes into the lowest bits.
"""

from dataclasses import dataclass

import numpy as np

from corefbench_systems.linking.features import SLOTS, Slots

PAGE_BITS = 10
"""A page of 4 KiB holds 2¹⁰ weights."""
HALF_BITS = SLOTS.bit_length() // 2


@dataclass(frozen=True)
class Layout:
    hashes: tuple[int, ...]
    """Step n exchanges `hashes[n]`, as the earlier steps left it, with bit n."""

    @classmethod
    def for_types(cls, types: Slots) -> "Layout":
        distinct, counts = np.unique(types, return_counts=True)
        layout = cls(())
        for commonest in distinct[np.argsort(-counts)]:
            moved, bit = int(layout.placed(np.array([commonest]))[0]), len(layout.hashes)
            if bit < PAGE_BITS and moved >> bit:
                layout = cls((*layout.hashes, moved))
        return layout

    def placed(self, slots: Slots) -> Slots:
        # It is linear, so tables for the two halves of a slot's bits say all.
        low = np.arange(1 << HALF_BITS, dtype=np.uint32)
        halves = np.stack([low, low << HALF_BITS])
        for bit, value in enumerate(self.hashes):
            halves = _exchanged(halves, value, bit)
        return np.asarray(halves[0][slots % (1 << HALF_BITS)] ^ halves[1][slots >> HALF_BITS])

    def original(self, places: Slots) -> Slots:
        for bit, value in reversed(list(enumerate(self.hashes))):
            places = _exchanged(places, value, bit)
        return places


def _exchanged(slots: Slots, value: int, bit: int) -> Slots:
    """A linear map that swaps `value` with one bit, keeps the bits below, and undoes itself."""
    marker = slots >> bit
    if not value >> bit & 1:
        marker = marker ^ (slots >> (value.bit_length() - 1))
    return (slots ^ (marker & 1) * (value ^ (1 << bit))).astype(np.uint32)
