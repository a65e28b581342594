"""Find a corpus's files in `COREFBENCH_DATA`, or download them. Either way, check their hashes."""

import csv
import hashlib
import logging
import os
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import corefbench
from corefbench import Annotated, CacheFolder, CorefbenchError

ORIGIN = "https://raw.githubusercontent.com"
CORPORA = CacheFolder("data", "downloaded corpora", marks=r".+\.corefbench")


@dataclass(frozen=True)
class Pin:
    """A row of the manifest."""

    file: str
    repository: str
    commit: str
    upstream_path: str
    sha256: str

    @property
    def url(self) -> str:
        return f"{ORIGIN}/{self.repository}/{self.commit}/{self.upstream_path}"

    def matches(self, path: Path) -> bool:
        return path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == self.sha256


@cache
def manifest() -> dict[str, Pin]:
    with Path(__file__).with_name("manifest.tsv").open(encoding="utf-8", newline="") as rows:
        return {row["file"]: Pin(**row) for row in csv.DictReader(rows, delimiter="\t")}


def fetch(files: Iterable[str]) -> list[Path]:
    """Where these files of the manifest are on this machine."""
    pins = [manifest()[file] for file in files]
    if given := os.environ.get("COREFBENCH_DATA"):
        return [_local(pin, Path(given).expanduser()) for pin in pins]
    folder = CORPORA.path
    missing = [pin for pin in pins if not pin.matches(folder / pin.file)]
    if missing:
        what = missing[0].file + (f" and {len(missing) - 1} more" if missing[1:] else "")
        logging.getLogger("corefbench").info("downloading %s into %s", what, folder)
    for pin in missing:
        _download(pin, folder / pin.file)
    return [folder / pin.file for pin in pins]


def fetch_text(file: str) -> str:
    return fetch([file])[0].read_text(encoding="utf-8")


def fetch_documents(files: Iterable[str]) -> list[Annotated]:
    return [entry for path in fetch(files) for entry in corefbench.read_file(path, language="en")]


def _local(pin: Pin, folder: Path) -> Path:
    path = folder / pin.file
    if not pin.matches(path):
        fault = "its sha256 is not the pinned one" if path.is_file() else "no such file"
        raise CorefbenchError(
            f"{path}: {fault}; save {pin.url} there, or unset COREFBENCH_DATA to download it"
        )
    return path


def _download(pin: Pin, path: Path) -> None:
    try:
        corefbench.download(pin.url, path, pin.sha256)
    except CorefbenchError as error:
        raise CorefbenchError(
            f"{error}; try again, or set COREFBENCH_DATA to a folder that holds it as {pin.file}"
        ) from error
    # By this mark, `corefbench cache clear` tells a download from a user's own file.
    path.with_name(f"{path.name}.corefbench").touch()
