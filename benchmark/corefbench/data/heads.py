"""The head word of a mention, by a rule that needs no parser and treats all systems alike."""

from collections.abc import Sequence

_AFTER_HEAD = frozenset(
    """, ( [ -LRB- : ; -- — about above across after against along among around as at before
    behind below beneath beside between beyond by during for from in inside into like near of on
    outside over than through to toward towards under upon with within without that when where
    which who whom whose""".split()  # noqa: SIM905
)
_OPENERS = frozenset("a an the this that these those my your his her its our their".split())  # noqa: SIM905
_TITLES = frozenset("mr mr. mrs mrs. ms ms. dr dr. miss".split())  # noqa: SIM905


def head_of(tokens: Sequence[str], span: tuple[int, int]) -> int:
    """The index of the last word before a preposition, a relative pronoun or a comma.

    The head of a coordination is its conjunction, so "John and Mary" matches neither name.
    """
    start, end = span
    head = start
    for index in range(start + 1, end):
        token = tokens[index]
        if tokens[index - 1] == "-" or (index + 1 < end and tokens[index + 1] == "-"):
            # Inside a hyphenated word: mother - in - law.
            head = index if token != "-" else head
        elif token in ("and", "or", "&") and _coordinates(tokens, index, end):
            return index
        elif token in _AFTER_HEAD and tokens[head].lower() not in _OPENERS | _TITLES:
            if not (token == "," and _between_adjectives(tokens, index, end)):
                break
        elif token not in ("'s", "’s") and any(map(str.isalnum, token)):
            head = index
    return head


def _coordinates(tokens: Sequence[str], index: int, end: int) -> bool:
    """ "men and women" and "he and his wife" do; "an old and tired man" does not."""
    if index + 1 >= end:
        return False
    following = tokens[index + 1]
    return index + 2 == end or following[0].isupper() or following in _OPENERS


def _between_adjectives(tokens: Sequence[str], index: int, end: int) -> bool:
    """The comma of "a tall , thin man", as against that of "a man , who left"."""
    rest = tokens[index + 1 : end]
    plain = all(word.islower() and word not in _AFTER_HEAD | _OPENERS for word in rest)
    return plain and len(rest) >= 2 and tokens[index - 1].islower()
