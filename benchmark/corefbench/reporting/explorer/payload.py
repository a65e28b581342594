"""What the browser of items knows of a dataset, packed for the page.

Each part is compressed JSON in base64, so no text of the data is ever parsed as HTML, and the page
unpacks only the parts that it shows.
"""

import base64
import zlib
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, count
from typing import Any

import numpy as np
import orjson

from corefbench.data.verdict import Verdict
from corefbench.scoring.cell import Cell
from corefbench.scoring.items import Items


def parts(items: Items, cells: list[Cell]) -> dict[str, str]:
    """The part `items`, and `attention-N` for each system that gave attention with seed 0."""
    # Few verdicts differ, so each is stored once and referred to by its number.
    numbers: dict[Verdict, int] = defaultdict(count().__next__)
    packed, systems = {}, []
    for index, cell in enumerate(cells):
        attention = None
        if hops := _hops(cell):
            attention = f"attention-{index}"
            packed[attention] = _pack(_attention(hops))
        seeds = [[numbers[verdict] for verdict in seed] for seed in cell.verdicts]
        systems.append({"name": cell.system.name, "seeds": seeds, "attention": attention})
    bins = items.bins.index([verdict.distance for verdict in numbers]).tolist()
    verdicts = [v._asdict() | {"bin": bin} for v, bin in zip(numbers, bins, strict=True)]
    return {"items": _pack({"systems": systems, "verdicts": verdicts, **_items(items)}), **packed}


def _items(items: Items) -> dict[str, object]:
    # By identity: hashing a chain for each of its items would take quadratic time.
    chains = {id(gold.chain): gold.chain for _, gold in items.split.examples}
    numbers = {key: number for number, key in enumerate(chains)}
    owners = [index for index, judges in enumerate(items.by_document) for _ in judges]
    rows = []
    for judge, document, bin in zip(items.judges, owners, items.gold_bins.tolist(), strict=True):
        question, gold = judge.example
        pronoun = question.document.text_of(question.anaphor).lower()
        rows.append(
            {
                "id": question.id,
                "question": question.text,
                "document": document,
                "anaphor": question.anaphor,
                "antecedent": judge.antecedent,
                "zero": judge.antecedent_is_zero,
                "chain": numbers[id(gold.chain)],
                "distance": judge.distance,
                "bin": bin,
                "slices": {"pronoun": pronoun, **gold.slices},
            }
        )
    documents = [
        {"text": d.text, "tokens": d.tokens, "offsets": d.offsets, "sentences": d.sentence_starts}
        for d in items.split.documents
    ]
    return {
        "bins": items.bins.labels,
        "items": rows,
        "chains": [*chains.values()],
        "documents": documents,
    }


def _hops(cell: Cell) -> list[Sequence[Sequence[float]]]:
    """Each item's rows of attention, or nothing if there are none."""
    hops = [p.attention or () for p in cell.first_seed] if cell.attention else []
    return hops if any(hops) else []


def _attention(hops: list[Sequence[Sequence[float]]]) -> dict[str, object]:
    """All rows end to end, in hundredths."""
    rows = list(chain.from_iterable(hops))
    lengths = np.array([len(row) for row in rows])
    weights = np.fromiter(chain.from_iterable(rows), np.float64)
    # Found before rounding, which would make ties that the attention accuracy does not see.
    highest = np.maximum.reduceat(weights, lengths.cumsum() - lengths).repeat(lengths)
    return {
        "hops": [len(item) for item in hops],
        "lengths": lengths,
        "hundredths": np.rint(100 * weights.clip(-1e12, 1e12)).astype(np.int64),
        "highest": (weights == highest).astype(np.uint8),
    }


def _pack(content: dict[str, Any]) -> str:
    text = orjson.dumps(content, default=list, option=orjson.OPT_SERIALIZE_NUMPY)
    return base64.b64encode(zlib.compress(text, 3)).decode()
