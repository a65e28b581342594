"""The worker process: it takes tasks on standard input and answers on standard output."""

import gc
import logging
import os
import pickle
import queue
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from functools import partial
from typing import Any, BinaryIO

from corefbench.data.prediction import Output
from corefbench.errors import CorefbenchError
from corefbench.plugins.base import BaseSystem
from corefbench.plugins.registry import SYSTEMS, parse_options
from corefbench.running.workers.job import build, execute, seed_globals
from corefbench.running.workers.task import Done, Failure, Send, Task
from corefbench.store.keys import content_digest
from corefbench.store.packing import pack


class Runner:
    """Keeps plugins and data between tasks, so that seeds share their preprocessing."""

    def __init__(self, send: Send) -> None:
        self._send = send
        self._plugins: dict[str, type[BaseSystem]] = {}
        self._data: dict[str, Any] = {}
        self._last_progress = 0.0
        self._system: BaseSystem | None = None
        self._fitted_for: object = None

    def run(self, task: Task, blobs: dict[str, bytes]) -> Done:
        self._data = {k: v for k, v in self._data.items() if k in (task.train, task.inputs)}
        self._data |= {name: pickle.loads(blob) for name, blob in blobs.items()}
        record = self._execute(task)
        return Done(pack(task.key, record), record.seconds)

    def _execute(self, task: Task) -> Output:
        fitted_for, self._fitted_for = self._fitted_for, None
        train = None
        try:
            if self._system is None or fitted_for != task.fit:
                self._close()
                plugin = self._plugin(task)
                seed_globals(task.seed, task.code.versions)
                options = parse_options(task.source, plugin, task.options)
                self._system = build(plugin, options, task.seed)
                self._system.progress = self._progress
                self._send("clock", False)
                self._system.prepare()
                self._send("clock", True)
                train = self._data[task.train] if task.train else None
            record = execute(self._system, train, self._data[task.inputs])
            if self._system.reusable:
                self._fitted_for = task.fit
            return record
        finally:
            if self._fitted_for is None:
                self._close()

    def _close(self) -> None:
        system, self._system = self._system, None
        if system is not None:
            system.close()

    def _plugin(self, task: Task) -> type[BaseSystem]:
        if task.source not in self._plugins:
            for path, expected in task.code.sources.items():
                if content_digest(path) != expected:
                    raise CorefbenchError(f"{path} was edited during the run; run it again")
            self._plugins[task.source] = SYSTEMS.load(task.source)
        return self._plugins[task.source]

    def _progress(self, share: float) -> None:
        if time.monotonic() - self._last_progress > 0.2:
            self._last_progress = time.monotonic()
            self._send("progress", float(share))


class _Forward(logging.Handler):
    def __init__(self, send: Send) -> None:
        super().__init__()
        self._send = send

    def emit(self, record: logging.LogRecord) -> None:
        self._send("note", record.getMessage())


def _attempt(work: Callable[[], object]) -> object:
    try:
        return work()
    except CorefbenchError as error:
        return Failure(str(error))
    except BaseException as error:
        cause = str(error) or "memory ran out" * isinstance(error, MemoryError)
        return Failure(f"{type(error).__name__}: {cause}", traceback.format_exc())


def _listen(requests: BinaryIO, tasks: "queue.Queue[Any]") -> None:
    try:
        while True:
            tasks.put(pickle.load(requests))
    finally:
        # The harness is gone, perhaps by kill -9. Take the plugin's own children along.
        os.killpg(0, signal.SIGKILL)


def main() -> None:
    # Move the pipes out of the way, so that nothing a plugin prints or reads touches them.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.path[:] = pickle.load(requests)
    lock = threading.Lock()

    def send(kind: str, value: object) -> None:
        with lock:
            pickle.dump((kind, value), replies)
            replies.flush()

    log = logging.getLogger("corefbench")
    log.setLevel(logging.INFO)
    log.addHandler(_Forward(send))
    # Splits are millions of small objects without cycles, which the collector would keep walking.
    gc.set_threshold(200_000)
    tasks: queue.Queue[Any] = queue.Queue()
    threading.Thread(target=_listen, args=(requests, tasks), daemon=True).start()
    runner = Runner(send)
    while True:
        request = tasks.get()
        send("end", _attempt(request if callable(request) else partial(runner.run, *request)))
