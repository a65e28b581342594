"""The one way from a key and a prediction to the counts of the cluster metrics."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from corefbench.data.prediction import Prediction
from corefbench.metrics import Counts, count, without_singletons
from corefbench.metrics.matching import Side, align
from corefbench.metrics.settings import Scoring


def count_documents(
    keys: Sequence[Side], predictions: Sequence[Prediction], scoring: Scoring
) -> Iterator[Counts]:
    for key, response in comparable_sides(keys, predictions):
        if scoring.singletons == "drop":
            key = replace(key, chains=without_singletons(key.chains))
            response = replace(response, chains=without_singletons(response.chains))
        yield count(key.chains, align(key, response, scoring.match, scoring.zeros))


def comparable_sides(
    keys: Sequence[Side], predictions: Sequence[Prediction]
) -> Iterator[tuple[Side, Side]]:
    """A prediction without clusters, such as a failed one, counts as one without mentions."""
    key_has_nodes = any(key.empty_nodes for key in keys if key.chains)
    response_has_nodes = any(p.markup.empty_nodes for p in predictions if p.markup)
    for key, prediction in zip(keys, predictions, strict=True):
        response = Side.of(key.where, key.tokens, prediction.clusters or (), prediction.markup)
        if not response_has_nodes or prediction.markup is None:
            key = key.on_tokens()
        elif not key_has_nodes:
            response = response.on_tokens()
        yield key, response
