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

EXAMPLES = (
    f"corefbench run --systems {DEFAULTS.example_systems}",
    "corefbench run --systems mine.py --datasets my-corpus/ --seeds 5",
    "corefbench run --systems mine.py --datasets my-corpus/ --split dev --sweep mine.window=20,50",
    "corefbench run --datasets key.conll --predictions a=a.jsonl --predictions b=b.jsonl",
)


def run(
    suite: Annotated[
        str | None, Argument(help="A built-in suite, or a TOML file of these options.")
    ] = None,
    systems: Annotated[
        str | None,
        Option(help="Names, .py files or trained models. NAME=SYSTEM renames one.", metavar="A,B"),
    ] = None,
    datasets: Annotated[
        str | None,
        Option(
            help=f"Names, data files or folders. Default: {','.join(DEFAULTS.datasets)}.",
            metavar="X,Y",
        ),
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
        str | None,
        Option(help="Train on this, instead of each dataset's training split.", metavar="DATASET"),
    ] = None,
    folds: Annotated[
        str | None,
        Option(help="Cross-validate in K folds, or in a corpus's own.", metavar="K|official"),
    ] = None,
    mentions: Annotated[
        str | None,
        Option(
            help="predicted (default): systems find them. gold: they are given. Or both.",
            metavar="WHICH",
        ),
    ] = None,
    floors: Annotated[
        bool | None,
        Option(
            "--floors/--no-floors",
            help="Also run trivial systems, which yours should beat. Default: yes.",
        ),
    ] = None,
    predictions: Annotated[
        list[str] | None,
        Option(
            help="Add a file or folder of output as a system. Repeat a name for its seeds.",
            metavar="NAME=PATH",
        ),
    ] = None,
    baseline: Baseline = None,
    language: Annotated[
        str | None,
        Option(help="The language of data files that name none, such as es.", metavar="CODE"),
    ] = None,
    scoring: Scoring = None,
    singletons: Singletons = None,
    match: Match = None,
    zeros: Zeros = None,
    clusters_key: ClustersKey = None,
    offsets: Offsets = None,
    word_column: WordColumn = None,
    workers: Annotated[
        int | None, Option(help="Worker processes. Default: one for each core.", metavar="N")
    ] = None,
    scheduler: Annotated[
        str | None, Option(help="Run the jobs on this Dask cluster.", metavar="ADDRESS")
    ] = None,
    fresh: Annotated[
        bool, Option("--fresh", help="Run every job again, even if its result is stored.")
    ] = False,
    debug: Annotated[
        bool, Option("--debug", help="Run jobs in this process, so print and breakpoint() work.")
    ] = False,
    token_budget: Annotated[
        int | None, Option(help="Stop asking a paid model after this many tokens.", metavar="N")
    ] = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="List the jobs and requests, and run or send nothing.")
    ] = False,
    out: Annotated[Path, Option(help="The run's folder.", metavar="DIR")] = Path("reports/latest"),
) -> None:
    """Run systems on datasets and write the report.

    Name a suite, --systems or --predictions. `corefbench list` shows the built-in systems, datasets
    and suites. A system that learns is trained on each dataset's training split. Finished jobs are
    stored, so a repeated or interrupted run does only what is left.

    The run's folder gets report.md, report.html, results.json and LaTeX in tables/. The exit status
    is 1 if a job failed, and 2 for bad usage or input.
    """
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
