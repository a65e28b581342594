"""`corefbench compare`: what changed between two runs."""

from dataclasses import dataclass
from typing import Self

from corefbench.errors import CorefbenchError
from corefbench.scoring.ranking import MEASURES, Comparison, compare_all
from corefbench.scoring.scores import Scores


@dataclass(frozen=True)
class Change:
    system: str
    dataset: str
    measure: str
    before: float
    after: float
    test: Comparison


@dataclass(frozen=True, repr=False)
class Changes:
    tested: list[Change]
    """Every score that both runs have on the same data. They are one family for Holm."""
    lost: list[str]
    """The scores of the first run that the second cannot answer for, in words."""
    gained: list[str]

    @classmethod
    def between(cls, before: Scores, after: Scores) -> Self:
        keys, pairs, lost = [], [], []
        had = {key: cell for key, cell in before.cells.items() if cell.status == "ok"}
        if had.keys().isdisjoint(after.cells):
            raise CorefbenchError("the two runs have no scored system and dataset in common")
        for (system, dataset), old in had.items():
            new = after.cells.get((system, dataset))
            if new is None:
                lost.append(f"{system} on {dataset} is not in the second run")
            elif new.problem:
                lost.append(f"{system} on {dataset} has no score any more: {new.problem.error}")
            elif (
                len(
                    {(c.items.record.test_sha256, c.items.record.gold_mentions) for c in (old, new)}
                )
                > 1
            ):
                lost.append(f"{system} on {dataset} was tested on other items or other mentions")
            else:
                for measure, of in MEASURES.items():
                    first, second = of(old), of(new)
                    if first and second and not first.testable and second.mean < first.mean:
                        lost.append(
                            f"{system} on {dataset} fell from {first.mean:.2f} to "
                            f"{second.mean:.2f} by {measure}, and one text allows no test"
                        )
                    elif first and second:
                        keys.append((system, dataset, measure, first.mean, second.mean))
                        pairs.append(("after", "before", second, first))
                    elif first:
                        lost.append(f"{system} on {dataset} gives no clusters any more")
        gained = [
            "{} on {} has a score only in the second run".format(*key)
            for key, cell in after.cells.items()
            if cell.status == "ok" and key not in had
        ]
        tests = zip(keys, compare_all(pairs), strict=True)
        return cls([Change(*key, test) for key, test in tests], lost, gained)

    @property
    def significant(self) -> list[Change]:
        return [change for change in self.tested if change.test.significant]

    @property
    def regressed(self) -> bool:
        """Whether a score fell significantly or was lost. A check that did not run is no pass."""
        return bool(self.lost) or any(change.after < change.before for change in self.significant)
