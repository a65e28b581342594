"""The sentences that open the report: who leads where, how surely, and who leans short."""

from collections.abc import Iterator

from corefbench.reporting.blocks import listed
from corefbench.scoring.ranking import Ranking
from corefbench.scoring.scores import Scores


def macro_finding(scores: Scores) -> str | None:
    if not scores.macro or not scores.macro.ranking.samples:
        return None
    standing = _standing(scores.macro.ranking, "")
    return f"By CoNLL F1, macro-averaged over {len(scores.macro.corpora)} corpora, {standing}"


def findings(scores: Scores) -> Iterator[str]:
    for items in scores.datasets:
        accuracy, conll = scores.ranking(items), scores.ranking(items, "conll")
        if conll.samples and not accuracy.samples:
            yield f"On {items.name} by CoNLL F1, {_standing(conll, '')}"
        elif conll.samples:
            yield (
                f"On {items.name} by CoNLL F1, {_standing(conll, '')} "
                f"By accuracy, {_standing(accuracy, '%')}"
            )
        elif accuracy.samples:
            yield f"On {items.name}, {_standing(accuracy, '%')}"
    if any(items.judges and scores.scored(items) for items in scores.datasets):
        yield _leaning(scores)


def _standing(ranking: Ranking, unit: str) -> str:
    if ranking.baseline and ranking.samples.keys() != {ranking.baseline} and ranking.testable:
        return _against_baseline(ranking, unit)
    best, *level = ranking.top
    means = {name: sample.mean for name, sample in ranking.samples.items()}
    score = f"{means[best]:.1f}{unit}"
    behind = [name for name in ranking.order if name not in ranking.top]
    if not behind and not level:
        return f"{best} scores {score}."
    if not ranking.testable:
        return f"{best} has the highest score, {score}, but one text allows no test."
    margin = ""
    if behind:
        gap = means[best] - means[behind[0]]
        margin = f"{gap:.{1 if gap >= 0.1 else 2}f} points above {behind[0]}"
    if not level:
        return f"{best} leads with {score}, a significant {margin}."
    rest = f" {best} is a significant {margin}." if behind else ""
    return f"{best} has {score} and cannot be told from {listed(level)}.{rest}"


def _against_baseline(ranking: Ranking, unit: str) -> str:
    best = ranking.order[0]
    highest = f"{best} has the highest score, {ranking.samples[best].mean:.1f}{unit}"
    if not ranking.comparisons:
        return f"{highest}, but the baseline {ranking.baseline} has none to test against."
    groups: dict[str, list[str]] = {"above": [], "below": [], "": []}
    for test in sorted(ranking.comparisons, key=lambda test: -test.difference):
        side = "above" if test.difference > 0 else "below"
        groups[side if test.significant else ""].append(f"{test.a} ({test.difference:+z.1f})")
    sentences = [f"{highest}."]
    for side, systems in groups.items():
        if systems:
            verb = "are" if systems[1:] else "is"
            relation = f"{verb} significantly {side}" if side else "cannot be told from"
            sentences.append(f"{listed(systems)} {relation} {ranking.baseline}.")
    return " ".join(sentences)


def _leaning(scores: Scores) -> str:
    where: dict[str, list[str]] = {}
    for items in scores.datasets:
        for system, lean in scores.leans(items).items():
            if lean.significant and lean.difference > 0:
                where.setdefault(system, []).append(items.name)
    if not where:
        return "No system leans significantly toward short distances."
    groups: dict[str, list[str]] = {}
    for system, datasets in where.items():
        everywhere = len(datasets) == len(scores.datasets) > 2
        groups.setdefault("every dataset" if everywhere else listed(datasets), []).append(system)
    parts = [f"{listed(systems)} on {datasets}" for datasets, systems in groups.items()]
    return f"A significant lean toward short distances: {'; '.join(parts)}."
