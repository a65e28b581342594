"""What is wrong with predicted clusters, by kind of error and type of mention.

The kinds follow Kummerfeld and Klein, "Error-Driven Analysis of Challenges in Coreference
Resolution" (2013). docs/reference/errors.md has the rules.
"""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from corefbench.data.annotation import Annotated
from corefbench.data.items import THIRD_PERSON
from corefbench.data.mentions import Place, Zero, is_zero
from corefbench.metrics import without_repeats
from corefbench.metrics.conventions import Scoring
from corefbench.scoring.gold_mentions import KeyDocument, Mentions, Predicted

WRONG_SPAN, SPLIT, MERGED = "wrong span", "split entity", "merged entity"
EXTRA = ("extra mention", "extra entity")
MISSING = ("missing mention", "missing entity")
KINDS = (WRONG_SPAN, *EXTRA, *MISSING, SPLIT, MERGED)
TYPES = ("pronoun", "name", "nominal", "zero")
_PRONOUNS = THIRD_PERSON | frozenset(
    """i me my mine myself we us our ours ourselves you your yours yourself yourselves thou thee
    thy thine ye this that these those there here""".split()  # noqa: SIM905
)
_PLAIN = Scoring()


class Error(NamedTuple):
    kind: str
    type: str
    """Of the mention."""
    place: Place
    """The gold mention, or for an extra mention or entity the system's."""
    given: Place | None = None
    """For a wrong span: the system's mention."""
    scored: bool = True
    """False if the dataset's scoring overlooks it, so that it costs nothing."""


def find_errors(
    entry: Annotated, view: KeyDocument, given: Predicted, scoring: Scoring
) -> list[Error]:
    # Without all its chains, a document gets no cluster score for the settings to act on.
    scoring = scoring if entry.complete else _PLAIN

    def error(kind: str, place: Place, scored: bool = True, given: Place | None = None) -> Error:
        return Error(kind, type_of(view, place), place, given, scored)

    def dropped(side: Iterable[Sequence[Place]]) -> set[Place]:
        return {c[0] for c in side if len(c) == 1} if scoring.singletons == "drop" else set()

    errors = []
    entity = {span: number for number, chain in enumerate(view.chains) for span in chain}
    # Of rivals we know only that they are outside the chain, so they count as one entity.
    known: dict[Place, int] = {span: -1 for _, gold in entry.examples for span in gold.rivals}
    known |= entity
    chains = without_repeats(given.clusters)
    predicted = {span: number for number, chain in enumerate(chains) for span in chain}
    cluster = {span: number for span, number in predicted.items() if span in known}
    dropped_gold, dropped_given = dropped(view.chains), dropped(chains)
    if inexact := sorted(predicted.keys() - known.keys()):
        unfound = Mentions(view, known.keys() - cluster.keys())
        for span in inexact:
            meant = unfound.match(span, given.heads.get(span))
            if meant in known and meant not in cluster:
                cluster[meant] = predicted[span]
                inside = meant[0] <= span[0] and span[1] <= meant[1]
                matches = scoring.match == "head" or (scoring.match == "partial" and inside)
                free = matches or meant in dropped_gold or span in dropped_given
                errors.append(error(WRONG_SPAN, meant, not free, span))
        if entry.complete:
            paired = cluster.keys() & predicted.keys() | {e.given for e in errors if e.given}
            extra = _unpaired(chains, paired, EXTRA)
            errors += [error(kind, span, span not in dropped_given) for span, kind in extra]
    missing = _unpaired(view.chains, cluster, MISSING)
    errors += [error(kind, span, span not in dropped_gold) for span, kind in missing]
    in_chains = cluster.keys() & entity.keys()
    errors += [error(SPLIT, span) for span in _new_parts(in_chains, entity, cluster)]
    errors += [error(MERGED, span) for span in _new_parts(cluster, cluster, known)]
    return errors


def _unpaired(
    chains: Iterable[Sequence[Place]], paired: Container[Place], kinds: tuple[str, str]
) -> Iterator[tuple[Place, str]]:
    """The mentions that the other side lacks. `kinds` is `EXTRA` or `MISSING`."""
    mention, entity = kinds
    for chain in chains:
        left = [member for member in chain if member not in paired]
        for member in left:
            yield member, entity if len(left) == len(chain) else mention


def _new_parts(
    spans: Iterable[Place], whole: Mapping[Place, int], part: Mapping[Place, int]
) -> Iterator[Place]:
    """The first mention of each part of a whole, apart from its first part."""
    first_part: dict[int, int] = {}
    seen = set()
    for span in sorted(spans):
        outer, inner = both = whole[span], part[span]
        if first_part.setdefault(outer, inner) != inner and both not in seen:
            seen.add(both)
            yield span


def type_of(view: KeyDocument, place: Place) -> str:
    if is_zero(place):
        return "zero"
    head, alone = view.head(place), place[1] - place[0] == 1
    if view.tags:
        tag = "" if isinstance(head, Zero) else view.tags[head]
        pronoun, name = tag in ("PRON", "DET"), tag == "PROPN"
    else:
        word = view.document.tokens[int(head)]
        pronoun, name = word.lower() in _PRONOUNS, word[:1].isupper()
    if pronoun and alone:
        return "pronoun"
    return "name" if name else "nominal"
