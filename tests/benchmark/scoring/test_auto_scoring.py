"""Each dataset is scored by its own rules, and systems are told those and no more."""

import json
import shlex
import shutil
from itertools import pairwise
from pathlib import Path

import pytest

import corefbench
from corefbench import CorefbenchError, Document, Scoring, Span, annotate
from corefbench.cli.options import per_dataset
from corefbench.data.mentions import Coreference
from corefbench.metrics import summarise
from corefbench.metrics.conventions import Asked, Choice, scoring_of_key
from corefbench.metrics.matching import Pair, count_links
from corefbench.running.settings import combine

pytestmark = pytest.mark.usefixtures("workspace", "brief_report")

KEEP, DROP, CRAC = Scoring(), Scoring("drop"), Scoring("drop", "head")
WORDS = ["the", "doctor", "said", "she", "saw", "Rome"]
DOCTOR, SHE, ROME = Span(0, 2), Span(3, 4), Span(5, 6)
RELEASE = Path(__file__).parents[1] / "store" / "release-4ec7317"
TELLER = """
    def fit(self, train, seed):
        self.told = [str(part.scoring) for part in train.with_dev()]

    def predict(self, documents):
        told = str([*self.told, documents[0].guidelines, bool(documents[0].conllu)])
        return [Prediction(clusters=[], raw=told) for _ in documents]
"""


def write(name, *chains, documents=60, format="jsonl"):
    texts = (Document.from_sentences(f"d{n}", [[*WORDS, f"w{n}"]]) for n in range(documents))
    Path(name).parent.mkdir(exist_ok=True)
    corefbench.write_file(name, [annotate(text, chains) for text in texts], format)
    return name


def run(**settings):
    return corefbench.run(**{"out": "out", "debug": True, "floors": False, **settings})


def scorings(results):
    return {r["dataset"]: Scoring(**r["scoring"]) for r in results.json["results"]}


def caveats(results, kind):
    return [caveat for caveat in results.json["caveats"] if caveat["kind"] == kind]


@pytest.fixture
def three():
    """The settings of a run on keys like OntoNotes, LitBank and CorefUD."""
    keys = {
        "onto": write("onto.jsonl", [DOCTOR, SHE]),
        "lit": write("lit.jsonl", [DOCTOR, SHE], [ROME]),
        "ud": write("ud.conllu", [DOCTOR, SHE], [ROME], format="conllu"),
    }
    return {
        "datasets": [f"{name}={file}" for name, file in keys.items()],
        "predictions": {f"mine@{name}": "lit.jsonl" for name in keys},
    }


@pytest.mark.parametrize(
    ("chains", "singletons", "expected"),
    [(50, 4, DROP), (50, 5, KEEP), (49, 0, KEEP), (100, 70, KEEP), (0, 0, KEEP)],
)
def test_a_key_shows_whether_it_annotates_singletons(chains, singletons, expected):
    keys = [
        Coreference("", None, [[SHE] if n < singletons else [DOCTOR, SHE]]) for n in range(chains)
    ]
    assert scoring_of_key(keys).scoring == expected


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ({}, DROP),
        ({"match": "head"}, CRAC),
        ({"scoring": "conll"}, KEEP),
        ({"scoring": "conll", "match": "head"}, Scoring("keep", "head")),
        ({"scoring": {"other": "conll"}}, DROP),
        ({"scoring": per_dataset(["onto=auto", "conll"])}, DROP),
        ({"singletons": per_dataset(["drop", "onto=keep"])}, KEEP),
    ],
)
def test_flags_go_on_top_of_what_the_dataset_calls_for(flags, expected):
    assert Asked(**flags).choose(Choice(DROP, "so"), ["onto"]).scoring == expected


def test_a_flag_for_one_dataset_leaves_a_suites_setting_for_the_others():
    Path("s.toml").write_text('systems = "a"\nscoring = "crac"\nzeros = "position"')
    settings, command = combine("s.toml", {"scoring": {"lit": "conll"}}, {})
    assert settings.asked.of(["lit"]) == {"scoring": "conll", "zeros": "position"}
    assert settings.asked.of(["ud"]) == {"scoring": "crac", "zeros": "position"}
    assert command.endswith("--scoring crac --scoring lit=conll")


def test_one_run_has_three_scorings_and_score_agrees(three):
    results = run(**three)
    assert scorings(results) == {"onto": DROP, "lit": KEEP, "ud": CRAC}
    assert [r["metrics"]["conll"]["f1"] for r in results.json["results"]] == [100] * 3
    assert {c["dataset"] for c in caveats(results, "scoring_from_key")} == {"onto", "ud"}
    for dataset in results.json["run"]["datasets"]:
        scores = corefbench.score(dataset["source"], "lit.jsonl")
        assert scores["signature"] == Scoring(**dataset["choice"]["scoring"]).signature
        assert dataset["choice"]["reason"] in scores["scoring_reason"]
    assert corefbench.score("onto.jsonl", "lit.jsonl", scoring="conll")["conll"]["f1"] < 100


def test_the_whole_key_decides_in_spite_of_a_limit_and_the_folder_remembers(three):
    own = scorings(run(**three))
    assert scorings(run(**three, limit=2, scoring={"onto": "conll"})) == own | {"onto": KEEP}
    changed = corefbench.report("out", match={"lit": "head"})
    assert scorings(changed) == {"onto": KEEP, "lit": Scoring("keep", "head"), "ud": CRAC}
    assert scorings(corefbench.report("out")) == scorings(changed)
    words = shlex.split(changed.json["run"]["command"])
    flags = {
        name: per_dataset([b for a, b in pairwise(words) if a == f"--{name}"])
        for name in ("scoring", "singletons", "match", "zeros")
    }
    assert scorings(run(**three, **flags, out="again")) == scorings(changed)
    assert scorings(corefbench.report("out", scoring="auto")) == own


@pytest.mark.parametrize(
    ("flags", "message"),
    [({"match": {"omto": "head"}}, "omto.*onto"), ({"scoring": {"onto": "head"}}, "head.*crac")],
)
def test_a_wrong_name_or_value_is_refused(three, flags, message):
    with pytest.raises(CorefbenchError, match=message):
        run(**three, **flags)


def test_an_earlier_releases_run_keeps_its_scoring_until_auto_is_asked_for():
    shutil.copytree(RELEASE / "run", "old")
    record = json.loads(Path("old/predictions/run.json").read_text())
    record["scoring"], record["command"] = None, "corefbench run --systems a"
    Path("old/predictions/run.json").write_text(json.dumps(record))
    for _ in range(2):
        kept = corefbench.report("old")
        assert set(scorings(kept).values()) == {KEEP}
        assert kept.json["run"]["command"].count("--singletons keep --match exact") == 1
        assert caveats(kept, "not_crac")
    assert set(scorings(corefbench.report("old", scoring="auto")).values()) == {KEEP, CRAC}


def test_a_system_is_told_a_plugins_conventions_and_is_run_again_when_they_change(plugin):
    write("all.jsonl", [DOCTOR, SHE], [ROME])
    teller = plugin("teller", TELLER, "DocumentSystem")

    def told(guidelines, **flags):
        body = f"""
            scoring = Scoring(match="partial")
            guidelines = {guidelines!r}

            def load(self, split):
                return corefbench.read_file("all.jsonl")
        """
        own = plugin("own", body, "Dataset")
        results = run(systems=teller, datasets=own, reuse=True, debug=False, **flags)
        return results._scores.cells["teller", "own"].replies[0][0]

    kept, dropped = "partial match, singletons kept", "partial match, singletons dropped"
    assert told("LitBank") == str([kept, kept, "litbank", False])
    assert told("gum") == str([kept, kept, "gum", False])
    assert told("gum", singletons="drop") == str([dropped, dropped, "gum", False])


def test_a_wrong_declaration_is_refused(plugin):
    own = plugin("own", 'scoring = "heads"\ndef load(self, split): return []', "Dataset")
    with pytest.raises(CorefbenchError, match=r"scoring.*Scoring"):
        run(systems="one-cluster", datasets=own)


def test_trees_go_only_to_a_system_that_asks_and_its_score_says_so(plugin):
    path = Path(write("ud.conllu", [DOCTOR, SHE], format="conllu"))
    path.write_text(path.read_text().replace("\t1\tdep\t", "\t1\tobj\t"))
    blind = plugin("blind", TELLER, "DocumentSystem")
    asking = plugin("asking", f"    takes_trees = True\n{TELLER}", "DocumentSystem")
    onto = write("onto.jsonl", [DOCTOR, SHE])
    results = run(systems=[blind, asking], datasets="ud=ud.conllu", train_on=onto)
    for system, given in {"blind": False, "asking": True}.items():
        told = results._scores.cells[system, "ud"].replies[0][0]
        assert told == str([str(DROP), str(DROP), "", given])
    assert [caveat["system"] for caveat in caveats(results, "gold_trees")] == ["asking"]
    assert len(caveats(results, "tuned_otherwise")) == 2


def test_links_only_forgives_boundaries_and_extra_mentions_but_no_wrong_link():
    key = Coreference("", WORDS, [[DOCTOR, SHE], [ROME]])

    def f1(*chains):
        (counts,) = count_links([Pair(key, Coreference("", WORDS, chains))], "dependency")
        return summarise(counts)["conll"]["f1"]

    assert f1([Span(1, 2), SHE, Span(2, 3)], [Span(4, 5)]) == 100
    assert f1([DOCTOR, SHE, ROME]) < 100


def test_a_lead_that_comes_from_what_counts_as_a_mention_is_on_the_first_page():
    key = write("key.jsonl", [DOCTOR, SHE], [ROME])
    files = {
        "spans": write("spans.jsonl", [DOCTOR, SHE, ROME]),
        "links": write("links.jsonl", [Span(1, 2), SHE]),
    }
    results = run(datasets=key, predictions=files)
    (caveat,) = caveats(results, "mentions_decide")
    assert (caveat["system"], caveat["facts"]["rival"]) == ("spans", "links")
    assert caveat["could_change_winner"]
    assert "what counts as a mention" in str(results)
    assert "links_only" not in {test["measure"] for test in results.json["comparisons"]}
    assert not caveats(corefbench.report("out", match="head"), "mentions_decide")
