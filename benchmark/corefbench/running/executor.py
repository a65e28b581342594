"""Where tasks run."""

import platform
from collections.abc import Generator, Sequence
from dataclasses import dataclass
from typing import Protocol

from corefbench.running.workers.pool import Event, run_tasks
from corefbench.running.workers.process import Blobs
from corefbench.running.workers.task import Task


class Executor(Protocol):
    """Where tasks run: on this machine or on a cluster."""

    workers: int
    machine: str

    def run(self, tasks: Sequence[Task], blob: Blobs) -> Generator[Event, None, None]: ...


THIS_MACHINE = f"{platform.system()} {platform.machine()}"


@dataclass
class ThisMachine:
    workers: int
    timeout: float | None
    machine: str = THIS_MACHINE

    def run(self, tasks: Sequence[Task], blob: Blobs) -> Generator[Event, None, None]:
        return run_tasks(tasks, blob, self.workers, self.timeout)
