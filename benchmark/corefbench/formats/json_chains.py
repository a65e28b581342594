"""Keys and responses in JSON, one document a line."""

import re
from itertools import accumulate

from corefbench.data.marked import Marked
from corefbench.errors import CorefbenchError
from corefbench.formats.jsonl import (
    OUR_KEYS,
    Line,
    check_spans,
    half_open,
    load,
    validate,
)


def recognise(text: str) -> bool:
    return bool(re.match(r"\s*(\[\s*)?{", text[:1000]))


def read(text: str, file: str, response: bool = False) -> list[Marked]:
    """In a `response`, `predicted_clusters` goes before `clusters` and `sentences` is optional."""
    documents = []
    first_column = None
    for number, line in enumerate(text.split("\n"), 1):
        if not (line := line.strip().removeprefix("\ufeff")):
            continue
        where = f"{file}:{number}"
        raw = load(line, where)
        record = validate(Line, raw, where)
        column = "predicted_clusters" if response and "predicted_clusters" in raw else "clusters"
        first_column = first_column or column
        if column != first_column:
            # Beside predictions, `clusters` is the gold, which must never be scored as one.
            raise CorefbenchError(f"{where}: predicted_clusters is on some lines but not on all")
        clusters = getattr(record, column)
        if clusters is None:
            raise CorefbenchError(f"{where}: {column} is missing")
        if record.sentences is None and not response:
            raise CorefbenchError(f"{where}: sentences is missing")
        sentences = list(filter(None, record.sentences or ()))
        tokens = None if record.sentences is None else [word for s in sentences for word in s]
        check_spans(where, column, (pair for chain in clusters for pair in chain), tokens)
        documents.append(
            Marked(
                file,
                number,
                record.doc_key or "",
                tokens,
                [half_open(chain) for chain in clusters],
                [*accumulate(map(len, sentences), initial=0)][:-1],
                note=(number, line) if any(key in raw for key in OUR_KEYS) else None,
            )
        )
    return documents
