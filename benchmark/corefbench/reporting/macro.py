"""Systems by corpora, with the macro-average and its tests."""

from collections.abc import Iterator

from corefbench.reporting.blocks import Inline, Table, interval_text, listed
from corefbench.reporting.comparisons import bold_means, comparisons_table, ranked_text
from corefbench.scoring.macro import Macro
from corefbench.scoring.scores import Scores

FEW_TESTS = 15
"""More would push the rest of the result off the first screen."""


def leading_tables(scores: Scores) -> Iterator[Table]:
    if macro := scores.macro:
        yield _by_corpus(scores, macro)
        if 0 < len(macro.ranking.comparisons) <= FEW_TESTS:
            yield _tests(macro)


def later_tables(scores: Scores) -> Iterator[Table]:
    if scores.macro and len(scores.macro.ranking.comparisons) > FEW_TESTS:
        yield _tests(scores.macro)


def caveats(macro: Macro) -> Iterator[str]:
    groups: dict[str, list[str]] = {}
    for system, reason in macro.lacking.items():
        groups.setdefault(reason, []).append(system)
    for reason, systems in groups.items():
        yield f"No macro-average for {listed(systems)}: {reason}."
    seeds = {system: len(sample.values) for system, sample in macro.ranking.samples.items()}
    single = [system for system, count in seeds.items() if count == 1]
    if single and len(single) < len(seeds):
        yield (
            f"With one seed of {listed(single)}, a test is against that one output, and cannot "
            "tell whether another seed of it would do better."
        )
    if few := [system for system, count in seeds.items() if count == 2]:
        yield f"Two seeds of {listed(few)} say little of how seeds vary; use three or more."


def _by_corpus(scores: Scores, macro: Macro) -> Table:
    rows: list[list[Inline]] = []
    for system in scores.systems:
        sample = macro.ranking.samples.get(system.name)
        if sample or system.name in macro.lacking:
            seeds = max(len(scores.cells[system.name, name].jobs) for name in macro.names)
            rows.append(
                [
                    system.name,
                    *(ranked_text(scores.ranking(i, "conll"), system.name) for i in macro.corpora),
                    ranked_text(macro.ranking, system.name),
                    interval_text(sample) if sample else "–",
                    str(seeds),
                ]
            )
    mentions = "gold" if macro.corpora[0].record.gold_mentions else "predicted"
    return Table(
        "macro",
        f"CoNLL F1 by corpus: {mentions} mentions, {scores.run.scoring}, mean ± sd over seeds. "
        f"In the macro-average each corpus counts the same. {bold_means(macro.ranking.baseline)}",
        ["System", *macro.names, "Macro-average", "95% interval", "Seeds"],
        rows,
    )


def _tests(macro: Macro) -> Table:
    return comparisons_table("macro-tests-conll", "The macro-average", macro.ranking.comparisons)
