"""`corefbench score`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import corefbench
from corefbench.cli.options import (
    ClustersKey,
    Match,
    Offsets,
    Scoring,
    Singletons,
    WordColumn,
    Zeros,
    per_file,
)

_NAMES = {
    "mentions": "Mentions",
    "muc": "MUC",
    "bcub": "B-cubed",
    "ceafm": "CEAF-m",
    "ceafe": "CEAF-e",
    "blanc": "BLANC",
    "lea": "LEA",
    "conll": "CoNLL",
}


def score(
    key: Annotated[Path, Argument(help="The gold chains: CoNLL-2012, CoNLL-U or jsonlines.")],
    response: Annotated[Path, Argument(help="A system's chains, in any of those formats.")],
    scoring: Scoring = None,
    singletons: Singletons = None,
    match: Match = None,
    zeros: Zeros = None,
    clusters_key: ClustersKey = None,
    offsets: Offsets = None,
    word_column: WordColumn = None,
    json: Annotated[bool, Option("--json", help="Print one object, unrounded.")] = False,
) -> None:
    """Score a response against a key with the standard cluster metrics."""
    scores = corefbench.score(
        key,
        response,
        singletons,
        match,
        zeros,
        scoring=scoring,
        clusters_key=per_file(clusters_key),
        offsets=per_file(offsets),
        word_column=per_file(word_column),
    )
    if json:
        import orjson

        print(orjson.dumps(scores, option=orjson.OPT_INDENT_2).decode())
        return
    print(f"{'':8}{'recall':>11}{'precision':>11}{'F1':>11}")
    for metric, name in _NAMES.items():
        values = (scores[metric].get(part) for part in ("recall", "precision", "f1"))
        print(f"{name:8}" + "".join(" " * 11 if v is None else f"{v:11.2f}" for v in values))
    print(scores["signature"])
