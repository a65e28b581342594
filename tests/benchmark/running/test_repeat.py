"""A repeated run makes no training data and scores nothing, and its files are as if it had."""

import json
import pickle
import sys
from pathlib import Path

import pytest

import corefbench
from corefbench import api
from corefbench.plugins.registry import MEASURES, Registry
from corefbench.store import derived
from corefbench_datasets import stories as built_in

NAME = "a <b> & *c*"


@pytest.fixture
def scorings(monkeypatch):
    calls, score_run = [], api.score_run
    monkeypatch.setattr(api, "score_run", lambda *given: calls.append(1) or score_run(*given))
    return calls


def files(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_a_repeat_writes_what_scoring_would(stories, says, scorings):
    system = f"{NAME}={says('mine', repr('Mary'))}"
    settings = {"systems": [system], "datasets": stories, "floors": False, "quiet": True}
    first = corefbench.run(**settings, workers=1)
    again = corefbench.run(**settings, workers=2)
    assert len(scorings) == 1
    assert repr(again) == repr(first) and again.json["results"] == first.json["results"]
    assert again.json["run"]["workers"] == 2
    assert "1 came from the store" in again.report.read_text()
    written = files(again.folder)
    assert corefbench.report(again.folder).json == again.json
    assert files(again.folder) == written
    assert pickle.loads(pickle.dumps(again)).items.equals(first.items)


def test_whatever_differs_is_scored(quick, says, scorings, monkeypatch, workspace):
    mine = says("mine", repr("Mary"))

    def is_scored(**settings):
        before = len(scorings)
        quick(mine, **settings)
        return len(scorings) > before

    assert is_scored() and not is_scored()
    assert is_scored(singletons="drop") and is_scored()
    (entry,) = derived.REPORTS.contents()
    entry.write_bytes(entry.read_bytes()[:-1])
    assert is_scored() and not is_scored()

    # The system is shown the same text, so its job comes from the store.
    test = workspace / "tiny/test.jsonl"
    test.write_text(test.read_text().replace("[0, 0]", "[2, 2]"))
    assert quick(mine).accuracy.iloc[0, 0] == 0

    with monkeypatch.context() as patch:
        patch.setattr(derived, "_surroundings", lambda: "another release")
        assert is_scored()
    assert is_scored() and not is_scored()
    built = Registry.is_built_in
    monkeypatch.setattr(Registry, "is_built_in", lambda r, s: r is not MEASURES and built(r, s))
    monkeypatch.setattr(api, "add_measures", lambda *given: None)
    assert is_scored() and is_scored()


def test_an_edited_file_of_predictions_is_scored_again(quick, workspace):
    test = (workspace / "tiny/test.jsonl").read_text()
    for text, accuracy in (test, 100), (test.replace("[0, 0]", "[2, 2]"), 0):
        Path("theirs.jsonl").write_text(text)
        assert quick(predictions={"theirs": "theirs.jsonl"}).accuracy.iloc[0, 0] == accuracy


def test_stories_are_made_for_training_only_when_a_job_needs_them(quick, plugin, monkeypatch):
    made, load = [], built_in.Stories.load
    monkeypatch.setattr(built_in.Stories, "load", lambda d, s: made.append(s) or load(d, s))
    body = (
        "def fit(self, train, seed):\n    self.word = str(len(train.entries))\n"
        "def predict(self, questions):\n"
        "    return [Prediction(answer=self.word) for _ in questions]"
    )
    mine = plugin("mine", body)

    def run(**settings):
        made.clear()
        found = quick(mine, datasets="ds1", limit=5, **settings)
        (dataset,) = json.loads((found.folder / "predictions/run.json").read_text())["datasets"]
        return dataset, "train" in made

    dataset, _ = run()
    assert dataset["train_items"] == 11_520 and dataset["overlap"]["documents"] == 0
    assert run() == (dataset, False)
    assert run(seeds=2) == (dataset, True)


def test_code_that_changed_after_its_import_has_no_lasting_hash(tmp_path, monkeypatch):
    (tmp_path / "__init__.py").touch()
    monkeypatch.setitem(sys.modules, "late", type("Package", (), {"__path__": [str(tmp_path)]}))

    def in_a_new_process():
        derived._folder_hash.cache_clear()
        return derived.package_hash("late.module")

    assert in_a_new_process() != in_a_new_process()
    monkeypatch.setattr(derived, "IMPORTED_AT", 2**63)
    before = in_a_new_process()
    assert in_a_new_process() == before
    (tmp_path / "template.toml").touch()
    assert in_a_new_process() != before
