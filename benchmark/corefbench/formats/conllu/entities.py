"""CorefUD's `Entity=` brackets, which can give a mention a head, gaps and empty nodes."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from math import ceil, floor

from corefbench.data.documents import Span
from corefbench.data.mentions import Extent, Word, Zero, extent_of
from corefbench.errors import CorefbenchError
from corefbench.formats import brackets
from corefbench.formats.file_document import MAX_WORDS, check_size

FIELDS = ("eid", "etype", "head", "other")
_TYPE_AND_NUMBER = re.compile(r"[^\d-]+-\d+(?:-|$)")
_NUMBERED_ID = re.compile(r"[^\d-]*\d")
_PART = re.compile(r"(.*)\[(\d{1,4})/(\d{1,4})\]")


def read_entities(
    values: Sequence[tuple[Word, int, str]],
    fields: Sequence[str] | None,
    nodes: Sequence[Zero],
    file: str,
) -> tuple[list[list[Extent]], dict[Extent, Word]]:
    """A document's chains and heads, from the position, the line and the value of each `Entity=`.

    `fields` names the parts of a label, if the file does. `nodes` has the empty nodes' positions
    in order.
    """
    chains: dict[str, list[Extent]] = {}
    heads: dict[Extent, Word] = {}
    # By id: the first word, the head and the line of each open mention, or its parts so far.
    waiting: dict[str, list[tuple[Word, str, int]]] = {}
    gapped: dict[str, list[tuple[list[tuple[Word, Word]], str, int]]] = {}
    id_and_head = _label_reader(fields or _unstated_fields(values, file))
    words = 0
    for position, line, value in values:
        marks = brackets.parse(value)
        if not marks:
            raise CorefbenchError(
                f"{file}:{line}: Entity={value[:60]} is not brackets such as (e1)"
            )
        for opens, label, closes in marks:
            id, head = (label, "") if not opens and waiting.get(label) else id_and_head(label)
            part = _PART.fullmatch(id) if id[-1] == "]" else None
            entity = part[1] if part else id
            if opens:
                chains.setdefault(entity, [])
                waiting.setdefault(id, []).append((position, head, line))
            if not closes:
                continue
            if not waiting.get(id):
                raise brackets.never_opened(f"{file}:{line}", id)
            first, head, opened = waiting[id].pop()
            pieces = [(first, position)]
            if part:
                number, total = int(part[2]), int(part[3])
                if number > 1:
                    if not gapped.get(id):
                        raise CorefbenchError(
                            f"{file}:{opened}: {id} comes without part {number - 1}"
                        )
                    earlier, earlier_head, _ = gapped[id].pop()
                    pieces, head = earlier + pieces, head or earlier_head
                if number < total:
                    following = f"{entity}[{number + 1}/{total}]"
                    gapped.setdefault(following, []).append((pieces, head, opened))
                    continue
            mention, in_order = _mention(pieces, nodes)
            words += len(in_order)
            if words > MAX_WORDS:
                check_size(f"{file}:{line}", "words in mentions", words, MAX_WORDS)
            chains[entity].append(mention)
            if head:
                heads.setdefault(mention, _head(in_order, head, file, opened))
    for id, unclosed in waiting.items():
        if unclosed:
            raise brackets.never_closed(f"{file}:{unclosed[0][2]}", id)
    for id, unfinished in gapped.items():
        if unfinished:
            raise CorefbenchError(
                f"{file}:{unfinished[0][2]}: the mention's next part, {id}, never comes"
            )
    return list(chains.values()), heads


def _unstated_fields(values: Sequence[tuple[Word, int, str]], file: str) -> Sequence[str]:
    """CorefUD's, unless the labels start with a type, as GUM's `(person-1)` did up to 2.7."""
    labels = [
        (line, label)
        for _, line, value in values
        for opens, label, _ in brackets.parse(value) or ()
        if opens and "-" in label
    ]
    if labels and all(_TYPE_AND_NUMBER.match(label) for _, label in labels):
        return "etype", "GRP"
    for line, label in labels:
        if not _NUMBERED_ID.match(label):
            raise CorefbenchError(
                f"{file}:{line}: cannot tell which part of ({label[:60]} names its entity; list the"
                " parts in a line such as # global.Entity = eid-etype-head"
            )
    return FIELDS


def _label_reader(fields: Sequence[str]) -> Callable[[str], tuple[str, str]]:
    """A function from a bracket's label to its entity's id and its head."""
    places = {name: place for place, name in enumerate(fields)}
    eid, group, head = (places.get(name, -1) for name in ("eid", "GRP", "head"))
    # A field that a label or the file leaves out is then empty.
    padding = "-" * len(fields)

    def read(label: str) -> tuple[str, str]:
        values = (label + padding).split("-")
        return values[eid] or values[group] or label, values[head]

    return read


def _mention(
    pieces: Sequence[tuple[Word, Word]], nodes: Sequence[Zero]
) -> tuple[Extent, Sequence[Word]]:
    """The mention, and its words in order."""
    first, last = pieces[0]
    if len(pieces) == 1 and bisect_left(nodes, first) == bisect_right(nodes, last):
        start, end = int(first), int(last) + 1
        return Span(start, end), range(start, end)
    words: set[Word] = {
        n for a, b in pieces for n in nodes[bisect_left(nodes, a) : bisect_right(nodes, b)]
    }
    words.update(*(range(ceil(a), floor(b) + 1) for a, b in pieces))
    return extent_of(words), sorted(words)


def _head(words: Sequence[Word], head: str, file: str, line: int) -> Word:
    if not (head.isdecimal() and len(head) < 9 and 1 <= (place := int(head)) <= len(words)):
        raise CorefbenchError(
            f"{file}:{line}: the head is {head[:60]!r}, but the mention's words are 1 to"
            f" {len(words)}"
        )
    return words[place - 1]
