import json
import shutil

import pytest

import corefbench

FIRST_WORD = """
    class Options(corefbench.Options):
        token: int = 0

    def predict(self, questions):
        token = self.options.token
        return [Prediction(antecedent=(token, token + 1)) for _ in questions]
"""
GUESS = """
    seeds = 4

    def predict(self, questions):
        import random
        for q in questions:
            yield Prediction(answer=random.choice(list(set(q.document.tokens))))
"""


def run(*systems, **settings):
    defaults = {"datasets": "ds1", "limit": 40, "out": "out", "quiet": True, "floors": False}
    return corefbench.run(systems=systems, reuse=True, **(defaults | settings))


def reused(results):
    return [
        j["reused"]
        for j in json.loads((results.folder / "predictions/run.json").read_text())["jobs"]
    ]


def test_an_oracle_scores_100_and_one_big_cluster_0(plugin):
    gold = "corefbench.load_dataset('ds4').examples"
    oracle = plugin(
        "oracle",
        f"def predict(self, documents): return [Prediction([g.chain]) for _, g in {gold}]",
        "DocumentSystem",
    )
    lump = plugin(
        "lump",
        f"def predict(self, _): return [Prediction([g.chain + g.rivals]) for _, g in {gold}]",
    )
    results = run(oracle, lump, datasets="ds4", limit=None, debug=True)
    assert results.accuracy["ds4"].to_dict() == {"oracle": 100, "lump": 0}
    best, worst = results.json["results"]
    assert best["distance"]["total_variation"] == 0
    assert worst["outcomes"]["merged"] == 2880
    for result in (best, worst):
        assert sum(result["distance"]["gold"].values()) == 2880
        assert sum(result["distance"]["predicted"].values()) == 2880


def test_scores_agree_with_a_count_by_hand(plugin):
    results = run(plugin("first", FIRST_WORD), debug=True)
    golds = [gold for _, gold in corefbench.load_dataset("ds1", limit=40).examples]
    far = sum(gold.support[0] == 0 for gold in golds)
    (result,) = results.json["results"]
    low, high = result["accuracy"].pop("interval")
    assert low < 2.5 * far < high
    assert result["accuracy"] == {"mean": 2.5 * far, "sd": 0, "per_seed": [2.5 * far]}
    assert result["distance"]["matrix"] == {"1": {"2": 40 - far}, "2": {"2": far}}
    assert result["distance"]["accuracy"] == {"1": 0, "2": 100}
    assert result["distance"]["total_variation"] == pytest.approx(100 - 2.5 * far)
    assert (results.items["outcome"] == "correct").sum() == far


def test_the_store_is_reused_until_something_changes(plugin, workspace, brief_report):
    (workspace / "helper.py").write_text("X = 1\n")
    (workspace / "weights.txt").write_text("1")
    body = (
        FIRST_WORD + "\n    def unused(self):\n        import helper\n        open('weights.txt')"
    )
    mine = plugin("mine", body)
    assert reused(run(mine)) == [False]
    assert reused(run(mine)) == [True]
    assert reused(run(mine, options={"mine.token": "0"})) == [True]
    assert reused(run(mine, options={"mine.token": 6})) == [False]
    assert reused(run(mine, limit=41)) == [False]
    assert reused(run(mine, datasets="ds3")) == [False]
    for file in ("helper.py", "weights.txt", "mine.py"):
        with (workspace / file).open("a") as edited:
            edited.write("\n# edited\n")
        assert reused(run(mine)) == [False], file


def test_changed_training_data_is_never_reused(plugin, workspace, stories, brief_report):
    mine = plugin("mine", FIRST_WORD + "\n    def fit(self, train, seed): pass")
    (workspace / "data.py").write_text(
        "import corefbench\n"
        "class Few(corefbench.Dataset):\n"
        "    class Options(corefbench.Options):\n"
        "        train: int = 5\n"
        "    def load(self, split):\n"
        "        size = self.options.train if split == 'train' else 3\n"
        "        return list(corefbench.read_file(f'tiny/{split}.jsonl'))[:size]\n"
    )
    runs = [run(mine, datasets="data.py", options={"data.train": n}) for n in (5, 6)]
    assert reused(runs[1]) == [False]
    assert reused(run(mine, datasets="data.py")) == [True]


def test_a_damaged_entry_is_recomputed(plugin, brief_report):
    mine = plugin("mine", FIRST_WORD)
    first = run(mine).accuracy
    (entry,) = (corefbench.cache_dir() / "store").glob("*/*")
    entry.write_bytes(entry.read_bytes()[:-9])
    again = run(mine)
    assert reused(again) == [False]
    assert again.accuracy.equals(first)


def test_predictions_do_not_depend_on_the_number_of_workers(plugin, brief_report, predictions):
    guess = plugin("guess", GUESS)
    found = []
    for workers in (1, 3):
        folder = run(guess, workers=workers).folder
        jobs = sorted(predictions(folder).items())
        found.append([job for name, job in jobs if name.startswith("guess.")])
        shutil.rmtree(corefbench.cache_dir() / "store")
    assert found[0] == found[1]
    assert len(found[0]) == 4
    assert found[0][0] != found[0][1]


def test_no_gold_answer_reaches_the_worker(plugin, brief_report):
    spy = plugin(
        "spy",
        """
        def predict(self, questions):
            import gc
            assert not any(isinstance(thing, Gold) for thing in gc.get_objects())
            assert not any(q.candidates for q in questions)
            return [Prediction() for _ in questions]
        """,
    )
    assert not run(spy).failed


def test_candidates_go_to_a_system_that_asks_and_it_is_marked(plugin):
    body = """
        needs_candidates = True
        def predict(self, questions):
            assert all(list(q.candidates) == sorted(q.candidates) for q in questions)
            return [Prediction(antecedent=q.candidates[0]) for q in questions]
    """
    results = run(plugin("chooser", body), plugin("first", FIRST_WORD), debug=True)
    assert results.accuracy["ds1"].nunique() == 1
    assert "Given the annotated candidates" in results.report.read_text()


def test_each_failing_system_fails_alone(plugin, all_pages):
    def predicts(body):
        return f"def predict(self, questions): {body}"

    faults = {
        "raises": (predicts("raise ValueError('no luck')"), "ValueError: no luck"),
        "exits": (predicts("import sys; sys.exit(3)"), "SystemExit: 3"),
        "dies": (predicts("import os; print('last words'); os._exit(7)"), "exited with status 7"),
        "crashes": (predicts("import ctypes; ctypes.string_at(0)"), "killed by SIGSEGV"),
        "few": (predicts("return [Prediction()]"), "1 predictions for 40 questions"),
        "outside": (predicts("return [Prediction(antecedent=(0, 99))] * 40"), "outside the 18"),
        "bare": (predicts("return ['Mary'] * 40"), "wrap it in corefbench.Prediction"),
        "errors": (predicts("return [Prediction(error='no model')] * 40"), "every question failed"),
        "syntax": (predicts("return ]"), "syntax.py:5: SyntaxError"),
        "crashes_on_import": ("import ctypes; ctypes.string_at(0)", "SIGSEGV"),
        "dies_on_import": ("import os; os._exit(3)", "status 3"),
    }
    systems = [plugin(name, body) for name, (body, _) in faults.items()]
    results = run(*systems, plugin("good", FIRST_WORD), workers=1)
    found = {result["system"]: result for result in results.json["results"]}
    assert (found["good"]["status"], results.failed) == ("ok", True)
    report = all_pages(results.folder)
    for name, (_, error) in faults.items():
        assert (found[name]["status"], found[name]["accuracy"]) == ("failed", None), name
        assert error in found[name]["error"]
        assert error in report


def test_a_system_that_hangs_fails_alone(plugin):
    bad = plugin("bad", "def predict(self, questions): import time; time.sleep(60)")
    results = run(bad, plugin("good", FIRST_WORD), workers=1, timeout=4)
    failed, good = results.json["results"]
    assert (failed["status"], failed["accuracy"], good["status"]) == ("failed", None, "ok")
    assert "timeout of 4 s" in failed["error"]
    assert "timeout of 4 s" in results.report.read_text()


def test_one_failed_seed_gives_no_mean_and_failed_items_stay_in_the_denominator(plugin):
    flaky = plugin(
        "flaky", "seeds = 2\ndef predict(self, qs): return [Prediction()] * (40 // self.seed)"
    )
    partial = plugin(
        "partial", "def predict(self, qs): return [Prediction(error='long')] + [Prediction()] * 39"
    )
    first, second = run(flaky, partial, debug=True).json["results"]
    assert (first["status"], first["accuracy"]) == ("failed", None)
    assert (second["outcomes"]["failed"], second["distance"]["predicted"]) == (
        1,
        {"none": 39, "failed": 1},
    )
