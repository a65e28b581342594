"""Find a model's files, and name them so that the store can tell one model from another."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

from corefbench import CorefbenchError

# Without the copies for other frameworks, which a repository often holds too. Weights are last.
_FILES = ["*.json", "*.txt", "*.model", "*.spm", "model*.safetensors"]
_OLDER_WEIGHTS = ["pytorch_model*.bin"]


def identify(model: str, revision: str) -> Path | str:
    """A folder, or the commit of a hub model.

    A cached commit is kept to, so that results neither move with the hub nor need it. Before the
    first download the small config.json is fetched, which fixes the commit for `fetch` too.
    """
    if find_spec("transformers") is None:
        raise CorefbenchError(
            "transformers is not installed; in a clone of corefbench, run: pip install '.[lm]'"
        )
    folder = Path(model).expanduser()
    if folder.exists() or model.startswith(("/", ".", "~")):
        if not (folder / "config.json").is_file():
            raise CorefbenchError(
                f"{model}: not a folder with a config.json; give one that save_pretrained wrote"
            )
        return folder
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    with _explained(model):
        config = try_to_load_from_cache(model, "config.json", revision=revision)
        if not isinstance(config, str):
            config = hf_hub_download(model, "config.json", revision=revision)
    return Path(config).parent.name


def fetch(model: str, revision: str) -> Path:
    """The folder of the model that `identify` names, downloaded if need be."""
    commit = identify(model, revision)
    if isinstance(commit, Path):
        return commit
    from huggingface_hub import snapshot_download

    def download(files: list[str]) -> Path:
        return Path(
            snapshot_download(model, revision=commit, allow_patterns=files, ignore_patterns="*/*")
        )

    logging.getLogger("corefbench").info(
        f"using {model} at commit {commit[:12]}, which is downloaded unless it is cached"
    )
    with _explained(model):
        for files in (_FILES, _OLDER_WEIGHTS):
            folder = download(files)
            if any(folder.glob(files[-1])):
                return folder
        # If the hub does not answer, its client gives whatever part of the model is cached.
        raise FileNotFoundError("the cache has no weights for it, and none were downloaded")


@contextmanager
def _explained(model: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # The hub's client lets its transport's own errors through.
        cause = str(error).strip().partition("\n")[0]
        raise CorefbenchError(
            f"{model} is not a folder, and cannot be fetched from the Hugging Face hub ({cause}); "
            "check the name and the network, or give a folder in its place"
        ) from error
