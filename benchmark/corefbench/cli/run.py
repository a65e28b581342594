"""`corefbench run`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

import corefbench
from corefbench.cli.options import (
    Baseline,
    ClustersKey,
    Limit,
    Match,
    Offsets,
    Scoring,
    Set,
    Singletons,
    WordColumn,
    Zeros,
    assignments,
    per_file,
)
from corefbench.errors import CorefbenchError
from corefbench.running.defaults import DEFAULTS

if TYPE_CHECKING:
    from corefbench.reporting.results import Results
    from corefbench.running.dry_run import DryRun


def run(
    suite: Annotated[str | None, Argument(help="A built-in suite or a TOML file.")] = None,
    systems: Annotated[str | None, Option(help="Names or .py files.", metavar="A,B")] = None,
    datasets: Annotated[
        str | None,
        Option(help=f"Names or paths. Default: {','.join(DEFAULTS.datasets)}.", metavar="X,Y"),
    ] = None,
    seeds: Annotated[int | None, Option(help="Default: each system's own.", metavar="N")] = None,
    precision: Annotated[
        float | None,
        Option(
            help="Add seeds until their part of each interval is this narrow.", metavar="POINTS"
        ),
    ] = None,
    max_seeds: Annotated[
        int | None, Option(help="The cap of --precision. Default: 100.", metavar="N")
    ] = None,
    limit: Limit = None,
    split: Annotated[
        str | None, Option(help="The split to score. Tune on dev. Default: test.", metavar="NAME")
    ] = None,
    options: Set = None,
    sweep: Annotated[
        list[str] | None, Option(help="Run one system for each value.", metavar="NAME.OPTION=A,B")
    ] = None,
    timeout: Annotated[
        float | None, Option(help="Fail a job that takes longer.", metavar="SECONDS")
    ] = None,
    examples: Annotated[
        int | None, Option(help="Wrong items to quote for a dataset. Default: 3.", metavar="N")
    ] = None,
    train_on: Annotated[
        str | None, Option(help="Train on this, whatever the test data.", metavar="DATASET")
    ] = None,
    folds: Annotated[
        str | None,
        Option(help="Cross-validate: deal K folds, or use a corpus's own.", metavar="K|official"),
    ] = None,
    mentions: Annotated[
        str | None, Option(help="predicted (default), gold or both.", metavar="WHICH")
    ] = None,
    floors: Annotated[
        bool | None,
        Option("--floors/--no-floors", help="Show the floors' scores. Default: yes."),
    ] = None,
    predictions: Annotated[
        list[str] | None,
        Option(
            help="A file or folder of output. A name given again is another seed.",
            metavar="NAME=PATH",
        ),
    ] = None,
    baseline: Baseline = None,
    language: Annotated[
        str | None, Option(help="The language of data files that name none.", metavar="CODE")
    ] = None,
    scoring: Scoring = None,
    singletons: Singletons = None,
    match: Match = None,
    zeros: Zeros = None,
    clusters_key: ClustersKey = None,
    offsets: Offsets = None,
    word_column: WordColumn = None,
    workers: Annotated[int | None, Option(help="Default: one a core.", metavar="N")] = None,
    scheduler: Annotated[
        str | None, Option(help="Run the jobs on this Dask cluster.", metavar="ADDRESS")
    ] = None,
    fresh: Annotated[
        bool, Option("--fresh", help="Run every job, whatever the store has.")
    ] = False,
    debug: Annotated[
        bool, Option("--debug", help="Run jobs in this process, without the store.")
    ] = False,
    token_budget: Annotated[
        int | None, Option(help="Send no more requests after this many tokens.", metavar="N")
    ] = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="List the jobs and requests, and run or send nothing.")
    ] = False,
    out: Annotated[Path, Option(help="The run's folder.", metavar="DIR")] = Path("reports/latest"),
) -> None:
    """Run systems on datasets and write the report."""
    finish(
        corefbench.run(
            suite,
            systems=systems,
            datasets=datasets,
            seeds=seeds,
            precision=precision,
            max_seeds=max_seeds,
            limit=limit,
            options=assignments(options),
            timeout=timeout,
            examples=examples,
            train_on=train_on,
            folds=folds,
            mentions=mentions,
            floors=floors,
            predictions=_named_files(predictions or []),
            language=language,
            scoring=scoring,
            singletons=singletons,
            match=match,
            zeros=zeros,
            clusters_key=per_file(clusters_key),
            offsets=per_file(offsets),
            word_column=per_file(word_column),
            workers=workers,
            scheduler=scheduler,
            out=out,
            split=split,
            sweep=assignments(sweep, "--sweep"),
            fresh=fresh,
            debug=debug,
            token_budget=token_budget,
            dry_run=dry_run,
            baseline=baseline,
        )
    )


def finish(results: "Results | DryRun") -> None:
    print(results)
    raise typer.Exit(int(results.failed))


def _named_files(entries: list[str]) -> dict[str, list[str]]:
    files: dict[str, list[str]] = {}
    for entry in entries:
        name, _, file = entry.partition("=")
        if not name or not file:
            raise CorefbenchError(f"--predictions {entry} needs a name of its own: NAME=FILE")
        files.setdefault(name, []).append(file)
    return files
