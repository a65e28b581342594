"""Import a plugin in another process first, in case that crashes or never ends."""

from contextlib import closing, suppress
from functools import partial

from corefbench.errors import CorefbenchError
from corefbench.plugins.registry import SYSTEMS
from corefbench.running.workers.process import Worker
from corefbench.running.workers.task import Failure


def import_failure(source: str, timeout: float | None) -> Failure | None:
    """None if the harness can import it safely, even if that raises."""
    if SYSTEMS.is_built_in(source):
        return None
    with closing(Worker()) as worker:
        failure: Failure | None = worker.ask(partial(_load, source), timeout, lambda *_: None)
    return failure and Failure(f"importing {source} failed: {failure.error}", failure.details)


def _load(source: str) -> None:
    with suppress(CorefbenchError):
        SYSTEMS.load(source)
