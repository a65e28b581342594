"""What is wrong with predicted clusters, by kind of error and type of mention.

The kinds follow Kummerfeld and Klein, "Error-Driven Analysis of Challenges in Coreference
Resolution" (2013). docs/metric.md has the rules.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from corefbench.data.annotation import Annotated
from corefbench.data.documents import Span
from corefbench.data.heads import head_of
from corefbench.data.items import THIRD_PERSON
from corefbench.scoring.judging import Mentions

KINDS = ("missing mention", "extra mention", "wrong span", "split entity", "merged entity")
TYPES = ("pronoun", "name", "nominal")
_PRONOUNS = THIRD_PERSON | frozenset(
    """i me my mine myself we us our ours ourselves you your yours yourself yourselves thou thee
    thy thine ye this that these those there here""".split()  # noqa: SIM905
)


def find_errors(entry: Annotated, chains: Sequence[Sequence[Span]]) -> list[tuple[str, str]]:
    """The kind of each error, and the type of its mention."""
    tokens = entry.document.tokens
    return [(kind, _type_of(tokens, span)) for kind, span in _errors(entry, chains)]


def _errors(entry: Annotated, chains: Sequence[Sequence[Span]]) -> Iterator[tuple[str, Span]]:
    entity = {span: number for number, chain in enumerate(entry.chains) for span in chain}
    # Of rivals we know only that they are outside the chain, so they count as one entity.
    known = {span: -1 for _, gold in entry.examples for span in gold.rivals} | entity
    predicted = {span: number for number, chain in enumerate(chains) for span in chain}
    cluster = {span: number for span, number in predicted.items() if span in known}
    if inexact := sorted(predicted.keys() - known.keys()):
        unfound = Mentions(entry.document.tokens, known.keys() - cluster.keys())
        for span in inexact:
            meant = unfound.match(span)
            if meant in known and meant not in cluster:
                cluster[meant] = predicted[span]
                yield "wrong span", meant
            elif entry.complete:
                yield "extra mention", span
    yield from (("missing mention", span) for span in entity if span not in cluster)
    in_chains = cluster.keys() & entity.keys()
    yield from (("split entity", span) for span in _new_parts(in_chains, entity, cluster))
    yield from (("merged entity", span) for span in _new_parts(cluster, cluster, known))


def _new_parts(
    spans: Iterable[Span], whole: Mapping[Span, int], part: Mapping[Span, int]
) -> Iterator[Span]:
    """The first mention of each part of a whole, apart from its first part."""
    seen: dict[int, set[int]] = {}
    for span in sorted(spans):
        parts = seen.setdefault(whole[span], {part[span]})
        if part[span] not in parts:
            parts.add(part[span])
            yield span


def _type_of(tokens: Sequence[str], span: Span) -> str:
    if span.end - span.start == 1 and tokens[span.start].lower() in _PRONOUNS:
        return "pronoun"
    return "name" if tokens[head_of(tokens, span)][:1].isupper() else "nominal"
