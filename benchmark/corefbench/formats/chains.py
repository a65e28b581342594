"""Read a key, and a system's response to it, whatever their formats."""

from collections.abc import Sequence
from pathlib import Path

from corefbench.data.marked import Marked
from corefbench.errors import CorefbenchError
from corefbench.formats import conll, conllu, json_chains
from corefbench.formats.pairing import find_responses
from corefbench.formats.repeats import keep_first
from corefbench.formats.textfile import read_text

WITH_CHAINS = "CoNLL-2012 (with #begin document lines), CoNLL-U or jsonlines"


def read_chains(path: Path, response: bool = False) -> list[Marked]:
    """A key or a response, with each span once. Only a response may be empty."""
    text = read_text(path)
    documents = [] if response and not text.strip() else parse_marked(text, str(path), response)
    if documents is None:
        raise other_format(path, text, WITH_CHAINS)
    return keep_first(documents)


def read_responses(
    path: Path, keys: Sequence[Marked], needed: int | None = None
) -> list[Marked | None]:
    """The response to each of the first `needed` keys, or None where the file lacks one."""
    return find_responses(keys, read_chains(path, response=True), str(path), needed or len(keys))


def parse_marked(text: str, file: str, response: bool = False) -> list[Marked] | None:
    if json_chains.recognise(text):
        return json_chains.read(text, file, response)
    if conll.recognise(text):
        return conll.read(text, file)
    return conllu.read(text, file) if conllu.recognise(text) else None


def other_format(path: Path, text: str, formats: str) -> CorefbenchError:
    if not text.strip():
        return CorefbenchError(f"{path}:1: the file is empty")
    return CorefbenchError(f"{path}:1: the format is not {formats}")
