"""Runs in Stanza's environment: load a coreference model and predict with it."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import stanza
from huggingface_hub import hf_hub_download


class Model:
    def __init__(self, options: dict[str, Any], seed: int) -> None:
        self.limit = options["max_tokens"]
        path = options["file"] or _download(options["language"], options["package"])
        # With an empty catalogue, Stanza fetches neither its own from GitHub nor a tokeniser.
        with TemporaryDirectory() as folder:
            Path(folder, "resources.json").write_text("{}")
            self.pipeline = stanza.Pipeline(
                options["language"],
                folder,
                processors="tokenize,coref",
                allow_unknown_language=True,
                download_method="reuse_resources",
                tokenize_pretokenized=True,
                coref_model_path=path,
                # A zero mention has no token, so it could not be scored.
                coref_use_zeros=False,
                device="cpu",
            )
        self.tokeniser = self.pipeline.processors["coref"]._model.tokenizer

    def predict(self, document: dict[str, Any]) -> dict[str, Any]:
        if (size := len(document["tokens"])) > self.limit:
            error = f"the document has {size} tokens, and max_tokens is {self.limit}"
            return {"error": error, "final": True}
        if size < 2:
            return {"clusters": []}
        tokens = [self._readable(token) for token in document["tokens"]]
        sentences = document["sentences"]
        result = self.pipeline([tokens[start:end] for start, end in sentences])
        if result.num_words != size:
            error = f"Stanza made {result.num_words} words of the document's {size}"
            return {"error": error, "final": True}

        def span(mention: Any) -> tuple[int, int]:
            start = sentences[mention.sentence][0]
            return start + mention.start_word, start + mention.end_word

        return {"clusters": [sorted(set(map(span, chain.mentions))) for chain in result.coref]}

    def _readable(self, token: str) -> str:
        """Stanza needs a vector for each word, and keeps none for markers such as "</s>"."""
        pieces = set(self.tokeniser.tokenize(token))
        markers = set(self.tokeniser.all_special_tokens) - {self.tokeniser.unk_token}
        return token if pieces and pieces.isdisjoint(markers) else "_"


def _download(language: str, package: str) -> str:
    name, file = f"stanfordnlp/stanza-{language}", f"models/coref/{package}.pt"
    try:
        return hf_hub_download(name, file, revision=f"v{stanza.__resources_version__}")
    except OSError as error:
        sys.exit(
            f"{type(error).__name__} from the Hugging Face Hub; fetch {file} of {name} by other "
            "means and pass it with --set stanza.model=PATH"
        )
