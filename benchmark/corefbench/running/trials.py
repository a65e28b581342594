"""Run systems in workers on data at hand. No prediction is stored, or taken from the store."""

import logging
import pickle
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from corefbench.data.annotation import Split
from corefbench.data.prediction import Prediction
from corefbench.errors import CorefbenchError, unknown
from corefbench.running.defaults import DEFAULTS
from corefbench.running.planning.hashed import Hashed
from corefbench.running.planning.systems import Runnable
from corefbench.running.settings import Settings, combine, split_label
from corefbench.running.workers.inputs import Inputs
from corefbench.running.workers.pool import run_tasks
from corefbench.running.workers.task import Done, Failure, Task
from corefbench.store.packing import unpack

Predictions = Sequence[Prediction]


@dataclass(frozen=True)
class Trial:
    system: Runnable
    train: Split | None
    inputs: Inputs
    seed: int = 0
    rest: bool = False
    """It has only some of the items, which may all fail."""
    model_of: Hashed | None = None
    """`train` with its hash, if the model is to be taken from the cache or kept there."""
    gold_mentions: bool | None = None
    export: Path | None = None
    model: Path | None = None


def read_settings(
    systems: str | list[str], dataset: str, options: Mapping[str, object], **more: object
) -> Settings:
    """The flags, read as `corefbench run` reads them."""
    if isinstance(systems, str) and not systems.strip(", "):
        raise CorefbenchError(f"name some systems, as in: --systems {DEFAULTS.example_systems}")
    given = {"systems": systems, "datasets": [dataset], **more}
    settings, _ = combine(None, given, options)
    names = [split_label(entry)[0] for entry in (*settings.systems, dataset)]
    if strange := settings.set.keys() - set(names):
        raise unknown("system or dataset of this command", min(strange), names)
    return settings


def run_trials(
    trials: Sequence[Trial], workers: int, timeout: float | None
) -> list[Predictions | Failure]:
    """With one worker, the trials of a system follow each other in one new process."""
    data: dict[str, object] = {}

    def held(value: object) -> str:
        data[str(id(value))] = value
        return str(id(value))

    def task_of(index: int, trial: Trial) -> Task:
        train = held(trial.train) if trial.train else None
        task = trial.system.task(str(index), trial.seed, train, held(trial.inputs))
        if trial.model_of:
            task = trial.system.storing_model(task, trial.model_of, trial.gold_mentions)
        model = trial.model or trial.system.model
        return replace(task, reusable=False, rest=trial.rest, export=trial.export, model=model)

    tasks = [task_of(index, trial) for index, trial in enumerate(trials)]
    results: dict[str, Predictions | Failure] = {}
    said = set()
    with closing(run_tasks(tasks, lambda key: pickle.dumps(data[key]), workers, timeout)) as events:
        for task, kind, news in events:
            if kind == "note" and news not in said:
                said.add(news)
                logging.getLogger("corefbench").info("%s", task.secrets.hide(news))
            elif isinstance(news, Done):
                record = unpack(task.key, news.packed)
                assert record
                results[task.key] = record.with_attention()
            elif kind == "end":
                results[task.key] = news.hidden(task.secrets)
    return [results[task.key] for task in tasks]
