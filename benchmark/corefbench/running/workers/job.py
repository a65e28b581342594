"""One job: fit a system with one seed, and predict one test split."""

import random
import sys
import time
from collections.abc import Container

from corefbench.data.annotation import Split
from corefbench.data.prediction import Output, Per
from corefbench.errors import CorefbenchError
from corefbench.plugins.base import BaseSystem, DocumentSystem, Options, System
from corefbench.plugins.contract import check_predictions
from corefbench.running.workers.inputs import Inputs


def build(plugin: type[BaseSystem], options: Options, seed: int = 0) -> BaseSystem:
    """The object that the harness asks about a system, and runs."""
    system = plugin(options)
    system.seed = seed
    return system


def execute(system: BaseSystem, train: Split | None, inputs: Inputs) -> Output:
    """`train` is None if there is nothing (more) to fit."""
    started = time.perf_counter()
    if train is not None:
        system.fit(train, system.seed)
    if system.reusable:
        # The same predictions, whether or not this job was the one that fitted.
        seed_globals(system.seed, ())
    per: Per
    if isinstance(system, DocumentSystem):
        per = "document"
        checked = check_predictions(system.predict(inputs.documents), inputs.documents, per)
    else:
        assert isinstance(system, System)
        per = "question"
        returned = system.predict(inputs.questions)
        checked = check_predictions(returned, inputs.question_documents, per)
    predictions = list(checked)
    if predictions and all(prediction.error is not None for prediction in predictions):
        raise CorefbenchError(f"every {per} failed; the first: {predictions[0].error}")
    return Output(per, predictions, time.perf_counter() - started)


def seed_globals(seed: int, packages: Container[str]) -> None:
    """Make a plugin that uses a global generator repeatable, whichever job ran before it."""
    import numpy

    random.seed(seed)
    numpy.random.seed(seed)
    if "torch" in packages or "torch" in sys.modules:
        import torch

        torch.manual_seed(seed)
