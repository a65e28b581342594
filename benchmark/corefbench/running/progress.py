"""Show a run's progress on standard error."""

import time
from collections import Counter
from collections.abc import Mapping
from datetime import timedelta
from types import TracebackType

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn


class Display:
    """A bar for each system and one for the run. A log file gets plain lines in their place."""

    def __init__(self, jobs: Mapping[str, str], quiet: bool) -> None:
        """`jobs` gives the system of each job that is to run."""
        self._console = Console(
            stderr=True, quiet=quiet, highlight=False, markup=False, emoji=False
        )
        self._jobs = jobs
        self._totals = Counter(jobs.values())
        self._shares = dict.fromkeys(jobs, 0.0)
        self._finished: Counter[str] = Counter()
        self._left = ""
        self._sent = self._tokens = self._stored = 0
        self._said: set[str] = set()
        self._started = self._logged = time.monotonic()
        self._bars = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            TextColumn("{task.fields[text]}", markup=False),
            console=self._console,
            transient=True,
            disable=quiet or not self._console.is_terminal,
        )
        self._rows = {s: self._bars.add_task(s, total=n, text="") for s, n in self._totals.items()}
        self._whole = self._bars.add_task("all", total=len(jobs), text="")
        self._done: dict[str, float] = dict.fromkeys(self._totals, 0.0)

    def __enter__(self) -> "Display":
        self._bars.start()
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        if not self._bars.disable:
            self._bars.stop()
        if self._sent or self._stored:
            self.say(
                f"Requests: {self._sent:,} sent, for {self._tokens:,} tokens, "
                f"and {self._stored:,} answered from the store."
            )

    def say(self, text: str) -> None:
        """Print a line once, however many jobs say it."""
        if text not in self._said:
            self._said.add(text)
            self._console.print(text, soft_wrap=True)

    def count_request(self, tokens: int | None) -> None:
        """`tokens` is None if the store had the answer."""
        if tokens is None:
            self._stored += 1
        else:
            self._sent += 1
            self._tokens += tokens

    def expect(self, seconds: float) -> None:
        self._left = f", about {_clock(seconds)} left"

    def advance(self, job: str, share: float, finished: bool = False) -> None:
        system = self._jobs[job]
        share = min(1.0, max(self._shares[job], share))
        self._done[system] += share - self._shares[job]
        self._shares[job] = share
        self._finished[system] += finished
        count = f"{self._finished[system]}/{self._totals[system]} jobs"
        self._bars.update(self._rows[system], completed=self._done[system], text=count)

        now, done = time.monotonic(), sum(self._done.values())
        text = f"{self._finished.total()}/{len(self._jobs)} jobs, {_clock(now - self._started)}"
        text += self._left
        if self._sent:
            text += f", {self._sent:,} requests, {self._tokens:,} tokens"
        self._bars.update(self._whole, completed=done, text=text)
        if self._bars.disable and now - self._logged > 15:
            self._logged = now
            self._console.print(text)


def _clock(seconds: float) -> str:
    return str(timedelta(seconds=round(seconds)))
