"""Hand tasks to workers as they become free, and report what happens."""

import queue
import threading
import time
from collections import Counter
from collections.abc import Callable, Generator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Protocol

from corefbench.running.workers.backlog import Backlog
from corefbench.running.workers.machine import Machine, available_memory_gb, visible_cards
from corefbench.running.workers.process import Blobs, LocalWorker, WorkerLostError
from corefbench.running.workers.task import Done, Failure, Send, Task

Event = tuple[Task, str, Any]
"""A task and what it sends, its "end" (`Done` or `Failure`), or the seconds that are "left" of the
whole run."""

_ATTEMPTS = 3
_TICK_SECONDS = 0.5


class Worker(Protocol):
    """Runs one job at a time, on this machine or another."""

    @property
    def lost(self) -> bool: ...

    def run(self, task: Task, blob: Blobs, timeout: float | None, tell: Send) -> Done | Failure: ...

    def stop(self) -> None: ...

    def close(self) -> None: ...


class Pool:
    """A thread for each worker. Workers may come and go while it runs."""

    def __init__(self, tasks: Sequence[Task], blob: Blobs, timeout: float | None) -> None:
        self._count = len(tasks)
        self._blob = blob
        self._timeout = timeout
        self._backlog = Backlog(tasks)
        self._changed = threading.Condition()
        self._events: queue.SimpleQueue[Event | BaseException] = queue.SimpleQueue()
        self._workers: dict[Worker, threading.Thread] = {}
        self._losses: Counter[str] = Counter()

    def add(self, worker: Worker, machine: Callable[[], Machine]) -> None:
        """`machine` gives the one that it shares with other workers. That may take a while."""
        self._workers[worker] = threading.Thread(
            target=self._serve, args=(worker, machine), daemon=True
        )
        self._workers[worker].start()

    def tell(self, task: Task, kind: str, news: Any) -> None:
        if kind == "progress":
            with self._changed:
                self._backlog.advance(task, news)
        self._events.put((task, kind, news))

    def events(self, find_workers: Callable[[], None]) -> Generator[Event, None, None]:
        """Run every task. Closing the generator stops the workers."""
        ended, next_tick, next_estimate = 0, 0.0, 0.0
        try:
            while ended < self._count:
                if time.monotonic() > next_tick:
                    find_workers()
                    next_tick = time.monotonic() + _TICK_SECONDS
                try:
                    event = self._events.get(timeout=_TICK_SECONDS)
                except queue.Empty:
                    continue
                if isinstance(event, BaseException):
                    raise event
                if time.monotonic() > next_estimate:
                    next_estimate = time.monotonic() + _TICK_SECONDS
                    with self._changed:
                        left = self._backlog.seconds_left()
                    if left is not None:
                        yield event[0], "left", left
                ended += event[1] == "end"
                yield event
        finally:
            for worker in self._workers:
                worker.stop()
            with self._changed:
                self._changed.notify_all()
            for thread in filter(threading.Thread.is_alive, self._workers.values()):
                thread.join()

    def _serve(self, worker: Worker, find_machine: Callable[[], Machine]) -> None:
        try:
            machine = find_machine()
            task = self._take(worker, machine, None)
            while task:
                try:
                    result = worker.run(task, self._blob, self._timeout, partial(self.tell, task))
                except WorkerLostError:
                    self._lose(task, machine)
                    return
                # In one step, or another worker would take the tasks whose fit this one holds.
                with self._changed:
                    machine.give_back(task.resources, task.card)
                    self._end(task, result)
                    task = self._take(worker, machine, task if isinstance(result, Done) else None)
        except WorkerLostError:
            return
        except BaseException as error:
            self._events.put(error)
        finally:
            worker.close()

    def _take(self, worker: Worker, machine: Machine, last: Task | None) -> Task | None:
        """Wait for a task. The last ones may yet come back from a worker that is lost."""
        with self._changed:
            while self._backlog and not worker.lost:
                if task := self._backlog.take(last, machine.fits):
                    return replace(
                        task, card=machine.take(task.resources, last.card if last else None)
                    )
                self._changed.wait()
            return None

    def _end(self, task: Task, result: Done | Failure) -> None:
        self._backlog.end(task, isinstance(result, Done))
        self._changed.notify_all()
        self.tell(task, "end", result)

    def _lose(self, task: Task, machine: Machine) -> None:
        with self._changed:
            machine.give_back(task.resources, task.card)
            self._losses[task.key] += 1
            if self._losses[task.key] < _ATTEMPTS:
                self._backlog.put_back(replace(task, card=None, more=False))
                self._changed.notify_all()
            else:
                self._end(task, Failure(f"{_ATTEMPTS} workers in turn were lost as they ran it"))


def run_tasks(
    tasks: Sequence[Task], blob: Blobs, workers: int, timeout: float | None
) -> Generator[Event, None, None]:
    """Run every task on this machine. Closing the generator stops the workers."""
    pool = Pool(tasks, blob, timeout)
    idle = [LocalWorker() for _ in range(min(workers, len(tasks)))]

    cards = visible_cards() if any(task.resources.gpu for task in tasks) else []
    machine = Machine(workers, available_memory_gb(), cards)

    def fill() -> None:
        while idle:
            pool.add(idle.pop(), lambda: machine)

    return pool.events(fill)
