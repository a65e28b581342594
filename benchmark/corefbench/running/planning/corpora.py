"""A folder of CorefUD files, which holds a corpus for each name such as `es_ancora`."""

import re
from collections.abc import Iterable
from pathlib import Path

from corefbench.errors import CorefbenchError

_NAME = re.compile(
    r"([a-z]{2,3}_\w+)-(?:corefud\b.*|(?:mini)?(?:train|dev|test))\.conllu(?:\.gz)?", re.IGNORECASE
)


def corpus_of(file: Path) -> str | None:
    """`es_ancora` for es_ancora-corefud-dev.conllu."""
    match = _NAME.fullmatch(file.name)
    return match[1].lower() if match else None


def corpora_in(files: Iterable[Path]) -> list[str]:
    return sorted({corpus for file in files if (corpus := corpus_of(file))})


def check_all_named(files: Iterable[Path]) -> None:
    """A corpus must not drop out of the macro-average because of its file's name."""
    for file in files:
        if ".conllu" in file.name.lower() and not corpus_of(file):
            raise CorefbenchError(
                f"{file}: its name does not tell its corpus and split, as "
                "es_ancora-corefud-dev.conllu does; rename it or move it out"
            )
