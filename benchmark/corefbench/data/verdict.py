"""What became of one item. docs/metric.md has the rules."""

from typing import Literal, NamedTuple, get_args

from corefbench.data.documents import Span

Outcome = Literal["correct", "wrong", "merged", "none", "failed"]
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)
CATAPHORA, NO_DISTANCE = -1, -2


class Verdict(NamedTuple):
    outcome: Outcome
    distance: int = NO_DISTANCE
    """In sentences, or one of the two constants."""
    choice: Span | None = None
    """The mention that the distance is measured to."""
    said: str = ""
    """The answer word or the error, where the system gave one."""
    rivals: int = 0
    """How many annotated rivals the cluster holds."""
    zero: bool = False
    """The choice is a zero, and `choice` is the word that stands in for it."""
