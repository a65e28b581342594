"""Find each document of a key in a response, and check that the two have the same tokens."""

import logging
import re
import unicodedata
from collections import deque
from collections.abc import Callable, Hashable, Sequence
from itertools import product

from corefbench.data.documents import Span
from corefbench.data.marked import NO_WORD, Marked
from corefbench.errors import CorefbenchError
from corefbench.formats.brackets import cell

# CoNLL-U's blank, OntoNotes' skeleton files, and the filler of the CoNLL scorer's own test keys.
_PLACEHOLDERS = frozenset([NO_WORD, "[WORD]", "jnk"])
_ESCAPES = {
    **{"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"},
    **{"/.": ".", "/?": "?", "/-": "-"},
}
_SUFFIX = re.compile(r"(?:_0)?(?:#\d+)?$")

_log = logging.getLogger("corefbench")

_Label = Callable[[Marked], Hashable]


def find_responses(
    keys: Sequence[Marked], responses: Sequence[Marked], file: str, needed: int
) -> list[Marked | None]:
    """The responses to the first `needed` keys. A response to a later key is not extra."""
    found = _find(keys, responses)
    for k, r in sorted(found.items()):
        _check_tokens(keys[k], responses[r])
    if missing := [key for k, key in enumerate(keys[:needed]) if k not in found]:
        _log.warning(
            "%s: document %s is missing and counts as empty (%d of %d in all)",
            *(file, _called(missing[0]), len(missing), needed),
        )
    if extra := sorted(set(range(len(responses))) - set(found.values())):
        first = responses[extra[0]]
        _log.warning(
            "%s: the extra document %s is not in the key and is not scored (%d in all)",
            *(first.where, _called(first), len(extra)),
        )
    if not any(response.chains for response in responses):
        _log.warning("%s: the response is empty: no document has a mention", file)
    return [responses[found[k]] if k in found else None for k in range(needed)]


def _find(keys: Sequence[Marked], responses: Sequence[Marked]) -> dict[int, int]:
    """Pair by name, and among namesakes by tokens, then by order. No name fits any name."""
    by_name: list[tuple[_Label, _Label]] = [
        (lambda key: key.name, lambda response: response.name),
        (_stem, _stem),
        (lambda key: key.name, lambda _: ""),
        (lambda _: "", lambda response: response.name),
    ]
    by_words: list[_Label] = [lambda document: tuple(document.tokens or ()), lambda _: None]
    found: dict[int, int] = {}
    free = dict(enumerate(responses))
    for words, (key_name, response_name) in product(by_words, by_name):
        if not free:
            break
        queues: dict[Hashable, deque[int]] = {}
        for r, response in free.items():
            queues.setdefault((response_name(response), words(response)), deque()).append(r)
        for k, key in enumerate(keys):
            if k not in found and (queue := queues.get((key_name(key), words(key)))):
                found[k] = queue.popleft()
                del free[found[k]]
    return found


def _stem(document: Marked) -> str:
    """Without e2e-coref's `_0` for a first part, or the `#2` that tells namesakes apart."""
    return _SUFFIX.sub("", cell(document.name), count=1)


def _called(document: Marked) -> str:
    return repr(document.name) if document.name else f"at {document.where}"


def _check_tokens(key: Marked, response: Marked) -> None:
    expected, given = key.tokens or (), response.tokens
    if given is None:
        end = max((m.end for c in response.chains for m in c if isinstance(m, Span)), default=0)
        if end > len(expected):
            raise CorefbenchError(
                f"{response.where}: a span ends at token {end - 1},"
                f" but {key.where} has {len(expected)} tokens, counted from 0"
            )
        return
    for index, (a, b) in enumerate(zip(expected, given, strict=False)):
        if a != b and not {a, b} & _PLACEHOLDERS and _plain(a) != _plain(b):
            raise CorefbenchError(
                f"{response.where_is(index)}: the tokens differ: token {index} is {b[:60]!r},"
                f" but {key.where_is(index)} has {a[:60]!r}"
            )
    if len(expected) != len(given):
        raise CorefbenchError(
            f"{response.where}: the tokens differ: the document has {len(given)},"
            f" but {key.where} has {len(expected)}"
        )


def _plain(token: str) -> str:
    return unicodedata.normalize("NFC", cell(_ESCAPES.get(token, token)))
