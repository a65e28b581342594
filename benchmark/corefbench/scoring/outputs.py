"""Judge what one system gave on one dataset, seed by seed."""

from collections import Counter
from collections.abc import Iterable

from corefbench.data.prediction import Output
from corefbench.scoring.attention import Attention, credits_of
from corefbench.scoring.cell import Cell
from corefbench.scoring.clusters import ClusterScores
from corefbench.scoring.diagnosis import Diagnosis
from corefbench.scoring.items import Items, Judged
from corefbench.scoring.trace import Trace
from corefbench.store.record import JobRecord, SystemRecord


def judge_outputs(
    system: SystemRecord, items: Items, jobs: list[JobRecord], outputs: Iterable[Output]
) -> Cell:
    """`outputs` has one for each job, and is read only if every job finished."""
    cell = Cell(system, items, jobs)
    if cell.problem:
        return cell
    split = items.split
    credits, chained, located = [], [], []
    alignment: Counter[str] = Counter()
    errors: Counter[tuple[str, str]] = Counter()
    seen: dict[tuple[int, bytes], Judged] = {}
    for output in outputs:
        predictions = output.predictions
        cell.first_seed = cell.first_seed or predictions
        judged: list[Judged] = []
        if output.per == "question":
            verdicts = [j.verdict(p) for j, p in zip(items.judges, predictions, strict=True)]
            cell.anchored.append(items.anchors.of_answers(predictions, verdicts))
            credits.append(credits_of(items.judges, predictions))
        else:
            judged = list(items.judge_documents(predictions, seen))
            verdicts = [verdict for document in judged for verdict in document.verdicts]
            errors.update([(e.kind, e.type) for document in judged for e in document.errors])
            cell.anchored.append([hit for document in judged for hit in document.anchored])
            chained.append(predictions)
            located.append((predictions, [document.errors for document in judged]))
        cell.verdicts.append(verdicts)
        if not system.aside:
            cell.traces.append(Trace.of(items, predictions, judged))
        cell.choices.append({i: p.choices for i, p in enumerate(predictions) if p.choices})
        cell.spending.add([usage for p in predictions for usage in p.usage])
        cell.failures.update([p.error for p in predictions if p.error is not None])
        replies = [p.raw for p in predictions]
        cell.replies.append(replies if any(replies) else [])
        alignment["widened"] += sum([p.widened for p in predictions])
        alignment["unaligned"] += sum([p.unaligned for p in predictions])
    cell.alignment = {count: n / len(jobs) for count, n in alignment.items()}
    cell.attention = Attention.of(items.judges, credits)
    if chained:
        cell.errors = {error: count / len(chained) for error, count in errors.items()}
    if chained and split.complete:
        cell.clusters = ClusterScores.of(
            split.entries, items.keys, items.works, chained, items.scoring
        )
        cell.metrics |= cell.clusters.summary
        if not system.aside:
            cell.diagnosis = Diagnosis.of(items.keys, items.views, located, items.scoring)
    return cell
