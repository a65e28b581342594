"""Spread the harness's own reading and scoring over the cores.

The processes are forks, so they have the data already, and only results are sent. No plugin's code
runs in them: that is for `running/workers/`.
"""

import logging
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from logging.handlers import BufferingHandler
from typing import Any, TypeVar

from corefbench.errors import CorefbenchError

T = TypeVar("T")

TOKENS_PER_PROCESS = 100_000
"""Fewer take less time to read or score than a process takes to start and to answer."""

_log = logging.getLogger("corefbench")
_calls: Sequence[Callable[[], Any]] = ()
"""Set only in a fork."""


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def results_of(calls: Sequence[Callable[[], T]], tokens: int, cores: int) -> Iterator[T]:
    """Results, warnings and the first error come as if the calls were made one after another.

    `tokens` is the size of all their work.
    """
    processes = min(cores, len(calls), tokens // TOKENS_PER_PROCESS)
    if processes < 2 or not _may_fork():
        yield from (call() for call in calls)
        return
    pool = ProcessPoolExecutor(processes, multiprocessing.get_context("fork"), _start, (calls,))
    try:
        for result, warnings in pool.map(_call, range(len(calls))):
            for level, message in warnings:
                _log.log(level, "%s", message)
            if isinstance(result, CorefbenchError):
                raise result
            yield result
    except BrokenProcessPool:
        raise CorefbenchError(
            "a process that was reading or scoring was killed; if memory ran out, give --workers 1"
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _may_fork() -> bool:
    """Another thread's locks would stay taken in a fork, and macOS's libraries may crash there."""
    alone = threading.active_count() == 1
    return sys.platform == "linux" and alone and not multiprocessing.current_process().daemon


def _start(calls: Sequence[Callable[[], Any]]) -> None:
    global _calls
    _calls = calls
    if signal.getsignal(signal.SIGINT) is not signal.SIG_IGN:
        # Ctrl-C ends it at once, and only the harness says so.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=_end_with_harness, daemon=True).start()


def _end_with_harness() -> None:
    harness = multiprocessing.parent_process()
    assert harness
    harness.join()
    os._exit(1)


def _call(number: int) -> tuple[Any, list[tuple[int, str]]]:
    said = BufferingHandler(sys.maxsize)
    _log.handlers, _log.propagate = [said], False
    try:
        result = _calls[number]()
    except CorefbenchError as error:
        result = error
    return result, [(record.levelno, record.getMessage()) for record in said.buffer]
