"""Read a file or folder given to `--predictions`, and tell which files answer which dataset."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from corefbench.data.prediction import Output, Prediction
from corefbench.errors import CorefbenchError
from corefbench.formats import answers as answer_files
from corefbench.formats.files import format_of, read_response
from corefbench.formats.folders import corpus_of, data_files, of_split, output_files
from corefbench.formats.pairing import NothingInCommon
from corefbench.formats.reading import Reading
from corefbench.formats.spelling import composed
from corefbench.formats.textfile import read_text
from corefbench.running.planning.splits import PlannedDataset
from corefbench.store.packing import Packed, pack_by_content

_NESTED = re.compile(r"\[\s*[\[{]")
_COPY = 0.9
"""The share of its chains that a copy of the key has right. Converters merge or drop a few."""

_log = logging.getLogger("corefbench")


@dataclass(frozen=True, eq=False)
class Answers:
    """The files that hold one seed's output for a dataset."""

    files: list[Path]
    dataset: PlannedDataset
    reading: Reading
    unread: Sequence[Path] = ()
    """The other files in their folder that are not another dataset's."""

    def read(self, job: str) -> Packed:
        output = _read_parts(self.files, self.dataset, self.reading)
        if self.unread and _copies_the_key(output, self.dataset):
            _refuse_if_any_answers(self.unread, self.files[0], self.dataset, self.reading)
        return pack_by_content(job, output)


def _read_file(path: Path, dataset: PlannedDataset, reading: Reading) -> Output:
    """The file answers the whole test split, or just the part that `--limit` leaves."""
    text = read_text(path)
    if answer_files.recognise(text):
        examples, needed = dataset.whole_test.examples, len(dataset.test.split.examples)
        answers = answer_files.read(text, str(path), dataset.name, examples, needed)
        return Output("question", answers)
    return Output("document", _chains(path, text, dataset, reading))


def _chains(path: Path, text: str, dataset: PlannedDataset, reading: Reading) -> list[Prediction]:
    documents = dataset.whole_test.documents
    needed = len(dataset.test.split.entries)
    try:
        responses = read_response(path, dataset.whole_test.entries, needed, reading, text)
    except NothingInCommon:
        responses = []
    if all(response.error for response in responses):
        raise CorefbenchError(
            f"{path}: it has no test document of {dataset.name}, such as {documents[0].id}"
        )
    return responses


def answers_in(
    folder: Path, datasets: Sequence[PlannedDataset], split: str | None, reading: Reading
) -> dict[str, Answers]:
    """By dataset, for those that it answers. `split` is the one that is scored, or None for all."""
    everything = data_files(folder)
    files = output_files(folder)
    found: dict[str, list[Path]] = {}
    for file in files:
        found.setdefault(_dataset_of(file, folder, datasets), []).append(file)
    strangers = found.pop("", [])
    if not found and len(datasets) == 1:
        found, strangers = {datasets[0].name: strangers}, []
    if not found:
        raise CorefbenchError(
            f"{folder}: no file's name says which dataset it answers; put the dataset's name in "
            f"it, as in {_names(datasets[0])[0]}.conllu, or write --predictions NAME@DATASET=FILE"
        )
    if strangers:
        _log.warning(
            "%s: its name is that of no dataset in this run, so it is not read (%d in all)",
            strangers[0],
            len(strangers),
        )
    answers = {}
    for dataset in (dataset for dataset in datasets if dataset.name in found):
        chosen = of_split(found[dataset.name], folder, split)
        others = {file for name in found.keys() - {dataset.name} for file in found[name]}
        unread = sorted(set(everything) - others - set(chosen))
        answers[dataset.name] = Answers(chosen, dataset, reading, unread)
    return answers


def _copies_the_key(output: Output, dataset: PlannedDataset) -> bool:
    """A system's folder often has its input too, with the gold chains in it."""
    split = dataset.test.split
    golds = [entry.chains for entry in split.entries]
    if output.per == "question":
        golds = [(gold.chain,) for _, gold in split.examples]
    right = total = 0
    for gold, prediction in zip(golds, output.predictions, strict=True):
        chains = {frozenset(chain) for chain in prediction.clusters or () if len(chain) > 1}
        right += len(chains.intersection(map(frozenset, gold)))
        total += len(chains)
    return right >= _COPY * total > 0


def _refuse_if_any_answers(
    unread: Iterable[Path], copy: Path, dataset: PlannedDataset, reading: Reading
) -> None:
    """The key may only refuse a file. Were it to choose one, it would shape the response."""
    for file in unread:
        if _may_answer(file, dataset, reading):
            raise CorefbenchError(
                f"{copy} holds the key's own chains, and {file} was passed over; give"
                " --predictions the file that has the system's output"
            )


def _may_answer(file: Path, dataset: PlannedDataset, reading: Reading) -> bool:
    """Unlike a log, a model or the output for another split."""
    try:
        text = read_text(file)
    except CorefbenchError:
        return False
    if answer_files.recognise(text):
        return any(question.id in text for question, _ in dataset.test.split.examples)
    format = format_of(text)
    if (
        not format
        or not format.read_chains
        or (format.name == "jsonl" and not _NESTED.search(text))
    ):
        return False
    try:
        with _without_warnings():
            read_response(file, dataset.whole_test.entries, None, reading)
    except CorefbenchError as error:
        # It may be output that needs a flag.
        return not isinstance(error, NothingInCommon)
    return True


@contextmanager
def _without_warnings() -> Iterator[None]:
    level = _log.level
    _log.setLevel(logging.ERROR)
    try:
        yield
    finally:
        _log.setLevel(level)


def _names(dataset: PlannedDataset) -> list[str]:
    """The run's name for it, without a file's ending, and the names of its CorefUD corpora."""
    file = Path(dataset.origin.source)
    name = dataset.origin.name
    if dataset.origin.files and name == file.name:
        name = Path(name.removesuffix(".gz")).stem
    return [name, *dataset.origin.corpora]


def _dataset_of(file: Path, folder: Path, datasets: Sequence[PlannedDataset]) -> str:
    """The one whose name is in the file's path as whole words. The longest name wins."""
    path = _words(corpus_of(file) or str(file.relative_to(folder)))
    lengths = {
        dataset.name: max((len(n) for n in _names(dataset) if _words(n) in path), default=0)
        for dataset in datasets
    }
    longest = [name for name, length in lengths.items() if length == max(lengths.values()) > 0]
    if len(longest) > 1:
        raise CorefbenchError(f"{file}: its name fits both {longest[0]} and {longest[1]}")
    return longest[0] if longest else ""


def _words(text: str) -> str:
    words = re.findall(r"[^\W_]+", composed(text).casefold())
    return f" {' '.join(words)} "


def _read_parts(files: list[Path], dataset: PlannedDataset, reading: Reading) -> Output:
    """Each file has some of the documents, as when there is one for each text or fold."""
    if len(files) == 1:
        return _read_file(files[0], dataset, reading)
    needed = len(dataset.test.split.entries)
    predictions = read_response(files, dataset.whole_test.entries, needed, reading)
    return Output("document", predictions)
