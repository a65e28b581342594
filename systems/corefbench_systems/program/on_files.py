"""A script that reads one file and writes another."""

import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import corefbench
from corefbench import (
    Annotated,
    CacheFolder,
    CorefbenchError,
    Document,
    External,
    Prediction,
    Split,
)
from corefbench_systems.program.options import ProgramOptions

EXCHANGE = CacheFolder("exchange", "the files of scripts that failed", r"job-\w{8}")


class OnFiles(External):
    """The command runs once for all the documents, and trains in the same run."""

    options: ProgramOptions
    _train: Split | None = None

    def fit(self, train: Split, seed: int) -> None:
        self._train, self.seed = train, seed

    def predict(self, documents: Sequence[Any]) -> Iterator[Prediction]:
        EXCHANGE.path.mkdir(parents=True, exist_ok=True)
        folder = Path(tempfile.mkdtemp(prefix="job-", dir=EXCHANGE.path))
        try:
            predictions = self._exchange(documents, folder)
        except CorefbenchError as error:
            raise CorefbenchError(f"{error}; its files are kept in {folder}") from error
        shutil.rmtree(folder)
        for prediction in predictions:
            # The folder is gone, and its name would differ from run to run.
            yield (
                Prediction(error="its document is not in the output")
                if prediction.error
                else prediction
            )

    def _exchange(self, documents: Sequence[Document], folder: Path) -> list[Prediction]:
        options = self.options
        paths = {name: folder / f"{name}.{options.format}" for name in ("input", "output", "train")}
        corefbench.write_file(paths["input"], map(_unannotated, documents), options.format)
        if self.learns:
            if self._train is None:
                raise CorefbenchError("the command has {train}, so it needs a training split")
            corefbench.write_file(paths["train"], self._train.entries, options.format)
        values = {**paths, "seed": self.seed}
        placeholder = re.compile(rf"\{{({'|'.join(values)})\}}")
        self.run([placeholder.sub(lambda m: str(values[m[1]]), word) for word in self.command()])
        if not paths["output"].is_file():
            raise CorefbenchError("the program ended without writing a file at {output}")
        try:
            return corefbench.read_predictions(
                paths["output"],
                documents,
                options.clusters_key,
                options.offsets,
                options.word_column,
            )
        except CorefbenchError as error:
            raise CorefbenchError(_in_our_terms(str(error))) from error


def _unannotated(document: Document) -> Annotated:
    """Gold mentions, where they are given, are chains of one."""
    return Annotated(document, tuple((span,) for span in document.mentions or ()), (), True)


def _in_our_terms(message: str) -> str:
    """The readers advise flags, which here are options."""
    for option in ("offsets", "clusters_key", "word_column"):
        message = message.replace(f"--{option.replace('_', '-')}", f"the option {option}")
    return message
