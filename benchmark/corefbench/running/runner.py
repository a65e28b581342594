"""Bring a run's predictions together: from the store where it has them, or else from workers."""

import copyreg
import platform
import time
from dataclasses import fields
from importlib.metadata import version
from operator import attrgetter

from corefbench.cache import cache_dir
from corefbench.data.annotation import Annotated, Gold
from corefbench.data.documents import Document, Question
from corefbench.plugins.registry import summary
from corefbench.running.executor import Executor
from corefbench.running.jobs import Jobs
from corefbench.running.planning.overlap import overlap
from corefbench.running.planning.splits import PlannedDataset
from corefbench.running.planning.systems import PlannedSystem
from corefbench.running.settings import Settings
from corefbench.store.jobs import Store
from corefbench.store.packing import compress
from corefbench.store.record import DatasetRecord, Run, RunRecord


def _pickle_by_arguments(kind: type) -> None:
    """A frozen dataclass's own way takes three times as long, while workers wait for their data."""
    arguments = attrgetter(*(field.name for field in fields(kind)))
    copyreg.pickle(kind, lambda value: (kind, arguments(value)))


for _kind in (Annotated, Document, Gold, Question):
    _pickle_by_arguments(_kind)


def collect(
    systems: list[PlannedSystem],
    datasets: list[PlannedDataset],
    settings: Settings,
    command: str,
    executor: Executor,
    quiet: bool,
) -> Run:
    started = time.perf_counter()
    store = Store(cache_dir() / "store")
    store.prepare()
    jobs = Jobs(store)
    for dataset in datasets:
        jobs.contents[dataset.test.sha256] = compress(dataset.test.content())
        for system in systems:
            jobs.add(system, dataset)
    jobs.finish(executor, quiet)

    trained_for = {job.dataset for job in jobs.records if job.trained_on}
    record = RunRecord(
        command=command,
        summary=settings.summary,
        examples=settings.examples,
        seconds=time.perf_counter() - started,
        workers=executor.workers,
        machine=executor.machine,
        versions={"corefbench": version("corefbench"), "python": platform.python_version()},
        systems=[system.record for system in systems],
        datasets=[_describe(d, d.name in trained_for, settings.folds) for d in datasets],
        jobs=jobs.records,
        scoring=settings.chosen_scoring,
    )
    return Run(record, {dataset.name: dataset.test.split for dataset in datasets}, jobs.contents)


def _describe(planned: PlannedDataset, trained: bool, folds: int | None) -> DatasetRecord:
    dataset = planned.origin.dataset
    train = planned.folds[0].train if trained and not folds else None
    return DatasetRecord(
        name=planned.name,
        source=planned.origin.source,
        summary=summary(type(dataset)),
        licence=dataset.licence,
        credit=dataset.credit,
        caveat=dataset.caveat,
        options=dataset.options.model_dump(mode="json"),
        items=len(planned.test.split.examples),
        all_items=len(planned.whole_test.examples),
        test_sha256=planned.test.sha256,
        train_sha256=train.sha256 if train else None,
        train_items=len(train.split.examples) if train else None,
        trained_on=planned.trained_on if planned.folds[0].train else None,
        folds=folds,
        works=planned.works,
        gold_mentions=planned.gold_mentions,
        overlap=overlap(planned.folds),
    )
