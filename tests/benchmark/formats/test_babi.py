from dataclasses import replace

import pytest

import corefbench
from corefbench import CorefbenchError
from corefbench.formats import babi

STORIES = """1 Sandra went to the garden.
2 Mary Jane took an apple to the living room.
3 Then she is in the garden.
4 Who is she?\tSandra\t1 3
5 Mary Jane is there.
6 Where is there?\tliving room\t2 5
1 John left.
2 He came back.
3 Who is He?\tJohn\t1 2
"""


def spelled(example):
    question, gold = example
    return [list(map(question.document.text_of, spans)) for spans in (gold.chain, gold.rivals)]


@pytest.mark.parametrize("name", ["ds1", "ds2", "ds3", "ds4", "far", "moves"])
def test_export_then_read_gives_the_same_items(name, tmp_path):
    entries = corefbench.load_dataset(name, limit=500).entries
    path = tmp_path / "stories.txt"
    path.write_text("".join(babi.write(entries)))
    for old, new in zip(entries, corefbench.read_file(path), strict=True):
        ((question, gold),) = old.examples
        document = replace(old.document, id=new.document.id)
        question = replace(question, id=document.id, document=document)
        gold = replace(gold, slices={"pronoun": gold.slices["pronoun"]})
        assert new == replace(old, document=document, examples=((question, gold),))


def test_questions_inside_a_story_take_up_line_numbers():
    first, second = babi.read(STORIES, "f")
    she, there = first.examples
    assert spelled(she) == [
        ["Sandra", "she"],
        ["the garden", "Mary Jane", "an apple", "the living room", "the garden", "Mary Jane"],
    ]
    assert spelled(there)[0] == ["the living room", "there"]
    assert (there.gold.answer, there.gold.support) == ("room", (1, 3))
    assert spelled(second.examples[0]) == [["John", "He"], []]


@pytest.mark.parametrize(
    "text",
    [
        "My stories\n\n" + STORIES.replace("\n", "\n\n"),
        STORIES.replace("\n", "\t\t\n"),
        STORIES.replace("?\t", "? \t"),
        STORIES.replace("Who is He?\tJohn\t1 2", "Who is He?    John  1 2"),
        STORIES.replace("\tSandra\t", "\tsandra\t"),
    ],
)
def test_other_ways_to_save_it_give_the_same_items(text):
    assert babi.recognise(text)
    assert babi.read(text, "f") == babi.read(STORIES, "f")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("Who is she?", "Where is Mary?", "f:4: 'Where is Mary.' names no anaphor"),
        ("Who is she?", "Who is he?", "f:4: 'he' is not in the story"),
        ("\tSandra\t", "\tSusan\t", "f:4: the answer 'Susan' is not in the story"),
        ("\t2 5", "\t2 4", "f:6: the supporting line '4' is no earlier sentence"),
        ("5 Mary", "7 Mary", "f:5: the line is numbered 7; expected 5"),
        ("5 Mary", "Mary", "f:5: expected a number"),
        ("Then she is", "Then she says she is", "f:4: 'she' occurs 2 times"),
    ],
)
def test_a_fault_is_named_with_its_line(old, new, message):
    with pytest.raises(CorefbenchError, match=message):
        babi.read(STORIES.replace(old, new), "f")


def test_an_answer_that_fits_two_names_must_be_given_in_full():
    story = "1 Ann Lee met Tom Lee.\n2 She left.\n3 Who is she?\t{}\n"
    with pytest.raises(CorefbenchError, match=r"f:3: .* fits both 'Ann Lee' and 'Tom Lee'"):
        babi.read(story.format("Lee"), "f")
    (entry,) = babi.read(story.format("Ann Lee"), "f")
    assert spelled(entry.examples[0]) == [["Ann Lee", "She"], ["Tom Lee"]]


def test_a_story_cut_off_before_its_question_gets_a_warning(caplog):
    assert not babi.read(STORIES.rpartition("3 Who")[0], "f")[1].examples
    assert "f:7: a story without a question" in caplog.text


def test_an_endless_story_is_refused():
    with pytest.raises(CorefbenchError, match="f:1001: a story may have at most 1,000 lines"):
        babi.read("".join(f"{n} Mary left.\n" for n in range(1, 2000)), "f")


def test_the_original_tasks_are_refused_with_the_reason(shared_data):
    with pytest.raises(CorefbenchError, match=r"test.txt:3: 'Where is \w+\?' names no anaphor"):
        corefbench.read_file(shared_data / "babi/en/qa11_basic-coreference_test.txt")
