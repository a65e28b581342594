"""How much of the test data a system has seen in training."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import partial
from statistics import fmean

from corefbench.data.annotation import Split
from corefbench.running.planning.splits import Fold, PlannedDataset
from corefbench.store.models import Card, document_hash

_UNITS: dict[str, Callable[[Split], Iterable[Hashable]]] = {
    "documents": lambda split: (document.tokens for document in split.documents),
    "sentences": lambda split: (s for document in split.documents for s in document.sentences),
    "words": lambda split: (token for document in split.documents for token in document.tokens),
    "answers": lambda split: (gold.answer for _, gold in split.examples if gold.answer),
}


def overlap(folds: Sequence[Fold]) -> dict[str, float]:
    """For each unit, the percentage of the test data's that `fit` gets too, letter for letter."""
    seen: Counter[str] = Counter()
    total: Counter[str] = Counter()
    for fold in folds:
        if fold.train:
            name = f"overlap with {fold.test.key}"
            counts = fold.train.fact(name, partial(_counts, fold.test.split))
            for unit, (found, count) in counts.items():
                seen[unit] += found
                total[unit] += count
    return {unit: 100 * seen[unit] / count for unit, count in total.items() if count}


def _counts(test: Split, train: Split) -> dict[str, tuple[int, int]]:
    counts = {}
    for unit, of in _UNITS.items():
        known = {thing for split in (train, train.dev) if split for thing in of(split)}
        found = [thing in known for thing in of(test)]
        counts[unit] = sum(found), len(found)
    return counts


def seen_by(model: Card, datasets: Sequence[PlannedDataset]) -> dict[str, float]:
    """By dataset: the percentage of its scored documents that an exported model learned from."""
    known = set(model.documents)
    return {
        dataset.name: 100 * fmean(document_hash(d) in known for d in dataset.test.split.documents)
        for dataset in datasets
    }
