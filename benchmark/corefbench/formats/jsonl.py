"""One document a line, in e2e-coref's layout (inclusive span ends), with keys of our own.

It holds everything about a document, so run folders keep their test data in it.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import orjson
import pydantic

from corefbench.data.annotation import Annotated, Example, Gold
from corefbench.data.documents import (
    Chain,
    Document,
    EmptyNode,
    Question,
    Span,
    language_code,
    may_be_english,
)
from corefbench.data.markup import Markup, coreference_of, empty_nodes_from_json
from corefbench.errors import CorefbenchError, first_fault
from corefbench.formats import conllu, gap
from corefbench.formats.file_document import FileDocument

_Pair = tuple[int, int]
OUR_KEYS = ("text", "complete", "questions", "language", "markup")


class _Line(pydantic.BaseModel, defer_build=True, coerce_numbers_to_str=True):
    doc_key: str | None = None
    sentences: list[list[str]] | None = None
    clusters: list[list[_Pair]] | None = None
    markup: Markup | None = None


class _Item(pydantic.BaseModel, defer_build=True):
    id: str
    question: str
    anaphor: _Pair
    chain: int | list[_Pair]
    rivals: list[_Pair] = []
    answer: str = ""
    support: list[int] = []
    slices: dict[str, str] = {}
    zero: float | None = None
    names: list[_Pair] | None = None


class _Note(_Line):
    text: str | None = None
    complete: bool = True
    questions: list[_Item] | None = None
    language: Any = None
    empty_nodes: list[EmptyNode] = []
    item_chains: list[list[_Pair]] = []
    conllu: str = ""


L = TypeVar("L", bound=_Line)


def note(entry: Annotated, with_sentences: bool) -> str:
    """The line that `write` gives, for the comment of a format that has the words already."""
    record = _record(entry)
    record.pop("speakers", None)
    record.pop("conllu", None)
    if not with_sentences:
        del record["sentences"]
    return orjson.dumps(record).decode()


def restore(note: str, where: str, plain: Document) -> tuple[Annotated, bool]:
    """The document that a note describes, and whether the note lists its questions."""
    record = _parsed(_Note, note, where)
    record.doc_key = record.doc_key or plain.id
    record.sentences = record.sentences or [list(sentence) for sentence in plain.sentences]
    record.clusters = record.clusters or []
    _check_spans(
        where, "clusters", (pair for chain in record.clusters for pair in chain), plain.tokens
    )
    if sum(map(len, record.sentences)) != len(plain.tokens):
        raise CorefbenchError(f"{where}: sentences does not have the document's tokens")
    if record.questions is None and not record.complete:
        raise CorefbenchError(f"{where}: a document that is not complete needs questions")
    _check_spans(where, "item_chains", (p for c in record.item_chains for p in c), plain.tokens)
    record.language = language_code(record.language) or plain.language
    numbered = [set(chain) for chain in (*record.clusters, *record.item_chains)]
    for item in record.questions or ():
        about = f"question {item.id[:60]!r}"
        if not isinstance(item.chain, int):
            _check_spans(where, about, item.chain, plain.tokens)
        elif not 0 <= item.chain < len(numbered):
            raise CorefbenchError(
                f"{where}: {about} is in cluster {item.chain}, which is not there"
            )
        chain = numbered[item.chain] if isinstance(item.chain, int) else item.chain
        _check_spans(where, about, [*item.rivals, *(item.names or ())], plain.tokens)
        if item.anaphor not in chain:
            raise CorefbenchError(f"{where}: the anaphor of {about} is not in its chain")
        if not all(0 <= sentence < len(plain.sentence_starts) for sentence in item.support):
            raise CorefbenchError(f"{where}: the support of {about} is not among the sentences")
    listed = record.questions is not None
    record.questions = record.questions or []
    record.conllu = plain.conllu or conllu.without_coreference(record.conllu.split("\n"))
    try:
        return decode(record.model_dump() | {"speakers": [plain.speakers]}), listed
    except ValueError as error:
        raise CorefbenchError(f"{where}: {error}") from None


def with_markup(document: FileDocument) -> FileDocument:
    """The document with its note's heads, zeros and gaps, as long as the note fits its spans."""
    if not document.note or '"markup"' not in document.note[1]:
        return document
    where = f"{document.file}:{document.note[0]}"
    markup = _parsed(_Line, document.note[1], where).markup
    if not markup or not all(mention.words for chain in markup.chains for mention in chain):
        return document
    noted = coreference_of(markup)
    if not noted.reduces_to(document.spans):
        return document
    try:
        markup.check(len(document.tokens or ()))
    except ValueError as error:
        raise CorefbenchError(f"{where}: {error}") from None
    return replace(
        document,
        chains=noted.chains,
        heads=noted.heads,
        parents=noted.parents,
        empty_nodes=noted.empty_nodes,
    )


def _parsed(model: type[L], note: str, where: str) -> L:
    try:
        return model.model_validate(orjson.loads(note))
    except orjson.JSONDecodeError as error:
        raise CorefbenchError(
            f"{where}: not a whole JSON object on one line ({error.msg}); is the file cut off?"
        ) from None
    except pydantic.ValidationError as error:
        raise CorefbenchError(f"{where}: {first_fault(error)}") from None


def _check_spans(where: str, what: str, pairs: Iterable[_Pair], tokens: Sequence[str]) -> None:
    for start, last in pairs:
        if not 0 <= start <= last < len(tokens):
            raise CorefbenchError(
                f"{where}: {what} has [{start}, {last}], which misses the document's {len(tokens)}"
                " tokens; a span is its first and last token, counted from 0"
            )


def same(a: Annotated, b: Annotated) -> bool:
    """Comparing the entries themselves would go through a whole chain for each item."""
    return _record(a) == _record(b)


def write(entries: Iterable[Annotated]) -> Iterator[str]:
    for entry in entries:
        yield encode(entry).decode()


def encode(entry: Annotated) -> bytes:
    return orjson.dumps(_record(entry), option=orjson.OPT_APPEND_NEWLINE)


def _record(entry: Annotated) -> dict[str, Any]:
    document = entry.document
    chains, item_chains = _number_chains(entry)
    record = {
        "doc_key": document.id,
        "text": document.text,
        "sentences": document.sentences,
        "clusters": list(map(_inclusive, entry.chains)),
        "complete": entry.complete,
        "questions": [_item(asked, gold, chains[id(gold.chain)]) for asked, gold in entry.examples],
    }
    # Plain English text has none of these keys, which keeps the hash that it is known by.
    if not may_be_english(document.language):
        record["language"] = document.language
    if document.empty_nodes:
        record["empty_nodes"] = document.empty_nodes
    if document.speakers:
        record["speakers"] = [document.speakers[a:b] for a, b in document.sentence_spans]
    if document.conllu:
        record["conllu"] = document.conllu
    if item_chains:
        record["item_chains"] = item_chains
    if entry.markup:
        record["markup"] = entry.markup
    return record


def _item(question: Question, gold: Gold, chain: int | list[_Pair]) -> dict[str, Any]:
    start, end = question.anaphor
    item: dict[str, Any] = {
        "id": question.id,
        "question": question.text,
        "anaphor": (start, end - 1),
        "chain": chain,
        "rivals": _inclusive(gold.rivals),
        "answer": gold.answer,
        "support": gold.support,
        "slices": dict(gold.slices),
    }
    if question.zero:
        item["zero"] = question.zero.position
    # GAP's follow from its slices. Leaving them out keeps the hash that it is known by.
    if gold.names != gap.names_of(question.anaphor, gold):
        item["names"] = _inclusive(gold.names)
    return item


def _number_chains(entry: Annotated) -> tuple[dict[int, int | list[_Pair]], list[list[_Pair]]]:
    """How items refer to each chain, by its `id`, and the chains that follow `clusters`.

    A chain is spelled out and hashed once, or a long one would be for each of its pronouns.
    """
    numbers = {chain: number for number, chain in enumerate(entry.chains)}
    references: dict[int, int | list[_Pair]] = {}
    further: list[list[_Pair]] = []
    for _, gold in entry.examples:
        if (key := id(chain := gold.chain)) in references:
            continue
        if chain not in numbers and entry.markup:
            numbers[chain] = len(entry.chains) + len(further)
            further.append(_inclusive(chain))
        references[key] = numbers[chain] if chain in numbers else _inclusive(chain)
    return references, further


def decode(record: dict[str, Any]) -> Annotated:
    """The inverse of `write`, for one line. ValueError if its parts do not fit together."""
    document = Document.from_sentences(
        record["doc_key"],
        record["sentences"],
        record["text"],
        language=record.get("language", ""),
        conllu=record.get("conllu", ""),
        empty_nodes=empty_nodes_from_json(record.get("empty_nodes", ())),
        speakers=[speaker for sentence in record.get("speakers", ()) for speaker in sentence],
    )
    nodes = {node.position: node for node in document.empty_nodes}
    chains = tuple(map(_half_open, record["clusters"]))
    numbered = (*chains, *map(_half_open, record.get("item_chains", ())))
    examples = []
    for item in record["questions"]:
        (anaphor,) = _half_open([item["anaphor"]])
        chain, zero = item["chain"], item.get("zero")
        if zero is not None and zero not in nodes:
            raise ValueError(f"the zero {zero} is not among the empty_nodes")
        gold = Gold(
            numbered[chain] if isinstance(chain, int) else _half_open(chain),
            _half_open(item["rivals"]),
            item["answer"],
            tuple(item["support"]),
            item["slices"],
        )
        names = item.get("names")
        if names := gap.names_of(anaphor, gold) if names is None else _half_open(names):
            gold = replace(gold, names=names)
        question = Question(item["id"], document, anaphor, item["question"], (), nodes.get(zero))
        examples.append(Example(question, gold))
    markup = Markup.from_json(record["markup"]) if record.get("markup") else None
    if markup:
        markup.check(len(document.tokens))
        if not coreference_of(markup).reduces_to(chains):
            raise ValueError("markup no longer fits the clusters; delete it")
    return Annotated(document, chains, tuple(examples), record["complete"], markup)


def _inclusive(spans: Iterable[Span]) -> list[tuple[int, int]]:
    return [(start, end - 1) for start, end in spans]


def _half_open(pairs: Iterable[Sequence[int]]) -> Chain:
    return tuple([Span(start, last + 1) for start, last in pairs])
