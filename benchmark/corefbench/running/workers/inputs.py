"""What a system is shown of a test split."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

from corefbench.data import items
from corefbench.data.annotation import Annotated, Split
from corefbench.data.documents import Chain, Document, Question, Span
from corefbench.data.prediction import Per
from corefbench.store.contents import digest


@dataclass(frozen=True, eq=False)
class Inputs:
    """A test split without its answers. It is all that a worker gets of one."""

    documents: tuple[Document, ...]
    questions: Sequence[Question]

    @classmethod
    def of(
        cls, split: Split, candidates: bool, mentions: bool = False, trees: bool = False
    ) -> "Inputs":
        documents = [_shown(entry, mentions, trees) for entry in split.entries]
        questions = tuple(
            Question(asked.id, document, asked.anaphor, asked.text, (), asked.zero)
            for entry, document in zip(split.entries, documents, strict=True)
            for asked, _ in entry.examples
        )
        if not candidates:
            return cls(tuple(documents), questions)
        pools = [pool for entry in split.entries for pool in _candidates(entry)]
        return cls(tuple(documents), _WithCandidates(questions, pools))

    def asked(self, per: Per) -> Sequence[Document] | Sequence[Question]:
        return self.documents if per == "document" else self.questions

    def only(self, per: Per, indices: Iterable[int]) -> "Inputs":
        if per == "document":
            return Inputs(tuple(self.documents[index] for index in indices), ())
        if isinstance(self.questions, _WithCandidates):
            return Inputs((), self.questions.only(list(indices)))
        return Inputs((), tuple(self.questions[index] for index in indices))

    def hashes(self, per: Per) -> list[str]:
        """For each question or document, of all that a system is told about it."""
        documents = {id(document): digest(document) for document in self.documents}
        if per == "document":
            return [documents[id(document)] for document in self.documents]
        told = [field.name for field in fields(Question) if field.name != "document"]
        return [
            digest([documents[id(question.document)], *(getattr(question, name) for name in told)])
            for question in self.questions
        ]

    @cached_property
    def question_documents(self) -> list[Document]:
        return [question.document for question in self.questions]


@dataclass(frozen=True)
class _WithCandidates(Sequence[Question]):
    """Makes a question when it is read. All of a book's at once would fill the memory."""

    questions: tuple[Question, ...]
    pools: Sequence[tuple[Chain, int]]
    """For each question: some mentions, and how many of the first are its candidates."""

    def only(self, indices: Sequence[int]) -> "_WithCandidates":
        questions = tuple(self.questions[index] for index in indices)
        return _WithCandidates(questions, [self.pools[index] for index in indices])

    def __len__(self) -> int:
        return len(self.questions)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return self.only(range(len(self))[index])
        mentions, count = self.pools[index]
        return replace(self.questions[index], candidates=mentions[:count])


def _shown(entry: Annotated, mentions: bool, trees: bool) -> Document:
    document = entry.document
    shown = _mentions(entry) if mentions else None, document.conllu if trees else ""
    if shown == (document.mentions, document.conllu):
        return document
    return replace(document, mentions=shown[0], conllu=shown[1])


def _mentions(entry: Annotated) -> tuple[Span, ...]:
    groups = [*entry.chains, *(example.gold.rivals for example in entry.examples)]
    return tuple(sorted({span for group in groups for span in group}))


def _candidates(entry: Annotated) -> Iterator[tuple[Chain, int]]:
    """In document order, which says nothing about the answer."""
    everything = tuple(sorted({span for chain in entry.chains for span in chain}))
    for example in entry.examples:
        question = example.question
        if entry.complete:
            start = question.zero.position if question.zero else question.anaphor.start
            yield everything, bisect_left(everything, (start,))
        else:
            spans = tuple(items.candidates(example))
            yield spans, len(spans)
