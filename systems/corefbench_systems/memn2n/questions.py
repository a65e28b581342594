"""Between the harness's questions and the model's triples."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from corefbench import Prediction, Question, Split
from corefbench_systems.memn2n.encoding import Encoder, Stories, Triple
from corefbench_systems.memn2n.network import Network


@dataclass(frozen=True, eq=False)
class QuestionsKey:
    """Questions as a cache key, by identity: their own hash reads each one's whole document."""

    questions: tuple[Question, ...]

    def __hash__(self) -> int:
        return id(self.questions)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, QuestionsKey) and other.questions is self.questions


def sentences_in_memory(question: Question, slots: int) -> range:
    """The sentences in memory: the latest, up to and including the anaphor's."""
    stop = question.document.sentence_of(question.anaphor.start) + 1
    return range(max(0, stop - slots), stop)


def triples(answered: Iterable[tuple[Question, str]], slots: int) -> list[Triple]:
    found = []
    document = None
    for question, answer in answered:
        if question.document is not document:
            document, sentences = question.document, question.document.sentences
        kept = sentences_in_memory(question, slots)
        found.append(Triple(sentences[kept.start : kept.stop], (*question.text.split(),), answer))
    return found


@lru_cache(maxsize=4)
def encode_split(split: Split, memory_size: int) -> tuple[Encoder, Stories]:
    answered = ((question, gold.answer) for question, gold in split.examples if gold.answer)
    examples = triples(answered, memory_size)
    encoder = Encoder.fit(examples, memory_size)
    return encoder, encoder.encode(examples)


@lru_cache(maxsize=4)
def encode_questions(key: QuestionsKey, encoder: Encoder) -> Stories:
    return encoder.encode(triples(((question, "") for question in key.questions), encoder.slots))


def predict(
    network: Network, encoder: Encoder, questions: tuple[Question, ...]
) -> Iterator[Prediction]:
    answers = network.answer(encode_questions(QuestionsKey(questions), encoder))
    for question, (word, hops) in zip(questions, answers, strict=True):
        kept = sentences_in_memory(question, encoder.slots)
        before = [0.0] * kept.start
        after = [0.0] * (len(question.document.sentence_starts) - kept.stop)
        if before or after:
            hops = [before + row[: len(kept)] + after + row[len(kept) :] for row in hops]
        yield Prediction(answer=encoder.vocabulary[word] or None, attention=hops)
