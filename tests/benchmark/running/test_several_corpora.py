"""Several corpora, folders of predictions, seeds, a baseline and official folds."""

import csv
import json
import os
import random
import re
import shutil
from pathlib import Path

import pytest

import corefbench
from corefbench.reporting.responses import responses_text

CORPORA = {"es_ancora": 12, "en_gum": 8}


def conllu(corpus, documents, right=1.0, seed=0):
    """Two chains of four mentions in each document. A mention stays in its own with `right`."""
    rng, lines = random.Random(f"{corpus}{seed}"), []
    for number in documents:
        lines += [f"# newdoc id = {corpus}-{number}", "# global.Entity = eid-etype-head-other"]
        lines.append(f"# sent_id = {corpus}-{number}-1")
        for word in range(8):
            chain = word % 2 if rng.random() < right else rng.randrange(4)
            head, entity = min(word, 1), f"Entity=(e{number}x{chain}--1)"
            lines.append(f"{word + 1}\tw{number}{word}\t_\tNOUN\t_\t_\t{head}\tdep\t_\t{entity}")
        lines.append("")
    return "\n".join(lines) + "\n"


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


@pytest.fixture
def files(workspace):
    for corpus, size in CORPORA.items():
        name = f"{corpus}-corefud-dev.conllu"
        write(f"corefud/CorefUD_{corpus}/{name}", conllu(corpus, range(size)))
        write(f"out/base/{name}", conllu(corpus, range(size), 0.3))
        write(f"out/seed1/{corpus}.conllu", conllu(corpus, range(size), 0.9, 1))
        write(f"out/seed2/{corpus}/dev.conllu", conllu(corpus, range(size), 0.9, 2))
    write("corefud/doc/notes.txt", "Not data.")
    write("out/seed2/en_gum/test.conllu", conllu("other", range(2)))
    write("out/seed1/en_gum.log", "Not output.")


def run(**settings):
    defaults = {
        "datasets": "corefud",
        "split": "dev",
        "scoring": "crac",
        "predictions": {"base": "out/base", "ours": ["out/seed1", Path("out/seed2")]},
        "debug": True,
    }
    return corefbench.run(**defaults | settings, floors=False, out="run")


def conll(corpus, response):
    key = f"corefud/CorefUD_{corpus}/{corpus}-corefud-dev.conllu"
    return corefbench.score(key, response, scoring="crac")["conll"]["f1"]


def test_the_main_table_from_one_command(all_pages, files, command):
    predictions = ["base=out/base", "ours=out/seed1", "ours=out/seed2"]
    flags = [word for entry in predictions for word in ("--predictions", entry)]
    done = command("run", "--datasets", "corefud/", "--split", "dev", "--scoring", "crac", *flags)
    assert done.returncode == 0, done.stderr
    assert done.stdout.startswith("ours beats base")
    results = json.loads(Path("reports/latest/results.json").read_text())
    assert " ".join(flags) in results["run"]["command"]
    base, ours = results["macro"]
    seeds = ["out/seed1/{}.conllu", "out/seed2/{}/dev.conllu"]
    expected = [sum(conll(c, seed.format(c)) for c in CORPORA) / 2 for seed in seeds]
    assert ours["per_seed"] == pytest.approx(expected)
    assert ours["interval"][0] < ours["conll"] < ours["interval"][1]
    (test,) = (c for c in results["comparisons"] if c["dataset"] == "macro")
    assert test["difference"] == pytest.approx(base["conll"] - ours["conll"])
    assert test["p"] < 0.05
    report = all_pages("reports/latest")
    assert "With one seed of base" in report
    with Path("reports/latest/tables/scores.csv").open(encoding="utf-8-sig") as file:
        rows = {(row["system"], row["dataset"]): row for row in csv.DictReader(file)}
    assert float(rows["ours", "macro"]["conll"]) == ours["conll"]
    assert 0 < float(rows["base", "en_gum"]["lea_recall"]) < 100


def test_score_has_the_statistics_of_a_run(files, command):
    key = "corefud/CorefUD_en_gum/en_gum-corefud-dev.conllu"
    base, seeds = "out/base/en_gum-corefud-dev.conllu", ["out/seed1/en_gum.conllu", key]
    scored = corefbench.score_systems(key, {base: base, "ours": seeds}, scoring="crac")
    ran = run(datasets=key, predictions={"base": base, "ours": seeds}).json
    for ours, theirs in zip(scored["results"], ran["results"], strict=True):
        for part in ("f1", "per_seed", "interval"):
            assert ours["metrics"]["conll"][part] == pytest.approx(theirs["metrics"]["conll"][part])
    assert scored["comparisons"][0]["p"] == pytest.approx(ran["comparisons"][0]["p"])
    assert ran["macro"] == []
    done = command("score", key, base, *(f"ours={seed}" for seed in seeds), "--scoring", "crac")
    assert done.stdout == responses_text(scored) + "\n"


def test_a_seed_that_lacks_a_corpus_leaves_no_macro_average(all_pages, caveat, files):
    Path("out/seed1/en_gum.conllu").unlink()
    results = run()
    assert [entry["system"] for entry in results.json["macro"]] == ["base"]
    lacking = caveat(results, "no_macro_average")
    assert (lacking["system"], "en_gum" in lacking["reason"]) == ("ours", True)
    assert lacking["reason"] in all_pages(results.folder)
    scores = results.scores.set_index(["system", "dataset"])
    assert scores.status["ours", "en_gum"] == "unsupported"
    assert scores.seeds["ours", "es_ancora"] == 2
    assert corefbench.report("run").json == results.json


def test_a_dataset_that_fails_to_load_leaves_no_macro_average(caveat, files, plugin):
    body = (
        "def predict(self, documents): return [Prediction([[(0, 1), (2, 3)]]) for _ in documents]"
    )
    broken = plugin("broken", "splits = ('dev',)\ndef load(self, split): 1 / 0", "Dataset")
    mine = plugin("mine", body, "DocumentSystem")
    results = run(datasets=["corefud", broken], systems=[mine], predictions=None)
    assert results.json["macro"] == []
    lacking = caveat(results, "no_macro_average")
    assert (lacking["system"], "broken" in lacking["reason"]) == ("mine", True)


def test_a_baseline_is_the_only_system_tested_against(files):
    predictions = {"one": "out/seed1", "base": "out/base", "two": "out/seed2"}
    results = run(predictions=predictions, baseline="base")
    tests = results.comparisons.query("dataset == 'macro'")
    assert list(zip(tests.a, tests.b, strict=True)) == [("one", "base"), ("two", "base")]
    assert tests.p_adjusted.min() == pytest.approx(2 * tests.p.min())
    assert "one and two beat base" in repr(results)
    every = corefbench.report("run", baseline="")
    assert len(every.comparisons.query("dataset == 'macro'")) == 3
    assert "--baseline" not in every.json["run"]["command"]
    with pytest.raises(corefbench.CorefbenchError, match="did you mean 'base'"):
        run(baseline="bas")


def test_compare_pairs_a_renamed_system_under_one_setting(files):
    run(predictions={"old": "out/base"})
    shutil.move("run", "before")
    after = run(predictions={"new": "out/seed1"})
    first = corefbench.report("before").json["macro"][0]["conll"]
    corefbench.report("before", scoring="conll")
    with pytest.raises(corefbench.CorefbenchError, match="--pair OLD=NEW"):
        corefbench.compare("before", "run")
    changes = corefbench.compare("before", "run", pairs={"old": "new"})
    macro = changes.tested[-1]
    assert (macro.dataset, macro.before) == ("macro", first)
    assert macro.after == after.json["macro"][0]["conll"]
    assert (changes.lost, changes.gained) == ([], [])
    assert "old -> new" in repr(changes)
    assert "scored here as the second was" in repr(changes)


def test_the_folder_is_several_datasets_and_scored_as_in_the_shared_task_without_a_flag(files):
    assert run(scoring=None).json["macro"] == run().json["macro"]
    by_folder = run(scoring={"corefud": "conll", "en_gum": "crac"}).json["results"]
    assert {result["dataset"]: result["scoring"]["match"] for result in by_folder} == {
        "en_gum": "head",
        "es_ancora": "exact",
    }


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"predictions": {"all": "out"}}, "is also in .* each seed's file"),
        ({"predictions": {"x": "corefud/doc"}}, "no CoNLL, CoNLL-U, JSON, TSV or CSV file"),
        ({"predictions": {"x": "out/seed2/en_gum"}}, "no file's name says which dataset"),
        ({"predictions": {"x": "out/seed3"}}, "no such file or folder"),
        ({"split": "test"}, "add --split dev"),
        ({"folds": "official"}, "en_gum has no official folds"),
        ({"folds": "ten", "split": None}, "from 2 to 100, or official"),
    ],
)
def test_what_cannot_be_matched_is_refused(files, settings, message):
    with pytest.raises(corefbench.CorefbenchError, match=message):
        run(**settings)


FOLDED = """
    splits = ("train", "test")
    official_folds = [{"fold": fold} for fold in range(3)]

    class Options(corefbench.Options):
        fold: int = 0

    def load(self, split):
        first = self.options.fold + (split == "train")
        for number in (first % 3, first % 3 + 3):
            document = tokenise(f"d{number}", f"Ann{number} came. She left.")
            yield annotate(document, [[(0, 1), (3, 4)]])
"""
# Right only after training on exactly the documents that the test document's own fold has.
PICKY = """
    def fit(self, train, seed):
        self.seen = {int(document.id[1]) % 3 for document in train.documents}

    def predict(self, documents):
        for document in documents:
            right = self.seen == {(int(document.id[1]) + 1) % 3}
            yield Prediction([[(0, 1), (3, 4)]] if right else [])
"""


def test_official_folds_are_pooled_and_dealt_ones_are_not_comparable(plugin, caplog, brief_report):
    settings = {"split": None, "scoring": None, "predictions": None}
    settings["datasets"] = plugin("folded", FOLDED, "Dataset")
    settings["systems"] = plugin("picky", PICKY, "DocumentSystem")
    official = run(**settings, folds="official")
    (result,) = official.json["results"]
    assert (result["items"], result["accuracy"]["mean"]) == (6, 100)
    assert result["trained_on"] == "folded (3 official folds)"
    assert "not comparable" not in repr(official) + caplog.text
    assert "not comparable with published figures" in repr(run(**settings, folds=2))
    assert "--folds official" in caplog.text


def test_reading_and_scoring_on_several_cores_changes_nothing(files, monkeypatch, caplog):
    write("out/seed1/es_ancora.conllu", conllu("es_ancora", range(11), 0.9, 1))
    monkeypatch.setattr("corefbench.parallel.TOKENS_PER_PROCESS", 1)
    monkeypatch.setattr("threading.active_count", lambda: 1)
    forks, found = [], []
    monkeypatch.setattr(os, "fork", lambda fork=os.fork: forks.append(1) or fork())
    for workers in (1, 3):
        caplog.clear()
        results = run(debug=False, workers=workers)
        browser = re.findall(r"eF[\w+/=]{20,}", Path("run/report.html").read_text())
        found.append(
            (results.json["results"], results.report.read_text(), caplog.messages, browser)
        )
    assert len(forks) == 6
    assert found[0] == found[1]
    assert any("is missing" in message for message in found[0][2])
    assert found[0][3]


def test_documents_that_share_a_name_in_different_files_are_different_texts(workspace):
    for number in range(6):
        for folder, right in ("key", 1.0), ("mine", 0.6):
            text = conllu("doc", [number], right, number)
            write(f"{folder}/{number}.conllu", text)
            write(f"{folder}-alike/{number}.conllu", text.replace(f"doc-{number}", "doc"))
    intervals = []
    for ending in ("", "-alike"):
        write("all.conllu", "".join(map(Path.read_text, sorted(Path(f"mine{ending}").iterdir()))))
        results = run(datasets=f"key{ending}", split="test", predictions={"mine": "all.conllu"})
        intervals.append(results.json["results"][0]["metrics"]["conll"]["interval"])
    assert intervals[0] == intervals[1] is not None


@pytest.mark.parametrize("seed", [0, 1])
def test_a_damaged_job_is_named_though_another_has_the_same_predictions(files, seed):
    shutil.copytree("out/base", "out/copy")
    run(predictions={"same": ["out/base", "out/copy"]})
    damaged = f"run/predictions/en_gum/same.seed{seed}.json.gz"
    Path(damaged).write_text("junk")
    with pytest.raises(corefbench.CorefbenchError, match=f"{damaged} is damaged"):
        corefbench.report("run")
