"""Read CorefUD's CoNLL-U: mentions are `Entity=` brackets in the MISC column."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from operator import itemgetter
from pathlib import PurePath
from sys import intern

from corefbench.data.documents import EmptyNode, language_code
from corefbench.data.mentions import Word, Zero
from corefbench.errors import CorefbenchError
from corefbench.formats.conllu.entities import read_entities
from corefbench.formats.conllu.source import ID, is_attached, position_of, starts_sentence
from corefbench.formats.file_document import MAX_TOKENS, NO_WORD, FileDocument, check_size

_FIRST_WORD = re.compile(r"^1\t(?:[^\t\n]*\t){5}(?:\d+|_)\t|^#\s*(?:newdoc|sent_id)\b", re.M)
_COMMENT = re.compile(r"#\s*(newdoc|global\.Entity|text|speaker|corefbench)(?:\s+id)?\s*(?:=(.*))?")
_LANGUAGE = re.compile(r"#\s*(?:meta::)?lang(?:uage)?\s*=(.*)")
_UD_NAME = re.compile(r"([a-z]{2,3})_[a-z0-9]+-(?:coref)?ud\b")
_ENTITY = re.compile(r"(?:^|\|)Entity=([^|]*)")
_NEXT_WORD = {count: f"{count + 1}\t" for count in range(1, 1000)}
"""How a word's line starts, by how many words of its sentence come before it."""
_PARENTS = {str(word): word - 1 for word in range(1000)} | {"_": -1}
_BATCH = 2000
"""How many lines are split into columns at once."""
_MOST_NODES = 499
"""How many empty nodes may follow one word. Their positions are a thousandth apart."""


@dataclass(slots=True)
class _Draft:
    """A document, as far as it has been read."""

    file: str
    line: int
    name: str = ""
    note: tuple[int, str] | None = None
    language: str = ""
    words: list[str] = field(default_factory=list)
    """Their lines, each with ten columns. `_read_columns` takes them apart."""
    tokens: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    third_person: set[float] = field(default_factory=set)
    lines: list[int] = field(default_factory=list)
    starts: list[int] = field(default_factory=list)
    start: int = 0
    """The last of `starts`."""
    parents: list[int] = field(default_factory=list)
    """Counted from the start of each one's sentence."""
    parsed: bool = False
    joined: set[int] = field(default_factory=set)
    """The tokens that no space follows."""
    multiwords: list[tuple[int, int, str]] = field(default_factory=list)
    empty_nodes: dict[float, EmptyNode] = field(default_factory=dict)
    marks: list[tuple[Word, int, str]] = field(default_factory=list)
    """The position, the line and the value of each `Entity=`."""
    speakers: dict[int, str] = field(default_factory=dict)
    """By the first token of a sentence."""


def recognise(text: str) -> bool:
    return bool(_FIRST_WORD.search(text, 0, 1 << 20))


def read(text: str, file: str) -> list[FileDocument]:
    documents = []
    named = _UD_NAME.match(PurePath(file).name)
    default = named[1] if named else ""
    draft = _Draft(file, 1, language=default)
    fields: Sequence[str] | None = None
    begun = False
    sentence = speaker = ""
    lines = text.split("\n")
    # A document's lines start after the last row of the one before: comments may precede newdoc.
    first = last = 0
    for number, line in enumerate(lines, 1):
        line = line.strip()
        # Nearly every line is the next word of its sentence, which needs no other check.
        start = _NEXT_WORD.get(len(draft.words) - draft.start)
        if start and line.startswith(start) and line.count("\t") == 9:
            draft.words.append(line)
            draft.lines.append(number)
            last = number
            continue
        if not line or line.startswith("# sent_id"):
            continue
        line = line.removeprefix("\ufeff")
        if comment := _COMMENT.fullmatch(line):
            value = (comment[2] or "").strip()
            if comment[1] == "newdoc":
                if begun or draft.words:
                    documents.append(_finish(draft, fields, lines[first:last]))
                    first = last
                draft, begun = _Draft(file, number, value, language=default), True
            elif comment[1] == "global.Entity":
                fields = value.split("-")
            elif comment[1] == "text":
                sentence = value
            elif comment[1] == "speaker":
                speaker = value
            else:
                draft.note = number, value
        elif language := _LANGUAGE.fullmatch(line):
            # Later in a document it is about one sentence, such as a quotation.
            if not draft.words:
                draft.language = language_code(language[1])
                default = default if begun else draft.language
        elif line and line[0] != "#" and (begun or draft.words or line[0].isdigit()):
            _add_row(draft, line.split("\t"), number)
            if speaker:
                draft.speakers[draft.start] = speaker
            speaker, last = "", number
    if not text.endswith("\n\n"):
        _check_whole(draft, text, sentence)
    return [*documents, _finish(draft, fields, lines[first:last])]


def _check_whole(draft: _Draft, text: str, sentence: str) -> None:
    """Editors drop the blank line that should end the file, so its lack alone proves nothing."""
    last = text.rstrip().rpartition("\n")[2].split("\t")
    words = [line.split("\t")[1] or NO_WORD for line in draft.words[draft.start :]]
    spelled, expected = "".join("".join(words).split()), "".join(sentence.split())
    short = spelled != expected and expected.startswith(spelled)
    # "Enti" is all that is left of an attribute.
    torn = len(last) == 10 and last[9] != "_" and "=" not in last[9].rpartition("|")[2]
    if last[0].startswith("#") or short or torn:
        line = text.rstrip().count("\n") + 1
        raise CorefbenchError(
            f"{draft.file}:{line}: the sentence stops short; is the file cut off?"
        )


def _add_row(draft: _Draft, row: list[str], line: int) -> None:
    # A row of nine has an empty last column.
    if len(row) not in (9, 10):
        raise CorefbenchError(
            f"{draft.file}:{line}: {len(row)} columns, but CoNLL-U has 10 with tabs between them"
        )
    id = ID.fullmatch(row[0])
    if not id:
        raise CorefbenchError(f"{draft.file}:{line}: {row[0][:60]!r} is not a word's ID")
    word, misc, size = int(id[1]), row[9] if len(row) == 10 else "", len(draft.words)
    if size > MAX_TOKENS:
        check_size(f"{draft.file}:{draft.line}", "tokens", size, MAX_TOKENS)
    if starts_sentence(id) and draft.starts[-1:] != [size]:
        draft.starts.append(size)
        draft.start = size
    start = draft.start
    if start + word != size + (id[2] != ".") or not draft.starts:
        raise CorefbenchError(
            f"{draft.file}:{line}: word {row[0]} is out of order or follows a gap"
        )
    if id[2] == ".":
        if not 1 <= int(id[3]) <= _MOST_NODES:
            raise CorefbenchError(
                f"{draft.file}:{line}: {row[0]}: empty nodes count from 1 to {_MOST_NODES}"
            )
        position = position_of(id, start)
        pairs = (dependency.partition(":") for dependency in row[8].split("|"))
        parents = [(position_of(at, start), b) for a, _, b in pairs if (at := ID.fullmatch(a))]
        draft.empty_nodes[position] = EmptyNode(position, tuple(parents))
        if not {"Person=1", "Person=2"} & set(row[5].split("|")):
            draft.third_person.add(position)
        draft.marks += [(Zero(position), line, value) for value in _ENTITY.findall(misc)]
    elif id[2] == "-":
        if "Entity=" in misc:
            raise CorefbenchError(f"{draft.file}:{line}: Entity belongs on a word, not on a range")
        draft.multiwords.append((size, start + int(id[3]), row[1]))
        if "SpaceAfter=No" in misc:
            draft.joined.add(start + int(id[3]) - 1)
    else:
        draft.words.append("\t".join([*row[:9], misc]))
        draft.lines.append(line)


def _read_columns(draft: _Draft, first: int) -> None:
    """Of a batch of words, from the `first` on. Whole columns are far quicker than rows."""
    cells = "\t".join(draft.words[first : first + _BATCH]).split("\t")
    forms, tags, features, heads, relations, miscs = (cells[n::10] for n in (1, 3, 5, 6, 7, 9))
    draft.tokens += forms if all(forms) else [form or NO_WORD for form in forms]
    draft.tags += map(intern, tags)
    pronouns = [n for n, tag in enumerate(tags) if tag in ("PRON", "DET")]
    draft.third_person.update(first + n for n in pronouns if _is_third_person(tags[n], features[n]))
    parents = [_PARENTS[head] if head in _PARENTS else _parent(head) for head in heads]
    draft.parents += parents
    draft.parsed = draft.parsed or any(
        is_attached(head, relation)
        for parent, head, relation in zip(parents, heads, relations, strict=True)
        if parent >= 0
    )
    for index, misc in enumerate(miscs, first):
        if "SpaceAfter=No" in misc:
            draft.joined.add(index)
        if "Entity=" in misc:
            for value in _ENTITY.findall(misc):
                draft.marks.append((index, draft.lines[index], value))


def _parent(head: str) -> int:
    """Counted from 0 in its sentence, or -1."""
    return int(head) - 1 if head.isdecimal() and len(head) < 7 else -1


@lru_cache(maxsize=1024)
def _is_third_person(tag: str, column: str) -> bool:
    """Whether the features are those of a personal or possessive pronoun of the third person."""
    features = dict(feature.partition("=")[::2] for feature in column.split("|"))
    personal = "Prs" in features.get("PronType", "Prs" if tag == "PRON" else "")
    possessive = features.get("Poss") == "Yes" and "PronType" not in features
    # Some treebanks give a possessive's person as that of the possessor.
    person = features.get("Person", features.get("Person[psor]"))
    return (personal or possessive) and person == "3"


def _finish(draft: _Draft, fields: Sequence[str] | None, lines: Sequence[str]) -> FileDocument:
    for first in range(0, len(draft.words), _BATCH):
        _read_columns(draft, first)
    # Those of empty nodes were found first.
    draft.marks.sort(key=itemgetter(1))
    sentences = list(pairwise([*draft.starts, len(draft.tokens)]))
    parents = [p if p < 0 else a + p for a, b in sentences for p in draft.parents[a:b]]
    for start, end, form in draft.multiwords:
        if "".join(draft.tokens[start:end]) == form:
            draft.joined.update(range(start, end - 1))
    pieces = [" "] * (2 * len(draft.tokens))
    pieces[::2] = draft.tokens
    for index in draft.joined.intersection(range(len(draft.tokens))):
        pieces[2 * index + 1] = ""
    zeros = sorted(map(Zero, draft.empty_nodes))
    chains, heads = read_entities(draft.marks, fields, zeros, draft.file)
    speakers: list[str] = []
    for start, end in sentences if draft.speakers else ():
        speakers += [draft.speakers.get(start, "")] * (end - start)
    return FileDocument(
        draft.name,
        draft.tokens,
        chains,
        file=draft.file,
        line=draft.line,
        sentence_starts=draft.starts,
        token_lines=draft.lines,
        text="".join(pieces).removesuffix(" "),
        note=draft.note,
        heads=heads,
        parents=parents if draft.parsed else (),
        empty_nodes=[node for _, node in sorted(draft.empty_nodes.items())],
        language=draft.language,
        tags=draft.tags,
        third_person=draft.third_person,
        speakers=speakers,
        conllu=lines,
    )
