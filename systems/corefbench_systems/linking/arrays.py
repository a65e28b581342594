"""A linker's model as named arrays, which numpy saves without a pickle."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from corefbench_systems.linking.corpus import Encoder
from corefbench_systems.linking.mention_filter import MentionFilter

Arrays = Mapping[str, NDArray[Any]]


def sparse(name: str, weights: NDArray[Any]) -> Arrays:
    """Most slots of a hashed table stay 0."""
    slots = np.flatnonzero(weights != 0)
    return {f"{name}_size": np.array(len(weights)), f"{name}_slots": slots, name: weights[slots]}


def dense(name: str, arrays: Arrays) -> NDArray[Any]:
    weights = np.zeros(int(arrays[f"{name}_size"]), arrays[name].dtype)
    weights[arrays[f"{name}_slots"]] = arrays[name]
    return weights


def of_encoder(encoder: Encoder) -> Arrays:
    arrays = {"locatives": np.array(encoder.locatives), "window": np.array(encoder.window)}
    if encoder.mention_filter:
        arrays |= sparse("filter", encoder.mention_filter.weights)
    return arrays


def to_encoder(arrays: Arrays) -> Encoder:
    mention_filter = MentionFilter(dense("filter", arrays)) if "filter" in arrays else None
    return Encoder(bool(arrays["locatives"]), int(arrays["window"]), mention_filter)
