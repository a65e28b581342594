"""Rules that need no training. A system has shown something only when it beats them."""

import random
from abc import abstractmethod
from collections.abc import Iterator, Sequence

from corefbench import Prediction, Question, System
from corefbench_systems.cache_folders import PARSES, SPACY
from corefbench_systems.syntax import parsing, pipeline
from corefbench_systems.syntax.lexicon import CITATION_FORM, PARTICIPANTS, PRONOUNS, Agreement
from corefbench_systems.syntax.mentions import Mention, head_of, mentions_of


class Floor(System):
    """Chooses among the earlier mentions of the kind that the anaphor can stand for."""

    needs = pipeline.NEEDS
    cache_folders = (SPACY, PARSES)
    takes_mentions = True
    languages = ("en",)
    reusable = True

    def fingerprint(self) -> object:
        return parsing.fingerprint()

    def prepare(self) -> None:
        pipeline.locate(pipeline.SMALL)

    @abstractmethod
    def choose(
        self, question: Question, anaphor: Agreement, candidates: list[Mention]
    ) -> Mention | None:
        """`candidates` is in document order, and never empty."""

    def predict(self, questions: Sequence[Question]) -> Iterator[Prediction]:
        document, mentions = None, []
        for question in questions:
            if question.document is not document:
                document, mentions = question.document, mentions_of(question.document)
            form = CITATION_FORM.get(question.document.text_of(question.anaphor).lower(), "")
            anaphor = PRONOUNS[form] if form else _noun_agreement(question, mentions)
            candidates = [
                mention
                for mention in mentions
                if mention.span.end <= question.anaphor.start
                and _can_stand_for(form, anaphor, mention)
            ]
            chosen = self.choose(question, anaphor, candidates) if candidates else None
            yield Prediction(antecedent=chosen.span if chosen else None)


class Random(Floor):
    """Any earlier mention of the kind that the anaphor can stand for."""

    seeds = 10

    def choose(self, question: Question, anaphor: Agreement, candidates: list[Mention]) -> Mention:
        # A generator for each item, so that its answer does not depend on the items before it.
        return random.Random(f"{self.seed} {question.id}").choice(candidates)


class Recency(Floor):
    """The nearest earlier mention of the kind that the anaphor can stand for."""

    deterministic = True

    def choose(self, question: Question, anaphor: Agreement, candidates: list[Mention]) -> Mention:
        return max(candidates, key=_position)


class GenderRecency(Floor):
    """The nearest earlier mention of the right kind that agrees in gender and number."""

    deterministic = True

    def choose(
        self, question: Question, anaphor: Agreement, candidates: list[Mention]
    ) -> Mention | None:
        agreeing = (mention for mention in candidates if _agrees(anaphor, mention))
        return max(agreeing, key=_position, default=None)


def _position(mention: Mention) -> tuple[int, int]:
    """Of two mentions that end together, such as "Ann and Bob" and "Bob", the longer is nearer."""
    return mention.span.end, -mention.span.start


def _noun_agreement(question: Question, mentions: list[Mention]) -> Agreement:
    head = head_of(question.document, question.anaphor)
    matches = [m for m in mentions if m.span == question.anaphor]
    matches += [m for m in mentions if m.head == head]
    if not matches:
        return Agreement("unknown", "unknown", "unknown")
    found = matches[0].attributes
    return Agreement(found.gender, found.number, found.semantic_class)


def _can_stand_for(form: str, anaphor: Agreement, mention: Mention) -> bool:
    other = mention.attributes
    if other.fine_type in PARTICIPANTS:
        return other.fine_type == form
    if anaphor.semantic_class == "object" and form:
        return other.semantic_class != "person"
    return _compatible(anaphor.semantic_class, other.semantic_class)


def _agrees(anaphor: Agreement, mention: Mention) -> bool:
    other = mention.attributes
    # A group has no gender, so number alone decides.
    return _compatible(anaphor.number, other.number) and (
        "plural" in (anaphor.gender, other.gender) or _compatible(anaphor.gender, other.gender)
    )


def _compatible(a: str, b: str) -> bool:
    return a == b or "unknown" in (a, b)
