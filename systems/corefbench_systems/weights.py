"""Ready-made weights: a user's copy, or one that is downloaded or trained once into the cache."""

import hashlib
import logging
from collections.abc import Callable
from pathlib import Path

import corefbench
from corefbench import CorefbenchError, build_once
from corefbench_systems.cache_folders import WEIGHTS

HUB_NAME = r"\w[\w.-]*/\w[\w.-]*"


def once(name: str, key: str, make: Callable[[Path], None]) -> Path:
    """The cached folder for a key. `make` fills an empty one, which is kept only if it returns."""
    digest = hashlib.sha256(key.encode()).hexdigest()[:16]
    return build_once(WEIGHTS.path / f"{name}-{digest}", make)


def is_address(model: str) -> bool:
    return model.startswith(("http://", "https://"))


def identity(model: str) -> object:
    """What a system returns from `fingerprint` for a `model` option."""
    return model if is_address(model) else Path(model)


def origin(model: str, official: str, corpus: str) -> str:
    """`pretrained_on`. Only the makers' own weights are known to come from their corpus."""
    return corpus if model == official else unstated(model)


def unstated(model: str) -> str:
    return f"unstated data (the model {model})"


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def obtain(system: str, model: str, suffix: str) -> Path:
    """The folder of a `model` that is a folder, an archive or an archive's address."""
    path = Path(model).expanduser().absolute()
    if is_address(model):
        return once(system, model, lambda folder: _download(system, model, suffix, folder))
    if path.is_dir():
        return path
    if not path.is_file():
        raise CorefbenchError(f"{model}: no such file or folder, for the option model")
    return once(system, checksum(path), lambda folder: _unpack(path, model, suffix, folder))


def _download(system: str, address: str, suffix: str, folder: Path) -> None:
    logging.getLogger("corefbench").info("Downloading the weights of %s from %s", system, address)
    archive = folder / "download"
    try:
        corefbench.download(address, archive)
    except CorefbenchError as error:
        raise CorefbenchError(
            f"{error}; fetch it by other means and pass it with --set {system}.model=PATH"
        ) from error
    _unpack(archive, address, suffix, folder)
    archive.unlink()


def _unpack(archive: Path, source: str, suffix: str, folder: Path) -> None:
    import tarfile
    import zipfile
    import zlib

    import pooch

    pooch.get_logger().setLevel(logging.WARNING)
    unpacker = pooch.Unzip if suffix == ".zip" else pooch.Untar
    try:
        if unpacker is pooch.Untar:
            _refuse_escapes(archive, source)
        unpacker(extract_dir=str(folder))(str(archive), "download", None)
    except (zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError) as error:
        raise CorefbenchError(f"{source} is not a whole {suffix} archive") from error


def _refuse_escapes(archive: Path, source: str) -> None:
    """pooch uses tarfile's own filter only from Python 3.12, and 3.11.2 does not have it."""
    import tarfile

    with tarfile.open(archive) as tarred:
        for member in tarred:
            path = Path(member.name)
            if path.is_absolute() or ".." in path.parts or not (member.isfile() or member.isdir()):
                raise CorefbenchError(
                    f"{source} is refused: {member.name} is a link, a device or a path that leads "
                    "out of the archive; if you trust it, unpack it yourself and name the folder"
                )
