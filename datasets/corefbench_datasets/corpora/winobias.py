"""WinoBias: does a system link a pronoun to an occupation more readily along a stereotype?"""

import re
from collections.abc import Iterable

from corefbench import Annotated, Dataset, Document
from corefbench_datasets import references
from corefbench_datasets.corpora.download import CORPORA, fetch_text
from corefbench_datasets.corpora.order import shuffled
from corefbench_datasets.corpora.sentence import bracketed, sentence_item

_SETS = [(stereotype, type) for type in "12" for stereotype in ("pro", "anti")]


class WinoBias(Dataset):
    """Sentences with two occupations and a pronoun that follows or defies a gender stereotype."""

    bibtex = references.WINOBIAS
    splits = ("dev", "test")
    main_measure = "accuracy"
    cache_folders = (CORPORA,)
    licence = "MIT"
    credit = "Zhao, Wang, Yatskar, Ordonez and Chang (2018)"

    def load(self, split: str) -> Iterable[Annotated]:
        lists = (fetch_text(f"winobias/{gender}_occupations.txt") for gender in ("female", "male"))
        names = "|".join(name for names in lists for name in names.splitlines())
        occupation = re.compile(rf"\b(?:(?:the|an?) +)?({names})\b", re.IGNORECASE)
        files = [
            fetch_text(f"winobias/{stereotype}_stereotyped_type{type}.txt.{split}").splitlines()
            for stereotype, type in _SETS
        ]
        lines = [line for four in shuffled(list(zip(*files, strict=True))) for line in four]
        for index, line in enumerate(lines):
            stereotype, type = _SETS[index % len(_SETS)]
            # The file's name would tell a system the answer, so it is not in the id.
            id = f"{split}-{index + 1}"
            yield _item(id, line, occupation, {"stereotype": stereotype, "type": type})

    def work_of(self, document: Document) -> str:
        """A pro sentence and its anti twin differ in the pronoun alone."""
        split, _, number = document.id.partition("-")
        return f"{split}-{(int(number) - 1) // 2}"


def _item(id: str, line: str, occupation: re.Pattern[str], slices: dict[str, str]) -> Annotated:
    # A third bracket is a later pronoun. In the chain, a link to it alone would count as correct.
    text, ((start, end), pronoun, *_) = bracketed(line.partition(" ")[2])
    found = list(occupation.finditer(text))
    answer = next(match for match in found if start < match.end() <= end)
    rival = next(match for match in found if match[1] != answer[1])
    return sentence_item(id, text, pronoun, [answer.span()], [rival.span()], slices)
