"""The content of `results.json`. Programs read it, so a key changes only with an upgrade step."""

import math
from dataclasses import asdict
from typing import Any

from corefbench.scoring.answer_key import Items
from corefbench.scoring.caveats import Caveat
from corefbench.scoring.cell import Cell
from corefbench.scoring.claims import check_claims
from corefbench.scoring.error_kinds import KINDS, TYPES
from corefbench.scoring.findings import Findings
from corefbench.scoring.macro_average import Macro
from corefbench.scoring.ranking import Ranking
from corefbench.scoring.scores import Scores
from corefbench.scoring.seed_spread import reached
from corefbench.scoring.statistics import Sample, Spread, interval
from corefbench.store.record import MACRO

FORMAT = 1
"""Of results.json. The run's record has a number of its own."""

_NOT_RESULTS: Any = {
    "jobs": True,
    "format": True,
    "papers": True,
    "data_bibtex": True,
    "systems": {"__all__": {"bibtex"}},
    "measures": {"__all__": {"bibtex", "scores", "samples"}},
    "datasets": {"__all__": {"works", "labels"}},
}


def results_json(scores: Scores, findings: Findings) -> dict[str, Any]:
    rankings = {
        (i.name, m): scores.ranking(i, m) for i in scores.datasets for m in scores.measures(i)
    }
    if scores.macro:
        rankings[MACRO, "conll"] = scores.macro.ranking
    return {
        "format": FORMAT,
        "generator": "corefbench",
        "signature": scores.signature,
        "results": [_result(cell, scores, findings) for cell in scores.cells.values()],
        "macro": _macro(scores.macro) if scores.macro else [],
        "findings": list(map(asdict, findings.rankings)),
        "raw_texts": list(map(asdict, findings.raw_texts)),
        "causes": list(map(asdict, findings.causes)),
        "caveats": list(map(_caveat, findings.caveats)),
        "comparisons": [
            {"dataset": dataset, "measure": measure, **asdict(comparison)}
            for (dataset, measure), ranking in rankings.items()
            for comparison in ranking.comparisons
        ],
        "claims": [
            {
                "paper": paper.name,
                "text": tested.claim.text,
                "verdict": tested.verdict,
                "bound": tested.bound,
                "margins": {dataset: asdict(test) for dataset, test in tested.margins.items()},
            }
            for paper in scores.run.record.papers
            for tested in check_claims(paper, scores)
        ],
        "precision": [part._asdict() for part in reached(scores)],
        "shortcuts": {items.name: _shortcuts(items, scores) for items in scores.datasets},
        "run": scores.run.record.model_dump(mode="json", exclude=_NOT_RESULTS),
    }


def _caveat(caveat: Caveat) -> dict[str, Any]:
    return {
        "kind": caveat.kind.name,
        "system": caveat.system,
        "dataset": caveat.dataset,
        "note": caveat.note,
        "facts": dict(caveat.facts),
        "weight": caveat.kind.weight.name.lower(),
        "could_change_winner": caveat.could_change_winner,
    }


def _shortcuts(items: Items, scores: Scores) -> dict[str, Any]:
    floors = scores.floors(items)
    rankings = {measure: Ranking.of(floors, measure) for measure in scores.measures(items)}
    return {
        "floors_by_measure": {
            measure: {name: _sampled(sample) for name, sample in ranking.samples.items()}
            for measure, ranking in rankings.items()
        },
        "overlap": items.record.overlap,
    }


def _main(cell: Cell, scores: Scores) -> dict[str, Any] | None:
    measure, name = scores.main_measure(cell.items), cell.system.name
    for group in scores.groups(cell.items, measure):
        if name in group.systems:
            test = group.floor_tests.get(name)
            return {
                **_sampled(group.ranking.samples[name]),
                "level_with_best": group.ranking.level_with_best(name),
                "against_floor": asdict(test) if test else None,
            }
    return None


def _macro(macro: Macro) -> list[dict[str, Any]]:
    return [
        {
            "system": system,
            "conll": sample.mean,
            "sd": Spread(sample.values.tolist()).sd,
            "per_seed": sample.values.tolist(),
            "interval": _interval(sample),
            "level_with_best": macro.ranking.level_with_best(system),
            "datasets": macro.names,
            "metrics": macro.metrics[system],
        }
        for system, sample in macro.ranking.samples.items()
    ]


def _result(cell: Cell, scores: Scores, findings: Findings) -> dict[str, Any]:
    items, attention = cell.items, cell.attention
    labels = items.bins.labels
    result: dict[str, Any] = {
        "system": cell.system.name,
        "dataset": items.name,
        "status": cell.status,
        "items": len(items.judges),
        "trained_on": cell.jobs[0].trained_on or cell.system.pretrained_on or None,
        "mentions": "gold" if items.record.gold_mentions else "predicted",
        "candidates": cell.system.candidates,
        "scoring": asdict(items.scoring),
        "main_measure": scores.main_measure(items),
        "main": None,
        "accuracy": None,
        "anchored_accuracy": None,
        "attention_accuracy": _spread(attention.any_hop) if attention else None,
        "last_hop_attention_accuracy": _spread(attention.last_hop) if attention else None,
        "argmax_attention_accuracy": _spread(attention.argmax) if attention else None,
        "distance": None,
        "metrics": {},
        "usage": cell.spending.totals(),
    }
    if cell.problem:
        return result | {"error": cell.problem.error}

    def histogram(counts: Any) -> dict[str, float]:
        return {label: n for label, n in zip(labels, counts.tolist(), strict=True) if n}

    # NaN is not JSON.
    metrics: dict[str, dict[str, Any]] = {
        metric: {name: None if math.isnan(value) else value for name, value in values.items()}
        for metric, values in cell.metrics.items()
    }
    if cell.clusters:
        conll = cell.clusters.conll
        metrics["conll"] |= {"per_seed": conll.values.tolist(), "interval": _interval(conll)}
    result |= {
        "main": _main(cell, scores),
        "caveats": {c.kind.name: c.note for c in findings.caveats_of(cell.system.name, items.name)},
        "metrics": metrics,
        "failed_predictions": cell.failures.total() / len(cell.jobs),
        **_errors(cell),
        "alignment": cell.alignment,
        "seconds": sum(job.seconds for job in cell.jobs),
    }
    if not items.judges:
        level = scores.ranking(items, "conll").level_with_best(cell.system.name)
        return result | {"level_with_best": level, "outcomes": cell.outcomes, "slices": {}}
    predicted = histogram(cell.distance.histogram)
    anchored = int(items.anchors.counted.sum())
    lean = scores.leans(items)[cell.system.name]
    return result | {
        "accuracy": {**_spread(cell.accuracy), "interval": _interval(cell.sample)},
        "anchored_accuracy": _sampled(cell.anchored_sample) if cell.anchored_sample else None,
        "anchored_items": {"counted": anchored, "left_out": len(items.judges) - anchored},
        "level_with_best": scores.ranking(items).level_with_best(cell.system.name),
        "distance": {
            "gold": histogram(items.gold_histogram),
            "predicted": predicted | {"none": predicted.get("none", 0.0)},
            "total_variation": cell.distance.total_variation,
            "lean": {"points": lean.difference, "p": lean.p, "p_adjusted": lean.p_adjusted},
            "accuracy": cell.accuracy_by_distance,
            "pooled_accuracy": {
                label: {"items": int(items.pools[label].sum()), **_sampled(sample)}
                for label, sample in cell.pooled_accuracy.items()
            },
            "matrix": {
                label: histogram(row)
                for label, row in zip(labels, cell.distance.matrix, strict=True)
                if row.any()
            },
        },
        "outcomes": cell.outcomes,
        "slices": {
            label: {value: cell.accuracy_on(members) for value, members in values.items()}
            for label, values in items.slices.items()
        },
    }


def _errors(cell: Cell) -> dict[str, Any]:
    found: dict[str, Any] = dict.fromkeys(["error_kinds", "unscored_errors", "gains", "breakdowns"])
    if cell.errors is not None:
        for key, counts in (("error_kinds", cell.errors), ("unscored_errors", cell.unscored)):
            found[key] = {kind: {t: counts.get((kind, t), 0.0) for t in TYPES} for kind in KINDS}
    if cell.diagnosis and cell.clusters:
        found["gains"] = cell.diagnosis.gains
        found["breakdowns"] = {
            "mention_type": cell.diagnosis.by_type,
            "documents": {
                label: {
                    value: {"documents": len(members), "conll": cell.clusters.conll_on(members)}
                    for value, members in groups.items()
                }
                for label, groups in cell.items.document_groups.items()
            },
        }
    return found


def _interval(sample: Sample) -> list[float] | None:
    bounds = interval(sample)
    return list(bounds) if bounds else None


def _sampled(sample: Sample) -> dict[str, Any]:
    return {**_spread(Spread(sample.values.tolist())), "interval": _interval(sample)}


def _spread(spread: Spread) -> dict[str, Any]:
    return {"mean": spread.mean, "sd": spread.sd, "per_seed": spread.per_seed}
