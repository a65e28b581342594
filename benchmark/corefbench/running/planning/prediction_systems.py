"""The systems that `--predictions` names, each with its files matched to the datasets."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from corefbench.errors import CorefbenchError, unknown
from corefbench.formats.folders import seed_paths
from corefbench.formats.reading import Reading
from corefbench.formats.spelling import composed
from corefbench.parallel import results_of
from corefbench.running.planning.prediction_files import Answers, answers_in
from corefbench.running.planning.splits import PlannedDataset
from corefbench.running.planning.systems import PlannedSystem
from corefbench.store.contents import digest
from corefbench.store.record import SystemRecord

_NAMED = 20
"""How many files a summary names."""


def systems_from_files(
    given: Mapping[str, Sequence[str]],
    datasets: list[PlannedDataset],
    split: str | None,
    taken: list[str],
    reading: dict[str, Reading],
    cores: int,
) -> Iterator[PlannedSystem]:
    """`given` has a file or folder for each seed, by NAME or NAME@DATASET."""
    found: dict[str, dict[str, list[Answers | None]]] = {}
    paths: dict[str, list[str]] = {}
    for label, patterns in given.items():
        files = seed_paths(patterns)
        name = label.partition("@")[0]
        if not name:
            raise CorefbenchError(f"--predictions {label}={files[0]} needs a name of its own")
        if name in taken:
            raise CorefbenchError(
                f"the name {name!r} is taken by a system; give {files[0]} another"
            )
        if len({Path(file).expanduser().resolve() for file in files}) < len(files):
            logging.getLogger("corefbench").warning("%s has the same file for two seeds", label)
        seeds = [_answers(label, file, datasets, split, reading[name]) for file in files]
        for dataset in {dataset: None for seed in seeds for dataset in seed}:
            if dataset in found.setdefault(name, {}):
                raise CorefbenchError(
                    f"--predictions {label}={files[0]} needs a name of its own: {name} has "
                    f"answers to {dataset} already. Give all its seeds in the same form"
                )
            found[name][dataset] = [seed.get(dataset) for seed in seeds]
        paths.setdefault(name, []).extend(files)
    jobs = {
        answers: repr((name, dataset, seed))
        for name, system in found.items()
        for dataset, seeds in system.items()
        for seed, answers in enumerate(seeds)
        if answers
    }
    tokens = sum(answers.dataset.whole_test.tokens for answers in jobs)
    calls = [partial(answers.read, job) for answers, job in jobs.items()]
    packed = dict(zip(jobs, results_of(calls, tokens, cores), strict=True))
    for name, system in found.items():
        ready = {d: [packed[a] if a else None for a in seeds] for d, seeds in system.items()}
        named = {d: [str(f) for a in seeds if a for f in a.files] for d, seeds in system.items()}
        record = SystemRecord(
            name=name,
            source=", ".join(paths[name]),
            summary=_summary([file for files in named.values() for file in files]),
            files=named,
            pretrained_on="data that its file does not name",
            deterministic=all(len(seeds) == 1 for seeds in ready.values()),
            sha256=digest({d: [s and s.sha256 for s in seeds] for d, seeds in ready.items()}),
        )
        yield PlannedSystem(record, ready=ready)


def _summary(files: Sequence[str]) -> str:
    rest = len(files) - _NAMED
    more = f", and {rest} more files that the run's record lists" if rest > 0 else ""
    return f"Predictions from {', '.join(files[:_NAMED])}{more}."


def _answers(
    label: str, file: str, datasets: list[PlannedDataset], split: str | None, reading: Reading
) -> dict[str, Answers]:
    """One seed's files, by dataset."""
    name, at, chosen = label.partition("@")
    asked = [dataset for dataset in datasets if not dataset.gold_mentions] or datasets
    if at:
        asked = [dataset for dataset in datasets if composed(dataset.name) == composed(chosen)]
        if not asked:
            raise unknown("dataset of this run", chosen, (dataset.name for dataset in datasets))
    path = Path(file).expanduser()
    if path.is_dir():
        return answers_in(path, asked, split, reading)
    if not path.exists():
        raise CorefbenchError(f"{file}: no such file or folder")
    if len(asked) > 1:
        raise CorefbenchError(
            f"say which dataset {file} answers: name one in --datasets, give a folder, or write "
            f"--predictions {name}@{asked[0].name}={file}"
        )
    return {asked[0].name: Answers([path], asked[0], reading)}
