"""What the commands do, as Python functions."""

import gc
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from corefbench.data.annotation import Split
from corefbench.errors import CorefbenchError
from corefbench.formats.reading import PerFile
from corefbench.metrics.settings import choose_scoring
from corefbench.reporting.changes import Changes
from corefbench.reporting.results import Results
from corefbench.running.executor import Executor, ThisMachine
from corefbench.running.papers import papers_for
from corefbench.running.planning.plan import plan
from corefbench.running.planning.sources import open_source
from corefbench.running.planning.splits import first_items
from corefbench.running.runner import collect
from corefbench.running.settings import combine
from corefbench.running.workers.pool import available_cores
from corefbench.scoring.measures import add_measures
from corefbench.scoring.results import results_json
from corefbench.scoring.scores import score_run
from corefbench.store.folder import check_writable, prediction_files, read_run, write_folder
from corefbench.store.record import Run

if TYPE_CHECKING:
    from distributed import Client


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
    systems: str | Sequence[str | Path] | None = None,
    datasets: str | Sequence[str | Path] | None = None,
    seeds: int | None = None,
    limit: int | None = None,
    options: Mapping[str, Any] | None = None,
    timeout: float | None = None,
    examples: int | None = None,
    train_on: str | Path | None = None,
    folds: int | None = None,
    mentions: str | None = None,
    floors: bool | None = None,
    predictions: Mapping[str, str | Path] | None = None,
    clusters_key: PerFile = None,
    offsets: PerFile = None,
    word_column: PerFile = None,
    language: str | None = None,
    scoring: str | None = None,
    singletons: str | None = None,
    match: str | None = None,
    zeros: str | None = None,
    workers: int | None = None,
    scheduler: "str | Client | None" = None,
    out: str | Path = "reports/latest",
    quiet: bool = False,
) -> Results:
    """Run systems on datasets and write the report, as `corefbench run` does.

    `options` is `--set` as a mapping: `{"memn2n.hops": 2}`. `scheduler` is a Dask scheduler's
    address or a Dask client. Bad usage or input raises `CorefbenchError`. A system that fails does
    not: see `Results.failed`.
    """
    given = {
        "systems": systems,
        "datasets": datasets,
        "seeds": seeds,
        "limit": limit,
        "timeout": timeout,
        "examples": examples,
        "train_on": train_on and str(train_on),
        "folds": folds,
        "mentions": mentions,
        "floors": floors,
        "language": language,
        "clusters_key": clusters_key,
        "offsets": offsets,
        "word_column": word_column,
        "scoring": scoring,
        "singletons": singletons,
        "match": match,
        "zeros": zeros,
        "predictions": {name: str(file) for name, file in (predictions or {}).items()} or None,
    }
    settings, command = combine(str(suite) if suite else None, given, options or {})
    if workers is not None and workers < 1:
        raise CorefbenchError(f"workers cannot be {workers}: it should be at least 1")
    with _clear_os_errors():
        with _connect(scheduler) as client:
            planned = plan(settings)
            check_writable(Path(out))
            executor: Executor = ThisMachine(workers or available_cores(), settings.timeout)
            if client is not None:
                from corefbench.running.cluster.client import Cluster

                executor = Cluster(client, planned[0], workers, settings.timeout)
            finished = collect(*planned, settings, command, executor, quiet)
        finished.record.papers = papers_for(finished.record, settings.paper)
        return _write(finished, Path(out), own_measures=True)


@_rare_collections()
def report(
    folder: str | Path,
    *,
    scoring: str | None = None,
    singletons: str | None = None,
    match: str | None = None,
    zeros: str | None = None,
) -> Results:
    """Score a run's predictions again, and rewrite its report.

    A setting that is given replaces the run's own, and stays with the folder.
    """
    with _clear_os_errors():
        finished = read_run(Path(folder))
        chosen = choose_scoring(scoring, singletons, match, zeros, finished.record.scoring)
        return _write(finished.scored_by(chosen), Path(folder))


@_rare_collections()
def compare(
    before: str | Path, after: str | Path, *, pairs: Mapping[str, str] | None = None
) -> Changes:
    """What changed between two runs' folders, by the tests that the report uses.

    `pairs` has the second run's name for each system that was renamed.
    """
    with _clear_os_errors():
        return Changes.between(read_run(Path(before)), read_run(Path(after)), pairs or {})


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
    with _clear_os_errors():
        source = open_source(str(dataset), dict(options or {}), word_column=word_column)
        return first_items(source.load(split), limit)


def _connect(scheduler: object) -> AbstractContextManager[Any]:
    if scheduler is None:
        return nullcontext()
    if find_spec("distributed") is None:
        raise CorefbenchError("a scheduler needs Dask; run: pip install 'corefbench[cluster]'")
    from corefbench.running.cluster.connection import connect

    return connect(scheduler)


def _call_plugin(registry: object, source: str, function: Callable[[], Any]) -> Any:
    try:
        return function()
    except (Exception, SystemExit) as error:
        raise CorefbenchError(f"{type(error).__name__}: {error}") from error


def _write(finished: Run, folder: Path, own_measures: bool = False) -> Results:
    from corefbench.reporting.report import report_files

    if finished.record.papers is None:
        finished.record.papers = papers_for(finished.record)
    scores = score_run(finished)
    add_measures(scores, _call_plugin, own_measures)
    content = results_json(scores)
    write_folder(folder, prediction_files(finished) | report_files(scores), content)
    return Results(folder, content, scores)


@contextmanager
def _clear_os_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        raise CorefbenchError(f"{where}{error.strerror or error}") from error
