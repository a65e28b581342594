"""What a prediction cost."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Usage:
    """What a request to a model or a service used. None stands for a figure that is not known."""

    tokens_in: int | None = None
    tokens_out: int | None = None
    cost: float | None = None
    """Money, in the currency of the user's prices."""
    seconds: float | None = None
    model: str = ""
    """The name that the service reported, which may say more than the one that was asked for."""
    date: str = ""
    """The day of the request, as YYYY-MM-DD."""
    requests: int = 1

    @property
    def tokens(self) -> int:
        return (self.tokens_in or 0) + (self.tokens_out or 0)
