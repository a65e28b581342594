"""What each release wrote, which every later version must open. Never write those folders again.

format1/ is a run of 274852c, which could not export a model.
"""

import json
import shutil
from pathlib import Path

import pytest

import corefbench

FOLDER = Path(__file__).with_name("format1")
RELEASE = Path(__file__).with_name("release-4ec7317")


def test_it_opens_with_the_same_scores(workspace):
    shutil.copytree(FOLDER, "old")
    written = json.loads((FOLDER / "results.json").read_text())["results"]
    results = corefbench.report("old")
    for old, new in zip(written, results.json["results"], strict=True):
        assert old.keys() - {"errors"} <= new.keys()
        for key in ("system", "dataset", "status", "items", "trained_on"):
            assert new[key] == old[key]
        if old["status"] == "ok":
            assert new["accuracy"]["per_seed"] == pytest.approx(old["accuracy"]["per_seed"])
            assert new["distance"]["predicted"] == old["distance"]["predicted"]
        if old["attention_accuracy"]:
            assert new["attention_accuracy"]["mean"] == old["attention_accuracy"]["mean"]
        if old["metrics"]:
            assert new["metrics"]["muc"] == pytest.approx(old["metrics"]["muc"])
    assert "own.jsonl+gold" in results.report.read_text()
    assert not corefbench.compare(FOLDER, "old").regressed


def scores(results):
    cells = (cell for cell in results["results"] if cell["status"] == "ok")
    return {
        (cell["system"], cell["dataset"], metric, part): value
        for cell in cells
        for metric, parts in {"accuracy": cell["accuracy"], **cell["metrics"]}.items()
        for part, value in parts.items()
        if part in ("mean", "recall", "precision", "f1")
    }


def test_a_run_with_zeros_and_a_half_readable_answer_opens_with_the_same_scores(workspace):
    shutil.copytree(RELEASE / "run", "old")
    written = scores(json.loads((RELEASE / "run/results.json").read_text()))
    assert written["file", "names.tsv", "gap", "f1"] == pytest.approx(80)
    found = scores(corefbench.report("old").json)
    assert {name: found[name] for name in written} == pytest.approx(written)


def test_the_same_files_and_the_exported_model_give_the_same_hashes_and_scores(workspace):
    shutil.copytree(RELEASE, ".", dirs_exist_ok=True)
    spanish = "es_toy-corefud-test.conllu"
    results = corefbench.run(
        systems="model",
        datasets=["test.jsonl", spanish, "names.tsv"],
        predictions={f"file@{spanish}": "response.conllu", "file@names.tsv": "answers.tsv"},
        scoring="conll",
        floors=False,
        quiet=True,
        workers=1,
        out="new",
    )
    written, found = scores(json.loads(Path("run/results.json").read_text())), scores(results.json)
    assert {name: found[name] for name in written} == pytest.approx(written)
    old, new = (json.loads(Path(f, "predictions/run.json").read_text()) for f in ("run", "new"))
    # CoNLL-U data has since gained its source lines, and is paired in spite of its hash.
    for index in (0, 2):
        assert new["datasets"][index]["test_sha256"] == old["datasets"][index]["test_sha256"]
    assert not corefbench.compare("run", "new").regressed
