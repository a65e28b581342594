"""A run's settings, defined once for the command line, suites and Python."""

import logging
import os
import shlex
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import pydantic
from pydantic import AfterValidator, BeforeValidator, Field

from corefbench.data.documents import language_code
from corefbench.errors import CorefbenchError, first_fault, unknown
from corefbench.formats.textfile import read_text
from corefbench.metrics.conventions import (
    EVERY,
    SETTINGS,
    Asked,
    Match,
    Preset,
    Singletons,
    Zeros,
    by_dataset,
)
from corefbench.plugins.secrets import COMMAND, shown_command
from corefbench.running.defaults import DEFAULTS
from corefbench.store.papers import Paper

if TYPE_CHECKING:
    from corefbench.store.record import RunRecord

SUITES = Path(__file__).with_name("suites")
_TRAINING = ("train_on", "folds")


def _names(value: object) -> object:
    """Names come as a list or as one string with commas."""
    listed = value.split(",") if isinstance(value, str) else value
    if isinstance(listed, Path):
        listed = [listed]
    if isinstance(listed, list | tuple):
        return list(dict.fromkeys(filter(None, (str(name).strip() for name in listed))))
    return value


def _language(tag: str) -> str:
    if tag and not language_code(tag):
        raise ValueError(f"--language {tag} is not an ISO 639 code, such as nl for Dutch")
    return language_code(tag)


def _folds(value: object) -> object:
    if value is None or value == "official":
        return value
    if not str(value).isdecimal() or not 2 <= int(str(value)) <= 100:
        raise ValueError("it should be a number from 2 to 100, or official")
    return int(str(value))


def _seeds(value: object) -> object:
    """A system's predictions come as one path, or as a list with one for each seed."""
    paths = value if isinstance(value, list | tuple) else [value]
    if not paths:
        raise ValueError("it should name a file or folder")
    return [os.fspath(path) if isinstance(path, os.PathLike) else path for path in paths]


def _path(value: object) -> object:
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _paths(value: object) -> object:
    return list(map(_path, value if isinstance(value, list | tuple) else [value]))


@dataclass(frozen=True)
class Flag:
    """A setting that has a flag. Its docstring is the flag's help."""

    metavar: str | None = None
    local: bool = False
    """It says how this machine does the work, so no suite has it, and no report repeats it."""


Names = Annotated[list[str], BeforeValidator(_names)]
_COUNT = Flag("N")
_SWITCH = Flag()
_LOCAL_SWITCH = Flag(local=True)


class Settings(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True
    )

    systems: Annotated[Names, Flag("A,B")] = []
    """Names, .py files or trained models. NAME=SYSTEM renames one."""
    datasets: Annotated[Names, Field(min_length=1), Flag("X,Y")] = DEFAULTS.datasets
    """Names, data files or folders."""
    seeds: Annotated[int | None, Field(ge=1, le=1000), _COUNT] = None
    """Default: each system's own."""
    precision: Annotated[float | None, Field(gt=0, le=100), Flag("POINTS")] = None
    """Add seeds until their part of each interval is this narrow."""
    max_seeds: Annotated[int, Field(ge=2, le=1000), _COUNT] = 100
    """The cap of --precision."""
    limit: Annotated[int | None, Field(ge=1), _COUNT] = None
    """Use only the first N test items."""
    split: Annotated[str, Flag("NAME")] = "test"
    """The split to score. Tune on dev."""
    set: Annotated[dict[str, dict[str, Any]], Flag("NAME.OPTION=VALUE")] = {}
    """Change an option of a system or dataset; `corefbench list NAME` shows them. May be
    repeated."""
    sweep: Annotated[dict[str, dict[str, list[Any]]], Flag("NAME.OPTION=A,B")] = {}
    """Run one system for each value."""
    timeout: Annotated[float | None, Field(gt=0), Flag("SECONDS")] = None
    """Fail a job that takes longer."""
    token_budget: Annotated[int | None, Field(ge=1), _COUNT] = None
    """Stop asking a paid model after this many tokens."""
    examples: Annotated[int, Field(ge=0), _COUNT] = 3
    """Wrong items to quote for a dataset."""
    train_on: Annotated[str | None, BeforeValidator(_path), Flag("DATASET")] = None
    """Train on this, instead of each dataset's training split."""
    folds: Annotated[
        int | Literal["official"] | None, BeforeValidator(_folds), Flag("K|official")
    ] = None
    """Cross-validate in K folds, or in a corpus's own."""
    mentions: Annotated[Literal["predicted", "gold", "both"], Flag("WHICH")] = "predicted"
    """predicted: systems find them. gold: they are given. Or both."""
    floors: Annotated[bool | None, _SWITCH] = None
    """Also run trivial systems, which yours should beat. Default: yes, but not for files alone."""
    language: Annotated[str, AfterValidator(_language), Flag("CODE")] = ""
    """The language of data files that name none, such as es."""
    pronouns: Annotated[Names, Flag("A,B")] = []
    """The words of raw text to ask about. Default: English third-person pronouns."""
    judgements: Annotated[list[str], BeforeValidator(_paths), Flag("FILE", local=True)] = []
    """What judge.html saved, for a verdict on raw text. May be repeated. The run's folder keeps a
    copy."""
    clusters_key: Annotated[str | dict[str, str] | None, Flag("[NAME=]KEY")] = None
    """The JSON key that has a response's chains. NAME= sets it for one system."""
    offsets: Annotated[str | dict[str, str] | None, Flag("[NAME=]KIND")] = None
    """What a JSON response's numbers count: inclusive, exclusive, inclusive-from-1,
    exclusive-from-1, characters, characters-inclusive or pieces. Default: that of the system whose
    layout the file has."""
    word_column: Annotated[int | str | dict[str, int | str] | None, Flag("[NAME=]N")] = None
    """The column of a CoNLL file's words, from 1."""
    scoring: Annotated[Preset | dict[str, Preset] | None, Flag("[NAME=]auto|conll|crac")] = None
    """auto (default): by each corpus's own rules. conll: exact spans, singletons kept. crac: as in
    the CRAC shared task, with head match and singletons dropped. The next three go on top of it."""
    singletons: Annotated[Singletons | dict[str, Singletons] | None, Flag("[NAME=]keep|drop")] = (
        None
    )
    """Score chains of one mention, or drop them from both sides."""
    match: Annotated[Match | dict[str, Match] | None, Flag("[NAME=]exact|head|partial")] = None
    """What must match a gold mention: all its words, its head, or a part with the head."""
    zeros: Annotated[Zeros | dict[str, Zeros] | None, Flag("[NAME=]dependency|position")] = None
    """How zero mentions are paired."""
    predictions: Annotated[
        dict[str, Annotated[list[str], BeforeValidator(_seeds)]], Flag("NAME=PATH")
    ] = {}
    """Add a file or folder of output as a system. Repeat a name for its seeds."""
    baseline: Annotated[str | None, Flag("NAME")] = None
    """Test each system against this one, instead of all pairs."""
    reuse: Annotated[bool, _SWITCH] = False
    """Take stored results and models of your own systems too. An edit goes unnoticed unless it is
    to their source, options, named files or fingerprint."""
    fresh: Annotated[bool, _LOCAL_SWITCH] = False
    """Run every job again, and ask paid models again, whatever is stored."""
    workers: Annotated[int | None, Field(ge=1), Flag("N", local=True)] = None
    """Processes for jobs, reading and scoring. Default: one for each core."""
    scheduler: Annotated[Any, Flag("ADDRESS", local=True)] = None
    """Run the jobs on this Dask cluster."""
    debug: Annotated[bool, _LOCAL_SWITCH] = False
    """Run jobs in this process, so print and breakpoint() work."""
    dry_run: Annotated[bool, _LOCAL_SWITCH] = False
    """List the jobs and requests, and run or send nothing."""
    quiet: Annotated[bool, _LOCAL_SWITCH] = False
    """Show no progress."""
    out: Annotated[Path, Flag("DIR", local=True)] = Path("reports/latest")
    """The run's folder."""
    summary: str = ""
    paper: Paper | None = None

    @property
    def cores(self) -> int:
        """How many of this machine's to use."""
        # Every command imports this module, and few need multiprocessing.
        from corefbench.parallel import available_cores

        if self.debug and not self.dry_run:
            return 1
        return self.workers if self.workers and self.scheduler is None else available_cores()

    @property
    def asked(self) -> Asked:
        return Asked(self.scoring, self.singletons, self.match, self.zeros)

    @pydantic.field_validator(*SETTINGS, mode="before")
    @classmethod
    def _known_scoring(cls, value: Any, field: pydantic.ValidationInfo) -> object:
        """Pydantic would complain of each side of the union."""
        try:
            Asked(**{str(field.field_name): value})
        except CorefbenchError:
            choices = FLAGS[str(field.field_name)].metavar
            raise ValueError(f"it should be {choices}") from None
        return value

    @pydantic.model_validator(mode="after")
    def _one_source_of_training_data(self) -> "Settings":
        if self.train_on and self.folds:
            raise ValueError("--train-on and --folds both say what to train on; give one")
        if self.split == "train":
            raise ValueError("--split train would score what systems learn from; give dev or test")
        if isinstance(self.folds, int) and self.split != "test":
            raise ValueError("--folds tests on every split, so it takes no --split")
        return self

    @pydantic.model_validator(mode="after")
    def _compatible(self) -> "Settings":
        if self.precision and self.seeds and self.seeds > self.max_seeds:
            raise ValueError(f"--seeds {self.seeds} is above --max-seeds {self.max_seeds}")
        if self.debug and self.scheduler is not None:
            raise ValueError("--debug runs jobs in this process, so it takes no --scheduler")
        if self.token_budget and self.scheduler is not None:
            raise ValueError("--token-budget is kept on one machine, so it takes no --scheduler")
        return self


FLAGS = {
    name: mark
    for name, field in Settings.model_fields.items()
    for mark in field.metadata
    if isinstance(mark, Flag)
}
_IN_SUITES = [name for name in Settings.model_fields if not FLAGS.get(name, Flag()).local]


def suite_names() -> list[str]:
    return sorted(path.stem for path in SUITES.glob("*.toml"))


def read_suite(name: str) -> Settings:
    path = SUITES / f"{name}.toml" if name in suite_names() else Path(name)
    if not path.is_file() and path.suffix.lower() != ".toml":
        raise unknown("suite", name, suite_names())
    try:
        given = {k.replace("-", "_"): v for k, v in tomllib.loads(read_text(path)).items()}
        if strange := given.keys() - set(_IN_SUITES):
            fault = unknown("setting", min(strange), _IN_SUITES)
            raise CorefbenchError(f"{path}: {fault}")
        return Settings.model_validate(given)
    except tomllib.TOMLDecodeError as error:
        raise CorefbenchError(f"{path}: {error}") from None
    except RecursionError:
        raise CorefbenchError(f"{path}: its lists or tables are nested too deep") from None
    except pydantic.ValidationError as error:
        raise CorefbenchError(f"{path}: {first_fault(error)}") from None


def combine(
    suite: str | None,
    given: Mapping[str, Any],
    options: Mapping[str, Any],
    sweep: Mapping[str, Sequence[Any]] | None = None,
) -> tuple[Settings, str]:
    """The settings of a run, and the command line that asks for them."""
    base = read_suite(suite) if suite else Settings()
    if strange := given.keys() - FLAGS.keys():
        raise unknown("setting", min(strange), FLAGS)
    given = {name: given[name] for name in FLAGS if given.get(name) not in (None, {})}
    # Either flag replaces whichever the suite has.
    cleared = dict.fromkeys(_TRAINING) if given.keys() & _TRAINING else {}
    if "seeds" in given:
        cleared["precision"] = None
    if EVERY in by_dataset(given.get("scoring")):
        cleared |= dict.fromkeys(SETTINGS)
    for name in SETTINGS:
        # A flag for one dataset leaves the suite's setting for the others.
        if name in given and EVERY not in by_dataset(given[name]):
            given[name] = by_dataset(cleared.get(name, getattr(base, name))) | dict(given[name])
    try:
        settings = Settings.model_validate(dict(base) | cleared | given)
    except pydantic.ValidationError as error:
        raise CorefbenchError(first_fault(error)) from None
    if "max_seeds" in given and not settings.precision:
        raise CorefbenchError("--max-seeds is the cap of --precision; give that too")
    if not settings.systems and not settings.predictions:
        raise CorefbenchError(
            "name a suite or some systems, as in: "
            f"corefbench run --systems {DEFAULTS.example_systems}"
        )

    # A suite's options for a plugin that the caller left out are not the caller's mistake.
    dropped = _labels(base) - _labels(settings)
    chosen = {name: dict(values) for name, values in base.set.items() if name not in dropped}
    swept = {name: dict(values) for name, values in base.sweep.items() if name not in dropped}
    for name in SETTINGS:
        if isinstance(values := getattr(settings, name), dict):
            kept = {dataset: value for dataset, value in values.items() if dataset not in dropped}
            settings = settings.model_copy(update={name: kept})
    if "baseline" not in given and settings.baseline in dropped:
        settings = settings.model_copy(update={"baseline": None})
    words = ["corefbench", "run", *([suite] if suite else [])]
    for key in filter(_IN_SUITES.__contains__, given):
        words += _flag(key.replace("_", "-"), getattr(settings, key))
    said: set[tuple[str, str]] = set()
    for target, value in options.items():
        name, option = _target(target, said)
        chosen.setdefault(name, {})[option] = value
        swept.get(name, {}).pop(option, None)
        words += ["--set", f"{target}={_shown(option, value)}"]
    for target, values in (sweep or {}).items():
        name, option = _target(target, said)
        swept.setdefault(name, {})[option] = (
            values.split(",") if isinstance(values, str) else [*values]
        )
        shown = ",".join(_shown(option, value) for value in swept[name][option])
        words += ["--sweep", f"{target}={shown}"]
    return settings.model_copy(update={"set": chosen, "sweep": swept}), shlex.join(words)


def _shown(option: str, value: object) -> str:
    return " ".join(shown_command(value)) if option == COMMAND else str(value)


def _target(target: str, said: set[tuple[str, str]]) -> tuple[str, str]:
    """The plugin's name and the option's, which are added to those that were `said` before."""
    name, _, option = target.rpartition(".")
    if not name:
        example = DEFAULTS.example_option.partition("=")[0]
        raise CorefbenchError(f"write the option {target!r} as SYSTEM.OPTION: {example}")
    found = split_label(name)[0], option
    if found in said:
        warn_of_repeat(".".join(found))
    said.add(found)
    return found


def warn_of_repeat(target: str) -> None:
    logging.getLogger("corefbench").warning(
        "%s is set twice, and only the last counts. To compare values, use one --sweep.", target
    )


def _flag(name: str, value: object) -> list[str]:
    if isinstance(value, bool):
        return [f"--{name}" if value else f"--no-{name}"]
    if isinstance(value, dict):
        pairs = [
            (key, v) for key, vs in value.items() for v in (vs if isinstance(vs, list) else [vs])
        ]
        return [w for key, v in pairs for w in (f"--{name}", v if key == EVERY else f"{key}={v}")]
    return [f"--{name}", ",".join(value) if isinstance(value, list) else str(value)]


def split_label(entry: str) -> tuple[str, str]:
    """The name in the report and the plugin of an entry: PLUGIN, or NAME=PLUGIN."""
    label, equals, source = entry.partition("=")
    if equals and label and "/" not in label and not os.path.exists(entry):  # noqa: PTH110 - never raises
        return label, source
    file, _, class_name = entry.partition(".py:")
    return class_name or Path(file).name.removesuffix(".py") or file, entry


def _labels(settings: Settings) -> set[str]:
    entries = [*settings.systems, *settings.datasets, settings.train_on]
    return {split_label(entry)[0] for entry in entries if entry}


def papers_for(record: "RunRecord", own: Paper | None = None) -> list[Paper]:
    """The paper of the run's suite, and those of built-in suites that name one of its systems."""
    systems = {system.name for system in record.systems if not system.aside}
    # The built-in figures are for --systems too, and an edited copy of a suite replaces them.
    by_name = {
        paper.name: paper.model_copy(update={"leads": False})
        for name in suite_names()
        if (paper := read_suite(name).paper) and paper.systems & systems
    }
    return list((by_name | ({own.name: own} if own else {})).values())
