from pathlib import Path

import pytest

import corefbench
from corefbench import CorefbenchError

WORDS = ["Ann", "met", "the", "old", "man", "and", "she", "thanked", "him"]
TAGS = ["NNP", "VBD", "DT", "JJ", "NN", "CC", "PRP", "VBD", "PRP"]
MARKS = "(0) - (1 - 1) - (0) - (1)"


def conll(marks=MARKS, row="a\t0\t{i}\t{word}\t*\t{mark}", name="a", words=WORDS):
    cells = enumerate(zip(words, TAGS, marks.split(), strict=True))
    rows = "".join(row.format(i=i, word=w, tag=t, mark=m) + "\n" for i, (w, t, m) in cells)
    return f"#begin document ({name}); part 000\n{rows}\n#end document\n"


@pytest.mark.parametrize(
    "marks",
    [
        "(0) - (1 1 1) - (0) - (1)",
        "(0)| - (1 -|1 1) - _|(0) - (1),",
    ],
)
def test_what_the_conll_scorer_passes_over_is_passed_over(score, caplog, marks):
    assert score(conll(), conll(marks)) == 100
    assert not caplog.messages


@pytest.mark.parametrize(
    "response, message",
    [
        (conll().replace("\t(1)\n", "\t-1\t\n"), r"10: .*'-1'.* spreadsheet turns \(1\)"),
        (conll("-0 - - - - - -0 - -").replace("0\n", "0\t\n"), "2: the last column is '-0'"),
        (conll().replace("\t(1)\n", "\t1\t\n"), "10: the last column is '1'"),
        (conll().replace("\t(1)\n", "\t(1)\tcheck\t\n"), "10: 'check' follows the brackets"),
        (conll().replace("\t(1)\n", "\t(1)\t-\n"), "10: '-' follows the brackets"),
        (conll().replace("\t(1)\n", "\t(1)\t(sure)\n"), r"10: '\(sure\)' follows the brackets"),
        (conll()[29:-14] + conll(name="b"), "2: 9 token lines are outside any document"),
        (conll() + conll()[30:-14] + conll(name="b"), "13: 9 token lines are outside"),
    ],
)
def test_a_mention_never_vanishes_in_silence(score, response, message):
    with pytest.raises(CorefbenchError, match=f"^response:{message}"):
        score(conll(), response)


@pytest.mark.parametrize(
    "response, message",
    [
        (conll() + "again\n" + conll(name="b"), "13: a line outside any document is not read"),
        (conll().replace("\n\n", "\n# a 0 9 it * (1)\n\n"), "11: a line with brackets is taken"),
        (conll().replace("\t-\n", "\t(0+1)\n", 1), "3: a mention of two chains"),
    ],
)
def test_a_line_that_is_left_out_gets_a_warning(score, caplog, response, message):
    assert score(conll(), response) == 100
    assert f"response:{message}" in caplog.text


def test_a_column_of_gold_before_the_responses_is_passed_over(score):
    assert score(conll(), conll(row="a\t0\t{i}\t{word}\t(7)\t{mark}")) == 100


def test_an_empty_last_column_may_follow_a_tag(score):
    text = conll(row="{i}\t{word}\t{tag}\t{mark}").replace("\t-\n", "\t\n")
    assert score(conll(), text) == 100


def test_a_word_that_starts_with_a_hash_is_no_comment(score):
    words = ["#ann", *WORDS[1:]]
    assert score(conll(words=words), conll(row="{word} {tag} {mark}", words=words)) == 100


@pytest.mark.parametrize(
    "row",
    [
        "{word}\t0\t{i}\t_\t{mark}",
        "{word}\t{i}\t{mark}",
        "a\t{word}\t{mark}",
        "1-{i}\t{word}\t{mark}",
        "a\t0\t0\t{i}\t{word}\t{mark}",
        "a\t0\t{i}\t{word}\t{tag}\t{mark}",
    ],
)
def test_the_words_are_found_in_any_column(score, caplog, row):
    assert score(conll(row=row), conll()) == 100
    assert list(corefbench.read_file("key")[0].document.tokens) == WORDS
    assert not caplog.messages


def test_blank_words_are_not_replaced_by_their_tags(score):
    assert score(conll(), conll(row="a\t0\t{i}\t-\t{tag}\t{mark}")) == 100


def test_a_word_column_in_doubt_gets_a_warning_and_a_flag(score, caplog):
    doubtful = conll(row="{tag}\t0\t{i}\t{word}\t{mark}")
    assert score(doubtful, conll(), word_column={"key": 4}) == 100
    assert not caplog.messages
    (entry,) = corefbench.load_dataset(Path("key"), word_column=4).entries
    assert list(entry.document.tokens) == WORDS
    corefbench.read_file("key")
    assert "key:2: the words are read from column 1, but may be in column 4" in caplog.text
