"""Runs in fastcoref's environment: load a model and predict with it."""

import sys
from pathlib import Path
from typing import Any

from fastcoref import FCoref, LingMessCoref
from transformers.modeling_utils import load_state_dict


class Model:
    def __init__(self, options: dict[str, Any], seed: int) -> None:
        self.limit = options["max_tokens"]
        folder = options["folder"]
        self.resolver = _kind(Path(folder))(folder, nlp=None, enable_progress_bar=False)

    def predict(self, document: dict[str, Any]) -> dict[str, Any]:
        tokens = document["tokens"]
        if (size := len(tokens)) > self.limit:
            return {
                "error": f"the document has {size} tokens, and max_tokens is {self.limit}",
                "final": True,
            }
        if not tokens:
            return {"clusters": []}
        results = self.resolver.predict([tokens], is_split_into_words=True)
        if not results:
            # fastcoref skips such a document, and only logs that it did.
            return {
                "error": f"the model reads at most {self.resolver.max_doc_len} word pieces",
                "final": True,
            }
        # Word pieces may map to the same words, and the markers at the two ends map to none.
        clusters = results[0].get_clusters(as_strings=False)
        return {"clusters": [sorted(set(spans) - {None}) for spans in clusters]}


def _kind(folder: Path) -> Any:
    """Told by the weights, because the wrong class would fill its head with random numbers."""
    files = [*folder.glob("model*.safetensors"), *folder.glob("pytorch_model*.bin")]
    names = {name for file in files for name in load_state_dict(str(file))}
    if "antecedent_s2s_classifier.weight" in names:
        return FCoref
    if "antecedent_s2s_all_weights" in names:
        return LingMessCoref
    sys.exit(f"{folder} has the weights of neither an F-coref nor a LingMess model")
