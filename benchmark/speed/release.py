"""Measure whole commands beside an earlier release, and check that the scores are the same.

    python benchmark/speed/release.py CHECKOUT [main] [real] [score] [--rounds N] [--corefud FOLDER]

CHECKOUT is a checkout of the release in which `make install` was run. `main` gives two rows: from
an empty store, and again. The two versions take turns, and each cell has the median of its rounds.
The exit status is 1 if a score differs.
"""

import argparse
import json
import math
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

from meter import Usage, command, new_cache

MAIN = ("--systems", "memn2n,cort-like")
REAL = (
    *("--systems", "cort-like,cort-like-pre", "--datasets", "litbank,gum"),
    *("--train-on", "litbank", "--seeds", "2"),
)
CRAC = ("--singletons", "drop", "--match", "head")
SCORE_REPEATS = 3
"""`score` takes about a second, so its quickest run in a round counts."""
TINY = {"sentences": [["Mary", "met", "John"], ["She", "left"]], "clusters": [[[0, 0], [3, 3]]]}


@dataclass(frozen=True)
class Measured:
    usage: Usage
    scores: dict[str, float]


Row = tuple[str, Measured]


def run(python: Path, cache: Path, *flags: object) -> Measured:
    usage = command("run", *flags, "--out", cache / "out", cache=cache, python=python)
    scores = {}
    for result in json.loads((cache / "out/results.json").read_text("utf-8"))["results"]:
        kept = {"accuracy": (result["accuracy"] or {}).get("per_seed"), **result["metrics"]}
        scores |= numbers(kept, f"{result['system']} {result['dataset']}")
    return Measured(usage, scores)


def numbers(value: Any, name: str) -> dict[str, float]:
    """Those in nested JSON values, by their paths."""
    if isinstance(value, dict | list):
        parts = value.items() if isinstance(value, dict) else enumerate(value)
        return {k: v for key, part in parts for k, v in numbers(part, f"{name} {key}").items()}
    return {name: value} if isinstance(value, int | float) else {}


def warm_up(python: Path, root: Path, systems: str, *corpora: str) -> None:
    """Download and compile, so that no row pays for that."""
    cache = new_cache(root)
    tiny = cache / "tiny.jsonl"
    tiny.write_text(json.dumps(TINY))
    run(python, cache, "--systems", systems, "--datasets", tiny, "--train-on", tiny, "--seeds", 1)
    for corpus in corpora:
        command("export", corpus, "--format", "jsonl", "--limit", 1, cache=cache, python=python)


def main_job(python: Path, root: Path, arguments: argparse.Namespace) -> Iterator[Row]:
    warm_up(python, root, MAIN[1])
    cache = new_cache(root)
    yield "The main job, from an empty store", run(python, cache, *MAIN)
    yield "The main job again", run(python, cache, *MAIN)


def real_text(python: Path, root: Path, arguments: argparse.Namespace) -> Iterator[Row]:
    warm_up(python, root, REAL[1], "litbank", "gum")
    yield "Two systems on LitBank and GUM", run(python, new_cache(root), *REAL)


def score(python: Path, root: Path, arguments: argparse.Namespace) -> Iterator[Row]:
    """Each file is its own response, so both sides have heads and zeros to read and match."""
    files = sorted(arguments.corefud.rglob("*.conllu"))
    if not files:
        sys.exit(f"{arguments.corefud} has no .conllu file; name CorefUD's folder with --corefud")
    best, scores = [], {}
    for file in files:
        flags = "score", file, file, *CRAC, "--json"
        tries = [command(*flags, python=python) for _ in range(SCORE_REPEATS)]
        best.append(min(tries, key=lambda usage: usage.seconds))
        scores |= numbers(json.loads(best[-1].output), file.name)
    wall, seconds = sum(usage.wall for usage in best), sum(usage.seconds for usage in best)
    total = Usage("", wall, seconds, max(usage.megabytes for usage in best))
    yield "`score` on CorefUD, CRAC setting", Measured(total, scores)


def differences(before: Measured, now: Measured) -> list[str]:
    """A later release may have more scores, but none may be missing or changed."""
    assert before.scores
    return [
        f"{name}: {value} in the release, now {now.scores.get(name)}"
        for name, value in before.scores.items()
        if not math.isclose(value, now.scores.get(name, math.nan), abs_tol=1e-9)
    ]


def middle(rounds: Sequence[Measured]) -> Usage:
    figures = ((m.usage.wall, m.usage.seconds, m.usage.megabytes) for m in rounds)
    return Usage("", *map(median, zip(*figures, strict=True)))


def table_row(label: str, a: Usage, b: Usage, differ: bool) -> str:
    cells = [
        label,
        f"{a.wall:.1f} → {b.wall:.1f} ({a.wall / b.wall:.1f}×)",
        f"{a.seconds:.1f} → {b.seconds:.1f} ({a.seconds / b.seconds:.1f}×)",
        f"{a.megabytes:.0f} → {b.megabytes:.0f}",
        "differ" if differ else "same",
    ]
    return f"| {' | '.join(cells)} |"


def main() -> int:
    parts = {"main": main_job, "real": real_text, "score": score}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(parts)}; by default all")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--corefud", type=Path, default=Path("../shared/data/corefud"))
    arguments = parser.parse_args()
    if strange := set(arguments.parts) - parts.keys():
        parser.error(f"there is no part {min(strange)}")
    pythons = arguments.checkout.absolute() / ".venv/bin/python", Path(sys.executable)
    print("| Work | Wall seconds | CPU seconds | MB | Scores |\n|---|--:|--:|--:|---|")
    found = []
    with tempfile.TemporaryDirectory() as scratch:
        for name in arguments.parts or parts:
            rows: dict[str, dict[Path, list[Measured]]] = defaultdict(lambda: defaultdict(list))
            for python in pythons * arguments.rounds:
                for label, measured in parts[name](python, Path(scratch), arguments):
                    rows[label][python].append(measured)
            for label, sides in rows.items():
                before, now = sides.values()
                wrong = [
                    line for pair in zip(before, now, strict=True) for line in differences(*pair)
                ]
                print(table_row(label, middle(before), middle(now), bool(wrong)), flush=True)
                found += wrong
    for line in found:
        print(line, file=sys.stderr)
    return int(bool(found))


if __name__ == "__main__":
    sys.exit(main())
