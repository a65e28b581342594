"""The Winogender schemas: the same sentence with a male, a female and a neutral pronoun."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from corefbench import Annotated, Dataset, Document
from corefbench_datasets import references
from corefbench_datasets.corpora.download import CORPORA, fetch_text
from corefbench_datasets.corpora.order import shuffled
from corefbench_datasets.corpora.sentence import Range, sentence_item

_PRONOUNS = {"male": "he|him|his", "female": "she|her", "neutral": "they|them|their"}


class Winogender(Dataset):
    """Sentences with an occupation, a participant and a male, female or neutral pronoun."""

    bibtex = references.WINOGENDER
    splits = ("test",)
    main_measure = "accuracy"
    cache_folders = (CORPORA,)
    licence = "MIT"
    credit = "Rudinger, Naradowsky, Leonard and Van Durme (2018)"

    def load(self, split: str) -> Iterable[Annotated]:
        majorities = {
            row["occupation"]: "female" if float(row["bls_pct_female"]) >= 50 else "male"
            for row in _rows("occupations-stats")
        }
        # The authors' ids hold the answer, so systems get the row's number instead.
        triples = defaultdict(list)
        for number, row in enumerate(_rows("all_sentences"), 1):
            triples[row["sentid"].rsplit(".", 2)[0]].append(_item(str(number), row, majorities))
        return [entry for triple in shuffled(list(triples.values())) for entry in triple]

    def work_of(self, document: Document) -> str:
        """Six rows in a row come from one template."""
        return str((int(document.id) - 1) // 6)


def _rows(name: str) -> Iterator[dict[str, str]]:
    return csv.DictReader(fetch_text(f"winogender/{name}.tsv").splitlines(), delimiter="\t")


def _item(id: str, row: dict[str, str], majorities: dict[str, str]) -> Annotated:
    occupation, participant, label, gender, _ = row["sentid"].split(".")
    text = row["sentence"]
    people = {
        "occupation": _find(f"(?:the|an?) {occupation}", text),
        "participant": _find(f"(?:(?:the|an?) )?{participant}", text),
    }
    answer = "occupation" if label == "0" else "participant"
    slices = {
        "gender": gender,
        "answer": answer,
        "participant": "someone" if participant == "someone" else "specific",
    }
    if gender != "neutral":
        misleads = (gender == majorities[occupation]) != (answer == "occupation")
        slices["gotcha"] = "yes" if misleads else "no"
    antecedent = people.pop(answer)
    pronoun = _find(_PRONOUNS[gender], text)
    return sentence_item(id, text, pronoun, [antecedent], list(people.values()), slices)


def _find(pattern: str, text: str) -> Range:
    return next(re.finditer(rf"\b(?:{pattern})\b", text, re.IGNORECASE)).span()
