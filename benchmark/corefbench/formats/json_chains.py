"""Keys and responses in JSON."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from corefbench.data.marked import Marked
from corefbench.errors import CorefbenchError
from corefbench.formats import misreading, word_pieces
from corefbench.formats.offsets import in_characters, with_chains
from corefbench.formats.pairing import check_tokens, find_responses
from corefbench.formats.reading import AS_WRITTEN, Reading
from corefbench.formats.records import Record, may_be_chains, read_records
from corefbench.formats.spelling import letters

_log = logging.getLogger("corefbench")


def read_key(text: str, file: str) -> list[Marked]:
    records = read_records(text, file, response=False, reading=AS_WRITTEN)
    return [with_chains(record, record.document)[0] for record in records]


def read_responses(
    text: str, file: str, keys: Sequence[Marked], needed: int, reading: Reading
) -> dict[int, Marked]:
    """The response to each key that has one, by the key's index."""
    records = read_records(text, file, response=True, reading=reading)
    if reading.offsets is None:
        records = [in_characters(r) if r.layout.own_tokens else r for r in records]
    documents = [record.document for record in records]
    named = any(record.has_doc_key for record in records)
    found = find_responses(keys, documents, file, needed, names_bind=named)
    pairs = [(keys[k], _checked(keys[k], records[r])) for k, r in found.items()]
    _warn_of_other_text(pairs)
    if reading.clusters_key is None:
        misreading.check_key(pairs, file)
    try:
        placed = [with_chains(record, key) for key, record in pairs]
    except CorefbenchError as error:
        fits = misreading.better_offsets(pairs)
        advice = fits[1].advice if fits else "--offsets names another kind"
        raise CorefbenchError(f"{error}; {advice}") from None
    misreading.check_offsets(pairs, file, stated=reading.offsets is not None)
    if cut := [(document.where, count) for document, count in placed if count]:
        _log.warning(
            "%s: a mention that starts or ends inside a token of the key is widened to the whole"
            " token (%d in all)",
            *(cut[0][0], sum(count for _, count in cut)),
        )
    return {k: document for k, (document, _) in zip(found, placed, strict=True)}


def _checked(key: Marked, record: Record) -> Record:
    tokens = record.document.tokens
    if tokens is None:
        tokens = _tokens_by_another_name(key, record)
    elif record.from_pieces:
        tokens = word_pieces.respelled(tokens, key.tokens or ())
    document = replace(record.document, tokens=tokens)
    check_tokens(key, document)
    return replace(record, document=document)


def _tokens_by_another_name(key: Marked, record: Record) -> Sequence[str] | None:
    """A list of about as many strings as the key has tokens, and mostly the same ones."""
    expected = list(key.tokens or ())
    vocabulary = set(expected)
    lists = []
    for name, value in record.others.items():
        if may_be_chains(name, value) or any(word in name for word in ("lemma", "sub", "piece")):
            continue
        words = [str(w) for item in value for w in (item if isinstance(item, list) else [item])]
        known = sum(word in vocabulary for word in words)
        if 2 * known > max(len(words), len(expected)):
            lists.append(words)
    return expected if expected in lists else next(iter(lists), None)


def _warn_of_other_text(pairs: misreading.Pairs) -> None:
    """Where offsets count tokens and none are given, the text is all there is to check."""
    for key, record in pairs:
        document = record.document
        if document.tokens is None and document.text and "characters" not in record.offsets:
            spelled = letters(" ".join(key.tokens or ()))
            if spelled and spelled != letters(document.text):
                _log.warning("%s: the text is not that of %s", document.where, key.where)
                return
