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
import traceback
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, suppress
from logging.handlers import BufferingHandler
from multiprocessing.connection import Connection, wait
from typing import Any, NamedTuple, TypeVar, cast

from corefbench.errors import CorefbenchError

T = TypeVar("T")

TOKENS_PER_PROCESS = 100_000
"""Fewer take less time to read or score than a process takes to start and to answer."""

_log = logging.getLogger("corefbench")


class _Reply(NamedTuple):
    number: int
    result: Any
    error: Exception | None
    warnings: list[tuple[int, str]]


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
    with closing(_replies(calls, processes)) as replies:
        for reply in replies:
            for level, message in reply.warnings:
                _log.log(level, "%s", message)
            if reply.error:
                raise reply.error
            yield reply.result


def _may_fork() -> bool:
    """Another thread's locks would stay taken in a fork, and macOS's libraries may crash there."""
    alone = threading.active_count() == 1
    return sys.platform == "linux" and alone and not multiprocessing.current_process().daemon


def _replies(calls: Sequence[Callable[[], Any]], processes: int) -> Generator[_Reply, None, None]:
    """Each fork has a pipe of its own. A pool's shared one hangs if a writer is killed."""
    context, forks = multiprocessing.get_context("fork"), {}
    waiting, early = iter(range(len(calls))), {}
    try:
        for _ in range(processes):
            pipe, far_end = context.Pipe()
            with far_end:
                fork = context.Process(target=_serve, args=(calls, far_end, pipe), daemon=True)
                fork.start()
            forks[pipe] = fork
            pipe.send(next(waiting))
        for number in range(len(calls)):
            while number not in early:
                for ready in cast(list[Connection], wait(forks)):
                    reply = ready.recv()
                    early[reply.number] = reply
                    if (following := next(waiting, None)) is not None:
                        ready.send(following)
            yield early.pop(number)
    except (EOFError, OSError) as error:
        raise CorefbenchError(
            "a process for reading or scoring was lost; if memory ran out, give --workers 1"
        ) from error
    finally:
        for pipe, fork in forks.items():
            fork.kill()
            fork.join()
            pipe.close()


def _serve(calls: Sequence[Callable[[], Any]], pipe: Connection, harness_end: Connection) -> None:
    """Until the harness has gone. It is the harness that answers Ctrl-C."""
    harness_end.close()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with suppress(EOFError, OSError):
        while True:
            number, said = pipe.recv(), BufferingHandler(sys.maxsize)
            _log.handlers, _log.propagate = [said], False
            result = None
            error: Exception | None = None
            try:
                result = calls[number]()
            except CorefbenchError as fault:
                error = fault
            except Exception as fault:
                fault.add_note(traceback.format_exc())
                error = fault
            warnings = [(record.levelno, record.getMessage()) for record in said.buffer]
            pipe.send(_Reply(number, result, error, warnings))
