"""The options of guha-like."""

from typing import Literal

from pydantic import Field

import corefbench


class GuhaOptions(corefbench.Options):
    locatives: bool = True
    """Take "there" and "here" for mentions."""
    features: Literal["paper", "matches", "types"] = "types"
    """The paper's; with string matches too; or with those, types and genders."""
    linking: Literal["best", "all"] = "best"
    """Chain each mention's most probable accepted pair, or all accepted pairs."""
    context: int = Field(2, ge=0)
    """How many words before and after a mention are features."""
    penalty: float = Field(30, gt=0)
    """The weight of the L2 penalty, against the summed log loss."""
    window: int = Field(50, ge=1)
    """How many earlier mentions each mention is paired with."""
