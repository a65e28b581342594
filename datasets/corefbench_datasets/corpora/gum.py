"""GUM: 90 documents of five genres, annotated by GUM's own scheme and by that of OntoNotes."""

from collections.abc import Iterable
from pathlib import PurePosixPath
from typing import Literal

from pydantic import BaseModel

import corefbench
from corefbench import Annotated, Dataset, Document, annotate
from corefbench_datasets import references
from corefbench_datasets.corpora.download import CORPORA, fetch_documents, manifest
from corefbench_datasets.corpora.order import shuffled

_GENRES = ("academic", "bio", "court", "interview", "news")
# The official split, with each genre once before any comes twice.
_DOCUMENTS = {
    "dev": "exposure byron loan cyclone homeopathic librarians emperor negligence gaming iodine",
    "test": "discrimination dvorak insanity hill nasa eegimaa jespersen mitigation libertarian"
    " sensitive",
}


class GUM(Dataset):
    """Academic, biographical, court, interview and news texts with every chain annotated."""

    bibtex = references.GUM
    splits = ("train", "dev", "test")
    cache_folders = (CORPORA,)
    licence = "annotations CC BY 4.0; texts CC BY 4.0, CC BY-SA 3.0 or CC BY 2.5, by genre"
    credit = (
        "Zeldes (2017) and the Georgetown University annotators;"
        " OntoGUM by Zhu, Pradhan and Zeldes (2021)"
    )

    class Options(corefbench.Options):
        scheme: Literal["gum", "ontogum"] = "gum"
        """GUM's own annotation, or its conversion to the OntoNotes scheme, without singletons."""

    def __init__(self, options: BaseModel | None = None) -> None:
        super().__init__(options)
        if self.options.scheme == "ontogum":
            self.bibtex = references.GUM + references.ONTOGUM

    def load(self, split: str) -> Iterable[Annotated]:
        folder, names = "gum-train" if split == "train" else "gum", _names(split)
        entries = fetch_documents(f"{folder}/dep/{name}.conllu" for name in names)
        if self.options.scheme == "gum":
            return entries
        # OntoGUM's files have the same tokens, but neither names nor sentence breaks.
        converted = fetch_documents(f"{folder}/coref/ontogum/conll/{name}.conll" for name in names)
        return [annotate(a.document, b.chains) for a, b in zip(entries, converted, strict=True)]

    def document_labels(self, document: Document) -> dict[str, str]:
        return {"genre": document.id.split("_")[1]}


def _names(split: str) -> list[str]:
    if split == "train":
        files = [file for file in manifest() if file.startswith("gum-train/dep/")]
        return shuffled([PurePosixPath(file).stem for file in files])
    pairs = zip(_GENRES * 2, _DOCUMENTS[split].split(), strict=True)
    return [f"GUM_{genre}_{title}" for genre, title in pairs]
