"""Encodings on disk, a file for each window, shared by epochs, seeds, folds and runs."""

import os
from dataclasses import dataclass
from hashlib import blake2b, file_digest
from pathlib import Path
from uuid import uuid4

import torch
from safetensors import SafetensorError
from safetensors.torch import load, save

from corefbench import CorefbenchError
from corefbench_systems.span_ranker.encoder import Encoder, Encoding
from corefbench_systems.span_ranker.options import ENCODINGS
from corefbench_systems.span_ranker.windows import Window

FORMAT = 1
"""Raise it when `Encoder.encode` comes to give something else for the same window."""


@dataclass(frozen=True)
class CachedEncoder:
    encoder: Encoder
    identity: str
    """What tells this encoder's weights from any other's."""
    writes: bool = True

    def encode(self, window: Window) -> Encoding:
        key = (FORMAT, self.identity, self.encoder.device.type, window.context, window.pieces)
        name = blake2b(repr(key).encode(), digest_size=16).hexdigest()
        path = ENCODINGS.path / f"{name}.safetensors"
        try:
            return Encoding(**load(path.read_bytes()))
        except (OSError, SafetensorError):
            encoding = self.encoder.encode(window)
        if self.writes:
            _write(path, encoding)
        return encoding


def open_encoder(name: str, folder: Path, device: str, writes: bool = True) -> CachedEncoder:
    """`folder` is where `hub.fetch` found the encoder of this name."""
    # oneDNN would keep megabytes for each length of passage that the LSTM has read.
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "16")
    if device == "auto":
        device = "cuda" if torch.cuda.is_available() else "cpu"
    if device == "cuda" and not torch.cuda.is_available():
        raise CorefbenchError("torch finds no GPU; set the option device to cpu")
    encoder = Encoder(name, folder, torch.device(device))
    # The hub's client names a model's folder after its commit.
    identity = _digest(folder) if folder == Path(name).expanduser() else folder.name
    return CachedEncoder(encoder, identity, writes)


def _digest(folder: Path) -> str:
    digest = blake2b(digest_size=20)
    for path in sorted(filter(Path.is_file, folder.iterdir())):
        with path.open("rb") as file:
            digest.update(file_digest(file, "sha256").digest())
    return digest.hexdigest()


def _write(path: Path, encoding: Encoding) -> None:
    partial = path.with_suffix(f".{uuid4().hex}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.write_bytes(save({k: v.contiguous() for k, v in vars(encoding).items()}))
        partial.replace(path)
    except OSError as error:
        # Without the cache, every epoch would run the encoder again.
        raise CorefbenchError(
            f"cannot keep encodings in {path.parent}: {error.strerror or error}; "
            "make room, or set COREFBENCH_CACHE to another folder"
        ) from error
