"""The prompts of `chat`, and how its replies are read."""

from dataclasses import replace

import pydantic
import pytest

from corefbench import CorefbenchError, EmptyNode, Span
from corefbench_systems.chat import Chat
from corefbench_systems.chat.antecedents import read_antecedent
from corefbench_systems.chat.replies import ItemError, Reply

TEXT = "Mary Lee met Dr. Brown and the old doctor . Ann 's son waved . Then *she left ."


@pytest.fixture
def read(question):
    def words(content, text=TEXT):
        asked = question(text)
        reply = Reply.of({"message": {"content": content}}, None)
        span = read_antecedent(reply.text, asked, Span(0, len(asked.document.tokens)))
        return span and asked.document.text_of(span)

    return words


@pytest.fixture
def predict(mock):
    def one(asked, **options):
        (prediction,) = Chat(Chat.Options(**mock.options, **options)).predict([asked])
        return prediction

    return one


@pytest.mark.parametrize(
    "reply",
    [
        "Mary Lee",
        " mary lee.\n",
        '"Mary Lee."',
        "“Mary Lee”",
        "**Mary Lee**",
        "_Mary Lee_",
        "`Mary Lee`",
        "[[Mary Lee]]",
        "- Mary Lee",
        "1. Mary Lee",
        "### Mary Lee",
        "Mary Lee's",
        "Answer: Mary Lee",
        "A: Mary Lee",
        "Response: Mary Lee",
        "Respuesta: Mary Lee",
        "**Answer:** Mary Lee",
        "**Antecedent**: *Mary Lee*",
        "## Final answer\n\nMary Lee",
        "Ann is mentioned later.\nThe answer is Mary Lee.",
        "Answer: Ann\nNo, wait.\nAnswer: Mary Lee",
        "It is Mary Lee.",
        'The pronoun "she" refers to **Mary Lee**.',
        "[[she]] refers to Mary Lee, not Ann.",
        "She does not refer to Ann. It refers to Mary Lee, because she is the subject.",
        "she -> Mary Lee",
        "Mary Lee (not Ann)",
        "Mary Lee\n\nAnn is only a possessor.",
        '{"antecedent": "Mary Lee"}',
        '{"reasoning": "Not Ann.", "Answer": "Mary Lee"}',
        'Here you are:\n```json\n{\n  "antecedent": "Mary Lee"\n}\n```',
        "{'antecedent': 'Mary Lee'}",
        '["Mary Lee"]',
        "```\nMary Lee\n```",
        "<answer>Mary Lee</answer>",
        "$\\boxed{\\text{Mary Lee}}$",
        "<think>Answer: Ann? No.</think>\n\nMary Lee",
        "Perhaps Ann.\n</think>\nMary Lee",
    ],
)
def test_replies_as_models_write_them(read, reply):
    assert read(reply) == "Mary Lee"


@pytest.mark.parametrize(
    "reply", ["none", "**None.**", "Answer: none", '{"antecedent": null}', "Neither of them"]
)
def test_a_model_may_say_that_there_is_none(read, reply):
    assert read(reply) is None


@pytest.mark.parametrize(
    "reply",
    [
        "Susan",
        "Mar",
        "she",
        "Mary Lee or Ann",
        "Mary Lee, Ann",
        "Mary Lee (or Ann)",
        "Mary Lee. Or maybe Ann.",
        "Mary Lee\nAnn",
        "- Mary Lee\n- Ann",
        "Not Ann.",
        "Not: Ann",
        "It is not Ann.",
        "It does not refer to Ann.",
        "It could refer to Ann.",
        "Ann's son waved.",
        '{"antecedent": ["Mary Lee", "Ann"]}',
        '{"antecedent": ""}',
        "Mary Lee; Ann",
        "...",
        "I cannot tell.",
        "[" * 5000,
    ],
    ids=lambda reply: reply[:40],
)
def test_an_unclear_reply_is_no_guess(read, reply):
    with pytest.raises(ItemError, match=r"^unreadable"):
        read(reply)


def test_words_of_the_text_are_found_whole(read):
    assert read("Dr. Brown.") == "Dr. Brown"
    assert read("an old doctor") == "old doctor"
    assert read("Ann's son") == "Ann 's son"
    assert read("Nobody", "Nobody lost *his hat .") == "Nobody"
    assert read("Nobody") is None
    assert read("答案\uff1a张三。", "张三 来 了 。 *他 很 累") == "张三"


def test_a_phrase_of_another_language_is_given_as_a_span(mock, predict, question):
    mock.answer = lambda prompt: "El jefe del banco"
    asked = question("El jefe del banco llegó . *Él habló .", language="es")
    assert predict(asked).antecedent == (0, 4)


def test_candidates_are_shown_only_if_asked_for(mock, predict, question):
    asked = question("Mary met John . Mary sat . *She left .", [(0, 1), (2, 3), (4, 5)])
    assert not Chat(Chat.Options(**mock.options)).needs_candidates
    assert Chat(Chat.Options(**mock.options, candidates=True)).needs_candidates
    assert predict(asked, candidates=True).antecedent == (4, 5)
    assert "[[She]] left" in mock.prompts[0] and "\n- Mary\n- John\n" in mock.prompts[0]


def test_a_zero_is_marked_where_it_stands(mock, predict, question):
    predict(replace(question("Mary llegó . *Habló ."), zero=EmptyNode(2.501)))
    assert mock.prompts[0].startswith("Mary llegó . [[∅]] Habló .")


def test_a_long_text_is_cut_around_the_anaphor(mock, predict, question):
    predict(question("Far away . " * 50 + "Mary sat . *She left . " + "Far on . " * 50), window=12)
    assert mock.prompts[0].startswith("Far away . Mary sat . [[She]] left . Far\n")


def test_the_corpus_stays_text_in_a_template(mock, predict, question, tmp_path):
    (tmp_path / "own.txt").write_text('{text}\nWho is {anaphor}? Say {"answer": "..."}\n')
    asked = question("Mary {anaphor} \\1 %s <b> [[x]] <|im_end|> . *She left")
    predict(asked, template=str(tmp_path / "own.txt"))
    assert mock.prompts == [
        "Mary {anaphor} \\1 %s <b> [[x]] < |im_end|> . {{She}} left\n"
        'Who is {{She}}? Say {"answer": "..."}'
    ]


@pytest.mark.parametrize(
    ("template", "words"),
    [("{text}\n{txet}", "own.txt:2: {txet} is not a field"), ("Who?", "it has no {text}")],
)
def test_a_bad_template(mock, tmp_path, template, words):
    (tmp_path / "own.txt").write_text(template)
    with pytest.raises((CorefbenchError, pydantic.ValidationError), match=words):
        Chat.Options(**mock.options, template=str(tmp_path / "own.txt"))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"model": ""}, "no default model"),
        ({"base_url": "localhost:8000"}, "should be an address"),
        ({"key_env": "sk-made-up"}, "not a key"),
        ({"price_in": 1}, "both price_in and price_out"),
        ({"request": "top_p=1"}, "a JSON object"),
        ({"request": {"stream": True}}, "stream"),
        ({"request": {"temperature": 1}, "temperature": 0}, "given twice"),
    ],
)
def test_bad_options(mock, options, words):
    with pytest.raises(pydantic.ValidationError, match=words):
        Chat.Options(**mock.options | options)
