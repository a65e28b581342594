"""CoNLL-2012 and its dialects: a token a line, with the chains' brackets in the last column."""

import re
from collections.abc import Iterable, Iterator, Sequence

from corefbench.data.annotation import Annotated
from corefbench.data.documents import Span
from corefbench.data.marked import MAX_TOKENS, NO_WORD, Marked, check_size
from corefbench.errors import CorefbenchError
from corefbench.formats import brackets

_BOUNDARY = re.compile(r"#[ \t]*(?i:(begin|end)[ \t]+document)(.*)")
_NAME = re.compile(r"\((.*)\)\s*;?\s*(?:part\s+(\d{1,9}))?|(.*?);\s*part\s+(\d{1,9})", re.I)
_NO_MARK = frozenset(["", "-", "_"])
# A parse bit, a named entity or an argument. It comes last when the chains' column is empty.
_STARRED = re.compile(r"(?:\([^()*]*+)*+\*\)*")
_ENTITY = re.compile(r"\([A-Z_]+\)")
_SAMPLE = 20
"""How many rows it takes to tell which column has the words."""


def recognise(text: str) -> bool:
    return any(_boundaries(text))


def read(text: str, file: str) -> list[Marked]:
    documents = []
    begin = None
    note = None
    position, line = 0, 1
    for boundary in _boundaries(text):
        first = line
        line += text.count("\n", position, boundary.start())
        if boundary[1].lower() == "begin":
            if begin:
                raise CorefbenchError(f"{file}:{first}: the document has no #end document line")
            begin = boundary
            note = _note(text[position : boundary.start()], first)
        elif begin:
            body = text[position : boundary.start()]
            # Counting lines refuses a document before the work of splitting it.
            rows = line - first - 1 - body.count("\n\n")
            check_size(f"{file}:{first}", "tokens", rows, MAX_TOKENS)
            lines = body.split("\n")
            documents.append(_document(lines, file, first, _name(begin[2]), note))
            begin = None
        else:
            raise CorefbenchError(f"{file}:{line}: #end document without a #begin document")
        position = boundary.end()
    if begin:
        raise CorefbenchError(f"{file}:{line}: no #end document follows; is the file cut off?")
    for number, rest in enumerate(text[position:].split("\n"), line):
        if rest.strip() and (rest.startswith(("#b", brackets.NOTE)) or rest[0] != "#"):
            raise CorefbenchError(
                f"{file}:{number}: text after the last #end document; is the file cut off?"
            )
    return documents


def _boundaries(text: str) -> Iterator[re.Match[str]]:
    # A pattern that starts with ^ is tried at every character, and takes ten times as long.
    for match in _BOUNDARY.finditer(text):
        if not text[text.rfind("\n", 0, match.start()) + 1 : match.start()].strip("\ufeff \t"):
            yield match


def _name(header: str) -> str:
    """Part 2 of `name` is `name_2`, as in e2e-coref. Part 0 is plain `name`."""
    match = _NAME.fullmatch(header.strip())
    if not match:
        return header.strip()
    name, part = (match[1] or match[3] or "").strip(), int(match[2] or match[4] or 0)
    return f"{name}_{part}" if part else name


def _note(between: str, first: int) -> tuple[int, str] | None:
    for number, line in enumerate(between.split("\n"), first):
        if line.startswith(brackets.NOTE):
            return number, line.removeprefix(brackets.NOTE)
    return None


def _document(
    lines: Sequence[str], file: str, first: int, name: str, note: tuple[int, str] | None
) -> Marked:
    rows: list[list[str]] = []
    numbers, starts = [], []
    after_blank = True
    for number, line in enumerate(lines, first):
        line = line.strip()
        if not line:
            after_blank = True
            continue
        row = line.split("\t")
        if len(row) < 3:
            row = line.split()
            if line[0] == "#" and not (len(row) == 2 and _is_mark(row[1])):
                continue
        if after_blank:
            starts.append(len(rows))
            after_blank = False
        rows.append(row)
        numbers.append(number)

    column = _word_column(rows[:_SAMPLE])
    for row, number in zip(rows, numbers, strict=True):
        if len(row) <= column:
            raise CorefbenchError(
                f"{file}:{number}: too few columns; the word is column {column + 1}"
            )
    tokens = [row[column].strip() or NO_WORD for row in rows]
    if all(len(row) == column + 1 and _is_mark(row[-1]) for row in rows):
        tokens, column = [NO_WORD] * len(rows), column - 1
    elif column == 0 and len(rows) > 1 and len(set(tokens)) == 1:
        # The document's name, repeated.
        tokens = [NO_WORD] * len(rows)

    cells = {
        index: row[-1].strip()
        for index, row in enumerate(rows)
        if row[-1] not in _NO_MARK and len(row) > column + 1
    }
    widest = max(map(len, rows), default=0)
    for index in _other_columns(cells):
        line, cell = lines[numbers[index] - first], cells.pop(index)
        ends_empty = line.endswith("\t") or (len(rows[index]) < widest and not cell.isdigit())
        plain = ends_empty and "(" not in cell and ")" not in cell
        if not (plain or cell in _NO_MARK or _STARRED.fullmatch(cell) or _ENTITY.fullmatch(cell)):
            raise CorefbenchError(
                f"{file}:{numbers[index]}: the last column is {cell[:60]!r},"
                " not brackets such as (1|(2), or - for none"
            )

    if column > 0 and len(starts) in (1, len(rows)):
        # Blank lines tell nothing, but word numbers may start again with each sentence.
        starts = [index for index, row in enumerate(rows) if row[column - 1] == rows[0][column - 1]]
    marks_sentences = len(starts) > 1 or column == 3
    chains = _chains(cells, file, numbers)
    return Marked(
        file, first, name, tokens, chains, starts if marks_sentences else None, numbers, note=note
    )


def _is_mark(cell: str) -> bool:
    return cell in _NO_MARK or brackets.parse(cell) is not None


def _word_column(rows: Sequence[Sequence[str]]) -> int:
    """The word follows its number, which stands in one of the first three columns."""

    def numbered(column: int) -> bool:
        votes = sum(len(row) > column + 1 and row[column].strip().isdigit() for row in rows)
        return 2 * votes > len(rows)

    if numbered(2):
        return 3
    if numbered(0):
        return 2 if numbered(1) and min(map(len, rows)) > 3 else 1
    return 2 if numbered(1) else 0


def _other_columns(cells: dict[int, str]) -> list[int]:
    """The tokens whose last cell is no chain's bracket."""
    starred = {index for index, cell in cells.items() if "*" in cell and _STARRED.fullmatch(cell)}
    return [
        index
        for index, cell in cells.items()
        if index in starred or not brackets.parse(cell) or (starred and _ENTITY.fullmatch(cell))
    ]


def _chains(cells: dict[int, str], file: str, lines: Sequence[int]) -> list[list[Span]]:
    chains: dict[str, list[Span]] = {}
    waiting: dict[str, list[int]] = {}
    for index, cell in cells.items():
        marks = brackets.parse(cell) or ()
        # The CoNLL scorer meets one-token mentions first, which decides who keeps a repeated span.
        for opens, label, closes in marks:
            if opens and closes:
                chains.setdefault(label, []).append(Span(index, index + 1))
        for opens, label, closes in marks:
            if not closes:
                chains.setdefault(label, [])
                waiting.setdefault(label, []).append(index)
            elif not opens:
                if not waiting.get(label):
                    raise brackets.never_opened(f"{file}:{lines[index]}", label)
                chains[label].append(Span(waiting[label].pop(), index + 1))
    for label, starts in waiting.items():
        if starts:
            raise brackets.never_closed(f"{file}:{lines[starts[0]]}", label)
    return list(chains.values())


def write(entries: Iterable[Annotated]) -> Iterator[str]:
    """OntoNotes' twelve columns, with tabs between them."""
    for entry in entries:
        document = entry.document
        name = brackets.cell(document.id)
        marks = brackets.marks(entry.chains, lambda number, _: str(number), str)
        # The note goes before the header: inside a document the CoNLL scorer takes it for a token.
        lines = [f"{brackets.note(entry)}#begin document ({name}); part 000"]
        for start, end in document.sentence_spans:
            for index in range(start, end):
                word = brackets.cell(document.tokens[index])
                mark = "|".join(marks.get(index, "-"))
                lines.append(f"{name}\t0\t{index - start}\t{word}\t-\t-\t-\t-\t-\t-\t*\t{mark}")
            lines.append("")
        yield "\n".join([*lines, "#end document\n"])
