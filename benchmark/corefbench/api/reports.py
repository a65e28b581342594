"""From a finished run to its report, and to what changed between two runs."""

import gc
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

import orjson

from corefbench.errors import CorefbenchError, clear_os_errors
from corefbench.metrics.conventions import Asked, PerDataset
from corefbench.parallel import available_cores
from corefbench.plugins.registry import Source
from corefbench.reporting.changes import Changes
from corefbench.reporting.results import Results
from corefbench.running.settings import papers_for
from corefbench.running.workers.guard import call_plugin
from corefbench.scoring.findings import findings_of
from corefbench.scoring.measures import add_measures
from corefbench.scoring.results_json import results_json
from corefbench.scoring.scores import Cells, Scores, score_run
from corefbench.store import upgrade
from corefbench.store.folder import prediction_files, read_run, write_folder
from corefbench.store.judgements import JudgementFiles
from corefbench.store.record import Run

_MEASURE_SECONDS = 120
"""How long a measure may take on one dataset when the user has given no timeout."""


@contextmanager
def rare_collections() -> Iterator[None]:
    """Datasets are millions of objects without cycles, which the collector would keep walking."""
    before = gc.get_threshold()
    gc.set_threshold(2_000_000)
    try:
        yield
    finally:
        gc.set_threshold(*before)


@rare_collections()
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
        return write_report(scores_of(finished, {}, None, available_cores()), Path(folder))


@rare_collections()
def compare(
    before: str | Path, after: str | Path, *, pairs: Mapping[str, str] | None = None
) -> Changes:
    """What changed between two runs' folders, by the tests that the report uses.

    `pairs` has the second run's name for each system that was renamed.
    """
    with clear_os_errors():
        call = partial(call_plugin, timeout=_MEASURE_SECONDS)
        return Changes.between(read_run(Path(before)), read_run(Path(after)), pairs or {}, call)


def scores_of(
    finished: Run,
    own_measures: Mapping[str, Source],
    timeout: float | None,
    cores: int,
    early: Cells | None = None,
) -> Scores:
    scores = score_run(finished, early, cores)
    add_measures(scores, partial(call_plugin, timeout=timeout or _MEASURE_SECONDS), own_measures)
    return scores


def write_report(scores: Scores, folder: Path) -> Results:
    # Imported late, so that a run which is refused does not wait for the renderers.
    from corefbench.reporting.render.terminal import as_text
    from corefbench.reporting.report import report_files
    from corefbench.reporting.sections.front import in_short

    findings = findings_of(scores)
    results = orjson.loads(orjson.dumps(results_json(scores, findings)))
    files = prediction_files(scores.run) | report_files(scores, findings, results)
    write_folder(folder, files, results)
    return Results(folder, results, as_text(in_short(scores, findings)), scores)
