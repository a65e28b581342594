"""One document a line, in e2e-coref's layout (inclusive span ends), with keys of our own.

It holds everything about a document, so run folders keep their test data in it.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeVar

import orjson
import pydantic

from corefbench.data.annotation import Annotated, Example, Gold
from corefbench.data.documents import Chain, Document, Question, Span
from corefbench.errors import CorefbenchError, first_fault

_Pair = tuple[int, int]
OUR_KEYS = ("text", "complete", "questions")


class Line(pydantic.BaseModel, defer_build=True, coerce_numbers_to_str=True):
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


class _Note(Line):
    text: str | None = None
    complete: bool = True
    questions: list[_Item] | None = None


L = TypeVar("L", bound=Line)


def note(entry: Annotated, with_sentences: bool) -> str:
    """The line that `write` gives, for the comment of a format that has the words already."""
    record = _record(entry)
    if not with_sentences:
        del record["sentences"]
    return orjson.dumps(record).decode()


def restore(note: str, where: str, plain: Document) -> tuple[Annotated, bool]:
    """The document that a note describes, and whether the note lists its questions."""
    record = validate(_Note, load(note, where), where)
    record.doc_key = record.doc_key or plain.id
    record.sentences = record.sentences or [list(sentence) for sentence in plain.sentences]
    record.clusters = record.clusters or []
    check_spans(
        where, "clusters", (pair for chain in record.clusters for pair in chain), plain.tokens
    )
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
            check_spans(where, about, chain, plain.tokens)
        check_spans(where, about, item.rivals, plain.tokens)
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


def load(line: str, where: str) -> dict[str, Any]:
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


def validate(model: type[L], raw: dict[str, Any], where: str) -> L:
    try:
        return model.model_validate(raw)
    except pydantic.ValidationError as error:
        raise CorefbenchError(f"{where}: {first_fault(error)}") from None


def check_spans(
    where: str, what: str, pairs: Iterable[_Pair], tokens: Sequence[str] | None
) -> None:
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
    chains = tuple(map(half_open, record["clusters"]))
    examples = []
    for item in record["questions"]:
        (anaphor,) = half_open([item["anaphor"]])
        chain = item["chain"]
        gold = Gold(
            chains[chain] if isinstance(chain, int) else half_open(chain),
            half_open(item["rivals"]),
            item["answer"],
            tuple(item["support"]),
            item["slices"],
        )
        examples.append(Example(Question(item["id"], document, anaphor, item["question"]), gold))
    return Annotated(document, chains, tuple(examples), record["complete"])


def _inclusive(spans: Iterable[Span]) -> list[tuple[int, int]]:
    return [(start, end - 1) for start, end in spans]


def half_open(pairs: Iterable[Sequence[int]]) -> Chain:
    return tuple([Span(start, last + 1) for start, last in pairs])
