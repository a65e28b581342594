"""A job's predictions as gzipped JSON, the form that both the store and a run's folder keep.

Items and short documents get the same few answers again and again. So `distinct` has each
prediction once, without its attention, and `order` has the number of each item's. `attention` has
the three lists of `AttentionRows`.
"""

import gzip
import hashlib
import zlib
from array import array
from collections.abc import Sequence
from dataclasses import fields
from operator import attrgetter
from typing import Any, NamedTuple

import orjson

from corefbench.data.markup import Markup
from corefbench.data.prediction import AttentionRows, Output, Prediction, Usage
from corefbench.store import upgrade
from corefbench.store.contents import digest

FORMAT = 2
LARGEST = 1 << 30
"""The most bytes that a file may unpack to, so that a small one cannot fill the memory."""

_FIELDS = [(f.name, f.default) for f in fields(Prediction)]
_values = attrgetter(*(name for name, _ in _FIELDS))


class Packed(NamedTuple):
    key: str
    content: bytes
    sha256: str
    """Of the predictions alone."""


def pack(key: str, output: Output) -> bytes:
    return _packed(key, output.seconds, _fields(output))


def pack_by_content(job: str, output: Output) -> Packed:
    """For predictions that were made elsewhere. `job` tells two with the same content apart."""
    said = _fields(output)
    sha256 = hashlib.sha256(orjson.dumps(said)).hexdigest()
    key = digest([sha256, job])
    return Packed(key, _packed(key, output.seconds, said), sha256)


def _fields(output: Output) -> dict[str, Any]:
    numbers: dict[bytes, int] = {}
    order, attention = [], []
    for record in map(encode, output.predictions):
        attention.append(record.pop("attention", ()))
        order.append(numbers.setdefault(orjson.dumps(record, default=list), len(numbers)))
    rows = output.attention or AttentionRows.of(attention)
    return {
        "per": output.per,
        "distinct": list(map(orjson.Fragment, numbers)),
        "order": order,
        "attention": rows and {name: list(part) for name, part in rows._asdict().items()},
    }


def _packed(key: str, seconds: float, said: dict[str, Any]) -> bytes:
    return compress(orjson.dumps({"format": FORMAT, "key": key, "seconds": seconds, **said}))


def unpack(key: str, packed: bytes) -> Output | None:
    """None if it is damaged, or was packed under another key. Equal predictions are one object."""
    try:
        record = upgrade.job_fields(orjson.loads(decompress(packed)))
        per, seconds, order, rows = (record[n] for n in ("per", "seconds", "order", "attention"))
        distinct = dict(enumerate(map(decode, record["distinct"])))
        predictions = [distinct[number] for number in order]
        output = Output(per, predictions, seconds, _attention(rows, order) if rows else None)
        sound = (record["format"], record["key"], type(seconds)) == (FORMAT, key, float)
    except (TypeError, ValueError, KeyError, AttributeError, OverflowError):
        return None
    return output if sound and per in ("question", "document") else None


def _attention(rows: dict[str, Any], order: Sequence[int]) -> AttentionRows:
    # An array refuses what is not a number of its kind.
    hops, lengths = array("I", rows["hops"]), array("I", rows["lengths"])
    weights = array("d", rows["weights"])
    if (len(hops), sum(hops), sum(lengths)) != (len(order), len(lengths), len(weights)):
        raise ValueError("its parts do not fit together")
    if not weights:
        raise ValueError("it has no weights")
    return AttentionRows(hops, lengths, weights)


def encode(prediction: Prediction) -> dict[str, Any]:
    """The fields that are not at their default."""
    both = zip(_FIELDS, _values(prediction), strict=True)
    return {name: value for (name, default), value in both if value != default}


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
