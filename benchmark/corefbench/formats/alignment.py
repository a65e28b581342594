"""Put a response's mentions on its key's tokens, or refuse it if its tokens do not allow that."""

import logging
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from corefbench.data.documents import EmptyNode, Span
from corefbench.data.mentions import Extent, Word, Zero, extent_of, tokens_of
from corefbench.errors import CorefbenchError
from corefbench.formats.file_document import FileDocument
from corefbench.formats.spelling import Edges, same_token, token_edges

_ZERO = "##"
_MOST_ZEROS = 499
"""After one token. Their positions are a thousandth apart."""
_SHIFTS = {
    (0, 1): "end one token earlier",
    (1, 1): "lie one token earlier",
    (1, 2): "start one token and end two tokens earlier",
    (0, -1): "end one token later",
    (-1, -1): "lie one token later",
}
_FEWEST = 5

Aligner = Callable[[FileDocument, FileDocument], tuple[FileDocument, FileDocument, int]]


def on_key_tokens(
    keys: Sequence[FileDocument], responses: Sequence[FileDocument], own_tokens: bool
) -> list[FileDocument]:
    """With `own_tokens`, a response may split the key's text in another way."""
    placed = []
    for key, response in zip(keys, responses, strict=True):
        if (own_tokens or response.own_tokens) and has_other_tokens(key, response):
            placed.append(by_characters(key, response)[1:])
        else:
            check_tokens(key, response)
            placed.append((response, 0))
    warn_of_widening(placed)
    return [response for response, _ in placed]


def check_tokens(key: FileDocument, response: FileDocument) -> None:
    expected, given = key.tokens or (), response.tokens
    if given is None or tuple(given) == tuple(expected):
        return
    for index, (a, b) in enumerate(zip(expected, given, strict=False)):
        if a != b and not same_token(a, b):
            raise CorefbenchError(
                f"{response.where_is(index)}: the tokens differ: token {index} is {b[:60]!r},"
                f" but {key.where_is(index)} has {a[:60]!r}"
            )
    if len(expected) != len(given):
        raise CorefbenchError(
            f"{response.where}: the tokens differ: the document has {len(given)},"
            f" but {key.where} has {len(expected)}"
        )


def has_other_tokens(key: FileDocument, response: FileDocument) -> bool:
    ours, theirs = key.tokens or (), response.tokens
    if theirs is None or theirs == ours:
        return False
    return len(ours) != len(theirs) or not all(map(same_token, ours, theirs))


def by_characters(
    key: FileDocument, response: FileDocument
) -> tuple[FileDocument, FileDocument, int]:
    """The key on the response's tokens, the response on the key's, and how many mentions grew."""
    text = " ".join(response.tokens or ())
    try:
        ours = token_edges(key, text, response.where)
    except CorefbenchError as error:
        # The response may have Penn's escapes, which only the raw text can undo.
        text = key.text or text
        try:
            ours = token_edges(key, text, response.where)
            token_edges(response, text, response.where)
        except CorefbenchError:
            raise error from None
    theirs = token_edges(response, text, response.where)
    moved, widened = _moved(response, theirs, key, ours)
    return _moved(key, ours, response, theirs)[0], moved, widened


def _moved(
    document: FileDocument, old: Edges, target: FileDocument, new: Edges
) -> tuple[FileDocument, int]:
    chains: list[list[Extent]] = []
    widened = 0
    for chain in document.spans:
        chains.append([])
        for span in chain:
            found = new.tokens(*old.characters(span))
            if found.start >= found.end:
                raise CorefbenchError(f"{document.where_is(span.start)}: a mention has no letters")
            widened += new.characters(found) != old.characters(span)
            chains[-1].append(found)
    # An annotation tool's mention may have gaps.
    for moved, mentions in zip(
        chains, document.chains if document.own_tokens else (), strict=False
    ):
        for tokens in (tokens_of(m) for m in mentions if not isinstance(m, Span)):
            runs = (range(*new.tokens(old.starts[t], old.ends[t])) for t in tokens)
            moved.append(extent_of(word for run in runs for word in run))
    return _with_other_tokens(document, target, chains), widened


def _with_other_tokens(
    document: FileDocument, other: FileDocument, chains: Sequence[Sequence[Extent]]
) -> FileDocument:
    """Nothing else that it has by token still holds."""
    return FileDocument(document.name, other.tokens, chains, file=document.file, line=document.line)


def warn_of_widening(placed: Iterable[tuple[FileDocument, int]]) -> None:
    if cut := [(document.where, count) for document, count in placed if count]:
        logging.getLogger("corefbench").warning(
            "%s: a mention that starts or ends inside a token of the key is widened to the whole"
            " token (%d in all)",
            cut[0][0],
            sum(count for _, count in cut),
        )


def has_zeros(response: FileDocument) -> bool:
    return any(token.startswith(_ZERO) for token in response.tokens or ())


def without_zeros(
    key: FileDocument, response: FileDocument
) -> tuple[FileDocument, FileDocument, int]:
    """As `by_characters`, for CRAC's JSON, where a zero is a token `##` after its parent."""
    words, positions = _positions(key.tokens or (), response)
    check_tokens(key, replace(response, tokens=words))
    index = {position: number for number, position in enumerate(positions)}
    theirs = [[Span(index[a], index[b - 1] + 1) for a, b in chain] for chain in key.spans]
    moved = replace(
        response,
        tokens=words,
        sentence_starts=None,
        chains=[[extent_of(positions[a:b]) for a, b in chain] for chain in response.spans],
        empty_nodes=[
            EmptyNode(float(position), ((int(position), "dep"),) if position > 0 else ())
            for position in positions
            if isinstance(position, Zero)
        ],
    )
    return _with_other_tokens(key, response, theirs), moved, 0


def _positions(expected: Sequence[str], response: FileDocument) -> tuple[list[str], list[Word]]:
    """The response's words, and the place of each of its tokens among them."""
    words: list[str] = []
    positions: list[Word] = []
    zeros = 0
    for token in response.tokens or ():
        if not token.startswith(_ZERO) or token in expected[len(words) : len(words) + 1]:
            positions.append(len(words))
            words.append(token)
            zeros = 0
        elif (zeros := zeros + 1) > _MOST_ZEROS:
            raise CorefbenchError(f"{response.where}: over {_MOST_ZEROS} zeros follow one word")
        else:
            positions.append(Zero(round((len(words) - 1 if words else -0.5) + zeros / 1000, 3)))
    return words, positions


def warn_of_shift(pairs: Sequence[tuple[FileDocument, FileDocument]], file: str) -> None:
    """A converter may have shifted the brackets, or the key's JSON may count in another way."""
    spans = [
        tuple({span for chain in document.spans for span in chain} for document in pair)
        for pair in pairs
    ]
    size = sum(len(theirs) for _, theirs in spans)
    found = sum(len(ours & theirs) for ours, theirs in spans)
    if 3 * found > size:
        return
    shifted = {
        how: sum((a + da, b + db) in ours for ours, theirs in spans for a, b in theirs)
        for (da, db), how in _SHIFTS.items()
    }
    how = max(shifted, key=shifted.__getitem__)
    if shifted[how] >= max(3 * found, size / 2, _FEWEST):
        logging.getLogger("corefbench").warning(
            "%s: %d of its %d mentions are in the key, and %d %s than one there;"
            " check how both files count tokens",
            file,
            found,
            size,
            shifted[how],
            how,
        )
