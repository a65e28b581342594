"""Tell which of a CoNLL document's columns hold its words and its brackets."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from operator import ne

from corefbench.errors import CorefbenchError
from corefbench.formats import brackets

NO_MARK = frozenset(["", "-", "_"])
NUMBERED = re.compile(r"(?=[^()]*[()])[()|\d]*\d[()|\d]*")
"""Brackets with numbers for ids, which no other column has."""
# A parse bit, a named entity or an argument. It comes last when the chains' column is empty.
_STARRED = re.compile(r"(?:\([^()*]*+)*+\*\)*")
_ENTITY = re.compile(r"\([A-Z_]+\)")
_NEGATIVE = re.compile(r"-\d+")
_WORD = re.compile(r"[\W_]*+[^\W\d_]\D*")
_DIGIT = re.compile(r"\d")
_SAMPLE = 20
"""How many rows it takes to tell which columns count the words."""


@dataclass(frozen=True)
class Rows:
    """The token lines of one document."""

    file: str
    cells: list[list[str]]
    lines: list[int]
    starts: list[int]
    """The rows that follow a blank line."""
    tabbed: set[int]
    """The rows that end in a tab, and so perhaps in an empty column."""

    def where(self, row: int) -> str:
        return f"{self.file}:{self.lines[row]}"


def is_mark(cell: str) -> bool:
    return cell in NO_MARK or brackets.parse(cell) is not None


def word_columns(rows: Sequence[Sequence[str]]) -> list[int]:
    """The column that most likely has the words, and then any that leave it in doubt."""
    usual = _after_the_numbers(rows[:_SAMPLE])
    sample = rows[: 10 * _SAMPLE]
    width = min(map(len, sample), default=0)
    if len(sample) < 3 or usual >= width:
        return [usual]

    def wordy(columns: range) -> list[int]:
        return [c for c in columns if _are_words([row[c] for row in sample])]

    if earlier := wordy(range(usual)):
        return earlier + wordy(range(usual, usual + 1))
    cells = {row[usual].strip() for row in sample}
    counts = all(_DIGIT.search(cell) for cell in cells)
    names = usual == 0 and len(cells) == 1 and not cells <= NO_MARK
    if (counts or names) and (later := wordy(range(usual + 1, width - 1))):
        return later
    return [usual]


def _after_the_numbers(rows: Sequence[Sequence[str]]) -> int:
    """The word follows its number, which stands in one of the first three columns."""

    def numbered(column: int) -> bool:
        votes = sum(len(row) > column + 1 and row[column].strip().isdigit() for row in rows)
        return 2 * votes > len(rows)

    if numbered(2):
        return 3
    if numbered(0):
        return 2 if numbered(1) and min(map(len, rows)) > 3 else 1
    return 2 if numbered(1) else 0


def _are_words(cells: Sequence[str]) -> bool:
    """Unlike a document's name, words change from row to row, and unlike ids they lack digits."""
    if 2 * sum(map(ne, cells, cells[1:])) < len(cells):
        return False
    return 2 * sum(map(bool, map(_WORD.fullmatch, cells))) > len(cells)


def chain_cells(rows: Rows, word: int) -> dict[int, str]:
    """The last cell of each row that may have a mark. A mark in another place is refused."""
    cells = {
        index: row[-1].strip()
        for index, row in enumerate(rows.cells)
        if row[-1] not in NO_MARK and len(row) > word + 1
    }
    starred = {index for index, cell in cells.items() if "*" in cell and _STARRED.fullmatch(cell)}
    others = {
        index
        for index, cell in cells.items()
        if index in starred or not brackets.parse(cell) or (starred and _ENTITY.fullmatch(cell))
    }
    _check_nothing_follows(rows, word)
    widths = [len(rows.cells[index]) for index in cells.keys() - others]
    narrowest, widest = min(widths, default=0), max(widths, default=0)
    longest = max(map(len, rows.cells), default=0)
    for index in others:
        cell, width = cells[index], len(rows.cells[index])
        if cell in NO_MARK or index in starred or _ENTITY.fullmatch(cell):
            del cells[index]
        elif "(" not in cell and ")" not in cell:
            # The cell belongs to an earlier column only if the row stops before the brackets'.
            short = index in rows.tabbed or (width < longest and not cell.isdigit())
            limit = narrowest if _NEGATIVE.fullmatch(cell) else widest or longest + 1
            if short and width < limit:
                del cells[index]
    return cells


def not_brackets(where: str, cell: str) -> CorefbenchError:
    cause = f"; a spreadsheet turns ({cell[1:61]}) into this" if _NEGATIVE.fullmatch(cell) else ""
    return CorefbenchError(
        f"{where}: the last column is {cell[:60]!r}, not brackets such as (1|(2), or - for none"
        f"{cause}"
    )


def _check_nothing_follows(rows: Rows, word: int) -> None:
    """A cell after the brackets would hide them, unless the whole sentence has that column."""
    edges = [*rows.starts, len(rows.cells)]
    narrowest: dict[int, int] = {}
    for index, row in enumerate(rows.cells):
        if len(row) > word + 2 and row[-2] not in NO_MARK and NUMBERED.fullmatch(row[-2]):
            sentence = bisect_right(edges, index)
            if sentence not in narrowest:
                narrowest[sentence] = min(
                    map(len, rows.cells[edges[sentence - 1] : edges[sentence]])
                )
            if len(row) > narrowest[sentence]:
                raise CorefbenchError(
                    f"{rows.where(index)}: {row[-1][:60]!r} follows the brackets {row[-2][:60]},"
                    " which must be the last column"
                )
