"""GAP: gendered ambiguous pronouns."""

from collections.abc import Iterable

from corefbench import Annotated, Dataset
from corefbench_datasets import references
from corefbench_datasets.corpora.download import CORPORA, fetch_documents
from corefbench_datasets.corpora.order import shuffled


class GAP(Dataset):
    """Wikipedia passages with a pronoun and two names, half masculine and half feminine."""

    bibtex = references.GAP
    splits = ("dev", "validation", "test")
    main_measure = "gap"
    cache_folders = (CORPORA,)
    licence = "Apache 2.0"
    credit = 'Webster, Recasens, Axelrod and Baldridge, "Mind the GAP" (2018)'

    def load(self, split: str) -> Iterable[Annotated]:
        entries = fetch_documents([f"gap/gap-{'development' if split == 'dev' else split}.tsv"])
        # The files are not in random order: 80 of the first 100 validation items are masculine.
        masculine, feminine = (
            shuffled([e for e in entries if e.examples[0].gold.slices["GAP gender"] == gender])
            for gender in ("masculine", "feminine")
        )
        return [entry for pair in zip(masculine, feminine, strict=True) for entry in pair]
