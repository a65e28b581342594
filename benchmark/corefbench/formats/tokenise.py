"""Split English text into Penn-style tokens and sentences by rule.

No model is involved, so the tokens of a text, and the hash of a dataset, never change with a
library's version.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import pairwise

from corefbench.data.documents import Document

# These stand before a name or a number, so their full stop never ends a sentence.
_TITLES = """Mr Mrs Ms Messrs Mme Mlle Dr Prof Rev Revd Fr Hon Rt St Ste Mt Ft Gen Col Lt Lieut Maj
    Capt Cpt Cmdr Cdr Adm Brig Sgt Cpl Pvt Gov Sen Rep Pres Supt Insp Det Smt Msgr vs cf viz approx
    ca pp Vol vol Op Fig feat"""
_ABBREVIATIONS = """Jr Sr Esq Inc Ltd Co Corp Bros Ave Blvd Rd Dept Univ Jan Feb Aug Sep Sept Oct
    Nov Dec etc Ph.D"""
# After an abbreviation, only such a word shows that a new sentence has begun.
OPENERS = frozenset(
    """A After Also Although An As At Because Before But By During For From He Her His However If
    In It Its Later On She Since That The Their Then There These They This Upon We When While
    With""".split()  # noqa: SIM905
)
_NEVER_FINAL = frozenset([*(f"{title}." for title in _TITLES.split()), "e.g.", "i.e.", "v."])

# GAP writes * for each letter outside ASCII. The range is that of combining accents.
_LETTER = r"[\w*\u0300-\u036f]"
_CLITIC = rf"(?i:n['’]t|['’](?:s|d|m|ll|re|ve))(?!{_LETTER})"
_TOKEN = re.compile(
    rf"""
      (?:https?://|www\.)\S*[\w/]
    | {_CLITIC}
    | (?:{"|".join(map(re.escape, f"{_TITLES} {_ABBREVIATIONS}".split()))})\.(?!\.)
    | (?:[A-Za-z]\.){{2,}}
    | [A-Zbcdv]\.(?!\.)
    | [Nn]os?\.(?=\ ?\d)
    | (?:(?!{_CLITIC})(?:{_LETTER}|(?<={_LETTER})[-'’&](?={_LETTER})|(?<=\d)[.,:/](?=\d)))+
    | `` | '' | -{{2,}} | \.{{2,}} | [?!]+
    | \S
    """,
    re.VERBOSE,
)
_STOP = re.compile(r"[.?!…]+")
_CLOSERS = frozenset(["''", "``", "'", '"', "’", "”", ")", "]"])
_BEFORE_FIRST_WORD = frozenset(["''", "``", "`", "'", '"', "‘", "“", "(", "["])
_BLANK_LINE = re.compile(r"\n[^\S\n]*\n")


def tokenise(id: str, text: str, mentions: Iterable[tuple[int, int]] = ()) -> Document:
    """A document of raw text.

    `mentions` are half-open ranges of characters. A token ends at each of their edges, and no
    sentence ends inside one.
    """
    mentions = list(mentions)
    ranges = [match.span() for match in _TOKEN.finditer(text)]
    starts = [
        ranges[index][0]
        for index in _sentence_starts(text, ranges)
        if not any(start < ranges[index][0] < end for start, end in mentions)
    ]
    edges = sorted({edge for mention in mentions for edge in mention})
    if edges:
        ranges = [
            piece
            for a, b in ranges
            for piece in pairwise([a, *edges[bisect_right(edges, a) : bisect_left(edges, b)], b])
        ]
    offsets = tuple(start for start, _ in ranges)
    tokens = tuple(text[start:end] for start, end in ranges)
    return Document(id, text, tokens, offsets, tuple(bisect_left(offsets, s) for s in starts))


def _sentence_starts(text: str, ranges: list[tuple[int, int]]) -> Iterator[int]:
    tokens = [text[start:end] for start, end in ranges]
    last = ""  # The previous token, not counting quotes and brackets that close on to it.

    for index, token in enumerate(tokens):
        gap = text[ranges[index - 1][1] : ranges[index][0]] if index else ""
        if index and not gap and token in _CLOSERS:
            continue
        if not index or (gap and (_BLANK_LINE.search(gap) or _breaks(last, tokens, index))):
            yield index
        last = token


def _breaks(last: str, tokens: list[str], index: int) -> bool:
    if last[-1] not in ".?!…" or last in _NEVER_FINAL:
        return False
    word = next((t for t in tokens[index : index + 3] if t not in _BEFORE_FIRST_WORD), "")
    if _STOP.fullmatch(last):
        return word[:1].isupper() or (last == "." and (word[:1].isdigit() or word[:1] == "*"))
    return word in OPENERS
