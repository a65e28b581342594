import re
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import corefbench
from corefbench import Annotated, Document, EmptyNode, Prediction, annotate, metrics
from corefbench.data.markup import Markup, Mention, coreference_of
from corefbench.metrics.conventions import Scoring
from corefbench.metrics.matching import comparable, count_documents
from corefbench.scoring.answer_key import LENGTH, PREFIX, document_groups
from corefbench.scoring.diagnosis import Diagnosis, diagnose_seed
from corefbench.scoring.error_kinds import KINDS, find_errors
from corefbench.scoring.gold_mentions import KeyDocument

GUIDE = (Path(__file__).parents[3] / "docs/reference/errors.md").read_text()
TOKENS = re.search(r"^> (.*)", GUIDE, re.MULTILINE)[1].split()
DOCUMENT = Document.from_sentences("d", [TOKENS])
MARY, MET, DOCTOR, SHE, THANKED, HIM = (0, 1), (1, 2), (2, 5), (6, 7), (7, 8), (8, 9)
ROME, HOT, IT, AGAIN = (10, 11), (12, 13), (15, 16), (18, 19)
HER, HIS, CITY = [MARY, SHE, AGAIN], [DOCTOR, HIM], [ROME, IT]
ENTRY = annotate(DOCUMENT, [HER, HIS, CITY])
EXAMPLES = {
    "wrong span": [HER, [(4, 5), HIM], CITY],
    "extra mention": [HER, HIS, [ROME, HOT, IT]],
    "extra entity": [HER, HIS, CITY, [MET, THANKED]],
    "missing mention": [[MARY, AGAIN], HIS, CITY],
    "missing entity": [HER, HIS],
    "split entity": [[MARY, SHE], [AGAIN], HIS, CITY],
    "merged entity": [HER, HIS + CITY],
}
SETTINGS = [
    Scoring(*chosen)
    for chosen in product(
        ("keep", "drop"), ("exact", "head", "partial"), ("dependency", "position")
    )
]


def diagnose(entry, prediction, scoring=SETTINGS[0]):
    """The errors, the diagnosis and the scorer's own counts."""
    view = KeyDocument(entry)
    pairs = list(comparable([view.key], [prediction.coreference()]))
    errors = find_errors(entry, view, view.predicted(prediction), scoring)
    (counts,) = count_documents(pairs, scoring)
    return errors, Diagnosis.of([diagnose_seed([view], pairs, [errors], scoring)]), counts


@pytest.mark.parametrize("kind", KINDS)
def test_the_guides_example_of_each_kind(kind):
    errors, diagnosis, counts = diagnose(ENTRY, Prediction(EXAMPLES[kind]))
    lost = 100 - metrics.summarise(counts)["conll"]["f1"]
    count, gain = re.search(rf"^\| {kind} \|.*\| (\d) \| ([\d.]+) \|", GUIDE, re.MULTILINE).groups()
    assert [error.kind for error in errors] == [kind] * int(count)
    assert diagnosis.gains == pytest.approx(dict.fromkeys(KINDS, 0) | {kind: lost, "all": lost})
    assert f"{lost:.1f}" == gain


def test_a_mention_in_the_wrong_chain_is_a_merge_and_a_split():
    _, diagnosis, _ = diagnose(ENTRY, Prediction([[MARY, AGAIN], [SHE, *HIS], CITY]))
    gains = diagnosis.gains
    assert 0 < gains["merged entity"] < gains["split entity"] == pytest.approx(gains["all"])


def test_the_settings_decide_what_an_error_costs_but_not_its_kind():
    _, by_head, _ = diagnose(ENTRY, Prediction(EXAMPLES["wrong span"]), Scoring(match="head"))
    assert by_head.gains["wrong span"] == 0
    _, dropped, _ = diagnose(ENTRY, Prediction([HER, HIS, [ROME], [IT]]), Scoring("drop"))
    assert dropped.gains["split entity"] == pytest.approx(dropped.gains["all"])
    assert dropped.gains["missing entity"] == 0


@pytest.mark.parametrize(
    ("scoring", "free"),
    [
        (Scoring(), []),
        (Scoring("drop"), ["extra entity", "missing entity"]),
        (Scoring(match="head"), ["wrong span"]),
        (Scoring(match="partial"), ["wrong span"]),
    ],
)
def test_an_error_is_unscored_just_where_mending_it_gains_nothing(scoring, free):
    entry = annotate(ENTRY.document, [HER, HIS, [ROME]])
    response = [*EXAMPLES["wrong span"][:2], [HOT]]
    errors, diagnosis, _ = diagnose(entry, Prediction(response), scoring)
    assert [error.kind for error in errors] == ["wrong span", "extra entity", "missing entity"]
    assert [error.kind for error in errors if not error.scored] == free
    assert [error.kind for error in errors if not diagnosis.gains[error.kind]] == free


def test_scores_by_type_of_mention():
    _, diagnosis, _ = diagnose(ENTRY, Prediction([[MARY, AGAIN], HIS, [ROME, HOT, IT]]))
    assert diagnosis.gold_mentions == {"pronoun": 3, "name": 3, "nominal": 1}
    pronouns, nominals = diagnosis.by_type["pronoun"], diagnosis.by_type["nominal"]
    assert pronouns["mentions"] == pytest.approx({"recall": 200 / 3, "precision": 100, "f1": 80})
    assert pronouns["bcub"]["precision"] == pytest.approx(100 * (1 + 2 / 3) / 2)
    assert diagnosis.by_type["name"]["bcub"]["recall"] == pytest.approx(100 * (4 / 3 + 1) / 3)
    assert nominals["mentions"]["precision"] == 50


@st.composite
def sides(draw, plain):
    """Chains over a few words, with gaps, heads and zeros unless they are `plain`."""
    positions = [] if plain else draw(st.lists(st.sampled_from([1.001, 1.002, 3.001]), unique=True))
    nodes = [EmptyNode(p, ((draw(st.integers(1, 2)), "nsubj"),)) for p in sorted(positions)]
    runs = st.tuples(st.integers(0, 6), st.integers(1, 3)).map(lambda r: range(r[0], sum(r)))
    gapped = st.sets(st.sampled_from([*range(6), *positions]), min_size=1, max_size=2)
    chains = [[] for _ in range(5)]
    for words in draw(st.lists(runs if plain else runs | gapped, max_size=12)):
        head = None if plain else draw(st.sampled_from([None, *sorted(words)]))
        chains[draw(st.integers(0, 4))].append(Mention(tuple(sorted(words)), head))
    return Markup(tuple(map(tuple, filter(None, chains))), tuple(nodes))


@pytest.mark.parametrize("form", ["spans", "markup", "tags", "markup against spans"])
@given(data=st.data())
def test_mending_every_kind_gives_100_under_every_setting(form, data):
    key = data.draw(sides(plain=form == "spans"))
    response = data.draw(sides(plain="spans" in form))
    # MUC needs a link.
    linked = (*key.chains, (Mention((10,)), Mention((15,))))
    key = Markup(linked, key.empty_nodes, tags=("NOUN",) * len(TOKENS) if form == "tags" else ())
    chains = tuple(map(tuple, coreference_of(key).reduced))
    entry = Annotated(DOCUMENT, chains, (), True, None if form == "spans" else key)
    prediction = Prediction(
        coreference_of(response).reduced, markup=None if "spans" in form else response
    )
    for scoring in SETTINGS:
        _, diagnosis, counts = diagnose(entry, prediction, scoring)
        scored = metrics.summarise(counts)
        assert scored["conll"]["f1"] + diagnosis.gains["all"] == pytest.approx(100)
        recalls = [found["bcub"]["recall"] for found in diagnosis.by_type.values()]
        weighted = np.average(recalls, weights=list(diagnosis.gold_mentions.values()))
        assert weighted == pytest.approx(scored["bcub"]["recall"])


def groups(names, lengths=None):
    sizes = zip(names, lengths or [1] * len(names), strict=True)
    return document_groups([Document.from_sentences(n, [["a"] * size]) for n, size in sizes], {})


def test_documents_are_grouped_by_thirds_and_by_the_start_of_their_names():
    assert groups("abcdef", [9, 1, 1, 1, 5, 7])[LENGTH] == {
        "1": [1, 2, 3],
        "5": [4],
        "7 to 9": [0, 5],
    }
    assert groups(["G_bio_a", "G_blog_b", "G_bio_c", "G_blog_d"]) == {
        PREFIX: {"bio": [0, 2], "blog": [1, 3]}
    }
    assert list(groups(["bc/a/0", "nw/b/0", "bc/c/1", "nw/b/1"])[PREFIX]) == ["bc", "nw"]
    assert groups(["11_alice", "11_bob", "12_eve", "12_joe"]) == groups(["a_x", "b_x"]) == {}


class Labelled(corefbench.Dataset):
    splits = ("test",)

    def load(self, split):
        return [annotate(Document.from_sentences(n, [TOKENS]), ENTRY.chains) for n in "abc"]

    def document_labels(self, document):
        return {"genre": "=news" if document.id == "c" else "fiction"}


class Right(corefbench.DocumentSystem):
    def predict(self, documents):
        return [Prediction(ENTRY.chains) for _ in documents]


class Merging(corefbench.DocumentSystem):
    def predict(self, documents):
        merged = EXAMPLES["merged entity"]
        return [Prediction(merged if d.id == "c" else ENTRY.chains) for d in documents]


def test_a_run_says_where_a_system_loses(all_pages, workspace):
    corefbench.run(systems=[Right, Merging], datasets=Labelled, floors=False, debug=True, out="out")
    results = corefbench.report("out")
    merging = results.json["results"][1]
    lost = 100 - merging["metrics"]["conll"]["f1"]
    assert merging["gains"]["merged entity"] == pytest.approx(lost)
    on_c = results.documents.set_index(["system", "document"]).conll["Merging", "c"]
    assert merging["breakdowns"]["documents"] == {
        "genre": {
            "=news": {"documents": 1, "conll": on_c},
            "fiction": {"documents": 2, "conll": 100},
        }
    }
    assert f"**+{lost:.1f}**" in all_pages(results.folder)
    (table,) = Path("out/tables").rglob("*-documents.csv")
    (row,) = table.read_text().splitlines()[1:]
    assert row.startswith(f"Merging,c,21,{on_c:.1f},100.0")
