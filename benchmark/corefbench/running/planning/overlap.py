"""How much of the test data a system has seen in training."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import chain
from statistics import fmean

from corefbench.data.annotation import Split
from corefbench.plugins.metadata import TrainingSet
from corefbench.running.planning.splits import Fold, PlannedDataset
from corefbench.store.models import Card, document_hash

_UNITS: dict[str, Callable[[Split], Iterable[Hashable]]] = {
    "documents": lambda split: [document.tokens for document in split.documents],
    "sentences": lambda split: chain.from_iterable(d.sentences for d in split.documents),
    "words": lambda split: chain.from_iterable(d.tokens for d in split.documents),
    "answers": lambda split: (gold.answer for _, gold in split.examples if gold.answer),
}


def overlap(folds: Sequence[Fold]) -> dict[str, float]:
    """For each unit, the percentage of the test data's that `fit` gets too, letter for letter."""
    seen: Counter[str] = Counter()
    total: Counter[str] = Counter()
    for fold in folds:
        if fold.train:
            for unit, (found, count) in _counts(fold.test.split, fold.train.split).items():
                seen[unit] += found
                total[unit] += count
    return {unit: 100 * seen[unit] / count for unit, count in total.items() if count}


def _counts(test: Split, train: Split) -> dict[str, tuple[int, int]]:
    counts = {}
    for unit, of in _UNITS.items():
        known = set(of(train)).union(of(train.dev) if train.dev else ())
        found = list(map(known.__contains__, of(test)))
        counts[unit] = sum(found), len(found)
    return counts


def pretrained_on(training: TrainingSet, dataset: PlannedDataset, split: str | None) -> bool:
    """Whether the scored documents include some of these. None stands for cross-validation."""
    origin = dataset.origin
    names = {name.casefold() for name in (origin.name, origin.source, origin.texts_of)}
    # Another fold's test documents lie in this fold's training data.
    options = origin.about["options"]
    dealt_otherwise = any(options.get(k, value) != value for k, value in training.options.items())
    scored = "train" if dataset.held_out else split
    return training.dataset.casefold() in names and (
        split is None or scored in training.splits or dealt_otherwise
    )


def seen_by(model: Card, datasets: Sequence[PlannedDataset]) -> dict[str, float]:
    """By dataset: the percentage of its scored documents that an exported model learned from."""
    known = set(model.documents)
    return {
        dataset.name: 100 * fmean(document_hash(d) in known for d in dataset.test.split.documents)
        for dataset in datasets
    }
