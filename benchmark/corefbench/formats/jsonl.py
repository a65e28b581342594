"""One document a line, in e2e-coref's layout (inclusive span ends), with keys of our own.

It holds everything about a document, so run folders keep their test data in it.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import Any, TypeVar

import orjson
import pydantic

from corefbench.data.annotation import Annotated, Example, Gold
from corefbench.data.documents import Chain, Document, Question, Span
from corefbench.data.marked import Marked
from corefbench.errors import CorefbenchError, first_fault

_Pair = tuple[int, int]
_OURS = ("text", "complete", "questions")


class _Line(pydantic.BaseModel, defer_build=True, coerce_numbers_to_str=True):
    doc_key: str | None = None
    sentences: list[list[str]] | None = None
    clusters: list[list[_Pair]] | None = None
    predicted_clusters: list[list[_Pair]] | None = None


class _Item(pydantic.BaseModel, defer_build=True):
    id: str
    question: str
    anaphor: _Pair
    chain: int | list[_Pair]
    rivals: list[_Pair] = []
    answer: str = ""
    support: list[int] = []
    slices: dict[str, str] = {}


class _Note(_Line):
    text: str | None = None
    complete: bool = True
    questions: list[_Item] | None = None


L = TypeVar("L", bound=_Line)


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
        raw = _load(line, where)
        record = _validate(_Line, raw, where)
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
        _check(where, column, (pair for chain in clusters for pair in chain), tokens)
        documents.append(
            Marked(
                file,
                number,
                record.doc_key or "",
                tokens,
                [_half_open(chain) for chain in clusters],
                [*accumulate(map(len, sentences), initial=0)][:-1],
                note=(number, line) if any(key in raw for key in _OURS) else None,
            )
        )
    return documents


def note(entry: Annotated, with_sentences: bool) -> str:
    """The line that `write` gives, for the comment of a format that has the words already."""
    record = _record(entry)
    if not with_sentences:
        del record["sentences"]
    return orjson.dumps(record).decode()


def restore(note: str, where: str, plain: Document) -> tuple[Annotated, bool]:
    """The document that a note describes, and whether the note lists its questions."""
    record = _validate(_Note, _load(note, where), where)
    record.doc_key = record.doc_key or plain.id
    record.sentences = record.sentences or [list(sentence) for sentence in plain.sentences]
    record.clusters = record.clusters or []
    _check(where, "clusters", (pair for chain in record.clusters for pair in chain), plain.tokens)
    if sum(map(len, record.sentences)) != len(plain.tokens):
        raise CorefbenchError(f"{where}: sentences does not have the document's tokens")
    if record.questions is None and not record.complete:
        raise CorefbenchError(f"{where}: a document that is not complete needs questions")
    for item in record.questions or ():
        about = f"question {item.id[:60]!r}"
        chain = item.chain
        if isinstance(chain, int):
            if not 0 <= chain < len(record.clusters):
                raise CorefbenchError(f"{where}: {about} is in cluster {chain}, which is not there")
            chain = record.clusters[chain]
        else:
            _check(where, about, chain, plain.tokens)
        _check(where, about, item.rivals, plain.tokens)
        if item.anaphor not in chain:
            raise CorefbenchError(f"{where}: the anaphor of {about} is not in its chain")
        if not all(0 <= sentence < len(plain.sentence_starts) for sentence in item.support):
            raise CorefbenchError(f"{where}: the support of {about} is not among the sentences")
    listed = record.questions is not None
    record.questions = record.questions or []
    try:
        return decode(record.model_dump()), listed
    except ValueError as error:
        raise CorefbenchError(f"{where}: {error}") from None


def _load(line: str, where: str) -> dict[str, Any]:
    if not line.startswith("{") or line == "{":
        raise CorefbenchError(
            f"{where}: jsonlines has one object a line, not spread over lines or inside an array"
        )
    try:
        raw: dict[str, Any] = orjson.loads(line)
    except orjson.JSONDecodeError as error:
        raise CorefbenchError(
            f"{where}: not a whole JSON object on one line ({error.msg}); is the file cut off?"
        ) from None
    return raw


def _validate(model: type[L], raw: dict[str, Any], where: str) -> L:
    try:
        return model.model_validate(raw)
    except pydantic.ValidationError as error:
        raise CorefbenchError(f"{where}: {first_fault(error)}") from None


def _check(where: str, what: str, pairs: Iterable[_Pair], tokens: Sequence[str] | None) -> None:
    for start, last in pairs:
        if not 0 <= start <= last or (tokens is not None and last >= len(tokens)):
            size = "" if tokens is None else f"{len(tokens)} "
            raise CorefbenchError(
                f"{where}: {what} has [{start}, {last}], which misses the document's {size}tokens;"
                " a span is its first and last token, counted from 0"
            )


def write(entries: Iterable[Annotated]) -> Iterator[str]:
    for entry in entries:
        yield orjson.dumps(_record(entry), option=orjson.OPT_APPEND_NEWLINE).decode()


def _record(entry: Annotated) -> dict[str, Any]:
    numbers = {chain: number for number, chain in enumerate(entry.chains)}
    return {
        "doc_key": entry.document.id,
        "text": entry.document.text,
        "sentences": entry.document.sentences,
        "clusters": [_inclusive(chain) for chain in entry.chains],
        "complete": entry.complete,
        "questions": [
            {
                "id": question.id,
                "question": question.text,
                "anaphor": (question.anaphor.start, question.anaphor.end - 1),
                # A chain is spelled out once, or a long one would be repeated for each pronoun.
                "chain": numbers[gold.chain] if gold.chain in numbers else _inclusive(gold.chain),
                "rivals": _inclusive(gold.rivals),
                "answer": gold.answer,
                "support": gold.support,
                "slices": dict(gold.slices),
            }
            for question, gold in entry.examples
        ],
    }


def decode(record: dict[str, Any]) -> Annotated:
    """The inverse of `write`, for one line that is known to be well formed."""
    document = Document.from_sentences(record["doc_key"], record["sentences"], record["text"])
    chains = tuple(map(_half_open, record["clusters"]))
    examples = []
    for item in record["questions"]:
        (anaphor,) = _half_open([item["anaphor"]])
        chain = item["chain"]
        gold = Gold(
            chains[chain] if isinstance(chain, int) else _half_open(chain),
            _half_open(item["rivals"]),
            item["answer"],
            tuple(item["support"]),
            item["slices"],
        )
        examples.append(Example(Question(item["id"], document, anaphor, item["question"]), gold))
    return Annotated(document, chains, tuple(examples), record["complete"])


def _inclusive(spans: Iterable[Span]) -> list[tuple[int, int]]:
    return [(start, end - 1) for start, end in spans]


def _half_open(pairs: Iterable[Sequence[int]]) -> Chain:
    return tuple([Span(start, last + 1) for start, last in pairs])
