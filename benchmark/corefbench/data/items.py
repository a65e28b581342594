"""Make the items of a document from its chains."""

from collections.abc import Iterable, Mapping

from corefbench.data.annotation import Annotated, Example, Gold
from corefbench.data.documents import Chain, Document, Question, Span
from corefbench.data.heads import head_of
from corefbench.data.languages import may_be_english

_PERSONAL = "he him his himself she her hers herself they them their theirs themselves"
_NEUTER = ("it", "its", "itself")
THIRD_PERSON = frozenset([*_PERSONAL.split(), *_NEUTER])


def annotate(document: Document, chains: Iterable[Iterable[tuple[int, int]]]) -> Annotated:
    """A complete document. Each English third-person pronoun with an earlier mention is an item.

    A document that is known to be in another language gets none.
    """
    ordered = sorted(filter(None, (tuple(sorted({Span(*s) for s in chain})) for chain in chains)))
    examples = []
    for chain in ordered if may_be_english(document.language) else ():
        named = None
        for index, span in enumerate(chain):
            if not _is_pronoun(document, span):
                named = span
            elif index:
                id = f"{document.id}:{span.start}"
                examples.append(_example(id, document, span, chain, (), chain[index - 1], named))
    examples.sort(key=lambda example: example.question.anaphor)
    return Annotated(document, tuple(ordered), tuple(examples), complete=True)


def single_item(
    document: Document,
    anaphor: Span,
    antecedent: Span | None,
    rivals: Iterable[Span],
    slices: Mapping[str, str] | None = None,
) -> Annotated:
    """A document that annotates one anaphor, its antecedent if it has one, and the rivals."""
    chain = tuple(sorted([anaphor, antecedent] if antecedent else [anaphor]))
    example = _example(
        document.id, document, anaphor, chain, tuple(rivals), antecedent, None, slices
    )
    return Annotated(document, (chain,), (example,))


def _example(
    id: str,
    document: Document,
    anaphor: Span,
    chain: Chain,
    rivals: tuple[Span, ...],
    antecedent: Span | None,
    named: Span | None,
    slices: Mapping[str, str] | None = None,
) -> Example:
    """`named` is the nearest earlier mention that is no pronoun, which makes a better answer."""
    word = document.text_of(anaphor)
    asking = {"there": "Where", **dict.fromkeys(_NEUTER, "What")}.get(word.lower(), "Who")
    answer = named or antecedent
    gold = Gold(
        chain,
        rivals,
        answer=document.tokens[head_of(document.tokens, answer)] if answer else "",
        support=tuple(sorted({document.sentence_of(s.start) for s in (antecedent, anaphor) if s})),
        slices={"pronoun": word.lower(), **(slices or {})},
    )
    return Example(Question(id, document, anaphor, f"{asking} is {word}?"), gold)


def _is_pronoun(document: Document, span: Span) -> bool:
    return span.end - span.start == 1 and document.tokens[span.start].lower() in THIRD_PERSON
