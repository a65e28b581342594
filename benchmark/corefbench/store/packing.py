"""A job's predictions as gzipped JSON, the form that both the store and a run's folder keep."""

import gzip
import hashlib
import zlib
from collections.abc import Sequence
from dataclasses import fields
from operator import attrgetter
from typing import Any, NamedTuple

import orjson

from corefbench.data.markup import Markup
from corefbench.data.prediction import AttentionRows, Output, Prediction, Usage
from corefbench.store import upgrade

FORMAT = 1
LARGEST = 1 << 30
"""The most bytes that a file may unpack to, so that a small one cannot fill the memory."""

_FIELDS = [(f.name, f.default) for f in fields(Prediction)]
_values = attrgetter(*(name for name, _ in _FIELDS))


class Packed(NamedTuple):
    key: str
    content: bytes


def pack(key: str, output: Output) -> bytes:
    return _packed(key, output, _json(output.predictions))


def pack_by_content(output: Output) -> Packed:
    """For predictions that no job made. Their own hash is their key."""
    predictions = _json(output.predictions)
    key = hashlib.sha256(output.per.encode() + predictions).hexdigest()
    return Packed(key, _packed(key, output, predictions))


def _json(predictions: Sequence[Prediction]) -> bytes:
    return orjson.dumps(list(map(encode, predictions)), default=list)


def _packed(key: str, output: Output, predictions: bytes) -> bytes:
    record = {"format": FORMAT, "key": key, "per": output.per, "seconds": output.seconds}
    return compress(orjson.dumps(record | {"predictions": orjson.Fragment(predictions)}))


def unpack(key: str, packed: bytes, attention_apart: bool = False) -> Output | None:
    """None if it is damaged, or was packed under another key."""
    try:
        record = orjson.loads(decompress(packed))
    except orjson.JSONDecodeError:
        return None
    match record:
        case {
            "per": "question" | "document" as per,
            "seconds": float(seconds),
            "predictions": list(predictions),
        } if (record.get("format"), record.get("key")) == (FORMAT, key):
            try:
                rows = [p.pop("attention", None) or () for p in predictions if attention_apart]
                return Output(per, _decode_all(predictions), seconds, AttentionRows.of(rows))
            except (TypeError, ValueError, KeyError, AttributeError):
                return None
    return None


def encode(prediction: Prediction) -> dict[str, Any]:
    """The fields that are not at their default."""
    both = zip(_FIELDS, _values(prediction), strict=True)
    return {name: value for (name, default), value in both if value != default}


def _decode_all(records: list[dict[str, Any]]) -> list[Prediction]:
    """Short documents get the same few predictions again and again, so equal ones are shared."""
    contents = list(map(orjson.dumps, records))
    distinct = dict(zip(contents, records, strict=True))
    made = {content: decode(record) for content, record in distinct.items()}
    return [made[content] for content in contents]


def decode(record: dict[str, Any]) -> Prediction:
    if clusters := record.get("clusters"):
        record = record | {"clusters": [list(map(tuple, cluster)) for cluster in clusters]}
    if antecedent := record.get("antecedent"):
        record = record | {"antecedent": tuple(antecedent)}
    if "markup" in record:
        record = record | {"markup": Markup.from_json(record["markup"])}
    if "usage" in record:
        record = record | {"usage": tuple(Usage(**usage) for usage in record["usage"])}
    return Prediction(**upgrade.prediction_fields(record))


def compress(content: bytes) -> bytes:
    return gzip.compress(content, compresslevel=1, mtime=0)


def decompress(packed: bytes) -> bytes:
    """The content, or nothing if it is damaged or too large. gzip's checksum tells."""
    stream = zlib.decompressobj(wbits=zlib.MAX_WBITS | 16)
    try:
        content = stream.decompress(packed, LARGEST)
    except zlib.error:
        return b""
    return content if stream.eof else b""
