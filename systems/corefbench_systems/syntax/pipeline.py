"""Getting a spaCy pipeline. They are not on PyPI, so the first use fetches one from conda-forge."""

import logging
from functools import cache
from importlib import metadata
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from corefbench import CorefbenchError, build_once
from corefbench_systems.cache_folders import SPACY

if TYPE_CHECKING:
    from spacy.language import Language

SMALL = "en_core_web_sm"
MEDIUM = "en_core_web_md"
VERSION = "3.8.0"
CHANNEL = "conda-forge"
NEEDS = f"spaCy's {SMALL} (13 MB, downloaded on first use)"
NEEDS_VECTORS = f"spaCy's {MEDIUM} (34 MB, downloaded on first use)"
LOOKUP_SECONDS = 30
DOWNLOAD_SECONDS = 600


def identity(name: str) -> dict[str, str]:
    """What a system that uses the pipeline returns from `fingerprint`."""
    return {"pipeline": name, "version": VERSION}


@cache
def load(name: str) -> "Language":
    import spacy

    return spacy.load(locate(name), exclude=["senter"])


def locate(name: str) -> Path:
    """The pipeline's folder: pip's copy, or else the cached one, which is fetched if missing."""
    if installed := _installed(name):
        return installed
    try:
        return build_once(SPACY.path / f"{name}-{VERSION}", lambda folder: _fetch(name, folder))
    # rattler's errors, one for each stage, have no common base but Exception.
    except Exception as error:
        cause = str(error).partition("\n")[0] or type(error).__name__
        raise CorefbenchError(
            f"cannot download spaCy's {name} {VERSION} from {CHANNEL} ({cause}); check the "
            f"network, or install it with `python -m spacy download {name}`"
        ) from error


def _installed(name: str) -> Path | None:
    try:
        distribution = metadata.distribution(name)
    except metadata.PackageNotFoundError:
        return None
    folder = Path(str(distribution.locate_file(f"{name}/{name}-{VERSION}")))
    return folder if folder.is_dir() else None


def _fetch(name: str, folder: Path) -> None:
    import asyncio
    from concurrent.futures import ThreadPoolExecutor

    logging.getLogger("corefbench").info("Downloading spaCy's %s to %s", name, SPACY.path)
    # A thread of its own, because a notebook already runs an event loop in this one.
    with TemporaryDirectory(dir=folder) as scratch, ThreadPoolExecutor(1) as thread:
        package = thread.submit(asyncio.run, _download(name, Path(scratch))).result()
        for path in (package / "site-packages" / name / f"{name}-{VERSION}").iterdir():
            path.rename(folder / path.name)


async def _download(name: str, scratch: Path) -> Path:
    import asyncio

    from rattler import Client, Config, Gateway
    from rattler.package_streaming import download_and_extract

    config = Config.load_from_default_locations("corefbench")
    client = Client.from_config(config, timeout=DOWNLOAD_SECONDS)
    query = Gateway(cache_dir=scratch / "index", client=client).query(
        [CHANNEL], ["noarch"], [f"spacy-model-{name} =={VERSION}"], recursive=False
    )
    records = [
        record for found in await asyncio.wait_for(query, LOOKUP_SECONDS) for record in found
    ]
    if not records:
        raise LookupError("it has no such pipeline")
    record = max(records, key=lambda record: record.build_number)
    await download_and_extract(client, record.url, scratch / "package", record.sha256)
    return scratch / "package"
