"""Single-chain accuracy: judge one prediction against one item. docs/metric.md has the rules."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from corefbench.data.annotation import Annotated, Example
from corefbench.data.documents import Document, Span
from corefbench.data.heads import head_of
from corefbench.data.prediction import Prediction
from corefbench.data.verdict import CATAPHORA, NO_DISTANCE, Outcome, Verdict


class Mentions:
    """Gold mentions, and which of them a predicted span stands for."""

    def __init__(self, tokens: Sequence[str], spans: Iterable[Span]) -> None:
        self._tokens = tokens
        self.heads = {span: head_of(tokens, span) for span in spans}
        self._by_head: dict[int, list[Span]] = defaultdict(list)
        for span, head in self.heads.items():
            self._by_head[head].append(span)

    def match(self, predicted: Sequence[int]) -> Span:
        """The gold mention with this span, or the closest with its head, or else the span."""
        span = Span(*predicted)
        if span in self.heads:
            return span
        return min(
            self._by_head.get(head_of(self._tokens, span), ()),
            key=lambda gold: (abs(gold.start - span.start) + abs(gold.end - span.end), gold),
            default=span,
        )

    def group(self, clusters: Iterable[Iterable[Sequence[int]]]) -> dict[Span, set[Span]]:
        """Each mention's cluster. One that is put in several clusters gets them all."""
        found: dict[Span, set[Span]] = {}
        for cluster in clusters:
            members = {self.match(span) for span in cluster}
            for member in members:
                found[member] = found[member] | members if member in found else members
        return found


class Judge:
    """Judges the predictions for one item."""

    def __init__(self, example: Example, mentions: Mentions, complete: bool) -> None:
        self.example = example
        self.mentions = mentions
        self._complete = complete
        self._document: Document = example.question.document
        self._anaphor = example.question.anaphor
        self._antecedents = set(example.gold.chain) - {self._anaphor}
        self.antecedent = self._nearest(self._antecedents)
        self.distance = self._distance(self.antecedent)
        self._answers: dict[str, Verdict] = {}

    def verdict(
        self, prediction: Prediction, clusters: Mapping[Span, set[Span]] | None = None
    ) -> Verdict:
        """`clusters` may hold the prediction's clusters, grouped once for a whole document."""
        if prediction.error is not None:
            return Verdict("failed", said=prediction.error)
        if (answer := prediction.answer) is not None:
            if answer not in self._answers:
                self._answers[answer] = self._judge_answer(answer)
            return self._answers[answer]
        if prediction.antecedent is not None:
            return self._judge({self.mentions.match(prediction.antecedent)})
        if clusters is None:
            clusters = self.mentions.group(prediction.clusters or ())
        return self._judge(clusters.get(self._anaphor, set()))

    def attention_credit(self, hops: Sequence[Sequence[float]]) -> tuple[float, float, float]:
        """Whether the antecedent's sentence has the highest weight.

        In any hop and in the last, with a tie shared out; and in any hop, with a tie going to the
        earliest sentence, as argmax has it.
        """
        best = last = earliest = 0.0
        if self.antecedent is not None:
            sentence = self._document.sentence_of(self.antecedent.start)
            for weights in hops:
                top = max(weights)
                last = 1 / weights.count(top) if weights[sentence] == top else 0.0
                best = max(best, last)
                earliest = earliest or float(weights.index(top) == sentence)
        return best, last, earliest

    def _judge(self, cluster: set[Span]) -> Verdict:
        others = cluster - {self._anaphor}
        if self._complete:
            choice = self._nearest(others)
            if choice is None:
                return Verdict("none")
            right = choice in self._antecedents and choice < self._anaphor
            return Verdict("correct" if right else "wrong", self._distance(choice), choice)

        # Gold distance is measured to annotated mentions, so predicted distance is too.
        annotated = others & self.mentions.heads.keys()
        choice = self._nearest(annotated or others)
        right = not annotated.isdisjoint(self._antecedents)
        rival = len(annotated - self._antecedents)
        outcome: Outcome
        if right:
            outcome = "merged" if rival else "correct"
        elif not self._antecedents and not rival:
            return Verdict("correct")
        else:
            outcome = "wrong" if others else "none"
        return Verdict(outcome, self._distance(choice), choice, rivals=rival)

    def _judge_answer(self, answer: str) -> Verdict:
        words = answer.casefold().split()
        if not words:
            return self._judge(set())
        word = words[head_of(answer.split(), (0, len(words)))]
        tokens = self._document.tokens
        named = {s for s, head in self.mentions.heads.items() if tokens[head].casefold() == word}
        named.discard(self._anaphor)
        if words[1:]:
            text_of = self._document.text_of
            named = {s for s in named if text_of(s).casefold().split() == words} or named
        if not named:
            named = {Span(i, i + 1) for i, token in enumerate(tokens) if token.casefold() == word}
        choice = self._nearest(named - {self._anaphor})
        if choice is None and self._antecedents:
            return Verdict("wrong", said=answer)
        return self._judge({choice} if choice else set())._replace(said=answer)

    def _nearest(self, spans: set[Span]) -> Span | None:
        """The nearest earlier mention, or failing that the nearest later one."""
        earlier = [span for span in spans if span < self._anaphor]
        return max(earlier) if earlier else min(spans, default=None)

    def _distance(self, mention: Span | None) -> int:
        if mention is None:
            return NO_DISTANCE
        if mention > self._anaphor:
            return CATAPHORA
        sentence_of = self._document.sentence_of
        return sentence_of(self._anaphor.start) - sentence_of(mention.start)


def judges_of(entry: Annotated) -> list[Judge]:
    tokens = entry.document.tokens
    if entry.complete:
        shared = Mentions(tokens, (span for chain in entry.chains for span in chain))
        return [Judge(example, shared, complete=True) for example in entry.examples]
    return [
        Judge(e, Mentions(tokens, (e.question.anaphor, *e.gold.chain, *e.gold.rivals)), False)
        for e in entry.examples
    ]
