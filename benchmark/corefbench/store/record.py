"""The record of a run: `predictions/run.json`. Fields may be added, but only with a default."""

import re
import shlex
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, FiniteFloat

from corefbench.data.annotation import Split
from corefbench.data.prediction import Output
from corefbench.errors import CorefbenchError, unknown
from corefbench.metrics.conventions import SETTINGS, Asked, Choice, Scoring
from corefbench.store.judgements import Judgement
from corefbench.store.packing import unpack
from corefbench.store.papers import Paper

FORMAT = 2
"""Format 1 differs only in the files of its jobs."""
MACRO = "macro"
"""What stands for the macro-average where results name a dataset."""
Status = Literal["ok", "failed", "unsupported"]
_SCORING_FLAG = re.compile(r" --(?:singletons|match|zeros) (?:'[^']*'|\"'\"|\S)+")


class SystemRecord(BaseModel):
    name: str
    source: str
    summary: str = ""
    files: dict[str, list[str]] = {}
    """For predictions that were made elsewhere, by dataset: the files that were read."""
    options: dict[str, Any] = {}
    changed: list[str] = []
    """The options that are not at their default."""
    candidates: bool = False
    trees: bool = False
    """It was given the trees of the documents that have them."""
    pretrained_on: str = ""
    pretrained_on_scored: list[str] = []
    """The datasets whose scored documents are among those that it declares for its weights."""
    languages: list[str] = []
    licence: str = ""
    prompts: dict[str, str] = {}
    bibtex: str = ""
    deterministic: bool = False
    aside: bool = False
    """A floor that ran only to show a dataset's shortcuts. It is in no ranking."""
    seen: dict[str, float] = {}
    """For an exported model, by dataset: the percentage of the documents that it was trained on."""
    floor: bool = False
    unchecked_reuse: bool = False
    """It is the user's code, and `--reuse` let it take stored results."""
    versions: dict[str, str] = {}
    sha256: str = ""


class DatasetRecord(BaseModel):
    name: str
    source: str
    summary: str = ""
    licence: str = ""
    credit: str = ""
    caveat: str = ""
    main_measure: str = ""
    """The one that the dataset names, if it does."""
    guidelines: str = ""
    choice: Choice = Choice(Scoring(), "")
    """How it is scored. There is no reason if nothing was chosen, as could be before `auto`."""
    own_choice: Choice | None = None
    """What `--scoring auto` gives. None if an earlier release kept too little of the key."""
    tuned_for: Scoring | None = None
    """The scoring that systems were told in training."""
    options: dict[str, Any] = {}
    split: str = "test"
    """The split that was scored."""
    held_out: bool = False
    """It has no development split, so the last tenth of its training split stood in."""
    items: int
    all_items: int
    """The size of the test split before `--limit`."""
    test_sha256: str
    train_sha256: str | None = None
    train_items: int | None = None
    trained_on: str | None = None
    folds: int | None = None
    official_folds: bool = False
    pooled: list[str] = []
    """The CorefUD corpora whose documents it mixes, as earlier releases could."""
    gold_mentions: bool = False
    repeated_spans: int = 0
    """How many mentions of the key's files were left out because an earlier chain has them."""
    works: list[int] = []
    """For each test document, the number of the text that it is a part of. Empty if none shares."""
    labels: dict[str, list[str]] = {}
    """By label, such as genre: each test document's value."""
    overlap: dict[str, float] = {}
    """The percentage of test documents, sentences, words and answers that training has too."""


class JobRecord(BaseModel):
    system: str
    dataset: str
    seed: int
    status: Status
    key: str = ""
    trained_on: str | None = None
    error: str = ""
    details: str = ""
    seconds: float = 0.0
    predict_seconds: float | None = None
    """The part of `seconds` that came after training."""
    peak_megabytes: float | None = None
    """Of the worker and the processes that it started."""
    reused: bool = False
    stored: datetime | None = None
    """When an earlier run made its predictions, some of them or its model, if one did."""
    changed: list[str] = []
    """Some of the files that changed while it ran."""
    output: str = Field(default="", exclude=True)
    """What it printed. The run's folder has that in a file of its own."""


class SampleRecord(BaseModel):
    """A percentage for each seed, and by seed how far each text moves it."""

    values: list[FiniteFloat]
    influence: list[list[FiniteFloat]]


class MeasureRecord(BaseModel):
    """What a measure's plugin gave on one dataset."""

    name: str
    dataset: str
    own: bool = False
    """It came with the dataset's plugin, which only the run itself imports."""
    title: str = ""
    about: str = ""
    bibtex: str = ""
    columns: dict[str, str] = {}
    decimals: dict[str, Annotated[int, Field(ge=0, le=10)]] = {}
    scores: dict[str, dict[str, float | None]] = {}
    """By system, as means over seeds. None where a score is not defined."""
    main_title: str = ""
    """What its main score is called. Empty if it has none."""
    samples: dict[str, SampleRecord] = {}
    """The main score by system, floors included. Only the folder of an `own` measure keeps it."""
    error: str = ""


class Precision(BaseModel):
    """What `--precision` asked for."""

    points: float
    max_seeds: int
    systems: list[str]
    """Those that can be given more seeds."""


class RunRecord(BaseModel):
    format: int = FORMAT
    command: str
    summary: str = ""
    examples: int = 3
    seconds: float
    workers: int
    machine: str
    versions: dict[str, str]
    systems: list[SystemRecord]
    datasets: list[DatasetRecord]
    jobs: list[JobRecord]
    failed_datasets: dict[str, str] = {}
    """The error of each dataset plugin that crashed or hung. They are not among `datasets`."""
    scoring: Scoring | None = Field(default=None, exclude=True)
    """Earlier releases had one for all datasets. `upgrade` moves it to theirs."""
    baseline: str | None = None
    """The system that every other is tested against. Without one, all pairs are tested."""
    papers: list[Paper] = []
    """What the report sets the scores beside."""
    measures: list[MeasureRecord] = []
    data_bibtex: dict[str, str] = {}
    """By dataset, for those that were scored or trained on."""
    precision: Precision | None = None

    def scoring_of(self, dataset: str) -> Scoring:
        """The settings that a dataset's cluster metrics are computed under."""
        return next(d.choice.scoring for d in self.datasets if d.name == dataset)


@dataclass(frozen=True)
class Run:
    """All that scores and reports are computed from."""

    record: RunRecord
    tests: dict[str, Split]
    """The test split of each dataset."""
    contents: dict[str, bytes]
    """Gzipped files: a test split by its hash, and a job's predictions by its key."""
    judgements: Sequence[Judgement] = field(default=(), kw_only=True)
    """Of its raw text, from the earliest on."""

    def against(self, baseline: str | None) -> "Run":
        """The same run with another baseline. None keeps its own, and "" gives it none."""
        if baseline is None or (baseline or None) == self.record.baseline:
            return self
        names = [system.name for system in self.record.systems if not system.aside]
        if baseline and baseline not in names:
            raise unknown("baseline", baseline, names)
        command = self.record.command
        if self.record.baseline:
            command = command.replace(f" --baseline {shlex.quote(self.record.baseline)}", "")
        if baseline:
            command += f" --baseline {shlex.quote(baseline)}"
        changes = {"baseline": baseline or None, "command": command}
        return replace(self, record=self.record.model_copy(update=changes))

    def scored_as(self, asked: Asked) -> "Run":
        """The same run under other settings, with a command that asks for those."""
        if asked == Asked():
            return self
        asked.check_names(dataset.name for dataset in self.record.datasets)
        datasets = [_scored_as(asked, dataset) for dataset in self.record.datasets]
        command = self.record.command
        if any(new.choice.scoring != self.record.scoring_of(new.name) for new in datasets):
            command = f"{_SCORING_FLAG.sub('', command)} {_scoring_flags(datasets)}"
        record = self.record.model_copy(update={"datasets": datasets, "command": command})
        return replace(self, record=record)

    def output(self, job: JobRecord) -> Output:
        """A finished job's predictions. Unpacked all at once, they would fill the memory."""
        output = unpack(job.key, self.contents[job.key])
        assert output
        return output


def _scored_as(asked: Asked, dataset: DatasetRecord) -> DatasetRecord:
    names = [dataset.name, dataset.name.removesuffix("+gold")]
    if not dataset.own_choice and asked.of(names).get("scoring") == "auto":
        raise CorefbenchError(
            f"--scoring auto goes by the whole key, and this run kept only a part of "
            f"{dataset.name}'s; run it again, or give --singletons and --match"
        )
    choice = asked.choose(dataset.own_choice or dataset.choice, names, dataset.choice)
    return dataset.model_copy(update={"choice": choice})


def _scoring_flags(datasets: list[DatasetRecord]) -> str:
    """Every single setting, so that no preset and no suite has a say."""
    words = []
    for setting in SETTINGS[1:]:
        values = {dataset.name: getattr(dataset.choice.scoring, setting) for dataset in datasets}
        ((usual, _),) = Counter(values.values()).most_common(1)
        unusual = {name for name, value in values.items() if value != usual}
        # NAME= would otherwise speak for NAME+gold too.
        named = (name for name in values if {name, name.removesuffix("+gold")} & unusual)
        for word in [usual, *(f"{name}={values[name]}" for name in named)]:
            words += [f"--{setting}", word]
    return shlex.join(words)
