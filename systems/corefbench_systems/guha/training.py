"""Training guha-like."""

from dataclasses import dataclass
from itertools import count

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from corefbench import Split
from corefbench_systems.guha.features import Floats, Pairs, build_pairs
from corefbench_systems.guha.options import GuhaOptions
from corefbench_systems.linking import corpus, threshold
from corefbench_systems.linking.arrays import Arrays
from corefbench_systems.linking.features import Integers
from corefbench_systems.linking.linker import Progress, part

ENCODING_SHARE = 0.5
"""How much of training's progress goes to finding the mentions."""
ITERATIONS = 200


def train_model(split: Split, options: GuhaOptions, progress: Progress) -> threshold.Thresholded:
    train, dev = threshold.with_dev(split)
    encoder, encoded = corpus.encode_training(
        train, options.locatives, options.window, part(progress, 0, ENCODING_SHARE)
    )
    pairs = build_pairs(encoded, options)
    slots = pairs.slots()
    weights = regress(
        pairs.only(slots),
        corpus.correct_arcs(train, encoded),
        options.penalty,
        part(progress, ENCODING_SHARE, 1),
    )
    scorer = Scorer(options, slots, weights)
    return threshold.tuned(encoder, scorer, options.linking, dev, gives_links=True)


@dataclass(frozen=True, eq=False)
class Scorer:
    options: GuhaOptions
    slots: Integers
    weights: Floats

    def __call__(self, encoded: corpus.Encoded) -> threshold.Scores:
        return build_pairs(encoded, self.options).only(self.slots).times(self.weights)

    def arrays(self) -> Arrays:
        return {"slots": self.slots, "weights": self.weights}


def restore(arrays: Arrays, options: GuhaOptions) -> threshold.Thresholded:
    scorer = Scorer(options, arrays["slots"], arrays["weights"])
    return threshold.restored(arrays, scorer, options.linking, gives_links=True)


def regress(pairs: Pairs, correct: NDArray[np.bool_], penalty: float, progress: Progress) -> Floats:
    """The weights with the least log loss and penalty, by L-BFGS."""
    # Pronouns are in thousands of times as many pairs as most words. Giving every weight about
    # the same curvature lets L-BFGS converge in far fewer steps.
    scale = 1 / np.sqrt(pairs.gradient(np.full(len(correct), 0.1)) + penalty)

    def loss(scaled: Floats) -> tuple[float, Floats]:
        weights = scaled * scale
        scores = pairs.times(weights)
        total = np.logaddexp(0, scores).sum() - scores @ correct + penalty * (weights @ weights) / 2
        return total, (pairs.gradient(expit(scores) - correct) + penalty * weights) * scale

    if not len(correct):
        return np.zeros(len(scale))
    steps = count(1)
    found = minimize(
        loss,
        np.zeros(len(scale)),
        jac=True,
        method="L-BFGS-B",
        callback=lambda _: progress(next(steps) / ITERATIONS),
        options={"maxiter": ITERATIONS, "ftol": 1e-6},
    )
    weights: Floats = found.x * scale
    return weights
