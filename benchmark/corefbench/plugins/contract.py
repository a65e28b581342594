"""Hold what a system returns to the contract. A prediction is checked once, where it enters."""

import math
import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, repeat
from typing import Any

from corefbench.data.annotation import Split
from corefbench.data.documents import Document, EmptyNode
from corefbench.data.markup import Markup, Mention, coreference_of, position_of, word_at
from corefbench.data.prediction import Output, Per, Prediction, Usage
from corefbench.errors import CorefbenchError

_ANSWERS = ("clusters", "antecedent", "answer")


class ContractError(CorefbenchError):
    """A system returned something that cannot be scored. The message says how to mend it."""


class OutputCheck:
    """For the jobs of one test split, from a run's folder."""

    def __init__(self, test: Split, per: Per) -> None:
        self._per = per
        self._documents = test.documents
        if per == "question":
            self._documents = tuple(question.document for question, _ in test.examples)
        self._sentences = [len(document.sentence_starts) for document in self._documents]
        sizes = [len(document.tokens) for document in self._documents]
        self._longest_first = sorted(range(len(sizes)), key=sizes.__getitem__, reverse=True)

    def checked(self, stored: Output) -> Output:
        """Equal predictions are one object. It fits all its documents if it fits the shortest."""
        given, rows = stored.predictions, stored.attention
        if len(given) != len(self._documents):
            raise ContractError(f"{len(given)} predictions for {len(self._documents)} {self._per}s")
        identities = list(map(id, given))
        shortest = {identities[index]: index for index in self._longest_first}
        try:
            checked = {
                identity: _checked(given[index], self._documents[index], self._per)
                for identity, index in shortest.items()
            }
        except (TypeError, ValueError) as fault:
            raise ContractError(str(fault)) from None
        if rows:
            needed = chain.from_iterable(map(repeat, self._sentences, rows.hops))
            if any(map(operator.lt, rows.lengths, needed)):
                raise ContractError("a row of attention lacks a sentence's weight")
        return replace(stored, predictions=[checked[identity] for identity in identities])


def check_predictions(
    returned: Iterable[object], documents: Sequence[Document], per: Per
) -> Iterator[Prediction]:
    """`documents` has the document of each question, or each document, as `per` says."""
    if not isinstance(returned, Iterable):
        raise ContractError(
            f"predict returned {type(returned).__name__}; return or yield a Prediction "
            f"for each {per}"
        )
    count = 0
    for count, prediction in enumerate(returned, 1):
        if count > len(documents):
            raise ContractError(
                f"predict gave more predictions than the {len(documents)} {per}s; give one for each"
            )
        document = documents[count - 1]
        try:
            checked = _checked(prediction, document, per)
        except (TypeError, ValueError) as fault:
            raise ContractError(f"prediction {count} (document {document.id}): {fault}") from None
        yield checked
    if count < len(documents):
        raise ContractError(
            f"predict gave {count} predictions for {len(documents)} {per}s; give one "
            "for each, and Prediction() where there is no answer"
        )


def _checked(given: object, document: Document, per: Per) -> Prediction:
    """The same prediction in plain values, with spans of tokens."""
    if not isinstance(given, Prediction):
        raise TypeError(f"it is a {type(given).__name__}; wrap it in corefbench.Prediction")
    said = [name for name in _ANSWERS if getattr(given, name) is not None]
    if given.markup is not None and given.clusters is None:
        said.append("markup")
    if len(said) > 1:
        raise ValueError(f"it has {' and '.join(said)}; give only one of them")
    if per == "document" and ("antecedent" in said or "answer" in said):
        raise ValueError("a DocumentSystem is asked no question; give clusters")
    if given.answer is not None and not isinstance(given.answer, str):
        raise TypeError(f"the answer {given.answer!r} is not a string; give the word")
    if given.links is not None and given.clusters is None:
        raise ValueError("it has links without clusters; chain them and give both")
    used = [given.usage] if isinstance(given.usage, Usage) else given.usage
    usage = tuple(map(checked_usage, used)) if used else ()
    raw, prompt = _text(given.raw), _text(given.prompt)
    if given.error is not None:
        error, final = str(given.error), bool(given.final)
        return Prediction(
            error=error, final=final, choices=_choices(given), usage=usage, raw=raw, prompt=prompt
        )

    aligner = Aligner(document, given.characters)
    clusters = antecedent = links = attention = None
    markup = None
    if given.markup is not None:
        markup = _plain_markup(given.markup, document)
    elif given.clusters is not None:
        listed = [list(cluster) for cluster in given.clusters]
        kinds = {type(mention) for cluster in listed for mention in cluster}
        if any(issubclass(kind, (Mention, EmptyNode)) for kind in kinds):
            markup = _plain_markup(_spell_out(listed, aligner, document), document)
        else:
            clusters = [aligner.spans(cluster) for cluster in listed]
    if markup:
        clusters = [[(a, b) for a, b in chain] for chain in coreference_of(markup).reduced]
    if given.antecedent is not None:
        antecedent = next(iter(aligner.spans([given.antecedent])), None)
    widened = aligner.widened + operator.index(given.widened)
    unaligned = aligner.unaligned + operator.index(given.unaligned)
    if given.links is not None:
        pairs = (aligner.spans([a, b]) for a, b in given.links)
        links = [(pair[0], pair[1]) for pair in pairs if len(pair) == 2]
    if given.attention is not None:
        attention = [list(map(float, row)) for row in given.attention]
        for row in attention:
            _check_weights(row, document)
    answer = None if given.answer is None else str(given.answer)
    return Prediction(
        clusters,
        antecedent,
        answer,
        attention,
        links=links,
        widened=widened,
        unaligned=unaligned,
        markup=markup,
        usage=usage,
        raw=raw,
        prompt=prompt,
    )


def _text(given: object) -> str | None:
    return None if given is None else str(given).encode(errors="replace").decode()


def checked_usage(given: object) -> Usage:
    if not isinstance(given, Usage):
        raise TypeError(f"its usage is a {type(given).__name__}; give corefbench.Usage")

    def figure(name: str, plain: Callable[[Any], Any]) -> Any:
        value = getattr(given, name)
        if value is not None and not 0 <= value < 2**63:
            raise ValueError(f"its usage has {name}={value}; give a finite number, at least 0")
        return None if value is None else plain(value)

    return Usage(
        tokens_in=figure("tokens_in", operator.index),
        tokens_out=figure("tokens_out", operator.index),
        cost=figure("cost", float),
        seconds=figure("seconds", float),
        model=str(given.model),
        date=str(given.date),
        requests=figure("requests", operator.index) or 0,
    )


def _spell_out(clusters: list[list[Any]], aligner: "Aligner", document: Document) -> Markup:
    """As in CoNLL-U's brackets, a mention holds the empty nodes that lie between its tokens."""
    own = [m for cluster in clusters for m in cluster if isinstance(m, EmptyNode)]
    nodes = {node.position: node for node in (*document.empty_nodes, *own)}
    after: dict[float, list[float]] = {}
    for position in map(_position, nodes):
        after.setdefault(math.floor(position), []).append(position)

    def filled(words: Iterable[float], head: float | None = None) -> Mention:
        members = set(words)
        if members.isdisjoint(nodes):
            members.update([p for w in members if w + 1 in members for p in after.get(w, ())])
        return Mention(tuple(sorted(members)), head)

    def mentions(given: object) -> list[Mention]:
        if isinstance(given, EmptyNode):
            return [Mention((given.position,), given.position)]
        if isinstance(given, Mention):
            return [filled(given.words, given.head)]
        return [filled(range(*span)) for span in aligner.spans([given])]

    chains = (tuple(m for given in cluster for m in mentions(given)) for cluster in clusters)
    return Markup(tuple(chains), tuple(nodes[position] for position in sorted(nodes)))


def _plain_markup(given: object, document: Document) -> Markup:
    if not isinstance(given, Markup):
        raise TypeError(f"its markup is a {type(given).__name__}; give clusters")
    chains = (
        tuple(
            Mention(tuple(map(_position, m.words)), None if m.head is None else _position(m.head))
            for m in chain
        )
        for chain in given.chains
    )
    nodes = (
        EmptyNode(_position(n.position), tuple((_position(a), str(b)) for a, b in n.dependencies))
        for n in given.empty_nodes
    )
    markup = Markup(tuple(chains), tuple(nodes))
    markup.check(len(document.tokens))
    return markup


def _position(given: float) -> float:
    if not math.isfinite(given):
        raise ValueError(f"{given} is not the position of a word")
    return position_of(word_at(given))


def _choices(given: Prediction) -> tuple[bool | None, ...] | None:
    if given.choices is None:
        return None
    return tuple(None if said is None else bool(said) for said in given.choices)


class Aligner:
    """Checks a prediction's spans, and turns ranges of characters into ranges of tokens."""

    def __init__(self, document: Document, characters: bool) -> None:
        self._document = document
        self._characters = characters
        self._unit = "character" if characters else "token"
        self._size = len(document.text if characters else document.tokens)
        self.widened = self.unaligned = 0

    def spans(self, given: Iterable[Any]) -> list[tuple[int, int]]:
        checked = list(map(self._checked, given))
        if not self._characters:
            return checked
        aligned = []
        for start, end in checked:
            span = self._document.span_at(start, end)
            if span is None:
                self.unaligned += 1
                continue
            first, last = self._document.characters(span)
            self.widened += first < start or last > end
            aligned.append((span.start, span.end))
        return aligned

    def _checked(self, span: Any) -> tuple[int, int]:
        try:
            start, end = span
            start, end = operator.index(start), operator.index(end)
        except (TypeError, ValueError):
            raise TypeError(f"{span!r} is not a span; give (start, end), two integers") from None
        if not 0 <= start < end <= self._size:
            unit = self._unit
            raise ValueError(
                f"the span ({start}, {end}) is empty or outside the {self._size} {unit}s; count "
                f"{unit}s from 0 over the whole document, and end one past the last {unit}"
            )
        return start, end


def _check_weights(weights: Sequence[float], document: Document) -> None:
    if len(weights) < len(document.sentence_starts) or not math.isfinite(sum(weights)):
        raise ValueError(
            f"each row of attention needs a finite weight for each of the "
            f"{len(document.sentence_starts)} sentences"
        )
