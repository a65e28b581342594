"""Find where the characters of a model's copy of a text stand in the original."""

import re
import unicodedata
from difflib import SequenceMatcher

# Each Chinese or Japanese character is a unit, since those texts have no spaces.
_UNIT = re.compile(r"[^\W\u3040-\u9fff]+|\S")
_PLAIN = str.maketrans("“”„«»‘’`–—", '"""""\'\'\'--')
_SIMILAR = 0.6
_LONGEST_CHANGE = 400
"""In characters. More than that in a row is another text, not a slip in copying."""


class Alignment:
    """Words are matched first, and then the letters of those that were changed."""

    def __init__(self, original: str, copy: str) -> None:
        self._copy = copy
        self._places: dict[int, int] = {}
        """For each character of the copy that was matched, its index in the original."""
        units = [list(_UNIT.finditer(text)) for text in (original, copy)]
        words = [[_folded(unit[0]) for unit in side] for side in units]
        matcher = SequenceMatcher(None, words[0], words[1], autojunk=False)
        for kind, a, b, c, d in matcher.get_opcodes():
            there = [index for unit in units[0][a:b] for index in range(*unit.span())]
            here = [index for unit in units[1][c:d] for index in range(*unit.span())]
            if kind == "equal":
                self._places.update(zip(here, there, strict=True))
            elif kind == "replace" and max(len(here), len(there)) <= _LONGEST_CHANGE:
                self._match_letters(original, there, here)
        sizes = [max(1, sum(len(unit[0]) for unit in side)) for side in units]
        self.of_original, self.of_copy = (len(self._places) / size for size in sizes)
        """The share of each side's characters that were matched."""

    def _match_letters(self, original: str, there: list[int], here: list[int]) -> None:
        matcher = SequenceMatcher(
            None,
            _folded("".join(original[index] for index in there)),
            _folded("".join(self._copy[index] for index in here)),
            autojunk=False,
        )
        if matcher.ratio() > _SIMILAR:
            for a, c, size in matcher.get_matching_blocks():
                self._places.update(zip(here[c : c + size], there[a : a + size], strict=True))

    def place(self, start: int, end: int) -> tuple[int, int] | None:
        """A range of the copy in the original. None unless most of it is there, in one piece."""
        found = [self._places[index] for index in range(start, end) if index in self._places]
        size = sum(not character.isspace() for character in self._copy[start:end])
        if 2 * len(found) <= size or found[-1] - found[0] > 2 * (end - start) + 10:
            return None
        return found[0], found[-1] + 1


def _folded(text: str) -> str:
    """As long as the text, without its case, its accents and its style of quotes."""
    plain = text.translate(_PLAIN)
    if plain.isascii():
        return plain.lower()
    return "".join(_without_accents(character).lower()[0] for character in plain)


def _without_accents(character: str) -> str:
    letter, *marks = list(unicodedata.normalize("NFD", character))
    return letter if all(map(unicodedata.combining, marks)) else character
