"""A mention ranker after Martschat and Strube, "Latent Structures for Coreference Resolution"."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from pydantic import Field

import corefbench
from corefbench import Document, DocumentSystem, Prediction, Split
from corefbench_systems.cache_folders import NUMBA, PARSES, SPACY
from corefbench_systems.cort.linker import Linker, Model, Progress
from corefbench_systems.syntax import parsing, pipeline

PRETRAINED = Path(__file__).with_name("litbank.npz")


class CortLike(Linker):
    """Mention ranking with Cort's features and its latent perceptron, on spaCy parses."""

    class Options(corefbench.Options):
        locatives: bool = False
        """Take "there" and "here" for mentions, which Cort does not."""
        epochs: int = Field(default=5, ge=1)
        """Passes over the training mentions."""
        cost_scale: float = Field(default=100, ge=0)
        """The margin by which a correct antecedent must beat a wrong one in training."""
        window: int = Field(default=250, ge=1)
        """How many earlier mentions are candidate antecedents."""

    options: Options
    seeds = 10

    def learn(self, train: Split, seed: int, progress: Progress) -> Model:
        from corefbench_systems.cort.ranker import train_ranker

        return train_ranker(train, self.options, seed, progress)


class CortLikePre(DocumentSystem):
    """cort-like with weights that were trained on LitBank."""

    deterministic = True
    needs = pipeline.NEEDS
    cache_folders = (SPACY, PARSES, NUMBA)
    takes_mentions = True
    pretrained_on = "LitBank (fold 0, training split)"
    reusable = True

    def fingerprint(self) -> object:
        return {**parsing.fingerprint(), "weights": PRETRAINED}

    def prepare(self) -> None:
        pipeline.locate(pipeline.SMALL)

    def predict(self, documents: Sequence[Document]) -> Iterator[Prediction]:
        from corefbench_systems.cort import pretrained

        return pretrained.load(PRETRAINED).resolve(documents, self.progress)
