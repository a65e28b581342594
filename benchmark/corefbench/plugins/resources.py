"""What one job of a system needs of a machine."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Resources:
    """A job starts only when this much is free. One that needs more than there is runs alone."""

    threads: int = 1
    """The numerical libraries of its process get this many, and it takes up as many workers."""
    memory_gb: float = 0
    gpu: bool = False
    """Where there are cards, it gets one to itself and sees no other."""

    def __post_init__(self) -> None:
        if not (isinstance(self.threads, int) and self.threads >= 1 and self.memory_gb >= 0):
            raise ValueError(
                f"{self} needs a whole number of threads from 1, and no less than 0 GB"
            )
