"""What the commands do, as Python functions."""

import gc
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import orjson

from corefbench.data.annotation import Split
from corefbench.errors import CorefbenchError, clear_os_errors
from corefbench.metrics.conventions import Asked, PerDataset
from corefbench.parallel import available_cores
from corefbench.plugins.registry import Pickled, Source
from corefbench.plugins.secrets import keeping_secrets
from corefbench.reporting.changes import Changes
from corefbench.reporting.results import Results
from corefbench.running import own_text, resolution
from corefbench.running.collect import collect, papers_for
from corefbench.running.defaults import DEFAULTS
from corefbench.running.dry_run import DryRun, forecast
from corefbench.running.executor import Executor, ThisMachine, ThisProcess
from corefbench.running.planning.plan import Plan, plan
from corefbench.running.planning.sources import open_source
from corefbench.running.planning.splits import first_items
from corefbench.running.settings import Settings, combine
from corefbench.running.workers.guard import call_plugin, in_process
from corefbench.scoring.findings import findings_of
from corefbench.scoring.measures import add_measures
from corefbench.scoring.results_json import results_json
from corefbench.scoring.scores import Cells, Scores, score_run
from corefbench.scoring.seed_spread import Rounds
from corefbench.store import upgrade
from corefbench.store.entries import STORE, Store
from corefbench.store.folder import check_writable, prediction_files, read_run, write_folder
from corefbench.store.judgements import JudgementFiles
from corefbench.store.record import Run

Plugins = str | Path | type | Sequence[str | Path | type]
_MEASURE_SECONDS = 120
"""How long a measure may take on one dataset when the user has given no timeout."""


@contextmanager
def _rare_collections() -> Iterator[None]:
    """Datasets are millions of objects without cycles, which the collector would keep walking."""
    before = gc.get_threshold()
    gc.set_threshold(2_000_000)
    try:
        yield
    finally:
        gc.set_threshold(*before)


@_rare_collections()
def run(
    suite: str | Path | None = None,
    *,
    options: Mapping[str, Any] | None = None,
    sweep: Mapping[str, Sequence[Any]] | None = None,
    **given: Any,
) -> Results | DryRun:
    """Run systems on datasets and write the report, as `corefbench run` does.

    Each of its flags is a keyword: `systems`, `datasets`, `seeds`, `train_on`, `out` and so on.
    A system or dataset may be a class, which is then known by its name. `options` is `--set` as a
    mapping, `{"mine.size": 2}`, and `sweep` is one of lists. `predictions` has each system's file
    or folder, or a list with one for each seed. `scheduler` may be a Dask client.

    Bad usage or input raises `CorefbenchError`. A system that fails does not: see
    `Results.failed`. With `dry_run`, it gives what would be run and sent.
    """
    if "set" in given:
        raise CorefbenchError('in Python, --set is options={"NAME.OPTION": VALUE}')
    classes: dict[str, Pickled] = {}
    given |= {kind: _named(given.get(kind), classes) for kind in ("systems", "datasets")}
    with keeping_secrets(), clear_os_errors():
        settings, command = combine(str(suite) if suite else None, given, options or {}, sweep)
        store = None if settings.debug else Store(STORE.path)
        with in_process(settings.debug):
            with _connect(None if settings.dry_run else settings.scheduler) as client:
                planned = plan(settings, classes)
                check_writable(settings.out)
                raw = any(dataset.test.split.raw for dataset in planned.datasets)
                files = JudgementFiles.read(settings.out, settings.judgements) if raw else None
                executor = _executor(settings, planned, client)
                if settings.dry_run:
                    return forecast(planned, executor, store, settings.fresh)
                own = {d.name: p for d in planned.datasets if (p := d.origin.with_measures)}
                score = partial(
                    _score, own_measures=own, timeout=settings.timeout, cores=settings.cores
                )
                cells = Cells()
                with _background() as thread:
                    finished = collect(
                        planned,
                        settings,
                        command,
                        executor,
                        store,
                        Rounds(score).more_seeds,
                        # A fault in the thread comes again when the cell is asked for.
                        lambda *cell: settings.debug or thread.submit(cells.judge, *cell),
                    )
            # Scoring then reuses the memory of the training splits.
            del planned, executor
            if files:
                finished = replace(finished, judgements=files.judgements)
                files.keep(settings.out)
            return _write(score(finished, early=cells), settings.out)


def _executor(settings: Settings, planned: Plan, client: Any) -> Executor:
    if settings.debug and not settings.dry_run:
        return ThisProcess()
    if client is None:
        return ThisMachine(settings.cores, settings.timeout)
    from corefbench.running.cluster.client import Cluster

    return Cluster(client, planned.systems, settings.workers, settings.timeout)


@_rare_collections()
def report(
    folder: str | Path,
    *,
    scoring: PerDataset = None,
    singletons: PerDataset = None,
    match: PerDataset = None,
    zeros: PerDataset = None,
    baseline: str | None = None,
    judgements: str | Path | Sequence[str | Path] = (),
) -> Results:
    """Score a run's predictions again, and rewrite its report.

    A setting that is given replaces the run's own, and stays with the folder. As in `run`, a
    mapping gives it for single datasets. `judgements` has files that judge.html saved. They are
    added to those that the folder has.
    """
    with clear_os_errors():
        finished = read_run(Path(folder))
        upgrade.add_papers(finished.record, papers_for)
        finished = finished.scored_as(Asked(scoring, singletons, match, zeros)).against(baseline)
        given = [judgements] if isinstance(judgements, str | Path) else judgements
        if any(split.raw for split in finished.tests.values()):
            files = JudgementFiles.read(Path(folder), given)
            finished = replace(finished, judgements=files.judgements)
            files.keep(Path(folder))
        elif given:
            raise CorefbenchError(f"--judgements is for raw text, and the run in {folder} has none")
        return _write(_score(finished, {}, None, available_cores()), Path(folder))


@_rare_collections()
def compare(
    before: str | Path, after: str | Path, *, pairs: Mapping[str, str] | None = None
) -> Changes:
    """What changed between two runs' folders, by the tests that the report uses.

    `pairs` has the second run's name for each system that was renamed.
    """
    with clear_os_errors():
        call = partial(call_plugin, timeout=_MEASURE_SECONDS)
        return Changes.between(read_run(Path(before)), read_run(Path(after)), pairs or {}, call)


@_rare_collections()
def load_dataset(
    dataset: str | Path,
    split: str = "test",
    *,
    limit: int | None = None,
    options: Mapping[str, Any] | None = None,
    word_column: int | None = None,
) -> Split:
    """One split of a dataset, with its gold answers."""
    with keeping_secrets(options), clear_os_errors():
        loaded = open_source(
            str(dataset), dict(options or {}), "", [split], word_column=word_column
        )
        return first_items(loaded.split(split), limit)


def resolve(
    texts: str | Path | Iterable[str],
    system: str | Path | type = DEFAULTS.resolve_system,
    *,
    language: str = "",
    train_on: str = DEFAULTS.resolve_train_on,
    options: Mapping[str, Any] | None = None,
    timeout: float | None = None,
    reuse: bool = False,
) -> list[resolution.Resolved]:
    """A system's chains in each text, by characters. A `Path` is a file or a folder of texts."""
    classes: dict[str, Pickled] = {}
    _named(system, classes)
    with keeping_secrets(options), clear_os_errors():
        documents = own_text.given_as(texts, language)
        asked = own_text.ask([document for document in documents if document.tokens])
        name = next(iter(classes), str(system))
        found = resolution.resolve(asked, [name], train_on, options or {}, timeout, reuse, classes)
    return resolution.by_characters(documents, [one for (one,) in found])


def _named(plugins: Plugins | None, classes: dict[str, Pickled]) -> object:
    """Names in the place of classes, which are added to `classes`."""
    if isinstance(plugins, type):
        plugins = [plugins]
    if not isinstance(plugins, list | tuple):
        return plugins
    for plugin in dict.fromkeys(plugins):
        if isinstance(plugin, type):
            if plugin.__name__ in classes:
                raise CorefbenchError(f"two classes are called {plugin.__name__}; rename one")
            classes[plugin.__name__] = Pickled.of(plugin)
    return [plugin.__name__ if isinstance(plugin, type) else plugin for plugin in plugins]


def _connect(scheduler: object) -> AbstractContextManager[Any]:
    if scheduler is None:
        return nullcontext()
    if find_spec("distributed") is None:
        raise CorefbenchError(
            "a scheduler needs Dask; in a clone of corefbench, run: pip install '.[cluster]'"
        )
    from corefbench.running.cluster.connection import connect

    return connect(scheduler)


@contextmanager
def _background() -> Iterator[ThreadPoolExecutor]:
    """What has not begun when the block ends is dropped."""
    thread = ThreadPoolExecutor(1)
    try:
        yield thread
        thread.shutdown(cancel_futures=True)
    finally:
        thread.shutdown(wait=False, cancel_futures=True)


def _score(
    finished: Run,
    own_measures: Mapping[str, Source],
    timeout: float | None,
    cores: int,
    early: Cells | None = None,
) -> Scores:
    scores = score_run(finished, early, cores)
    add_measures(scores, partial(call_plugin, timeout=timeout or _MEASURE_SECONDS), own_measures)
    return scores


def _write(scores: Scores, folder: Path) -> Results:
    # Imported late, so that a run which is refused does not wait for the renderers.
    from corefbench.reporting.render.terminal import as_text
    from corefbench.reporting.report import report_files
    from corefbench.reporting.sections.front import in_short

    findings = findings_of(scores)
    results = orjson.loads(orjson.dumps(results_json(scores, findings)))
    files = prediction_files(scores.run) | report_files(scores, findings, results)
    write_folder(folder, files, results)
    return Results(folder, results, as_text(in_short(scores, findings)), scores)
