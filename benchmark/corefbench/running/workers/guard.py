"""Call a plugin's code where a crash, a hang or a change to the process harms nothing else."""

import logging
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import chdir, closing, contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any, TypeVar, cast

from corefbench.errors import CorefbenchError
from corefbench.plugins.imports import is_installed
from corefbench.plugins.registry import PluginError, Registry, Source
from corefbench.plugins.secrets import known_secrets
from corefbench.running.workers.crashes import failure_of
from corefbench.running.workers.process import WorkerProcess
from corefbench.running.workers.task import Failure

SET_UP_SECONDS = 600
"""How long a call may take when the user has given no timeout."""
IMPORT_SECONDS = 30
"""For the commands that only import each plugin, to show what it declares."""
IN_PROCESS = ContextVar("in_process", default=False)
"""Set under `--debug`, and inside a worker, which is a guarded process already."""

T = TypeVar("T")


def call_plugin(
    registry: Registry[Any], source: Source, function: Callable[[], T], timeout: float | None
) -> T:
    """What `function` returns. It and its result have to be picklable.

    It runs in a new process, unless the plugin is built in. A `CorefbenchError` stays one. Any
    other exception, an exit, a crash or a hang becomes a `PluginError`.
    """
    registry.require(source)
    if registry.is_built_in(source):
        return function()
    if IN_PROCESS.get():
        try:
            with restored_state():
                return function()
        except CorefbenchError:
            raise
        except (Exception, SystemExit) as error:
            result: object = failure_of(error)
    else:
        with closing(WorkerProcess()) as worker:
            result = worker.ask(function, timeout or SET_UP_SECONDS, _tell)
    if not isinstance(result, Failure):
        return cast(T, result)
    if result.refused:
        raise CorefbenchError(result.error)
    raise PluginError(result.error, f"{result.output}\n{result.traceback}".strip())


@contextmanager
def in_process(wanted: bool) -> Iterator[None]:
    token = IN_PROCESS.set(wanted or IN_PROCESS.get())
    try:
        yield
    finally:
        IN_PROCESS.reset(token)


def _tell(kind: str, news: object) -> None:
    if kind == "note":
        logging.getLogger("corefbench").warning("%s", known_secrets().hide(str(news)))


@contextmanager
def restored_state() -> Iterator[None]:
    """Undo what a plugin most often changes, and forget the user's modules that it imported."""
    path, variables, modules = list(sys.path), dict(os.environ), set(sys.modules)
    try:
        with chdir(Path.cwd()):
            yield
    finally:
        for name in sys.modules.keys() - modules:
            attributes = getattr(sys.modules[name], "__dict__", {})
            place = attributes.get("__file__")
            if place and not is_installed(place):
                del sys.modules[name]
        sys.path[:] = path
        os.environ.clear()
        os.environ.update(variables)
