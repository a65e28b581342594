"""Trained models: those that the cache keeps under their keys, and those that a user exports."""

import contextlib
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Literal

import pydantic

from corefbench.cache import CacheFolder
from corefbench.data.documents import Document
from corefbench.errors import CorefbenchError, first_fault
from corefbench.formats.textfile import read_text
from corefbench.store.contents import digest
from corefbench.store.reads import Reads

MODELS = CacheFolder("models", "trained models", r"[0-9a-f]{64}(\.lock)?")
FILES = "files"
"""The subfolder that the system's `save` fills, in a kept and in an exported model."""
CARD = "corefbench-model.json"
_ABOUT = "about.json"


class _About(pydantic.BaseModel, defer_build=True):
    sha256: str
    reads: Reads


@contextlib.contextmanager
def locked(key: str) -> Iterator[None]:
    """One job trains a model, and another that needs it waits."""
    from filelock import FileLock

    MODELS.path.mkdir(parents=True, exist_ok=True)
    with FileLock(MODELS.path / f"{key}.lock"):
        yield


def find(key: str) -> tuple[Path, Reads] | None:
    """The files of a whole model, and what its training read."""
    folder = MODELS.path / key
    try:
        about = _About.model_validate_json((folder / _ABOUT).read_bytes())
    except (OSError, pydantic.ValidationError):
        return None
    return (folder / FILES, about.reads) if digest(folder / FILES) == about.sha256 else None


def keep(key: str, save: Callable[[Path], None], reads: Callable[[], Reads | None]) -> None:
    """`reads` is asked after `save`, and gives None if the model must not be used again."""
    folder = MODELS.path / key
    forget(key)
    (folder / FILES).mkdir(parents=True)
    try:
        save(folder / FILES)
        if found := reads():
            about = _About(sha256=digest(folder / FILES), reads=found)
            (folder / _ABOUT).write_text(about.model_dump_json())
    finally:
        if not (folder / _ABOUT).exists():
            forget(key)


def rename(key: str, new: str) -> None:
    with contextlib.suppress(FileNotFoundError):
        (MODELS.path / key).rename(MODELS.path / new)


def forget(key: str) -> None:
    shutil.rmtree(MODELS.path / key, ignore_errors=True)


class Card(pydantic.BaseModel, defer_build=True):
    """What an exported model says of itself. Fields may be added, but only with a default."""

    format: Literal[1] = 1
    system: str
    """A registered name, or a plugin's file from the model's folder."""
    options: dict[str, Any]
    """Those that were not at their default, apart from secrets."""
    seed: int
    trained_on: str
    documents: list[str]
    """A hash of each document that `fit` got, to warn when one of them is tested on."""


def document_hash(document: Document) -> str:
    return digest(document.tokens)[:12]


def read_card(folder: Path) -> Card:
    if not (folder / FILES).is_dir():
        raise CorefbenchError(f"{folder / FILES}: no such folder; copy the model's folder whole")
    try:
        return Card.model_validate_json(read_text(folder / CARD))
    except pydantic.ValidationError as error:
        raise CorefbenchError(f"{folder / CARD}: {first_fault(error)}") from None
