"""All that is needed only to read what earlier releases stored.

A field that was added with a default needs nothing here. Exported models have had one format.
tests/benchmark/store/ has what each release wrote.
"""

from collections.abc import Callable, Mapping
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any

from corefbench.data.annotation import Split
from corefbench.data.prediction import AttentionRows
from corefbench.metrics.conventions import Choice, Scoring, scoring_of_split

if TYPE_CHECKING:
    from corefbench.store.papers import Paper
    from corefbench.store.record import RunRecord

_FLOORS = (
    *("random", "recency", "gender-recency", "random-candidate"),
    *("one-cluster", "pronoun-classes", "string-match"),
)
"""Those that there were before a record said which of its systems are floors."""


def mark_floors(record: "RunRecord") -> None:
    for system in record.systems:
        if "floor" not in system.model_fields_set:
            # A user's own system could have a floor's name.
            system.floor = system.name in _FLOORS and system.source == system.name


def add_choices(record: "RunRecord", tests: Mapping[str, Split]) -> None:
    """Before `--scoring auto`, all datasets had one setting, by default the CoNLL scorer's."""
    older = [dataset for dataset in record.datasets if not dataset.own_choice]
    for dataset in older:
        if record.scoring:
            dataset.choice = Choice(record.scoring, "the run's flags ask for it")
        if dataset.items == dataset.all_items or not tests[dataset.name].complete:
            dataset.own_choice = scoring_of_split(tests[dataset.name])
    differ = (
        tests[d.name].complete and (not d.own_choice or d.own_choice.scoring != d.choice.scoring)
        for d in older
    )
    # The command has to give the same figures today.
    if " --scoring " not in record.command and any(differ):
        kept = asdict(record.scoring or Scoring()).items()
        record.command += "".join(
            f" --{name} {value}" for name, value in kept if f" --{name} " not in record.command
        )


def add_papers(record: "RunRecord", papers_for: "Callable[[RunRecord], list[Paper]]") -> None:
    """A record from before published figures were kept gets those of the built-in suites."""
    if "papers" not in record.model_fields_set:
        record.papers = papers_for(record)


def job_fields(stored: dict[str, Any]) -> dict[str, Any]:
    """Format 1 spelt out each prediction, with its attention."""
    if stored["format"] != 1:
        return stored
    given = stored["predictions"]
    rows = AttentionRows.of([prediction.pop("attention", None) or () for prediction in given])
    attention = rows and rows._asdict()
    return stored | {
        "format": 2,
        "distinct": given,
        "order": range(len(given)),
        "attention": attention,
    }


def prediction_fields(stored: dict[str, Any]) -> dict[str, Any]:
    """`choices` was stored as "gap"."""
    if "gap" not in stored:
        return stored
    return {"choices" if name == "gap" else name: value for name, value in stored.items()}


def same_data(a: Split, b: Split, scoring: Scoring) -> bool:
    """Whether two test splits differ only by what an earlier release did not keep."""
    # Speakers and a document's CoNLL-U lines decide no score.
    if _lines(a, markup=True) == _lines(b, markup=True):
        return True
    one_lacks_markup = any(not any(entry.markup for entry in split.entries) for split in (a, b))
    if not one_lacks_markup or scoring.match != "exact":
        return False
    return _lines(a, markup=False) == _lines(b, markup=False)


def _lines(split: Split, markup: bool) -> list[bytes]:
    # Every worker imports this module, and none needs the readers.
    from corefbench.formats import jsonl

    lines = []
    for entry in split.entries:
        document = replace(entry.document, speakers=(), conllu="")
        if not markup:
            document = replace(document, empty_nodes=(), language="")
        kept = entry.markup if markup else None
        lines.append(jsonl.encode(replace(entry, document=document, markup=kept)))
    return lines
