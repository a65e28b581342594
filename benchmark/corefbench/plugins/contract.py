"""Hold what a system returns to the contract, and turn it into plain JSON values."""

import math
import operator
from collections.abc import Iterable, Sequence
from typing import Any

from corefbench.data.documents import Document
from corefbench.data.prediction import Prediction
from corefbench.errors import CorefbenchError


class ContractError(CorefbenchError):
    """A system returned something that cannot be scored. The message says how to mend it."""


def check_predictions(
    returned: Iterable[object], documents: Sequence[Document], per: str
) -> list[dict[str, Any]]:
    """`documents` has the document of each question, or each document, as `per` says."""
    if not isinstance(returned, Iterable):
        raise ContractError(
            f"predict returned {type(returned).__name__}; return or yield a Prediction "
            f"for each {per}"
        )
    records: list[dict[str, Any]] = []
    for prediction in returned:
        if len(records) == len(documents):
            raise ContractError(
                f"predict gave more predictions than the {len(documents)} {per}s; give one for each"
            )
        document = documents[len(records)]
        try:
            records.append(_record(prediction, document, per))
        except (TypeError, ValueError) as fault:
            raise ContractError(
                f"prediction {len(records) + 1} (document {document.id}): {fault}"
            ) from None
    if len(records) < len(documents):
        raise ContractError(
            f"predict gave {len(records)} predictions for {len(documents)} {per}s; give one "
            "for each, and Prediction() where there is no answer"
        )
    return records


def _record(prediction: object, document: Document, per: str) -> dict[str, Any]:
    if not isinstance(prediction, Prediction):
        raise TypeError(f"it is a {type(prediction).__name__}; wrap it in corefbench.Prediction")
    record: dict[str, Any] = {}
    aligner = Aligner(document, prediction.characters)
    if prediction.clusters is not None:
        record["clusters"] = [aligner.spans(cluster) for cluster in prediction.clusters]
    if prediction.antecedent is not None:
        for span in aligner.spans([prediction.antecedent]):
            record["antecedent"] = span
    if prediction.answer is not None:
        if not isinstance(prediction.answer, str):
            raise TypeError(f"the answer {prediction.answer!r} is not a string; give the word")
        record["answer"] = str(prediction.answer)
    if len(record) > 1:
        raise ValueError(f"it has {' and '.join(record)}; give only one of them")
    if per == "document" and record.keys() - {"clusters"}:
        raise ValueError("a DocumentSystem is asked no question; give clusters")
    record |= {count: n for count, n in aligner.counts.items() if n}
    if prediction.links is not None:
        if "clusters" not in record:
            raise ValueError("it has links without clusters; chain them and give both")
        record["links"] = [
            ends for a, b in prediction.links if len(ends := aligner.spans([a, b])) == 2
        ]
    if prediction.attention is not None:
        record["attention"] = [_weights(row, document) for row in prediction.attention]
    if prediction.error is not None:
        return {"error": str(prediction.error)}
    return record


class Aligner:
    """Checks a prediction's spans, and turns ranges of characters into ranges of tokens."""

    def __init__(self, document: Document, characters: bool) -> None:
        self._document = document
        self._characters = characters
        self._unit = "character" if characters else "token"
        self._size = len(document.text if characters else document.tokens)
        self.counts = {"widened": 0, "unaligned": 0}
        """Spans with an edge inside a token, and spans that cover no token and are left out."""

    def spans(self, given: Iterable[Any]) -> list[tuple[int, int]]:
        checked = [self._checked(span) for span in given]
        if not self._characters:
            return checked
        aligned = []
        for start, end in checked:
            span = self._document.span_at(start, end)
            if span is None:
                self.counts["unaligned"] += 1
                continue
            first, last = self._document.characters(span)
            self.counts["widened"] += first < start or last > end
            aligned.append((span.start, span.end))
        return aligned

    def _checked(self, span: Any) -> tuple[int, int]:
        try:
            start, end = map(operator.index, span)
        except (TypeError, ValueError):
            raise TypeError(f"{span!r} is not a span; give (start, end), two integers") from None
        if not 0 <= start < end <= self._size:
            unit = self._unit
            raise ValueError(
                f"the span ({start}, {end}) is empty or outside the {self._size} {unit}s; count "
                f"{unit}s from 0 over the whole document, and end one past the last {unit}"
            )
        return start, end


def _weights(row: Sequence[float], document: Document) -> list[float]:
    weights = list(map(float, row))
    if len(weights) < len(document.sentence_starts) or not math.isfinite(sum(weights)):
        raise ValueError(
            f"each row of attention needs a finite weight for each of the "
            f"{len(document.sentence_starts)} sentences"
        )
    return weights
