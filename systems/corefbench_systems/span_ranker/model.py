"""A trained head with its thresholds, and the folder that it is saved as."""

import json
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load_file, save

from corefbench import CorefbenchError, Document, Span, Split
from corefbench_systems.span_ranker import resolving, training, tuning
from corefbench_systems.span_ranker.cache import CachedEncoder
from corefbench_systems.span_ranker.network import Network
from corefbench_systems.span_ranker.resolving import Thresholds

WEIGHTS, SETTINGS = "head.safetensors", "head.json"


@dataclass(frozen=True)
class Model:
    encoder: CachedEncoder
    network: Network
    schemes: dict[str, Thresholds]
    """In the order of the network's schemes."""

    def resolve(self, document: Document, scheme: str) -> list[list[Span]]:
        index = list(self.schemes).index(scheme)
        return resolving.resolve(document, self.encoder, self.network, index, self.schemes[scheme])

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        weights = {name: value.cpu().half() for name, value in self.network.state_dict().items()}
        (folder / WEIGHTS).write_bytes(save(weights))
        settings = {
            "encoder": self.encoder.encoder.name,
            "identity": self.encoder.identity,
            "schemes": {name: asdict(thresholds) for name, thresholds in self.schemes.items()},
        }
        (folder / SETTINGS).write_text(json.dumps(settings, indent=2) + "\n", encoding="utf-8")


def fit(
    corpora: Mapping[str, Split],
    encoder: CachedEncoder,
    epochs: int,
    seed: int,
    progress: Callable[[float], None],
) -> Model:
    """`corpora` has the training split of each scheme."""
    trains, devs = zip(*(split.with_dev() for split in corpora.values()), strict=True)
    network = training.train(trains, encoder, epochs, seed, progress)
    thresholds = [tuning.tune(dev, encoder, network, scheme) for scheme, dev in enumerate(devs)]
    return Model(encoder, network, dict(zip(corpora, thresholds, strict=True)))


def load(folder: Path, encoder: CachedEncoder) -> Model:
    try:
        settings = json.loads((folder / SETTINGS).read_text(encoding="utf-8"))
        if settings["identity"] != encoder.identity:
            raise CorefbenchError(
                f"{folder} was trained over {settings['encoder']} at {settings['identity']}, not"
                f" {encoder.encoder.name} at {encoder.identity};"
                " set the options encoder and revision"
            )
        schemes = {name: Thresholds(**values) for name, values in settings["schemes"].items()}
        network = Network(encoder.encoder.width, encoder.encoder.heads, len(schemes))
        network.load_state_dict(load_file(folder / WEIGHTS))
    except (OSError, ValueError, KeyError, TypeError, RuntimeError, SafetensorError) as error:
        cause = " ".join(str(error).split())[:200]
        raise CorefbenchError(f"{folder} is not a model that span-ranker saved: {cause}") from error
    return Model(encoder, network.to(encoder.encoder.device).eval(), schemes)
