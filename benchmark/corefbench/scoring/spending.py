"""What one system used on one dataset, added up."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from corefbench.data.usage import Usage

FIGURES = ("requests", "tokens_in", "tokens_out", "seconds", "cost")


@dataclass
class Spending:
    _sums: dict[str, float] = field(default_factory=dict)
    _unknown: set[str] = field(default_factory=set)
    _answered: Counter[tuple[str, str]] = field(default_factory=Counter)

    def add(self, used: Iterable[Usage]) -> None:
        for usage in used:
            for name in FIGURES:
                if (value := getattr(usage, name)) is None:
                    self._unknown.add(name)
                else:
                    self._sums[name] = self._sums.get(name, 0) + value
            if usage.model:
                self._answered[usage.model, usage.date] += usage.requests

    def totals(self) -> dict[str, Any] | None:
        """None if nothing was reported. A figure is None unless every request has it."""
        if not self._sums:
            return None
        models: dict[str, dict[str, Any]] = {}
        for (model, date), count in sorted(self._answered.items()):
            entry = models.setdefault(model, {"name": model, "requests": 0, "first_date": date})
            entry |= {"requests": entry["requests"] + count, "last_date": date}
        sums = {name: None if name in self._unknown else self._sums[name] for name in FIGURES}
        return sums | {"models": list(models.values())}
