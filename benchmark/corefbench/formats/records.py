"""Read JSON documents, as far as that can be done without the key."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, pairwise
from typing import Annotated, Any

import orjson
import pydantic

from corefbench.data.marked import MAX_MENTIONS, Marked, check_size
from corefbench.errors import CorefbenchError, first_fault
from corefbench.formats import word_pieces
from corefbench.formats.jsonl import OUR_KEYS
from corefbench.formats.layouts import (
    BY_PRODUCTS,
    NAME_KEYS,
    TOKEN_KEYS,
    Layout,
    Offsets,
    layout_of,
)
from corefbench.formats.reading import Reading

Numbers = Sequence[int]
"""A mention as written: its start and end, perhaps after the number of its sentence."""

_BETWEEN = re.compile(r"[\s\ufeff,\[\]]*")
_OF_CHAINS = re.compile("pred|cluster|chain|coref", re.I)
_TYPES = {
    # fastcoref writes null for a mention of a special token.
    "clusters": list[list[Annotated[list[int], pydantic.Field(min_length=2, max_length=3)] | None]],
    "sentences": list[list[str]],
    "words": list[str],
    "indices": list[pydantic.NonNegativeInt],
    "name": str,
}


@dataclass(frozen=True)
class Record:
    document: Marked
    """Without its chains."""
    has_doc_key: bool
    layout: Layout
    offsets: Offsets
    clusters: Sequence[Sequence[Numbers]]
    sentence_edges: Sequence[int]
    """Where each sentence starts and the last one ends, empty sentences included."""
    subtoken_map: Sequence[int]
    from_pieces: bool
    """The tokens were put together from word pieces, so they may be spelled otherwise."""
    others: Mapping[str, Any]
    """The keys that no layout explains and that may hold chains or tokens."""


def read_records(text: str, file: str, response: bool, reading: Reading) -> list[Record]:
    records: list[Record] = []
    for line, raw in _objects(text, file):
        where = f"{file}:{line}"
        fields = _flat(raw)
        layout = layout_of(fields, response, reading.clusters_key)
        if layout is None or fields[layout.clusters] is None:
            missing = layout.clusters if layout else reading.clusters_key or "clusters"
            raise CorefbenchError(f"{where}: {missing} is missing{_advice(fields, response)}")
        if records and (first := records[0].layout.clusters) != layout.clusters:
            # Beside predictions, `clusters` is the gold, which must never be scored as one.
            odd = layout.clusters if first == "clusters" else first
            raise CorefbenchError(f"{where}: {odd} is on some lines but not on all")
        records.append(_record(fields, raw, layout, file, line, response, reading))
    return records


def holds_chains(value: object) -> bool:
    """Whether a value starts like a list of lists of offsets."""
    chain = next(filter(None, value), None) if isinstance(value, list) else None
    mention = chain[0] if isinstance(chain, list) else None
    return isinstance(mention, list) and len(mention) > 1 and all(type(n) is int for n in mention)


def may_be_chains(key: str, value: object) -> bool:
    """Empty chains, and chains of another shape, show only by their name."""
    return holds_chains(value) or (isinstance(value, list) and bool(_OF_CHAINS.search(key)))


def _objects(text: str, file: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """One to a line, in an array, spread over lines, or back to back as coref-hoi writes them."""
    decoder = json.JSONDecoder()
    line, counted, end = 1, 0, 0
    while (between := _BETWEEN.match(text, end)) and (start := between.end()) < len(text):
        line, counted = line + text.count("\n", counted, start), start
        try:
            value, end = decoder.raw_decode(text, start)
            # orjson refuses what could not be written again, such as half a surrogate pair.
            orjson.dumps(value)
        except (ValueError, TypeError, RecursionError) as error:
            raise CorefbenchError(
                f"{file}:{line}: not a whole JSON object ({error}); is the file cut off?"
            ) from None
        if not isinstance(value, dict):
            raise CorefbenchError(f"{file}:{line}: not a JSON object, as each document should be")
        yield line, value


def _flat(raw: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """A key inside another is `outer.inner`, and chains under their ids are a list of chains."""
    fields = {}
    for key, value in raw.items():
        if not isinstance(value, dict):
            fields[prefix + key] = value
        elif not value or holds_chains(list(value.values())):
            fields[prefix + key] = list(value.values())
        else:
            fields |= _flat(value, f"{prefix}{key}.")
    return fields


def _advice(fields: Mapping[str, Any], response: bool) -> str:
    keys = [key for key, value in fields.items() if holds_chains(value) and key not in BY_PRODUCTS]
    if not response:
        return f"; {keys[0]} is not read as the gold" if keys else ""
    return f"; name the key that has the chains: --clusters-key {keys[0] if keys else 'KEY'}"


def _record(
    fields: Mapping[str, Any],
    raw: Mapping[str, Any],
    layout: Layout,
    file: str,
    line: int,
    response: bool,
    reading: Reading,
) -> Record:
    where = f"{file}:{line}"
    clusters = _checked("clusters", layout.clusters, fields[layout.clusters], where)
    check_size(where, "mentions", sum(map(len, clusters)), MAX_MENTIONS)
    source, sentences = _sentences(fields, layout, where)
    tokens = None if sentences is None else [word for sentence in sentences for word in sentence]
    edges = [*accumulate(map(len, sentences or ()), initial=0)]
    nested = source == "sentences" or len(edges) > 2
    starts = _sentence_starts(fields, edges[-1])
    if nested:
        starts = [a for a, b in pairwise(edges) if a < b]

    offsets, from_pieces = layout.offsets, False
    subtoken_map = _indices(fields, "subtoken_map", where)
    if tokens is not None and subtoken_map and len(tokens) == len(subtoken_map):
        words = fields.get("tokens") if source != "tokens" else None
        from_pieces = not (_is_strings(words) and len(words or ()) == max(subtoken_map) + 1)
        if from_pieces:
            tokens = word_pieces.words(tokens, subtoken_map, where)
        else:
            tokens = _checked("words", "tokens", words, where)
        starts = word_pieces.sentence_starts(subtoken_map, _indices(fields, "sentence_map", where))
        edges = []
    elif offsets == "pieces" and (source == "sentences" or not subtoken_map):
        # The pieces have been turned into words, and the map was left behind.
        offsets = "inclusive"

    if tokens is None and not response:
        raise CorefbenchError(f"{where}: sentences is missing")
    texts = (fields.get(key) for key in ("text", "document"))
    ours = (source, layout.clusters, offsets) == ("sentences", "clusters", "inclusive")
    noted = ours and any(key in raw for key in OUR_KEYS)
    document = Marked(
        file,
        line,
        _name(fields, NAME_KEYS if response else ("doc_key", layout.name), where),
        tokens,
        (),
        starts,
        text=next((text for text in texts if isinstance(text, str)), None) if response else None,
        note=(line, orjson.dumps(raw).decode()) if noted else None,
    )
    explained = {layout.clusters, source, "clusters", *BY_PRODUCTS}
    if noted:
        explained |= {"markup.chains", "item_chains"}
    others = {
        key: value
        for key, value in fields.items()
        if key not in explained
        and (may_be_chains(key, value) or (tokens is None and _is_strings(value, nested=True)))
    }
    chains = [[mention for mention in chain if mention] for chain in clusters]
    offsets = reading.offsets or offsets
    named = fields.get("doc_key") is not None
    return Record(
        document, named, layout, offsets, chains, edges, subtoken_map, from_pieces, others
    )


def _sentences(
    fields: Mapping[str, Any], layout: Layout, where: str
) -> tuple[str, list[list[str]] | None]:
    """The key that has the tokens, and its sentences. A flat list is one sentence."""
    for key in (layout.tokens, *TOKEN_KEYS):
        value = fields.get(key)
        if _is_strings(value) and key != "sentences":
            return key, [_checked("words", key, value, where)]
        if _is_strings(value, nested=True) and not _is_strings(value):
            return key, _checked("sentences", key, value, where)
    if fields.get("sentences") is None:
        return "", None
    return "sentences", _checked("sentences", "sentences", fields["sentences"], where)


def _is_strings(value: object, nested: bool = False) -> bool:
    first = next(filter(None, value), None) if isinstance(value, list) else None
    return isinstance(first, str) or (nested and _is_strings(first))


def _sentence_starts(fields: Mapping[str, Any], size: int) -> list[int] | None:
    """wl-coref gives each token the number of its sentence."""
    labels = fields.get("sent_id")
    if not isinstance(labels, list) or len(labels) != size:
        return None
    return [index for index, label in enumerate(labels) if not index or label != labels[index - 1]]


def _indices(fields: Mapping[str, Any], key: str, where: str) -> list[int]:
    value = fields.get(key)
    if not isinstance(value, list):
        return []
    if all(isinstance(segment, list) for segment in value):
        value = [index for segment in value for index in segment]
    indices: list[int] = _checked("indices", key, value, where)
    return indices


def _name(fields: Mapping[str, Any], keys: Sequence[str], where: str) -> str:
    key = next((key for key in keys if fields.get(key) is not None), None)
    if key is None:
        return ""
    name: str = _checked("name", key, fields[key], where)
    part = fields.get("part_id")
    return f"{name}_{part}" if key != "doc_key" and isinstance(part, int) and part else name


def _checked(kind: str, key: str, value: object, where: str) -> Any:
    try:
        return _adapter(kind).validate_python({key: value})[key]
    except pydantic.ValidationError as error:
        raise CorefbenchError(f"{where}: {first_fault(error)}") from None


@cache
def _adapter(kind: str) -> pydantic.TypeAdapter[dict[str, Any]]:
    """For an object of one key, so that a fault's place starts with that key."""
    config = pydantic.ConfigDict(coerce_numbers_to_str=True)
    return pydantic.TypeAdapter(dict[str, _TYPES[kind]], config=config)  # type: ignore[valid-type]
