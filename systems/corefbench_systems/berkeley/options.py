"""The options of berkeley-like."""

from pydantic import Field

import corefbench


class BerkeleyOptions(corefbench.Options):
    locatives: bool = False
    """Take "there" and "here" for mentions."""
    epochs: int = Field(10, ge=1)
    """Passes over the training documents."""
    learning_rate: float = Field(0.1, gt=0)
    """AdaGrad's step size."""
    penalty: float = Field(0.001, ge=0)
    """The weight of the L1 penalty."""
    min_count: int = Field(20, ge=1)
    """A word that is rarer than this in training is replaced by its part of speech."""
    false_anaphor_cost: float = Field(0.1, ge=0)
    """In training, of linking a mention that has no antecedent."""
    false_new_cost: float = Field(3.0, ge=0)
    """In training, of not linking a mention that has an antecedent."""
    wrong_link_cost: float = Field(1.0, ge=0)
    """In training, of linking it to the wrong one."""
    window: int = Field(250, ge=1)
    """How many earlier mentions are candidate antecedents."""
