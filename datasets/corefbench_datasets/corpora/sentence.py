"""Items of one sentence, whose mentions are given as ranges of characters."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import corefbench
from corefbench import Annotated, Example, Span, single_item

Range = tuple[int, int]


def bracketed(marked: str) -> tuple[str, list[Range]]:
    """The text without its [brackets], and what each pair of them held."""
    text = ""
    ranges = []
    for index, piece in enumerate(re.split(r"\[([^\[\]]*)\]", marked)):
        if index % 2:
            ranges.append((len(text), len(text) + len(piece)))
        text += piece
    return text, ranges


def sentence_item(
    id: str,
    text: str,
    pronoun: Range,
    antecedents: Sequence[Range],
    rivals: Sequence[Range],
    slices: Mapping[str, str] | None = None,
) -> Annotated:
    """`antecedents` has each place where the text names the pronoun's entity, in order."""
    document = corefbench.tokenise(id, text, [pronoun, *antecedents, *rivals])
    document = replace(document, language="en")

    def spans(ranges: Sequence[Range]) -> list[Span]:
        return [span for start, end in ranges if (span := document.span_at(start, end))]

    anaphor, first, *later = spans([pronoun, *antecedents])
    ((question, gold),) = single_item(document, anaphor, first, spans(rivals), slices).examples
    chain = tuple(sorted([*gold.chain, *later]))
    return Annotated(document, (chain,), (Example(question, replace(gold, chain=chain)),))
