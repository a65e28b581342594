"""Single-chain accuracy: judge one prediction against one item.

docs/reference/metrics.md has the rules.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from functools import lru_cache

from corefbench.data.annotation import Annotated, Example
from corefbench.data.mentions import Place, Zero, head_of, is_zero
from corefbench.data.prediction import CATAPHORA, NO_DISTANCE, Outcome, Prediction, Verdict
from corefbench.scoring.gold_mentions import Groups, KeyDocument, Mentions

_shared_verdict = lru_cache(maxsize=1 << 14)(Verdict)
"""Few verdicts differ. Shared, they take less memory and are quicker to go through."""


class Judge:
    """Judges the predictions for one item. It never copies a chain, which in a book is long."""

    def __init__(
        self, example: Example, chain: Sequence[Place], mentions: Mentions, complete: bool
    ) -> None:
        """`chain` is the gold chain, in document order."""
        self.example = example
        self.mentions = mentions
        self.chain = chain
        self.complete = complete
        self._document = example.question.document
        self.anaphor = _anaphor(example)
        self._sentence = self._document.sentence_of(round(self.anaphor[0]))
        nearest = self._nearest([chain])
        self.antecedent = mentions.view.span(nearest) if nearest else None
        self.antecedent_is_zero = bool(nearest and is_zero(nearest))
        self.distance = self._distance(nearest)
        self.antecedent_place = nearest
        """Here a zero is itself, and not the word that stands in for it."""
        self._verdicts: dict[tuple[int, int], Verdict] = {}
        """By antecedent. Systems mostly choose among the same few."""

    def verdict(self, prediction: Prediction, groups: Groups | None = None) -> Verdict:
        """`groups` has the clusters of a prediction that is about the whole document."""
        if prediction.error is not None:
            return Verdict("failed", said=prediction.error)
        if prediction.answer is not None:
            return self._judge_answer(prediction.answer)
        if prediction.antecedent is not None:
            return self._judge_antecedent(prediction.antecedent)
        return self._judge(self.clusters(prediction, groups))

    def clusters(
        self, prediction: Prediction, groups: Groups | None = None
    ) -> Sequence[Sequence[Place]]:
        """Those that hold the anaphor, with gold mentions in place of the ones that they match."""
        if groups is None:
            groups = self._groups(prediction)
        return groups.get(self.anaphor, ())

    def _groups(self, prediction: Prediction) -> Groups:
        """In the answer to a question, a word may stand in for a zero, as in the question."""
        predicted = self.mentions.view.predicted(prediction)
        if self.mentions.view.zeros:
            asked, zero_at = self.example.question.anaphor, self.mentions.zero_at
            clusters = [
                [self.anaphor if place == asked else zero_at.get(place, place) for place in c]
                for c in predicted.clusters
            ]
            predicted = predicted._replace(clusters=clusters)
        return self.mentions.group(predicted)

    def _judge(self, clusters: Sequence[Sequence[Place]]) -> Verdict:
        """An anaphor that is put in several clusters belongs to their union."""
        if self.complete:
            choice = self._nearest(clusters)
            if choice is None:
                return self._verdict("none", None)
            hit = choice < self.anaphor and self.in_chain(choice)
            return self._verdict("correct" if hit else "wrong", choice)

        others: set[Place] = set().union(*clusters)
        others.discard(self.anaphor)
        # Gold distance is measured to annotated mentions, so predicted distance is too.
        annotated = others & self.mentions.heads.keys()
        right = sum(map(self.in_chain, annotated))
        rivals = len(annotated) - right
        outcome: Outcome
        if right:
            outcome = "merged" if rivals else "correct"
        elif self.antecedent is None and not rivals:
            outcome = "correct"
        else:
            outcome = "wrong" if others else "none"
        return self._verdict(outcome, self._nearest([sorted(annotated or others)]), rivals)

    def _verdict(self, outcome: Outcome, choice: Place | None, rivals: int = 0) -> Verdict:
        if choice is None:
            return _shared_verdict(outcome)
        span = self.mentions.view.span(choice)
        return _shared_verdict(outcome, self._distance(choice), span, "", rivals, is_zero(choice))

    def _judge_antecedent(self, span: tuple[int, int]) -> Verdict:
        if span not in self._verdicts:
            place = self.mentions.zero_at.get(span, span)
            self._verdicts[span] = self._judge([self.mentions.meant(place)])
        return self._verdicts[span]

    def _judge_answer(self, answer: str) -> Verdict:
        words, head = _words_and_head(answer)
        if not words:
            return self._judge([])
        choice = None
        for named in self.mentions.named(words, head):
            if choice := self._nearest([named]):
                break
        if choice is None and self.antecedent:
            return _shared_verdict("wrong", said=answer)
        chosen: list[Sequence[Place]] = []
        if choice and self.mentions.names:
            chosen = [self.mentions.meant(choice)]
        elif choice:
            chosen = [[self.mentions.zero_at.get(choice, choice)]]
        outcome, distance, span, _, rivals, zero = self._judge(chosen)
        return _shared_verdict(outcome, distance, span, answer, rivals, zero)

    def in_chain(self, place: Place) -> bool:
        return bisect_left(self.chain, place) < bisect_right(self.chain, place)

    def _nearest(self, groups: Iterable[Sequence[Place]]) -> Place | None:
        """In these sorted lists, the nearest earlier mention, or failing that the nearest later."""
        earlier = later = None
        for group in groups:
            if before := bisect_left(group, self.anaphor):
                earlier = max(earlier, group[before - 1]) if earlier else group[before - 1]
            elif (after := bisect_right(group, self.anaphor)) < len(group):
                later = min(later, group[after]) if later else group[after]
        return earlier or later

    def _distance(self, mention: Place | None) -> int:
        if mention is None:
            return NO_DISTANCE
        if mention > self.anaphor:
            return CATAPHORA
        return self._sentence - self._document.sentence_of(max(round(mention[0]), 0))


@lru_cache(maxsize=1024)
def _words_and_head(answer: str) -> tuple[tuple[str, ...], str]:
    words = tuple(answer.casefold().split())
    return words, words[head_of(answer.split(), (0, len(words)))] if words else ""


def _anaphor(example: Example) -> Place:
    zero = example.question.zero
    return (Zero(zero.position),) * 2 if zero else example.question.anaphor


def judges_of(entry: Annotated, view: KeyDocument | None = None, raw: bool = False) -> list[Judge]:
    if not entry.examples:
        return []
    view = view or KeyDocument(entry)
    # By identity: hashing a chain for each of its items would take quadratic time.
    distinct = {id(gold.chain): gold.chain for _, gold in entry.examples}
    ordered: dict[int, Sequence[Place]] = {key: sorted(chain) for key, chain in distinct.items()}
    # An item's own chain has words in the place of zeros.
    with_zeros = {place: chain for chain in view.chains for place in chain} if view.zeros else {}
    everything = [place for chain in view.chains for place in chain]
    # In raw text, too, a system may choose any earlier mention. Only its choice means anything.
    complete = entry.complete or raw
    shared = Mentions(view, everything) if complete else None
    judges = []
    for example in entry.examples:
        question, gold = example
        chain = with_zeros.get(_anaphor(example)) or ordered[id(gold.chain)]
        mentions = shared or Mentions(
            view, (question.anaphor, *gold.chain, *gold.rivals), gold.names
        )
        judges.append(Judge(example, chain, mentions, complete))
    return judges
