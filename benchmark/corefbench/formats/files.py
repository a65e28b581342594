"""The formats, and a user's file in any of them as a dataset, a key or a response.

What makes items or reads a note brings in pydantic, so it is imported only where it is needed.
"""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

from corefbench.data.annotation import Annotated
from corefbench.data.documents import Document
from corefbench.data.prediction import Prediction
from corefbench.errors import CorefbenchError, unknown
from corefbench.formats import babi, cases, conll, conllu, gap, json
from corefbench.formats.alignment import on_key_tokens, warn_of_shift
from corefbench.formats.brackets import NOTE
from corefbench.formats.file_document import FileDocument, keep_first, predictions_of
from corefbench.formats.folders import annotated_files, key_files
from corefbench.formats.pairing import Response, find_responses
from corefbench.formats.reading import AS_WRITTEN, Offsets, Reading
from corefbench.formats.standoff import brat, characters, label_studio, webanno
from corefbench.formats.textfile import read_text

CHAIN_FORMATS = ("conll", "conllu", "jsonl")
_WITH_CHAINS = (
    "CoNLL-2012 (with #begin document lines), CoNLL-U, jsonlines, WebAnno TSV 3, brat or Label"
    " Studio's JSON"
)
_WITH_ITEMS = "GAP's TSV, bAbI stories or a table with the columns text, pronoun and answer"

_log = logging.getLogger("corefbench")


@dataclass(frozen=True)
class Format:
    """A format has either chains or single items. Each reader takes a file's text and name."""

    name: str
    recognise: Callable[[str], bool]
    read_chains: Callable[[str, str, Reading], list[FileDocument]] | None = None
    read_items: Callable[[str, str], list[Annotated]] | None = None
    read_response: Callable[[str, str, Reading], Response] | None = None
    """Only where a response's mentions cannot be read without its key."""
    write: Callable[[Iterable[Annotated]], Iterator[str]] | None = None


FORMATS = (
    Format("cases", cases.recognise, read_items=cases.read),
    Format("label-studio", label_studio.recognise, read_chains=label_studio.read),
    Format(
        "characters",
        characters.recognise,
        read_chains=characters.read,
        read_response=characters.read_response,
    ),
    Format(
        "jsonl",
        json.recognise,
        read_chains=lambda text, file, _: json.read(text, file),
        read_response=json.read_response,
        write=json.write,
    ),
    Format("webanno", webanno.recognise, read_chains=webanno.read),
    Format("brat", brat.recognise, read_chains=brat.read),
    Format(
        "conll",
        conll.recognise,
        read_chains=lambda text, file, reading: conll.read(text, file, reading.word_column),
        write=conll.write,
    ),
    # Before CoNLL-U, which GAP's rows look like if they have row numbers in front.
    Format("gap", gap.recognise, read_items=gap.read),
    Format(
        "conllu",
        conllu.recognise,
        read_chains=lambda text, file, _: conllu.read(text, file),
        write=conllu.write,
    ),
    Format("babi", babi.recognise, read_items=babi.read, write=babi.write),
)
"""In the order in which a file is tried against them."""

WRITERS = {format.name: format.write for format in FORMATS if format.write}


def format_of(text: str) -> Format | None:
    return next((format for format in FORMATS if format.recognise(text)), None)


def read_file(
    path: str | PathLike[str], word_column: int | None = None, language: str = ""
) -> list[Annotated]:
    """The documents of a CoNLL-2012, CoNLL-U, jsonlines, GAP or bAbI file, or of a table of cases.

    `word_column`, counted from 1, says where a CoNLL-2012 file has its words.
    `language` is that of the documents for which the file names none.
    """
    from corefbench.formats.annotating import entries_of, with_document

    path = Path(path)
    text = read_text(path)
    format = format_of(text)
    if format is None:
        raise _other_format(
            path,
            text,
            f"{_WITH_CHAINS}, nor {_WITH_ITEMS}; raw text is a .txt file or a column called text",
        )
    if format.read_items:
        entries = format.read_items(text, str(path))
        return [with_document(e, language=language) if language else e for e in entries]
    documents = _chains(format, text, path, Reading(word_column=word_column, language=language))
    stem = Path(path.name.removesuffix(".gz")).stem
    return entries_of(documents, unique_ids([d.name for d in documents], stem), language)


def read_chains(
    path: Path, reading: Reading = AS_WRITTEN, text: str | None = None
) -> list[FileDocument]:
    """A key, with each span once. `text` is the file's, if it has been read."""
    documents: list[FileDocument] = []
    seen: dict[object, Path] = {}
    for file in annotated_files(key_files(path)):
        content = read_text(file) if text is None else text
        found = _chains(format_of(content), content, file, reading)
        for name, tokens in ((d.name, tuple(d.tokens or ())) for d in found if path != file):
            if seen.setdefault((name, tokens), file) != file:
                raise CorefbenchError(
                    f"{file}: the document {name!r} is also in {seen[name, tokens]}; keep one copy"
                )
        # Scoring needs no CoNLL-U lines, and they take much memory.
        documents += [replace(d, conllu=()) if d.conllu else d for d in found]
    if not any(chain for document in documents for chain in document.chains):
        raise CorefbenchError(
            f"{path}: the key has no mentions, so every response would score 0;"
            " is it a blind test file?"
        )
    return list(map(_with_markup, keep_first(documents)))


def read_responses(
    path: Path,
    keys: Sequence[FileDocument],
    needed: int | None = None,
    reading: Reading = AS_WRITTEN,
    text: str | None = None,
) -> list[FileDocument | None]:
    """The response to each of the first `needed` keys, or None where the file lacks one.

    The keys must have their gold chains: those show a response that is being misread. `text` is
    the file's, if it has been read.
    """
    file, needed = str(path), needed or len(keys)
    if any(key.own_tokens for key in keys):
        reading = replace(reading, own_tokens=True)
    response = _response(read_text(path) if text is None else text, path, reading)
    found = find_responses(keys, response, file, 0 if reading.part else needed)
    answered = [keys[k] for k in found]
    placed = keep_first(response.place(answered, list(found.values())))
    if reading.offsets is None:
        warn_of_shift(list(zip(answered, placed, strict=True)), file)
    if not any(document.chains for document in placed):
        _log.warning("%s: the response is empty: no document has a mention", file)
    by_key = dict(zip(found, placed, strict=True))
    return [by_key.get(k) for k in range(needed)]


def read_parts(
    files: Sequence[Path],
    keys: Sequence[FileDocument],
    needed: int | None = None,
    reading: Reading = AS_WRITTEN,
    text: str | None = None,
) -> list[FileDocument | None]:
    """As `read_responses`, where each file has some of the documents. `text` is a lone file's."""
    if len(files) == 1:
        return read_responses(files[0], keys, needed, reading, text)
    found: dict[int, FileDocument] = {}
    for file in files:
        for k, given in enumerate(read_responses(file, keys, None, replace(reading, part=True))):
            if given and found.setdefault(k, given) is not given:
                raise CorefbenchError(
                    f"{file}: the document {keys[k].name!r} is also in {found[k].file}; name each"
                    " seed's file or folder, as in NAME=out/seed* or NAME=out/seed*/FILE"
                )
    wanted = range(needed or len(keys))
    if missing := [keys[k].name for k in wanted if k not in found]:
        _log.warning(
            "%s: document %r is in none of the files and counts as empty (%d of %d in all)",
            files[0].parent,
            missing[0],
            len(missing),
            len(wanted),
        )
    return [found.get(k) for k in wanted]


def read_response(
    path: str | PathLike[str] | list[Path],
    entries: Sequence[Annotated],
    needed: int | None = None,
    reading: Reading = AS_WRITTEN,
    text: str | None = None,
) -> list[Prediction]:
    """A system's output for each of the first `needed` documents. One that it lacks fails."""
    gold = ((entry.document, entry.chains) for entry in entries)
    keys = [
        FileDocument(
            d.id,
            d.tokens,
            c,
            file=f"the dataset's {d.id!r}",
            line=0,
            sentence_starts=d.sentence_starts,
            text=d.text,
        )
        for d, c in gold
    ]
    # Sets of single items, such as GAP, are published as raw text.
    items = not any(entry.complete for entry in entries)
    reading = replace(reading, own_tokens=items or any(entry.own_tokens for entry in entries))
    files = path if isinstance(path, list) else [Path(path)]
    where = f"in no file beside {files[0]}" if files[1:] else f"not in {files[0]}"
    found = read_parts(files, keys, needed, reading, text)
    return predictions_of(found, f"its document is {where}")


def write_file(path: str | PathLike[str], entries: Iterable[Annotated], format: str) -> None:
    """Write documents and their chains as "conll", "conllu" or "jsonl", for another program."""
    Path(path).write_text(for_other_programs(entries, format), encoding="utf-8")


def for_other_programs(entries: Iterable[Annotated], format: str) -> str:
    """Without the comments by which `export` keeps the questions: few other readers allow them."""
    if format not in CHAIN_FORMATS:
        raise unknown("format", format, CHAIN_FORMATS)
    lines = "".join(WRITERS[format](entries)).split("\n")
    return "\n".join(line for line in lines if not line.startswith(NOTE))


def read_predictions(
    path: str | PathLike[str],
    documents: Sequence[Document],
    clusters_key: str | None = None,
    offsets: Offsets | None = None,
    word_column: int | None = None,
) -> list[Prediction]:
    """A prediction for each document, from any file of chains that `--predictions` takes."""
    blind = [Annotated(document, (), ()) for document in documents]
    found = read_response(path, blind, reading=Reading(clusters_key, offsets, word_column))
    if offsets is None and json.recognise(read_text(Path(path))):
        _log.warning(
            "a program's JSON is read by its layout, mostly as tokens from 0 with the end included;"
            " a system has no gold to check that against, so confirm it with the option offsets"
        )
    return found


def _response(text: str, path: Path, reading: Reading) -> Response:
    format = format_of(text)
    if format and format.read_response:
        return format.read_response(text, str(path), reading)
    documents = _chains(format, text, path, reading) if text.strip() else []
    return Response(
        documents,
        lambda keys, found: on_key_tokens(keys, [documents[r] for r in found], reading.own_tokens),
    )


def _chains(format: Format | None, text: str, path: Path, reading: Reading) -> list[FileDocument]:
    if format and format.read_chains:
        return format.read_chains(text, str(path), reading)
    advice = "; it has single items, and run --predictions compares several systems on those"
    raise _other_format(path, text, _WITH_CHAINS + (advice if format else ""))


def _other_format(path: Path, text: str, formats: str) -> CorefbenchError:
    if not text.strip():
        return CorefbenchError(f"{path}:1: the file is empty")
    return CorefbenchError(f"{path}:1: the format is not {formats}")


def _with_markup(document: FileDocument) -> FileDocument:
    if document.note is None:
        return document
    from corefbench.formats.jsonl import with_markup

    return with_markup(document)


def unique_ids(names: Sequence[str], stem: str) -> list[str]:
    """A document without a name takes the file's, and a second `name` becomes `name#2`."""
    taken = set(names)
    last: dict[str, int] = {}
    ids = []
    for given in names:
        id = name = given or stem
        if name in last or (not given and name in taken):
            while id in taken or id == name:
                last[name] = last.get(name, 1) + 1
                id = f"{name}#{last[name]}"
        last.setdefault(name, 1)
        ids.append(id)
    return ids
