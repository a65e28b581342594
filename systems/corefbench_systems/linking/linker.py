"""What the systems that learn to link parsed mentions have in common."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Protocol

from corefbench import CorefbenchError, Document, DocumentSystem, Prediction, Split
from corefbench_systems.cache_folders import NUMBA, PARSES, SPACY
from corefbench_systems.syntax import parsing, pipeline

Progress = Callable[[float], None]

FIT_SHARE = 0.9
"""How much of the progress bar goes to training."""


class Model(Protocol):
    def resolve(
        self, documents: Sequence[Document], progress: Progress
    ) -> Iterator[Prediction]: ...


class Linker(DocumentSystem):
    """Has a model for gold mentions and one for its own, each trained when it is first needed."""

    needs = pipeline.NEEDS
    cache_folders = (SPACY, PARSES, NUMBA)
    takes_mentions = True
    languages = ("en",)
    reusable = True
    _train: Split | None = None

    @abstractmethod
    def learn(self, train: Split, seed: int, progress: Progress) -> Model:
        """The documents of `train` and of its `dev` have `mentions` if the test documents will."""

    def fingerprint(self) -> object:
        return parsing.fingerprint()

    def prepare(self) -> None:
        pipeline.locate(pipeline.SMALL)

    def fit(self, train: Split, seed: int) -> None:
        if not any(entry.chains for entry in train.entries):
            raise CorefbenchError("cannot train: the training split has no chains")
        self._train, self.seed = train, seed
        self._models: dict[Split, Model] = {}
        if not train.complete:
            self.model(gold_mentions=False)

    def model(self, gold_mentions: bool) -> Model:
        train = self._train
        if train is None:
            raise CorefbenchError("the system has no weights: it needs a training split")
        # Where only some chains are annotated, their mentions alone would leave out the rivals.
        if gold_mentions and train.complete:
            train = with_gold_mentions(train)
        if train not in self._models:
            self._models[train] = self.learn(train, self.seed, part(self.progress, 0, FIT_SHARE))
        return self._models[train]

    def predict(self, documents: Sequence[Document]) -> Iterator[Prediction]:
        model = self.model(any(document.mentions is not None for document in documents))
        return model.resolve(documents, part(self.progress, FIT_SHARE, 1))


def part(progress: Progress, start: float, end: float) -> Progress:
    """For a step that takes the bar from `start` to `end`."""
    return lambda share: progress(start + share * (end - start))


@lru_cache(maxsize=4)
def with_gold_mentions(split: Split) -> Split:
    entries = []
    for entry in split.entries:
        mentions = tuple(sorted({span for chain in entry.chains for span in chain}))
        entries.append(replace(entry, document=replace(entry.document, mentions=mentions)))
    dev = split.dev
    return Split(tuple(entries), with_gold_mentions(dev) if dev and dev.complete else dev)
