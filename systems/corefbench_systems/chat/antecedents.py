"""Read which words a reply names as the antecedent."""

import re
import unicodedata
from collections.abc import Iterator

from corefbench import Question, Span
from corefbench_systems.chat.replies import fenced, is_refusal, json_values, unreadable

_KEYS = ("antecedent", "final_answer", "answer", "referent", "refers_to")
_LABEL = re.compile(
    r"""(?:^|(?<=[.!{,] )|(?<=\{))\W*(?:the |my )?(?:final |correct )?"""
    r"""(?:answer|antecedent|referent)["']?(?: is\b ?:?| ?[:=]| [-–—] |$)\s*(.*)""",
    re.IGNORECASE | re.MULTILINE,
)
_LEAD_IN = re.compile(
    r"\W*(?:(?!not?\b|wrong|incorrect)(?:\w+ ){0,2}\w+ ?[:\uff1a]"
    r"|(?:I (?:think|believe) )?(?:it|that|this)(?: is|['’]s| would be| must be) )(.+)",
    re.IGNORECASE,
)
"""What may stand before the answer in a reply of one line: any short label, or "It is"."""
_WRAPPED = re.compile(r"<answer>(.*?)</answer>|\\boxed\{(?:\\text\{)?([^{}]*)", re.DOTALL)
_REFERS = (
    r"""\b(?:refers|referring|refer) (?:back )?to\b|\b(?:antecedent|referent) of .{1,40}? is\b"""
)
_NEGATED = re.compile(r"(\bnot|n['’]t|\bnever|\bcould|\bmay|\bmight)( also)?( be)? $")
_EXPLANATION = re.compile(
    r" \(|,? (?:because|since)\b|, (?:who|which|as|not)\b| [-–] |—|[.!;] | in (?:the|this) "
    r"(?:text|sentence|passage|context)"
)
_HEDGE = re.compile(r"\W*(or|maybe|possibly|perhaps)\b", re.IGNORECASE)
_NONE = re.compile(r"(none|neither)( of .*)?|null|n a|(there is )?no (antecedent|referent)")
_NONE_UNLESS_IN_THE_TEXT = ("nobody", "no one", "nothing")
_ARTICLE = re.compile(r"^\W*(the|an?) ", re.IGNORECASE)
_POSSESSIVE = re.compile(r"['’]s\W*$")
_LONGEST_PHRASE = 1000


def letters(text: str) -> str:
    """What is left of a phrase without its case, spaces, punctuation and Markdown."""
    kept = unicodedata.normalize("NFKC", text).casefold()
    return "".join(c for c in kept if unicodedata.category(c)[0] in "LMN")


class Phrases:
    """Finds words in the passage that the model was shown."""

    def __init__(self, question: Question, passage: Span) -> None:
        self._question = question
        tokens = question.document.tokens
        self._starts: dict[int, int] = {}
        self._ends: dict[int, int] = {}
        parts, size = [], 0
        for index in range(*passage):
            if part := letters(tokens[index]):
                self._starts[size] = index
                size += len(part)
                self._ends[size] = index + 1
                parts.append(part)
        self._text = "".join(parts)

    def find(self, phrase: str) -> Span | None:
        """Its nearest place, before the anaphor if there is one. The anaphor is no answer."""
        question = self._question
        anaphor, wanted = question.anaphor, letters(phrase)
        if not question.zero and wanted == letters(question.document.text_of(anaphor)):
            return None
        spans = []
        position = self._text.find(wanted) if wanted else -1
        while position >= 0:
            if position in self._starts and position + len(wanted) in self._ends:
                spans.append(Span(self._starts[position], self._ends[position + len(wanted)]))
            position = self._text.find(wanted, position + 1)
        spans = [span for span in spans if not self._is_copied_text(span)]
        earlier = [span for span in spans if span.start < anaphor.start]
        return earlier[-1] if earlier else next(iter(spans), None)

    def _is_copied_text(self, span: Span) -> bool:
        """A model that repeats a sentence has chosen nothing in it."""
        document, anaphor = self._question.document, self._question.anaphor
        if span.start < anaphor.end and anaphor.start < span.end and not self._question.zero:
            return True
        starts, number = document.sentence_starts, document.sentence_of(span.start)
        end = starts[number + 1] if number + 1 < len(starts) else len(document.tokens)
        outside = (*document.tokens[starts[number] : span.start], *document.tokens[span.end : end])
        return span.end - span.start > 2 and not letters("".join(outside))


def read_antecedent(reply: str, question: Question, passage: Span) -> Span | None:
    """None if the reply says that there is none. Raises `ItemError` in place of guessing."""
    phrases = Phrases(question, passage)
    if not is_refusal(reply):
        for statements in _statements(reply, question.document.text_of(question.anaphor)):
            meant = {}
            for statement in statements:
                for span in _meaning(statement, phrases):
                    meant[span and letters(question.document.text_of(span))] = span
            if len(meant) > 1:
                raise unreadable(reply, "the reply gives more than one answer")
            if meant:
                return meant.popitem()[1]
    raise unreadable(reply, "the reply names no other words of the text as its answer")


def _statements(reply: str, anaphor: str) -> Iterator[list[str]]:
    """Where the answer may stand, from the most explicit place on. Those of a list must agree."""
    for value in reversed(list(json_values(reply))):
        if (stated := _json_answer(value)) is not None:
            yield stated
            return
    text = re.sub(r"[*`]|__", "", "\n".join(fenced(reply)) or reply)
    if labelled := ["".join(found) for found in _WRAPPED.findall(text)] or _LABEL.findall(text):
        # A model that corrects itself means the last.
        yield labelled[-1:]
        return
    yield [text]
    lines = [line for line in text.splitlines() if letters(line)]
    if all(re.match(r" *([-•]|\d+[.)]) ", line) for line in lines):
        yield [line.split(maxsplit=1)[1] for line in lines]
        return
    word = re.escape(anaphor)
    said = re.compile(
        rf"{_REFERS}|^\W*(?:the pronoun \W*)?{word}\W*?(?: is\b|[:=→]|->)", re.I | re.M
    )
    yield [
        text[found.end() :].strip().partition("\n")[0]
        for found in said.finditer(text)
        if not _NEGATED.search(text, max(0, found.start() - 20), found.start())
    ]
    if len(lines) > 1:
        yield [lines[0], lines[-1]]
    elif led_in := _LEAD_IN.match(lines[0]):
        yield [led_in[1]]


def _json_answer(value: object) -> list[str] | None:
    if not isinstance(value, dict):
        return None
    named = {str(key).lower(): item for key, item in value.items()}
    keys = [key for key in _KEYS if key in named] or (list(named) if len(named) == 1 else [])
    if not keys:
        return []
    said = named[keys[0]]
    if isinstance(said, dict):
        return _json_answer(said)
    items = said if isinstance(said, list) else [said]
    # Half of a list would be a guess, so several answers are none that can be read.
    return [] if items[1:] else ["none" if item is None else str(item) for item in items]


def _meaning(statement: str, phrases: Phrases) -> list[Span | None]:
    """One span, or None for "none", or nothing at all if it cannot be read."""
    statement = statement.strip()[:_LONGEST_PHRASE]
    readings = [statement]
    if "\n" not in statement:
        cuts = [
            cut.start()
            for cut in _EXPLANATION.finditer(statement)
            # "Mary; Ann" is a second answer, and no explanation.
            if not (cut[0][0] in ".!;" and phrases.find(statement[cut.end() :]))
        ]
        # The longest first, since "Mr. Smith" has what looks like the end of a sentence.
        readings += [statement[:cut] for cut in reversed(cuts) if not _HEDGE.match(statement, cut)]
    for reading in readings:
        words = " ".join(re.findall(r"[^\W_]+", reading.casefold()))
        if _NONE.fullmatch(words):
            return [None]
        plain = _POSSESSIVE.sub("", reading)
        for wording in (plain, _ARTICLE.sub("", plain)):
            if span := phrases.find(wording):
                return [span]
        if words in _NONE_UNLESS_IN_THE_TEXT:
            return [None]
    return []
