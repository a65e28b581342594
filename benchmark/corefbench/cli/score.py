"""`corefbench score`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

import corefbench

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
    singletons: Annotated[
        Literal["keep", "drop"], Option(help="Chains of one mention, on both sides.")
    ] = "keep",
    match: Annotated[
        Literal["exact", "head", "partial"], Option(help="When two mentions are the same.")
    ] = "exact",
    zeros: Annotated[
        Literal["dependency", "position"], Option(help="How CoNLL-U's zero mentions are paired.")
    ] = "dependency",
    json: Annotated[bool, Option("--json", help="Print one object, unrounded.")] = False,
) -> None:
    """Score a response against a key with the standard cluster metrics."""
    scores = corefbench.score(key, response, singletons, match, zeros)
    if json:
        import orjson

        print(orjson.dumps(scores, option=orjson.OPT_INDENT_2).decode())
        return
    print(f"{'':8}{'recall':>11}{'precision':>11}{'F1':>11}")
    for metric, name in _NAMES.items():
        values = (scores[metric].get(part) for part in ("recall", "precision", "f1"))
        print(f"{name:8}" + "".join(" " * 11 if v is None else f"{v:11.2f}" for v in values))
    print(scores["signature"])
