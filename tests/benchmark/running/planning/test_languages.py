"""Data in other languages: its items, what a system sees of it, and which systems take it."""

import json
import pickle
import re
import sys
from pathlib import Path

import pytest

import corefbench
from corefbench import CorefbenchError, EmptyNode, Mention, Prediction, Split, read_file
from corefbench.plugins.contract import check_predictions
from corefbench.running.workers.inputs import Inputs
from corefbench.scoring.accuracy import judges_of

pytestmark = pytest.mark.usefixtures("workspace")

NAME = "es_toy-corefud-test.conllu"
ROWS = """
1 La DET _ 2 _ Entity=(e1--2
2 casa NOUN _ 4 _ _
3 blanca ADJ _ 2 _ Entity=e1)
4 cayó VERB _ 0 _ _

0.1 _ PRON _ _ 1:nsubj Entity=(e1--1)
1 Era VERB _ 0 _ _
2 mi DET Person=1|Poss=Yes|PronType=Prs 3 _ Entity=(e2--1)
3 hogar NOUN _ 1 _ _
3.1 _ VERB _ _ 1:conj _

1 Yo PRON Person=1|PronType=Prs 3 _ Entity=(e2--1)
2 la PRON Person=3|PronType=Prs 3 _ Entity=(e1--1)
3 vi VERB _ 0 _ _
"""
ZERO = EmptyNode(3.501, ((4, "nsubj"),))


def write(name=NAME, rows=ROWS, header=""):
    lines = [header, "# newdoc id = d", "# global.Entity = eid-etype-head-other"]
    for row in rows.strip().split("\n"):
        if row:
            id, word, tag, features, parent, deps, misc = row.split()
            row = "\t".join([id, word, "_", tag, "_", features, parent, "_", deps, misc])
        lines.append(row)
    Path(name).write_text("\n".join(lines) + "\n\n")
    return name


def results(**settings):
    found = corefbench.run(**settings, floors=False, out="out", debug=True).json["results"]
    return {result["system"]: result for result in found}


@pytest.mark.parametrize("name", [NAME, "key.conllu"])
def test_items_are_the_third_person_pronouns_and_zeros(name):
    (entry,) = read_file(write(name))
    assert entry.chains == (((0, 3), (8, 9)), ((5, 6), (7, 8)))
    assert [(q.anaphor, q.zero, gold.answer) for q, gold in entry.examples] == [
        ((4, 5), ZERO, "casa"),
        ((8, 9), None, "casa"),
    ]
    assert all(question.anaphor in gold.chain for question, gold in entry.examples)
    assert [judge.distance for judge in judges_of(entry)] == [1, 1]


def test_english_items_come_from_the_word_list_whatever_the_tags():
    rows = "1 Ann X _ 0 _ Entity=(e1)\n2 she X _ 1 _ Entity=(e1)\n2.1 _ _ _ _ _ Entity=(e1)"
    (entry,) = read_file(write("key.conllu", rows))
    assert [question.anaphor for question, _ in entry.examples] == [(1, 2)]


def test_the_file_tells_the_language_before_the_option():
    def language(name, header="", option=""):
        return read_file(write(name, header=header), language=option)[0].document.language

    assert language(NAME, option="ca") == "es"
    assert language("key.conllu") == language("my_key.conllu") == ""
    assert language("key.conllu", option="ca") == "ca"
    assert language(NAME, "# language = pt-BR") == "pt"
    record = {"sentences": [["Jan", "he"]], "clusters": [[[0, 0], [1, 1]]], "language": "nl"}
    Path("key.jsonl").write_text(json.dumps(record))
    (entry,) = read_file("key.jsonl")
    assert (entry.document.language, entry.examples) == ("nl", ())
    with pytest.raises(CorefbenchError, match="ISO 639"):
        results(systems="recency", datasets="key.jsonl", language="Dutch")


def test_what_a_system_sees_does_not_depend_on_mentions_or_their_heads():
    def seen(rows):
        inputs = Inputs.of(Split(tuple(read_file(write(rows=rows)))), candidates=False)
        return pickle.dumps(inputs.documents)

    bare = re.sub(r"Entity=\S+", "_", ROWS)
    assert seen(ROWS) == seen(bare)
    assert pickle.loads(seen(ROWS))[0].empty_nodes == (ZERO, EmptyNode(6.001, ((4, "conj"),)))


@pytest.mark.parametrize(
    ("prediction", "outcome"),
    [
        ({"antecedent": (0, 3)}, "correct"),
        ({"antecedent": (0, 2)}, "correct"),
        ({"antecedent": (2, 3)}, "wrong"),
        ({"answer": "casa"}, "correct"),
        ({"clusters": [[(0, 3), (4, 5)]]}, "correct"),
        ({"clusters": [[(0, 3), ZERO]]}, "correct"),
        ({"clusters": [[Mention((1, 3), head=1), EmptyNode(4.001, ((4, "nsubj"),))]]}, "correct"),
        ({"clusters": [[Mention((1, 3), head=3), ZERO]]}, "wrong"),
        ({"clusters": [[(0, 3), EmptyNode(4.001, ((6, "nsubj"),))]]}, "none"),
    ],
)
def test_a_zero_is_judged_by_the_annotations_heads_and_dependencies(prediction, outcome):
    (entry,) = read_file(write())
    (checked,) = check_predictions([Prediction(**prediction)], [entry.document], "question")
    assert judges_of(entry)[0].verdict(checked).outcome == outcome


@pytest.mark.parametrize(
    ("mention", "message"),
    [
        (Mention((0, 99)), "not a mention's words"),
        (Mention((0.5,)), "not a mention's words"),
        (Mention((0, 1), head=2), "the head 2"),
        (EmptyNode(3), "between two tokens"),
        (EmptyNode(float("nan")), "not the position"),
    ],
)
def test_a_mention_that_is_not_in_the_document_breaks_the_contract(mention, message):
    (entry,) = read_file(write())
    with pytest.raises(CorefbenchError, match=message):
        list(check_predictions([Prediction([[mention]])], [entry.document], "document"))


def test_a_zero_may_match_a_mention_that_has_a_word_before_its_zero_head():
    rows = """
1 Juan PROPN _ 0 _ Entity=(e1--1)
2 el DET _ 1 _ {}
2.1 _ PRON _ _ 1:nsubj Entity={}
3 lo PRON Person=3|PronType=Prs 1 _ Entity=(e1--1)
"""
    key = write(rows=rows.format("Entity=(e1--2", "e1)"))
    response = write("response.conllu", rows.format("_", "(e1--1)"))
    result = results(datasets=key, predictions={"mine": response})["mine"]
    assert (result["accuracy"]["mean"], result["metrics"]["conll"]["f1"]) == (100, 100)
    assert {n for kind in result["error_kinds"].values() for n in kind.values()} == {0}


PLUGINS = """
from corefbench import DocumentSystem, Prediction, Span, System

class Zeros(DocumentSystem):
    languages = ("es", "ca")
    def predict(self, documents):
        for document in documents:
            assert document.language == "es"
            yield Prediction([[(0, 3), document.empty_nodes[0], (8, 9)], [(5, 6), (7, 8)]])

class SpansOnly(System):
    needs_candidates = True
    def fit(self, train, seed):
        for question, gold in train.examples:
            assert {type(span) for span in (question.anaphor, *gold.chain)} == {Span}
            assert gold.chain.index(question.anaphor) > 0
    def predict(self, questions):
        return [Prediction(antecedent=question.candidates[0]) for question in questions[:]]
"""
PROGRAM = """
import json, os, sys
replies = open(os.environ["COREFBENCH_REPLIES"], "w")
for line in sys.stdin:
    request = json.loads(line)
    reply = {"protocol": 1}
    if request["request"] == "predict":
        zero = request["document"]["empty_nodes"][0]
        reply = {"clusters": [[{"words": [1], "head": 1}, zero, [8, 9]], [[5, 6], [7, 8]]]}
    print(json.dumps({"id": request["id"], **reply}), file=replies, flush=True)
"""


@pytest.mark.usefixtures("brief_report")
def test_plugins_and_programs_predict_zeros_and_english_systems_are_unsupported():
    Path("mine.py").write_text(PLUGINS)
    Path("program.py").write_text(PROGRAM)
    found = results(
        systems="mine.py:Zeros,mine.py:SpansOnly,program,recency",
        datasets=write(),
        train_on=NAME,
        options={"program.command": [sys.executable, "program.py"]},
        scoring="crac",
        workers=1,
        timeout=120,
    )
    for name in ("Zeros", "program"):
        assert found[name]["metrics"]["conll"]["f1"] == found[name]["accuracy"]["mean"] == 100
    assert found["SpansOnly"]["accuracy"]["mean"] == 100
    assert found["recency"]["status"] == "unsupported"


def test_chains_without_items_get_the_cluster_metrics_and_no_word_of_the_floors():
    record = {"sentences": [["Jan", "zag", "zijn", "hond"]], "clusters": [[[0, 0], [2, 2]]]}
    Path("nl.jsonl").write_text(json.dumps(record))
    run = corefbench.run(datasets="nl.jsonl", predictions={"mine": "nl.jsonl"}, out="out")
    (result,) = run.json["results"]
    assert (result["accuracy"], result["metrics"]["conll"]["f1"]) == (None, 100)
    text = run.report.read_text() + str(run)
    assert not re.search(r"recency|floors|Accuracy|\bnan\b", text)
    assert run.summary["conll"].tolist() == [100]
    assert not corefbench.compare("out", "out").regressed


@pytest.mark.parametrize(
    ("corpus", "language", "items", "zeros"),
    [("Spanish-AnCora/es_ancora", "es", 1333, 767), ("Korean-ECMT/ko_ecmt", "ko", 0, 0)],
)
def test_corefud(shared_data, corpus, language, items, zeros):
    split = corefbench.load_dataset(shared_data / f"corefud/CorefUD_{corpus}-corefud-dev.conllu")
    assert {document.language for document in split.documents} == {language}
    assert len(split.examples) == items
    assert sum(bool(question.zero) for question, _ in split.examples) == zeros
