"""What lies behind one seed's verdicts and errors, kept for a reader who asks why."""

from collections.abc import Sequence
from dataclasses import dataclass

from corefbench.data.mentions import Place
from corefbench.data.prediction import Prediction
from corefbench.scoring.answer_key import Items, Judged
from corefbench.scoring.attention import Weights


@dataclass(frozen=True)
class Trace:
    documents: Sequence[Judged]
    """Empty for a system that answers one item at a time."""
    clusters: Sequence[Sequence[Sequence[Place]]]
    """For each item: the clusters that hold its anaphor. Empty if the system gives none."""
    attention: Weights | None

    @classmethod
    def of_documents(cls, documents: Sequence[Judged]) -> "Trace":
        return cls(documents, [c for judged in documents for c in judged.of_items], None)

    @classmethod
    def of_answers(
        cls, items: Items, predictions: Sequence[Prediction], attention: Weights | None
    ) -> "Trace":
        clusters = []
        if any(prediction.clusters for prediction in predictions):
            clusters = [j.clusters(p) for j, p in zip(items.judges, predictions, strict=True)]
        return cls((), clusters, attention)
