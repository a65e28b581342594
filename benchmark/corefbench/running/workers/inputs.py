"""What a system is shown of a test split."""

from dataclasses import dataclass, replace
from functools import cached_property

from corefbench.data.annotation import Annotated, Example, Split
from corefbench.data.documents import Document, Question, Span


@dataclass(frozen=True, eq=False)
class Inputs:
    """A test split without its answers. It is all that a worker gets of one."""

    documents: tuple[Document, ...]
    questions: tuple[Question, ...]

    @classmethod
    def of(cls, split: Split, candidates: bool, mentions: bool = False) -> "Inputs":
        documents = [
            replace(entry.document, mentions=_mentions(entry) if mentions else None)
            for entry in split.entries
        ]
        questions = [
            replace(
                example.question,
                document=document,
                candidates=_candidates(entry, example) if candidates else (),
            )
            for entry, document in zip(split.entries, documents, strict=True)
            for example in entry.examples
        ]
        return cls(tuple(documents), tuple(questions))

    @cached_property
    def question_documents(self) -> list[Document]:
        return [question.document for question in self.questions]


def _mentions(entry: Annotated) -> tuple[Span, ...]:
    groups = [*entry.chains, *(example.gold.rivals for example in entry.examples)]
    return tuple(sorted({span for group in groups for span in group}))


def _candidates(entry: Annotated, example: Example) -> tuple[Span, ...]:
    """In document order, which says nothing about the answer."""
    anaphor = example.question.anaphor
    if entry.complete:
        spans = {span for chain in entry.chains for span in chain if span.start < anaphor.start}
    else:
        spans = {*example.gold.chain, *example.gold.rivals} - {anaphor}
    return tuple(sorted(spans))
