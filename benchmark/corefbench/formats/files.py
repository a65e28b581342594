"""Make a dataset's entries from a user's file, whatever its format."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from os import PathLike
from pathlib import Path

from corefbench.data.annotation import Annotated
from corefbench.data.documents import Chain, Document, Span
from corefbench.data.items import annotate
from corefbench.data.marked import NO_WORD, Marked, Mention
from corefbench.errors import CorefbenchError
from corefbench.formats import babi, conll, conllu, gap, jsonl
from corefbench.formats.chains import (
    WITH_CHAINS,
    other_format,
    parse_marked,
    read_responses,
)
from corefbench.formats.reading import AS_WRITTEN, Reading
from corefbench.formats.repeats import keep_first
from corefbench.formats.textfile import read_text
from corefbench.formats.tokenise import tokenise
from corefbench.metrics import without_repeats

WRITERS: dict[str, Callable[[Iterable[Annotated]], Iterator[str]]] = {
    "conll": conll.write,
    "conllu": conllu.write,
    "jsonl": jsonl.write,
    "babi": babi.write,
}
_CLOSING = frozenset([")", "]", "”", "’", "''"])

_log = logging.getLogger("corefbench")


def read_file(path: str | PathLike[str], word_column: int | None = None) -> list[Annotated]:
    """The documents of a CoNLL-2012, CoNLL-U, jsonlines, GAP or bAbI file.

    `word_column`, counted from 1, says where a CoNLL-2012 file has its words.
    """
    path = Path(path)
    text = read_text(path)
    documents = parse_marked(text, str(path), Reading(word_column=word_column))
    if documents is None:
        for format in (gap, babi):
            if format.recognise(text):
                entries: list[Annotated] = format.read(text, str(path))
                return entries
        raise other_format(path, text, f"{WITH_CHAINS}, nor GAP's TSV or bAbI stories")
    documents = _as_spans(documents)
    kept = map(_spans, keep_first(documents))
    return list(
        map(_annotated, documents, kept, _ids(documents, Path(path.name.removesuffix(".gz")).stem))
    )


def read_response(
    path: str | PathLike[str],
    entries: Sequence[Annotated],
    needed: int | None = None,
    reading: Reading = AS_WRITTEN,
) -> list[list[Chain] | None]:
    """A system's chains for each of the first `needed` documents, or None where it lacks one."""
    gold = ((entry.document, entry.chains) for entry in entries)
    keys = [Marked(f"the dataset's {d.id!r}", 0, d.id, d.tokens, c, text=d.text) for d, c in gold]
    found = read_responses(Path(path), keys, needed, reading)
    plain = iter(_as_spans([response for response in found if response is not None]))
    return [None if response is None else _spans(next(plain)) for response in found]


def _as_spans(documents: Sequence[Marked]) -> list[Marked]:
    """Systems see spans of tokens, so a zero goes and a mention with gaps keeps one part."""
    plain, changed = [], []
    for document in documents:
        spans: dict[Mention, Span | None] = {}
        for mention in (m for chain in document.chains for m in chain):
            if isinstance(mention, Span):
                spans[mention] = mention
                continue
            words = {int(word) for word in mention if not word % 1}
            head = document.heads.get(mention, -1)
            spans[mention] = span = _run(words, int(head) if head in words else None)
            if span is None or span.end - span.start < len(words):
                changed.append(document.where_is(int(min(mention))))
        chains = [[span for m in chain if (span := spans[m])] for chain in document.chains]
        plain.append(replace(document, chains=chains))
    if changed:
        _log.warning(
            "%s: a zero mention is left out, and a discontinuous one keeps the part with its head"
            " (%d in all)",
            *(changed[0], len(changed)),
        )
    return plain


def _run(words: set[int], head: int | None) -> Span | None:
    if not words:
        return None
    start = end = min(words) if head is None else head
    while start - 1 in words:
        start -= 1
    while end in words:
        end += 1
    return Span(start, end)


def _spans(document: Marked) -> list[Chain]:
    chains = without_repeats(document.chains)
    return [tuple(sorted(m for m in chain if isinstance(m, Span))) for chain in chains]


def _ids(documents: Sequence[Marked], stem: str) -> list[str]:
    """A document without a name takes the file's, and a second `name` becomes `name#2`."""
    taken = {document.name for document in documents}
    last: dict[str, int] = {}
    ids = []
    for document in documents:
        id = name = document.name or stem
        if name in last or (not document.name and name in taken):
            while id in taken or id == name:
                last[name] = last.get(name, 1) + 1
                id = f"{name}#{last[name]}"
        last.setdefault(name, 1)
        ids.append(id)
    return ids


def _annotated(marked: Marked, chains: Sequence[Chain], id: str) -> Annotated:
    tokens = marked.tokens or ()
    if chains and set(tokens) == {NO_WORD}:
        raise CorefbenchError(
            f"{marked.where}: the document has no words, so it can only be scored;"
            " if it has them, name their column with --word-column"
        )
    starts = marked.sentence_starts
    if starts is None:
        starts = _sentence_starts(tokens, chains)
    sentences = [tokens[a:b] for a, b in pairwise([*starts, len(tokens)])]
    document = Document.from_sentences(id, sentences, marked.text)
    if marked.note is None:
        return annotate(document, chains)
    line, note = marked.note
    where = f"{marked.file}:{line}"
    entry, has_questions = jsonl.restore(note, where, document)
    if id != marked.name or not entry.document.id:
        document = replace(entry.document, id=id)
        examples = (
            e._replace(question=replace(e.question, document=document)) for e in entry.examples
        )
        entry = replace(entry, document=document, examples=tuple(examples))
    if not has_questions:
        return annotate(entry.document, chains)
    # In jsonlines the note is the document's own line. Elsewhere it may have been left behind.
    if line != marked.line and _edges(entry.chains) != _edges(marked.chains):
        raise CorefbenchError(f"{where}: the chains no longer fit this comment; delete it")
    return entry


def _edges(chains: Iterable[Iterable[Mention]]) -> set[tuple[tuple[float, ...], ...]]:
    """All that brackets can tell about chains: where each one's mentions start and end."""
    return {tuple(tuple(sorted(side)) for side in zip(*c, strict=True)) for c in chains if c}


def _sentence_starts(tokens: Sequence[str], chains: Sequence[Chain]) -> list[int]:
    """Split by rule, at the edges of tokens and outside mentions."""
    # The splitter reads raw text, where closing marks touch the word before them.
    pieces, quoted = [], False
    for token in tokens:
        closes = token in _CLOSING or (token == '"' and quoted)
        quoted ^= token == '"'
        pieces.append(token if closes else f" {token}")
    ends = accumulate(map(len, pieces))
    index_at = {end - len(tokens[index]): index for index, end in enumerate(ends)}
    split = tokenise("", "".join(pieces))
    inside = {index for chain in chains for a, b in chain for index in range(a + 1, b)}
    starts = {index_at.get(split.offsets[start], 0) for start in split.sentence_starts}
    return sorted((starts | {0}) - inside)
