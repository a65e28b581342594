"""The command line. Commands import what they need, so that each starts quickly."""

import logging
import os
import signal
import sys
from importlib import metadata
from typing import Annotated

import typer

from corefbench.cli.cache import cache
from corefbench.cli.check import check
from corefbench.cli.compare import compare
from corefbench.cli.export import export
from corefbench.cli.list import list_
from corefbench.cli.new_system import new_system
from corefbench.cli.report import report
from corefbench.cli.resolve import resolve
from corefbench.cli.run import run
from corefbench.cli.score import score
from corefbench.cli.train import train
from corefbench.errors import CorefbenchError
from corefbench.plugins.secrets import Secrets, secrets_in

app = typer.Typer(
    help="Compare coreference systems on the same items, by one rule, in one report.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _version(asked: bool) -> None:
    if asked:
        print(f"corefbench {metadata.version('corefbench')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


for command in (
    run,
    list_,
    report,
    export,
    compare,
    score,
    resolve,
    train,
    new_system,
    check,
    cache,
):
    app.command(command.__name__.strip("_").replace("_", "-"))(command)


def _interrupt(number: int, frame: object) -> None:
    # A second Ctrl-C ends the process at once, which workers and the store can stand.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    raise KeyboardInterrupt


def main() -> None:
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _interrupt)
    try:
        status = _command()
    except BaseException:
        # A library that is interrupted as it loads may raise another error in place of ours.
        if not _interrupted():
            raise
    if _interrupted():
        message = "corefbench: interrupted"
        if sys.argv[1:2] == ["run"] and "--debug" not in sys.argv:
            message += "; finished jobs are stored, and the same command resumes"
        print(message, file=sys.stderr)
        status = 130
    sys.exit(status)


def _interrupted() -> bool:
    return signal.getsignal(signal.SIGINT) is signal.SIG_DFL


def _command() -> int:
    log = logging.getLogger("corefbench")
    log.setLevel(logging.INFO)
    log.addHandler(logging.StreamHandler())
    try:
        status = app(sys.argv[1:] or ["--help"], prog_name="corefbench", standalone_mode=False)
        sys.stdout.flush()
    except (CorefbenchError, typer.TyperException) as error:
        message = error.format_message() if hasattr(error, "format_message") else error
        secrets = Secrets(secrets_in(sys.argv))
        print(f"corefbench: {secrets.hide(str(message))}", file=sys.stderr)
        status = 2
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 0
    return int(status or 0)
