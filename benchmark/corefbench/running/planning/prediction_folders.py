"""A folder given to `--predictions`: which of its files answer which dataset."""

import logging
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from corefbench.data.prediction import Output, Prediction
from corefbench.errors import CorefbenchError
from corefbench.formats.files import read_response
from corefbench.formats.reading import Reading
from corefbench.plugins.contract import check_output
from corefbench.running.planning.corpora import corpus_of
from corefbench.running.planning.outside import read_predictions
from corefbench.running.planning.splits import PlannedDataset
from corefbench.running.planning.userdata import data_files, splits_named

_RESPONSE = re.compile(r"\.(\w*conll\w*|json\w*|tsv|csv|response)(\.gz)?$", re.IGNORECASE)

_log = logging.getLogger("corefbench")


def read_folder(
    folder: Path, datasets: Sequence[PlannedDataset], split: str | None, reading: Reading
) -> dict[str, Output]:
    """By dataset, for those that it answers. `split` is the one that is scored, or None for all."""
    files = [file for file in data_files(folder) if _RESPONSE.search(file.name)]
    if not files:
        raise CorefbenchError(f"{folder}: no CoNLL, CoNLL-U, JSON, TSV or CSV file in it")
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
            *(strangers[0], len(strangers)),
        )
    return {
        dataset.name: _read_parts(_of_split(found[dataset.name], folder, split), dataset, reading)
        for dataset in datasets
        if dataset.name in found
    }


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
    words = re.findall(r"[^\W_]+", text.casefold())
    return f" {' '.join(words)} "


def _of_split(files: list[Path], folder: Path, split: str | None) -> list[Path]:
    """A system's folder often has its output on other splits too."""
    named = [file for file in files if split in splits_named(file.relative_to(folder))]
    return named or files


def _read_parts(files: Sequence[Path], dataset: PlannedDataset, reading: Reading) -> Output:
    """Each file has some of the documents, as when there is one for each text or fold."""
    if len(files) == 1:
        return read_predictions(files[0], dataset, reading)
    entries = dataset.whole_test.entries
    found: dict[int, tuple[Path, Prediction]] = {}
    for file in files:
        for index, given in enumerate(
            read_response(file, entries, None, replace(reading, part=True))
        ):
            if given.error is None and found.setdefault(index, (file, given))[0] != file:
                raise CorefbenchError(
                    f"{file}: the document {entries[index].document.id!r} is also in "
                    f"{found[index][0]}; give --predictions once for each seed's file or folder"
                )
    lacking = Prediction(error=f"its document is in no file beside {files[0]}")
    needed = range(len(dataset.test.split.entries))
    if missing := [entries[index].document.id for index in needed if index not in found]:
        _log.warning(
            "%s: document %r is in none of the files and counts as empty (%d of %d in all)",
            *(files[0].parent, missing[0], len(missing), len(needed)),
        )
    predictions = [found[index][1] if index in found else lacking for index in needed]
    return check_output(predictions, dataset.test.split, "document")
