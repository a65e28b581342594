"""The rows of a table with named columns, in CSV, TSV or JSON Lines."""

import csv
import io
import re
from collections.abc import Callable, Collection, Iterator
from typing import Any, NamedTuple

import orjson

from corefbench.errors import CorefbenchError

_SEPARATORS = "\t;,"
_HEAD = 20
"""How many lines may stand above the header."""
_HEAD_CHARACTERS = 1 << 18

IsHeader = Callable[[Collection[str]], bool]
"""Takes the columns' names, as `Row.cells` has them."""


class Row(NamedTuple):
    where: str
    cells: dict[str, Any]
    """By the column's name in lower case, with `_` between its words."""


class _Header(NamedTuple):
    above: int
    """How many lines stand above it."""
    separator: str
    """Empty for JSON Lines."""


def has_header(text: str, is_header: IsHeader) -> bool:
    return _header(text, is_header) is not None


def read_rows(text: str, file: str, is_header: IsHeader) -> Iterator[Row]:
    """For a text that `has_header`. Empty rows are passed over."""
    header = _header(text, is_header)
    assert header
    if not header.separator:
        yield from _objects(text, file)
        return
    (line, heading), *rows = _cells(text, file, header)
    names = list(map(_name, heading))
    if twice := [name for name in names if name and names.count(name) > 1]:
        raise CorefbenchError(f"{file}:{line}: two columns are called {twice[0]!r}")
    named = max(index for index, name in enumerate(names) if name) + 1
    for line, cells in rows:
        if not "".join(cells).strip() or cells == heading:
            continue
        if len(cells) < named or "".join(cells[len(names) :]).strip():
            raise CorefbenchError(
                f"{file}:{line}: {len(cells)} columns, but the header has {len(names)}; put a cell"
                f" that holds {header.separator!r} in double quotes"
            )
        yield Row(f"{file}:{line}", {n: c for n, c in zip(names, cells, strict=False) if n})


def _header(text: str, is_header: IsHeader) -> _Header | None:
    for index, line in enumerate(text[:_HEAD_CHARACTERS].split("\n", _HEAD)[:_HEAD]):
        if line.lstrip().startswith("{"):
            first = _object(line)
            return _Header(index, "") if first and is_header(first) else None
        for separator in _SEPARATORS:
            if is_header([_name(cell) for cell in line[:5000].split(separator)]):
                return _Header(index, separator)
    return None


def _cells(text: str, file: str, header: _Header) -> list[tuple[int, list[str]]]:
    """Each row from the header on, with the line that it starts in."""
    table = text.split("\n", header.above)[-1]
    # A cell may be a whole contract.
    csv.field_size_limit(max(csv.field_size_limit(), len(table)))
    reader = csv.reader(
        io.StringIO(table),
        delimiter=header.separator,
        skipinitialspace=True,
        strict=True,
    )
    rows, line = [], header.above + 1
    try:
        for cells in reader:
            rows.append((line, cells))
            line = header.above + reader.line_num + 1
    except csv.Error as error:
        if header.separator != "\t":
            raise CorefbenchError(f"{file}:{line}: the row cannot be read: {error}") from None
        # Most TSV has no quoting, so a text may open with a quotation mark.
        return list(enumerate((row.split("\t") for row in table.split("\n")), header.above + 1))
    return rows


def _objects(text: str, file: str) -> Iterator[Row]:
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            if (cells := _object(line)) is None:
                raise CorefbenchError(f"{file}:{number}: not a whole JSON object on one line")
            yield Row(f"{file}:{number}", cells)


def _object(line: str) -> dict[str, Any] | None:
    try:
        raw = orjson.loads(line)
    except orjson.JSONDecodeError:
        return None
    return {_name(name): value for name, value in raw.items()} if isinstance(raw, dict) else None


def _name(heading: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", heading.lower()))
