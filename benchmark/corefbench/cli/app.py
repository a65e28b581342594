"""The command line. Commands import what they need, so that each starts quickly."""

import gc
import logging
import os
import signal
import sys
from collections.abc import Iterable
from importlib import import_module
from typing import Annotated

import typer

from corefbench.cli.stdout import printing
from corefbench.errors import CorefbenchError
from corefbench.running.defaults import DEFAULTS

COMMANDS = (
    *("run", "list", "report", "export", "compare", "score"),
    *("resolve", "train", "new-system", "check", "cache"),
)
"""Each is a module here, with a function of the same name and the `EXAMPLES` for its help."""

EXAMPLES = (
    "corefbench score key.conll output.jsonl",
    f"corefbench run --systems {DEFAULTS.example_systems} --datasets my-corpus/",
    "corefbench new-system mine",
    "corefbench run --help",
)


def _version(asked: bool) -> None:
    if asked:
        from importlib import metadata

        print(f"corefbench {metadata.version('corefbench')}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def application(commands: Iterable[str] = COMMANDS) -> typer.Typer:
    app = typer.Typer(
        help="Compare coreference systems on the same items, by one rule, in one report.",
        epilog=_epilog(EXAMPLES),
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_options)
    for command in commands:
        name = command.replace("-", "_")
        module = import_module(f"corefbench.cli.{name}")
        function = getattr(module, name, None) or getattr(module, f"{name}_")
        app.command(command, epilog=_epilog(module.EXAMPLES))(function)
    return app


def _epilog(examples: Iterable[str]) -> str:
    # A paragraph that starts with \b is not wrapped, so each example can be copied whole.
    return "\n  ".join(["\b\nExamples:", *examples])


def _interrupt(number: int, frame: object) -> None:
    # A second Ctrl-C ends the process at once, which workers and the store can stand.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    raise KeyboardInterrupt


def main() -> None:
    # Data is millions of objects without cycles, which the collector would keep walking.
    gc.set_threshold(2_000_000)
    # Or an idle thread for each core spins as numpy loads, and again as scipy does.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _interrupt)
    try:
        status = run()
    except BaseException:
        # A library that is interrupted as it loads may raise another error in place of ours.
        if not _interrupted():
            raise
    if _interrupted():
        message = "corefbench: interrupted"
        if sys.argv[1:2] == ["run"] and "--debug" not in sys.argv:
            message += "; finished jobs are stored, and the same command with --reuse skips them"
        print(message, file=sys.stderr)
        status = 130
    # Or Python would walk them all once more as it exits.
    gc.freeze()
    sys.exit(status)


def _interrupted() -> bool:
    return signal.getsignal(signal.SIGINT) is signal.SIG_DFL


def run() -> int:
    """The command in `sys.argv`, and its exit status."""
    log = logging.getLogger("corefbench")
    log.setLevel(logging.INFO)
    log.addHandler(logging.StreamHandler())
    named = [name for name in COMMANDS if [name] == sys.argv[1:2]]
    status = 0
    try:
        with printing():
            app = application(named or COMMANDS)
            status = app(sys.argv[1:] or ["--help"], prog_name="corefbench", standalone_mode=False)
    except (CorefbenchError, typer.TyperException) as error:
        from corefbench.plugins.secrets import Secrets, secrets_in

        message = error.format_message() if hasattr(error, "format_message") else error
        if isinstance(error, typer.TyperException):
            message = f"{message} See: {' '.join(['corefbench', *named, '--help'])}"
        secrets = Secrets(secrets_in(sys.argv))
        print(f"corefbench: {secrets.hide(str(message))}", file=sys.stderr)
        status = 2
    return int(status or 0)
