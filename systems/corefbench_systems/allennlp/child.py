"""Runs in AllenNLP's environment: train or load a `coref` model, and predict with it."""

import json
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import allennlp_models.coref
from allennlp.commands.train import train_model
from allennlp.common import Params
from allennlp.models.archival import load_archive
from huggingface_hub import constants, snapshot_download

FEATURE_SIZE = 10
ENCODER_FILES = ["*.json", "*.txt", "*.model"]


class Model:
    def __init__(self, options: dict[str, Any], seed: int) -> None:
        self.options = options
        self.seed = seed
        if "archive" in options:
            folder = Path(options["archive"])
            config = Params.from_file(folder / "config.json").as_dict(quiet=True)
            self._load(folder, dict(_local_encoders(config)))

    def fit(self, train: list[dict[str, Any]], dev: list[dict[str, Any]]) -> None:
        with TemporaryDirectory() as scratch:
            self._load(train_archive(train, configuration(self.options, self.seed), Path(scratch)))

    def predict(self, document: dict[str, Any]) -> dict[str, Any]:
        size, limit = len(document["tokens"]), self.options["max_tokens"]
        if size > limit:
            return {
                "error": f"the document has {size} tokens, and max_tokens is {limit}",
                "final": True,
            }
        if size < 2:
            return {"clusters": []}
        # Not through the Predictor, which splits sentences anew with a pipeline that it downloads.
        instance = self.reader.text_to_instance(_sentences(document))
        if (read := len(instance["text"])) != size:
            return {
                "error": f"the model's reader made {read} tokens of the document's {size}",
                "final": True,
            }
        self.reader.apply_token_indexers(instance)
        clusters = self.network.forward_on_instance(instance)["clusters"]
        return {"clusters": [[(start, last + 1) for start, last in spans] for spans in clusters]}

    def _load(self, path: Path, overrides: dict[str, Any] | None = None) -> None:
        archive = load_archive(path, overrides=overrides or "")
        if not isinstance(archive.model, allennlp_models.coref.CoreferenceResolver):
            sys.exit(f"the model is a {type(archive.model).__name__}, not a coreference model")
        self.network = archive.model.eval()
        # The training reader may cut documents short: SpanBERT's stops at 110 sentences.
        self.reader = archive.validation_dataset_reader


def _local_encoders(config: dict[str, Any], place: str = "") -> Iterator[tuple[str, Any]]:
    """The overrides that put a folder in place of each name on the hub.

    transformers 4.20 cannot fetch them: it takes the hub's relative redirect for a whole address.
    """
    if str(config.get("type")).startswith("pretrained_transformer") and "model_name" in config:
        yield f"{place}model_name", _encoder_folder(config["model_name"])
        if place.startswith("model."):
            # The archive has the encoder's weights too, and AllenNLP refuses one that lacks any.
            yield f"{place}load_weights", False
    for key, value in config.items():
        if isinstance(value, dict):
            yield from _local_encoders(value, f"{place}{key}.")


@cache
def _encoder_folder(name: str) -> str:
    if Path(name).is_dir():
        return name
    try:
        return snapshot_download(
            name, allow_patterns=ENCODER_FILES, local_files_only=constants.HF_HUB_OFFLINE
        )
    except (OSError, ValueError) as error:
        sys.exit(
            f"{type(error).__name__} from the Hugging Face Hub for the encoder {name}; fetch its "
            "configuration and tokeniser by other means, and name their folder as model_name in "
            "the unpacked archive's config.json"
        )


def train_archive(documents: list[dict[str, Any]], settings: dict[str, Any], folder: Path) -> Path:
    """Run AllenNLP's trainer, and return the archive that it writes."""
    data = folder / "train.jsonl"
    with data.open("w") as file:
        for document in documents:
            # PreCo's layout counts from a sentence's start, and the first sentence's will do.
            clusters = [[(0, *span) for span in chain] for chain in document["clusters"]]
            record = {"sentences": _sentences(document), "mention_clusters": clusters}
            print(json.dumps(record), file=file)
    params = Params({**settings, "train_data_path": str(data)})
    train_model(params, folder / "run", file_friendly_logging=True)
    return folder / "run" / "model.tar.gz"


def configuration(options: dict[str, Any], seed: int) -> dict[str, Any]:
    hidden, width = options["hidden"], options["max_span_width"]
    # A span is the LSTM's two directions at its two ends, an average word, and its width.
    span = 4 * hidden + hidden + FEATURE_SIZE
    scorer = {"num_layers": 2, "hidden_dims": hidden, "activations": "leaky_relu"}
    return {
        **dict.fromkeys(("random_seed", "numpy_seed", "pytorch_seed"), seed),
        "dataset_reader": {"type": "preco", "max_span_width": width},
        # Words seen once train the vector that unseen words get.
        "vocabulary": {"min_count": {"tokens": 2}},
        "model": {
            "type": "coref",
            "text_field_embedder": {
                "token_embedders": {"tokens": {"type": "embedding", "embedding_dim": hidden}}
            },
            "context_layer": {
                "type": "lstm",
                "bidirectional": True,
                "input_size": hidden,
                "hidden_size": hidden,
            },
            "mention_feedforward": {"input_dim": span, **scorer},
            "antecedent_feedforward": {"input_dim": 3 * span + FEATURE_SIZE, **scorer},
            "feature_size": FEATURE_SIZE,
            "max_span_width": width,
            "spans_per_word": options["spans_per_word"],
            "max_antecedents": options["max_antecedents"],
            # Few pairs corefer. Starting from that spares a first lurch of all scores downwards.
            "initializer": {
                "regexes": [["_antecedent_scorer.*bias", {"type": "constant", "val": -5}]]
            },
        },
        "data_loader": {
            "batch_sampler": {
                "type": "max_tokens_sampler",
                "max_tokens": options["batch_tokens"],
                "sorting_keys": ["text"],
            }
        },
        "trainer": {
            "num_epochs": options["epochs"],
            "grad_norm": 5.0,
            "cuda_device": -1,
            "optimizer": {"type": "adam", "lr": options["learning_rate"]},
        },
    }


def _sentences(document: dict[str, Any]) -> list[list[str]]:
    return [document["tokens"][start:end] for start, end in document["sentences"]]
