"""The class that a corpus's own score subclasses."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import ClassVar, NamedTuple

from corefbench.data.annotation import Gold
from corefbench.data.documents import Question
from corefbench.data.verdict import Verdict


class Answered(NamedTuple):
    """An item, and what became of it."""

    question: Question
    gold: Gold
    verdict: Verdict
    choices: Sequence[bool | None] | None = None
    """For a failed row of an answer file that is partly readable: what it says of each
    candidate."""


class Measure(ABC):
    """Scores that a corpus is known by, computed from the verdicts on its items."""

    name: ClassVar[str] = ""
    """Its key under `metrics` in results.json. By default, the class's name in lower case."""
    slices: ClassVar[tuple[str, ...]] = ()
    """It applies to a dataset whose items all have these slice labels."""
    title: ClassVar[str] = ""
    about: ClassVar[str] = ""
    """The rest of its table's caption."""
    columns: ClassVar[Mapping[str, str]] = {}
    """The scores that its table shows, with their headings. By default, all of them."""
    decimals: ClassVar[Mapping[str, int]] = {}
    """For the scores that need another number than one."""

    @abstractmethod
    def score(self, items: Sequence[Answered]) -> Mapping[str, float]:
        """The scores of one system with one seed. NaN stands for one that is not defined."""
