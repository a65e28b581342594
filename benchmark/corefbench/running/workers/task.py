"""What the harness and a worker send each other."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from corefbench.store.keys import Code

Send = Callable[[str, Any], None]


@dataclass(frozen=True)
class Task:
    key: str
    source: str
    options: dict[str, Any]
    code: Code
    """The plugin's code as it was when `key` was computed."""
    seed: int
    train: str | None
    """The name under which the worker holds the training split."""
    inputs: str
    reusable: bool = False
    size: int = 0
    """The tokens that it reads, from which its length is estimated."""

    @cached_property
    def system(self) -> object:
        """Equal for the tasks of one plugin with the same options."""
        return self.source, repr(self.options)

    @property
    def fit(self) -> object:
        """Equal for tasks that one fitted system can serve."""
        return self.system, self.train, self.seed


@dataclass(frozen=True)
class Done:
    packed: bytes
    seconds: float


@dataclass(frozen=True)
class Failure:
    error: str
    details: str = ""
