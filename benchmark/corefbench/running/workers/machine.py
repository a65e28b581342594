"""The threads, memory and cards of a machine, and how much of them its jobs have taken."""

import contextlib
import os
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from corefbench.plugins.metadata import Resources

_MEMORY_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


@dataclass
class Machine:
    threads: int
    memory_gb: float
    cards: list[str]
    """As CUDA_VISIBLE_DEVICES names them."""
    busy_cards: set[str] = field(default_factory=set)
    """Dask workers on one host share this."""
    _jobs: list[Resources] = field(default_factory=list)

    def fits(self, needs: Resources) -> bool:
        if needs.gpu and self.cards and self.busy_cards.issuperset(self.cards):
            return False
        if not self._jobs:
            return True
        threads = sum(job.threads for job in self._jobs) + needs.threads
        memory = sum(job.memory_gb for job in self._jobs) + needs.memory_gb
        return threads <= self.threads and memory <= self.memory_gb

    def take(self, needs: Resources, last_card: str | None) -> str | None:
        """The job's card, if it gets one. It is `last_card` where that is free."""
        self._jobs.append(needs)
        free = [card for card in self.cards if card not in self.busy_cards]
        if not (needs.gpu and free):
            return None
        card = last_card if last_card in free else free[0]
        self.busy_cards.add(card)
        return card

    def give_back(self, needs: Resources, card: str | None) -> None:
        self._jobs.remove(needs)
        if card:
            self.busy_cards.remove(card)


def available_memory_gb() -> float:
    """The machine's, or its container's if that is less."""
    limits = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    for file in _MEMORY_LIMITS:
        with contextlib.suppress(OSError, ValueError):
            limits.append(int(Path(file).read_text()))
    return min(limits) / 1e9


def visible_cards() -> list[str]:
    if (chosen := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        return [card for card in map(str.strip, chosen.split(",")) if card not in ("", "-1")]
    command = ["nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader"]
    try:
        return subprocess.check_output(
            command, text=True, timeout=30, stderr=subprocess.DEVNULL
        ).split()
    except (OSError, subprocess.SubprocessError):
        return []
