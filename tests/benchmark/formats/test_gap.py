import csv
import io

import pytest

from corefbench import CorefbenchError
from corefbench.formats import gap

TSV = """ID\tText\tPronoun\tPronoun-offset\tA\tA-offset\tA-coref\tB\tB-offset\tB-coref\tURL
one\tAnn Lee met Sue. Her dog barked.\tHer\t17\tAnn Lee\t0\tFALSE\tSue\t12\tTRUE\tu
two\t"Go," he told Tom's son-Bob.\the\t6\tTom\t14\tFALSE\tBob\t24\tFALSE\tu
"""


def rewritten(**dialect):
    out = io.StringIO()
    rows = [line.split("\t") for line in TSV.splitlines()]
    csv.writer(out, **{"delimiter": "\t", "lineterminator": "\n"} | dialect).writerows(rows)
    return out.getvalue()


def test_items_have_their_answer_and_their_rivals_in_order():
    found = [
        (q.id, *(list(map(q.document.text_of, s)) for s in (g.chain, g.rivals)), dict(g.slices))
        for entry in gap.read(TSV, "f")
        for q, g in entry.examples
    ]
    gender, answer = "GAP gender", "GAP answer"
    assert found == [
        ("one", ["Sue", "Her"], ["Ann Lee"], {"pronoun": "her", gender: "feminine", answer: "B"}),
        ("two", ["he"], ["Tom", "Bob"], {"pronoun": "he", gender: "masculine", answer: "neither"}),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "My data\n\n" + TSV + "\t\t\t\n",
        TSV.replace("TRUE", "True").replace("Pronoun", "pronoun"),
        rewritten(),
        rewritten(quoting=csv.QUOTE_ALL),
    ],
)
def test_other_ways_to_save_it_give_the_same_items(text):
    assert gap.recognise(text)
    assert gap.read(text, "f") == gap.read(TSV, "f")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TSV.replace("\t17\t", "\t18\t"), "f:2: Pronoun is 'Her', but the text at offset 18"),
        (TSV.replace("\t17\t", "\tx\t"), "f:2: Pronoun-offset is 'x'"),
        (TSV.replace("0\tFALSE", "0\tTRUE"), "f:2: .* both TRUE"),
        (TSV.replace("TRUE", "maybe"), "f:2: B-coref is 'maybe'"),
        (TSV.replace("two", "one"), "f:3: the ID 'one' is also on line 2"),
        (TSV.replace("\tB-coref", ""), "f:1: the header needs one column named B-coref"),
        (TSV[:-15], "f:3: 8 columns"),
        (rewritten(delimiter=","), "f:1: .* separated by tabs"),
    ],
)
def test_a_fault_is_named_with_its_line(text, message):
    with pytest.raises(CorefbenchError, match=message):
        gap.read(text, "f")


def test_answers_follow_the_official_rules(caplog):
    text = "one\ttrue\tFALSE\ntwo\tFALSE\t?\none\tFALSE\tTRUE\n"
    assert gap.recognise_answers(text)
    assert not gap.recognise_answers(TSV)
    assert gap.read_answers(text, "f") == {"one": (True, False), "two": (False, None)}
    assert "f:2: an answer that is not" in caplog.text
    assert "f:3: a repeated ID" in caplog.text
