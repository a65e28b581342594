"""Carry out a plan, and make the run's record."""

import platform
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from itertools import product

from corefbench.plugins.secrets import known_secrets
from corefbench.running.executor import Executor
from corefbench.running.jobs import Jobs
from corefbench.running.planning.overlap import overlap
from corefbench.running.planning.plan import Plan
from corefbench.running.planning.splits import PlannedDataset
from corefbench.running.planning.systems import PlannedSystem
from corefbench.running.progress import Display
from corefbench.running.settings import Settings, papers_for
from corefbench.running.workers.requests import budget_of
from corefbench.store.entries import Store
from corefbench.store.record import DatasetRecord, Run, RunRecord


def collect(
    plan: Plan,
    settings: Settings,
    command: str,
    executor: Executor,
    store: Store | None,
    more_seeds: Callable[[Run], Mapping[str, int]],
    ended: Callable[[Run, str, str], object],
) -> Run:
    """Under `--precision`, `more_seeds` gets each round's jobs, and names the next round's.

    Otherwise `ended` may be told of a system and a dataset whose jobs are done before the others.
    """
    started = time.perf_counter()
    systems, datasets, quiet = plan.systems, plan.datasets, settings.quiet or settings.debug
    if store:
        store.prepare()
    tests = {dataset.test: dataset.test.packed() for dataset in datasets}
    with budget_of(settings.token_budget) as budget:

        def planned(cells: Iterable[tuple[PlannedDataset, PlannedSystem]]) -> Jobs:
            jobs = Jobs(store, settings.fresh, budget)
            for dataset, system in cells:
                jobs.add(system, dataset)
            return jobs

        jobs = planned(product(datasets, systems))
        jobs.contents |= {test.sha256: packed for test, packed in tests.items()}
        run = latest = _run(plan, settings, command, jobs)
        jobs.finish(executor, quiet, _ignore if plan.precision else partial(ended, run))
        run.record.workers, run.record.machine = executor.workers, executor.machine
        while plan.precision and (wanted := more_seeds(latest)):
            counts = ", ".join(f"{name} to {seeds}" for name, seeds in wanted.items())
            Display({}, quiet).say(f"--precision raises the seeds of {counts}")
            systems = [
                replace(system, first_seed=system.seeds, seeds=wanted[system.record.name])
                for system in systems
                if system.record.name in wanted
            ]
            lost = {(j.dataset, j.system): j for j in latest.record.jobs if j.status != "ok"}
            jobs = planned(
                (d, s) for d, s in product(datasets, systems) if (d.name, s.record.name) not in lost
            )
            jobs.finish(executor, quiet, _ignore)
            run.record.jobs += jobs.records
            run.contents.update(jobs.contents)
            # A cell that ran no more still needs a job, which says why it has no score.
            record = run.record.model_copy(update={"jobs": [*lost.values(), *jobs.records]})
            latest = replace(run, record=record)
    run.record.seconds = time.perf_counter() - started
    return run


def _ignore(system: str, dataset: str) -> None:
    pass


def _run(plan: Plan, settings: Settings, command: str, jobs: Jobs) -> Run:
    """It shares the jobs' records and contents, which are filled in as they end."""
    systems, datasets = plan.systems, plan.datasets
    trained_for = {job.dataset for job in jobs.records if job.trained_on}
    record = RunRecord(
        command=known_secrets().hide_in_command(command),
        summary=settings.summary,
        examples=settings.examples,
        seconds=0,
        workers=0,
        machine="",
        versions={"corefbench": version("corefbench"), "python": platform.python_version()},
        systems=[system.record for system in systems],
        datasets=[_describe(d, d.name in trained_for, settings) for d in datasets],
        jobs=jobs.records,
        failed_datasets=plan.failed_datasets,
        baseline=settings.baseline or None,
        data_bibtex=plan.data_bibtex,
        precision=plan.precision,
    )
    record.papers = papers_for(record, settings.paper)
    return Run(record, {dataset.name: dataset.test.split for dataset in datasets}, jobs.contents)


def _describe(planned: PlannedDataset, trained: bool, settings: Settings) -> DatasetRecord:
    official = settings.folds == "official"
    folds = len(planned.origin.official_folds) if settings.folds == "official" else settings.folds
    train = planned.folds[0].train if trained and not folds else None
    return DatasetRecord(
        name=planned.name,
        source=planned.origin.source,
        **planned.origin.about,
        split=settings.split,
        held_out=planned.held_out,
        items=len(planned.test.split.examples),
        all_items=len(planned.whole_test.examples),
        test_sha256=planned.test.sha256,
        train_sha256=train.sha256 if train else None,
        train_items=len(train.split.examples) if train else None,
        trained_on=planned.trained_on if planned.folds[0].train else None,
        folds=folds,
        official_folds=official,
        choice=planned.choice or planned.own_choice,
        own_choice=planned.own_choice,
        tuned_for=told.split.scoring if (told := planned.folds[0].train) else None,
        works=planned.works,
        labels=planned.labels,
        gold_mentions=planned.gold_mentions,
        repeated_spans=sum(entry.repeated_spans for entry in planned.test.split.entries),
        overlap=overlap(planned.folds),
    )
