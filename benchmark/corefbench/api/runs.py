"""Load datasets, and run systems on them or on the user's own texts."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from corefbench.api.reports import rare_collections, scores_of, write_report
from corefbench.data.annotation import Split
from corefbench.errors import CorefbenchError, clear_os_errors
from corefbench.plugins.registry import Pickled
from corefbench.plugins.secrets import keeping_secrets
from corefbench.reporting.results import Results
from corefbench.running import own_text, resolution
from corefbench.running.collect import collect
from corefbench.running.defaults import DEFAULTS
from corefbench.running.dry_run import DryRun, forecast
from corefbench.running.executor import Executor, ThisMachine, ThisProcess
from corefbench.running.planning.plan import Plan, plan
from corefbench.running.planning.sources import open_source
from corefbench.running.planning.splits import first_items
from corefbench.running.settings import Settings, combine
from corefbench.running.workers.guard import in_process
from corefbench.scoring.scores import Cells
from corefbench.scoring.seed_spread import Rounds
from corefbench.store.entries import STORE, Store
from corefbench.store.folder import check_writable
from corefbench.store.judgements import JudgementFiles

Plugins = str | Path | type | Sequence[str | Path | type]


@rare_collections()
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
                    scores_of, own_measures=own, timeout=settings.timeout, cores=settings.cores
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
            return write_report(score(finished, early=cells), settings.out)


def _executor(settings: Settings, planned: Plan, client: Any) -> Executor:
    if settings.debug and not settings.dry_run:
        return ThisProcess()
    if client is None:
        return ThisMachine(settings.cores, settings.timeout)
    from corefbench.running.cluster.client import Cluster

    return Cluster(client, planned.systems, settings.workers, settings.timeout)


@rare_collections()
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
