"""Simulate judge.html with gold as the judge, and count how often the report's intervals hold.

    corefbench run --systems span-ranker-pre,cort-like-pre --datasets litbank,gum --out RUN
    python benchmark/judging.py RUN

The systems' outputs are read from that run, and its annotation is hidden from all but the judge.
Each draw shuffles the pronouns with another seed, answers the page's first questions, and takes
the report's estimate. The truth is the accuracy over all the pronouns that gold can tell.
"""

import argparse
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from statistics import fmean

from tabulate import tabulate

from corefbench.data.annotation import Split
from corefbench.data.documents import Span
from corefbench.data.items import THIRD_PERSON, with_pronouns
from corefbench.scoring.answer_key import Items
from corefbench.scoring.estimate import Estimate, Opinion, estimate, strata_from
from corefbench.scoring.gold_mentions import KeyDocument, Mentions
from corefbench.scoring.outputs import judge_outputs
from corefbench.scoring.pronouns import Pronoun, asking_order, pronouns_of, shuffled
from corefbench.store.folder import read_run
from corefbench.store.judgements import Judgement, Phrase
from corefbench.store.record import Run

SIZES = (50, 100, 200)
Judge = Callable[[Pronoun], Judgement]


@dataclass(frozen=True)
class Outcome:
    """Over all draws, in percent."""

    gap: float
    """The true difference between the first two systems."""
    bias: float
    """The mean error of its estimate."""
    half_width: float
    gap_covered: float
    accuracy_covered: float
    """For the system whose interval holds least often."""
    significant: float


def gold_judge(split: Split, unmarked: str) -> Judge:
    """`unmarked` is its verdict on a pronoun that is in no chain, or alone in one."""
    keys = {}
    for entry in split.entries:
        entity = {span: number for number, chain in enumerate(entry.chains) for span in chain}
        keys[entry.document.id] = entity, entry.chains, Mentions(KeyDocument(entry), entity)

    def judge(pronoun: Pronoun) -> Judgement:
        entity, chains, mentions = keys[pronoun.document.id]

        def entity_of(phrase: Phrase) -> int | None:
            span = pronoun.document.span_at(phrase.start, phrase.end)
            return span and entity.get(Span._make(mentions.match(span)))

        own = entity_of(pronoun.word)
        if own is None or len(chains[own]) == 1:
            return judgement(pronoun, unmarked)
        return judgement(pronoun, "something", [c for c in pronoun.choices if entity_of(c) == own])

    return judge


def judgement(pronoun: Pronoun, verdict: str, right: Sequence[Phrase] = ()) -> Judgement:
    wrong = [choice for choice in pronoun.choices if choice not in right]
    line = {"document": pronoun.document.id, "sha256": pronoun.sha256, "pronoun": pronoun.word}
    line |= {"verdict": verdict, "right": right, "wrong": wrong}
    return Judgement.model_validate(line | {"judge": "gold", "time": datetime.now(UTC)})


def raw_pronouns(run: Run, dataset: str) -> list[Pronoun]:
    """As a run on the bare texts would have them. It needs systems that read whole documents."""
    record = next(record for record in run.record.datasets if record.name == dataset)
    bare = Split(tuple(with_pronouns(d, THIRD_PERSON) for d in run.tests[dataset].documents))
    items = Items(record, bare, run.record.scoring_of(dataset))
    cells = []
    for system in run.record.systems:
        jobs = [j for j in run.record.jobs if (j.system, j.dataset) == (system.name, dataset)][:1]
        if not system.aside:
            cells.append(judge_outputs(system, items, jobs, map(run.output, jobs)))
    return pronouns_of(items, cells)


def _opinion(judge: Judge, pronoun: Pronoun) -> Opinion:
    opinion = Opinion()
    opinion.add(judge(pronoun))
    return opinion


def cases(pronouns: Sequence[Pronoun], judge: Judge) -> Iterator[tuple[str, list[Pronoun], int]]:
    """Systems made of the run's first two. Each case has a name, and `simulate`'s `earlier`."""
    chance = random.Random(0)

    def dealt(sources: Callable[[Pronoun], Sequence[int]]) -> list[Pronoun]:
        return [replace(p, answers=tuple(p.answers[i] for i in sources(p))) for p in pronouns]

    yield "far apart", dealt(lambda p: (0, 1)), 0
    yield "close", dealt(lambda p: (1, 0) if chance.random() < 0.43 else (0, 1)), 0
    yield "nearly the same", dealt(lambda p: (0, chance.random() < 0.15)), 0
    # Where just one is right, they take turns at having that answer. An odd one goes to both.
    right = {p: [*map(_opinion(judge, p).of, p.answers[:2])] for p in pronouns}
    decisive = [(p, marks.index(True)) for p, marks in right.items() if sum(marks) == 1]
    turns = {p: (by, 1 - by) if n % 2 else (1 - by, by) for n, (p, by) in enumerate(decisive)}
    if len(decisive) % 2:
        turns[decisive[-1][0]] = (0, 0)
    yield "equal", dealt(lambda p: turns.get(p, (0, 1))), 0
    yield "identical", dealt(lambda p: (0, 0)), 0
    yield "one added", dealt(lambda p: (1, 0, chance.random() < 0.3)), 100


def simulate(
    pronouns: Sequence[Pronoun], judge: Judge, draws: int, earlier: int = 0
) -> dict[int, Outcome]:
    """By the number of judgements. `earlier` more were made before the first system was added."""
    systems = [str(index) for index in range(len(pronouns[0].answers))]
    full = {pronoun: _opinion(judge, pronoun) for pronoun in pronouns}
    before = {p.key: replace(p, answers=p.answers[1:]) for p in pronouns} if earlier else {}
    first = {key: _opinion(judge, pronoun) for key, pronoun in before.items()}
    told = [[o.of(answer) for answer in p.answers] for p, o in full.items() if o.sure]
    truth = [100 * fmean(map(bool, column)) for column in zip(*told, strict=True)]
    found: dict[int, list[Estimate]] = {size: [] for size in SIZES}
    for seed in range(draws):
        order = shuffled(pronouns, seed)
        asked = asking_order([before[p.key] for p in order])[:earlier] if earlier else []
        opinions = {p.key: {"gold": first[p.key]} for p in asked}
        questions = [
            pronoun
            for pronoun in asking_order(order)
            if pronoun.key not in opinions or not first[pronoun.key].covers(pronoun)
        ]
        for size in SIZES:
            opinions |= {p.key: {"gold": full[p]} for p in questions[:size]}
            result = estimate(systems, order, strata_from(order, opinions))
            assert result
            found[size].append(result)
    return {size: _outcome(estimates, truth) for size, estimates in found.items()}


def _outcome(estimates: Sequence[Estimate], truth: Sequence[float]) -> Outcome:
    tests = [next(t for t in e.comparisons if {t.a, t.b} == {"0", "1"}) for e in estimates]
    tests = [test if test.a == "0" else test.turned() for test in tests]
    bounds, gap = [test.interval for test in tests if test.interval], truth[0] - truth[1]
    scores = [[e.accuracy[str(index)] for e in estimates] for index in range(len(truth))]
    return Outcome(
        gap,
        fmean(test.difference for test in tests) - gap,
        fmean((high - low) / 2 for low, high in bounds),
        100 * fmean(low <= gap <= high for low, high in bounds),
        100
        * min(
            fmean(s.low <= t <= s.high for s in own) for own, t in zip(scores, truth, strict=True)
        ),
        100 * fmean(test.significant for test in tests),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("run", type=Path, help="a run's folder, with two systems")
    parser.add_argument("--draws", type=int, default=1000)
    arguments = parser.parse_args()
    run, rows = read_run(arguments.run), []
    for dataset, split in run.tests.items():
        # LitBank marks only some kinds of entity, so it cannot tell what an unmarked "it" is.
        judge = gold_judge(split, "cannot tell" if dataset == "litbank" else "nothing")
        pronouns = raw_pronouns(run, dataset)
        print(f"{dataset}: {len(pronouns):,} pronouns in {len(split.entries)} documents")
        for name, case, earlier in cases(pronouns, judge):
            for size, outcome in simulate(case, judge, arguments.draws, earlier).items():
                rows.append([dataset, name, size, *vars(outcome).values()])
    header = ["Corpus", "Systems", "Judged", "Gap", "Bias", "±", "Gap held", "Accuracy held"]
    print(tabulate(rows, [*header, "Significant"], "pipe", floatfmt=".1f"))


if __name__ == "__main__":
    main()
