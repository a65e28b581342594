"""A user's file or folder as a dataset."""

import re
from collections.abc import Iterator
from pathlib import Path

from corefbench.data.annotation import Annotated
from corefbench.errors import CorefbenchError
from corefbench.formats.files import read_file
from corefbench.plugins.base import Dataset
from corefbench.running.planning.corpora import corpora_in, corpus_of

_SPLITS = {
    "train": ("train", "training"),
    "dev": ("dev", "devel", "development", "val", "valid", "validation", "minidev"),
    "test": ("test", "testing", "minitest"),
}
_NOT_DATA = re.compile(r"(readme|licen[cs]e|notice|copying)(\.txt|\.rst)?$|.*\.(md|py|pdf)$", re.I)
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


class Files(Dataset):
    """The user's own files."""

    def __init__(
        self, path: Path, word_column: int | None = None, language: str = "", corpus: str = ""
    ) -> None:
        """With `corpus`, only the folder's files of that CorefUD corpus."""
        super().__init__()
        self._word_column = word_column
        self._language = language
        files = data_files(path) if path.is_dir() else [path]
        files = [file for file in files if not corpus or corpus_of(file) == corpus]
        self.corpora = corpora_in(files)
        self._files = _by_split(path, files) if path.is_dir() else {"test": files}
        self.splits = tuple(split for split in _SPLITS if split in self._files)

    def load(self, split: str) -> Iterator[Annotated]:
        seen: dict[object, Path] = {}
        for file in self._files[split]:
            for entry in read_file(file, self._word_column, self._language):
                document = entry.document
                if (first := seen.setdefault((document.id, document.tokens), file)) != file:
                    raise CorefbenchError(
                        f"{file}: the document {document.id!r} is also in {first}; keep one copy"
                    )
                yield entry


def data_files(folder: Path) -> list[Path]:
    """At any depth, without hidden files and documentation."""
    found = []
    for file in sorted(folder.rglob("*")):
        hidden = any(part.startswith((".", "__MACOSX")) for part in file.relative_to(folder).parts)
        if file.is_file() and not hidden and not _NOT_DATA.match(file.name):
            found.append(file)
    return found


def splits_named(path: Path) -> list[str]:
    """The outermost name that has any decides, so train/driving_test.conll is training data."""
    for part in path.parts:
        words = {re.sub("(set|data)$", "", word.lower()) for word in _WORD.findall(part)}
        if splits := [split for split, names in _SPLITS.items() if words.intersection(names)]:
            return splits
    return []


def _by_split(folder: Path, files: list[Path]) -> dict[str, list[Path]]:
    """Files go by a word in their path. Where no path has one, they are all test data."""
    found: dict[str, list[Path]] = {}
    for file in files:
        splits = splits_named(file.relative_to(folder))
        if len(splits) > 1:
            raise CorefbenchError(f"{file}: its name says both {' and '.join(splits)}; rename it")
        found.setdefault(splits[0] if splits else "", []).append(file)
    if not found:
        raise CorefbenchError(f"{folder}: no data file in it")
    if found.keys() == {""}:
        return {"test": found[""]}
    if "" in found:
        raise CorefbenchError(
            f"{found[''][0]}: its name says neither train, dev nor test, as other names in "
            f"{folder} do; rename it or move it out"
        )
    return found
