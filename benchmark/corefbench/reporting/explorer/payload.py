"""What the explorer knows of a dataset, packed for the page. `assets/data.js` unpacks it.

Each part is compressed and in base64, so no text of the data is ever parsed as HTML, and the page
unpacks only the parts that it shows.
"""

import base64
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from operator import sub
from typing import Any, Generic, TypeVar

import numpy as np
import orjson

from corefbench.data.annotation import Annotated
from corefbench.data.items import candidates
from corefbench.data.mentions import Zero
from corefbench.data.prediction import Verdict
from corefbench.scoring.answer_key import Items, Judged
from corefbench.scoring.attention import Weights
from corefbench.scoring.cell import Cell
from corefbench.scoring.distance import distances_of
from corefbench.scoring.error_kinds import KINDS, TYPES, type_of
from corefbench.scoring.gold_mentions import KeyDocument

T = TypeVar("T")
_KINDS = {kind: number for number, kind in enumerate(KINDS)}
_TYPES = {type: number for number, type in enumerate(TYPES)}


class _Distinct(Generic[T]):
    """Seeds and short documents repeat each other, so each value is stored once, by number."""

    def __init__(self, content: Callable[[T], object] = lambda value: value) -> None:
        self._content = content
        self._numbers: dict[bytes, int] = {}
        # Writing a book's chain anew for each of its items would take quadratic time.
        self._by_identity: dict[int, int] = {}

    def numbers(self, values: Sequence[T]) -> list[int]:
        """The caller keeps the values alive, so that no other gets their identity."""
        identities = list(map(id, values))
        for identity, value in zip(identities, values, strict=True):
            if identity not in self._by_identity:
                content = _json(self._content(value))
                self._by_identity[identity] = self._numbers.setdefault(content, len(self._numbers))
        return [self._by_identity[identity] for identity in identities]

    @property
    def values(self) -> orjson.Fragment:
        return orjson.Fragment(b"[" + b",".join(self._numbers) + b"]")


def parts(items: Items, cells: list[Cell]) -> dict[str, str]:
    """The part `data`, and those of each system, whose names `data` has."""
    # Few verdicts differ, so each is stored once and referred to by its number.
    numbers: dict[Verdict, int] = defaultdict(count().__next__)
    packed: dict[str, str] = {}
    systems = []
    for index, cell in enumerate(cells):
        own = dict(_system_parts(cell))
        packed |= {f"{index}-{name}": _pack(content) for name, content in own.items()}
        systems.append(
            {
                "name": cell.system.name,
                "seeds": [[numbers[verdict] for verdict in seed] for seed in cell.verdicts],
                "unanchored": _unanchored(cell),
                "reasons": list(cell.failure_reasons),
                "parts": {name: f"{index}-{name}" for name in own},
                "attends": any(trace.attention for trace in cell.traces),
                "perDocument": [bool(trace.documents) for trace in cell.traces],
            }
        )
    bins = items.bins.index(distances_of(numbers)).tolist()
    data = {
        "systems": systems,
        "verdicts": [v._asdict() | {"bin": bin} for v, bin in zip(numbers, bins, strict=True)],
        "bins": items.bins.labels,
        "kinds": KINDS,
        "types": TYPES,
        "raw": items.split.raw,
        "scoring": str(items.scoring),
        "dropsSingletons": items.split.complete and items.scoring.singletons == "drop",
        "groups": items.document_groups,
        "documents": list(map(_document, items.split.entries, items.views)),
        **_items(items),
    }
    return {"data": _pack(_json(data)), **packed}


def _unanchored(cell: Cell) -> list[list[int]]:
    """By seed: the items that are correct, and yet count against anchored accuracy."""
    lost = cell.correct & ~np.array(cell.anchored, bool) & cell.items.anchors.counted.astype(bool)
    return [np.flatnonzero(seed).tolist() for seed in lost]


def _document(entry: Annotated, view: KeyDocument) -> dict[str, object]:
    document = entry.document
    return {
        "id": document.id,
        "text": document.text,
        # Small numbers compress better than offsets.
        "steps": list(map(sub, document.offsets, (0, *document.offsets))),
        "lengths": list(map(len, document.tokens)),
        "sentences": document.sentence_starts,
        "chains": view.chains,
        "types": [[_TYPES[type_of(view, place)] for place in chain] for chain in view.chains],
        "zeros": [(zero[0], word.start) for zero, word in view.zeros.items()],
        "complete": entry.complete,
    }


def _items(items: Items) -> dict[str, object]:
    chains: _Distinct[object] = _Distinct()
    owners = [index for index, judges in enumerate(items.by_document) for _ in judges]
    numbers = chains.numbers([judge.chain for judge in items.judges])
    columns = items.judges, owners, items.gold_bins.tolist(), numbers
    rows = []
    for judge, owner, bin, chain in zip(*columns, strict=True):
        question, gold = judge.example
        pronoun = question.document.text_of(question.anaphor).lower()
        rows.append(
            {
                "id": question.id,
                "question": question.text,
                "document": owner,
                "anaphor": judge.anaphor,
                "antecedent": judge.antecedent_place,
                "chain": chain,
                "candidates": [] if judge.complete else gold.names or candidates(judge.example),
                "distance": judge.distance,
                "bin": bin,
                "slices": {"pronoun": pronoun, **gold.slices},
            }
        )
    return {"items": rows, "chains": chains.values}


def _system_parts(cell: Cell) -> Iterator[tuple[str, bytes]]:
    traces = cell.traces
    if any(trace.clusters for trace in traces):
        clusters: _Distinct[object] = _Distinct()
        distinct = {id(held): held for trace in traces for held in trace.clusters}
        numbers = {identity: clusters.numbers(held) for identity, held in distinct.items()}
        of_items = [[numbers[id(held)] for held in trace.clusters] for trace in traces]
        yield "clusters", _json({"seeds": of_items, "distinct": clusters.values})
    if any(trace.documents for trace in traces):
        responses = _Distinct(_response)
        seeds = [responses.numbers(trace.documents) for trace in traces]
        yield "responses", _json({"seeds": seeds, "distinct": responses.values})
    for seed, trace in enumerate(traces):
        if trace.attention:
            yield f"attention-{seed}", _attention(trace.attention)
        for name, texts in (("replies", cell.replies[seed]), ("prompts", cell.prompts[seed])):
            if texts:
                yield f"{name}-{seed}", _json(texts)


def _response(judged: Judged) -> object:
    errors = [(_KINDS[e.kind], _TYPES[e.type], e.place, e.given, e.scored) for e in judged.errors]
    return judged.clusters, errors, judged.failure


def _attention(weights: Weights) -> bytes:
    """A line of JSON, and then the codes as raw numbers, which are most of a story run's page."""
    size = weights.codes.itemsize
    header = _json({"hops": weights.hops, "lengths": weights.lengths, "size": size})
    return header + b"\n" + weights.codes.astype(weights.codes.dtype.newbyteorder("<")).tobytes()


def _json(content: Any) -> bytes:
    return orjson.dumps(content, default=_plain, option=orjson.OPT_SERIALIZE_NUMPY)


def _plain(value: Any) -> object:
    return float(value) if isinstance(value, Zero) else list(value)


def _pack(content: bytes) -> str:
    return base64.b64encode(zlib.compress(content, 3)).decode()
