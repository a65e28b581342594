"""A user's file or folder as a dataset."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from corefbench.data.annotation import Annotated
from corefbench.data.documents import Document
from corefbench.errors import CorefbenchError
from corefbench.formats import raw_text
from corefbench.formats.files import read_file
from corefbench.formats.folders import (
    SPLITS,
    annotated_files,
    by_split,
    corpora_in,
    corpus_of,
    data_files,
)
from corefbench.formats.spelling import composed
from corefbench.plugins.base import Dataset


class Files(Dataset):
    """The user's own files."""

    def __init__(
        self, path: Path, word_column: int | None = None, language: str = "", corpus: str = ""
    ) -> None:
        """With `corpus`, only the folder's files of that CorefUD corpus."""
        super().__init__()
        self._word_column = word_column
        self._language = language
        self._file_of: dict[Document, Path] = {}
        files = data_files(path) if path.is_dir() else [path]
        files = [file for file in files if not corpus or corpus_of(file) == corpus]
        self.corpora = corpora_in(files)
        self._raw = path if raw_text.all_raw(files) else None
        # In the name of a user's text, "train" or "test" is just a word.
        self._files = by_split(path, files) if path.is_dir() and not self._raw else {"test": files}
        self.splits = tuple(split for split in SPLITS if split in self._files)

    def load(self, split: str) -> Iterator[Annotated]:
        if self._raw:
            documents = raw_text.read(self._raw, self._language)
            yield from (Annotated(document, (), ()) for document in documents)
            return
        seen: dict[object, Path] = {}
        for file in annotated_files(self._files[split]):
            for entry in read_file(file, self._word_column, self._language):
                document = entry.document
                if (
                    first := seen.setdefault((composed(document.id), document.tokens), file)
                ) != file:
                    raise CorefbenchError(
                        f"{file}: the document {document.id!r} is also in {first}; keep one copy"
                    )
                self._file_of[document] = file
                yield entry

    def work_of(self, document: Document) -> str:
        """Converters often give the documents of all files one name."""
        return f"{self._file_of.get(document, '')}:{document.id}"


def check_all_named(files: Iterable[Path]) -> None:
    """A corpus must not drop out of the macro-average because of its file's name."""
    for file in files:
        if ".conllu" in file.name.lower() and not corpus_of(file):
            raise CorefbenchError(
                f"{file}: its name does not tell its corpus and split, as "
                "es_ancora-corefud-dev.conllu does; rename it or move it out"
            )
