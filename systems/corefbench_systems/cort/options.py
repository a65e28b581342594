"""The options of cort-like, and where the weights of cort-like-pre are."""

from pathlib import Path

from pydantic import Field

import corefbench

PRETRAINED = Path(__file__).with_name("litbank.npz")


class CortOptions(corefbench.Options):
    locatives: bool = False
    """Take "there" and "here" for mentions, which Cort does not."""
    epochs: int = Field(default=5, ge=1)
    """Passes over the training mentions."""
    cost_scale: float = Field(default=100, ge=0)
    """The margin by which a correct antecedent must beat a wrong one in training."""
    window: int = Field(default=250, ge=1)
    """How many earlier mentions are candidate antecedents."""
