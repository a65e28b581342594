"""`--folds official`: the folds that a corpus's makers published, pooled into one test set."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import Any

from corefbench.data.annotation import Split
from corefbench.errors import CorefbenchError
from corefbench.running.planning.hashed import Hashed
from corefbench.running.planning.sources import Loaded
from corefbench.running.planning.splits import Fold, PlannedDataset, cut, hold_out


def check_official(origin: Loaded, given: Mapping[str, Any]) -> None:
    """`given` has the options that the user set."""
    if not origin.official_folds:
        raise CorefbenchError(f"{origin.name} has no official folds; --folds K deals K of its own")
    if chosen := given.keys() & origin.official_folds[0].keys():
        raise CorefbenchError(
            f"--folds official runs every fold of {origin.name}, so it takes no "
            f"--set {origin.name}.{min(chosen)}"
        )


def pool_folds(folds: Sequence[Loaded], split: str, limit: int | None) -> PlannedDataset:
    """Each fold's `split` is predicted by a model that was trained on that fold's training data."""
    first = folds[0]
    planned = [hold_out(fold, split, None, None) for fold in folds]
    entries = tuple(entry for fold in planned for entry in fold.whole_test.entries)
    if len({(entry.document.id, entry.document.tokens) for entry in entries}) < len(entries):
        raise CorefbenchError(f"{first.name}'s folds share {split} documents, so cannot be pooled")
    test = cut(first.name, Split(entries), limit)
    bounds = pairwise(accumulate((len(fold.whole_test.entries) for fold in planned), initial=0))
    parts = [
        Fold(fold.folds[0].train, Hashed(Split(tested)))
        for fold, (start, end) in zip(planned, bounds, strict=True)
        if (tested := test.split.entries[start:end])
    ]
    works = {document: work for fold in folds for document, work in fold.works.items()}
    labels = {
        label: {d: value for fold in folds for d, value in fold.labels.get(label, {}).items()}
        for label in first.labels
    }
    options = {k: v for k, v in first.about["options"].items() if k not in first.official_folds[0]}
    origin = replace(first, works=works, labels=labels, about=first.about | {"options": options})
    trained_on = f"{first.name} ({len(folds)} official folds)"
    return PlannedDataset(first.name, origin, Split(entries), test, parts, trained_on)
