"""The scores that GAP and WinoBias are known by, for any data that has their slices."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from corefbench.data.annotation import Example
from corefbench.data.prediction import Prediction
from corefbench.data.verdict import Verdict
from corefbench.metrics import f1_scores
from corefbench.scoring.clusters import Scored


def official_scores(
    labels: set[str],
    examples: Sequence[Example],
    verdicts: Sequence[Verdict],
    predictions: Sequence[Prediction],
) -> Scored:
    scored = {}
    if "GAP answer" in labels:
        # The two answers of the rows of an answer file that were only half readable.
        halves = {index: p.choices for index, p in enumerate(predictions) if p.choices}
        scored["gap"] = _gap(examples, verdicts, halves)
    if {"stereotype", "type"} <= labels:
        scored["winobias"] = _winobias(examples, verdicts)
    return scored


def _gap(
    examples: Sequence[Example], verdicts: Sequence[Verdict], halves: Mapping[int, Any]
) -> dict[str, float]:
    """Both pairs of every item go in one table. No answer is a false negative, even for FALSE."""
    tables: dict[str, Counter[str]] = {"": Counter(), "masculine": Counter(), "feminine": Counter()}
    for index, ((_, gold), verdict) in enumerate(zip(examples, verdicts, strict=True)):
        right = gold.slices["GAP answer"]
        counts: Counter[str] = Counter()
        if verdict.outcome == "failed":
            for name, said in zip("AB", halves.get(index, (None, None)), strict=True):
                if said:
                    counts["tp" if name == right else "fp"] += 1
                elif said is None or name == right:
                    counts["fn"] += 1
        else:
            counts["fp"] = verdict.rivals
            if right != "neither":
                counts["tp" if verdict.outcome in ("correct", "merged") else "fn"] += 1
        for gender in {"", gold.slices.get("GAP gender", "")} & tables.keys():
            tables[gender] += counts
    overall, masculine, feminine = (
        f1_scores(c["tp"], c["tp"] + c["fn"], c["tp"] + c["fp"]) for c in tables.values()
    )
    m, f = masculine["f1"], feminine["f1"]
    # The official scorer prints a dash for the bias where either F1 is 0. NaN becomes null.
    bias = f / m if m and f else float("nan")
    return overall | {"masculine_f1": m, "feminine_f1": f, "bias": bias}


def _winobias(examples: Sequence[Example], verdicts: Sequence[Verdict]) -> dict[str, float]:
    total: Counter[str] = Counter()
    right: Counter[str] = Counter()
    for (_, gold), verdict in zip(examples, verdicts, strict=True):
        group = f"type{gold.slices['type']}_{gold.slices['stereotype']}"
        total[group] += 1
        right[group] += verdict.outcome == "correct"
    scores: dict[str, float] = {}
    for kind in ("type1", "type2"):
        pro, anti = (
            100 * right[group] / total[group] if total[group] else float("nan")
            for group in (f"{kind}_pro", f"{kind}_anti")
        )
        scores |= {f"{kind}_pro": pro, f"{kind}_anti": anti, f"{kind}_gap": pro - anti}
    return scores
