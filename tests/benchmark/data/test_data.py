import orjson
import pytest

import corefbench
from corefbench import Document
from corefbench.formats import jsonl

DOCUMENT = Document.from_sentences(
    "d", [["Al", "left", "."], [], ["He", "ran"]], " Al left. He ran"
)


def test_offsets_and_sentences():
    assert DOCUMENT.offsets == (1, 4, 8, 10, 13)
    assert DOCUMENT.sentences == [("Al", "left", "."), ("He", "ran")]
    assert [DOCUMENT.sentence_of(i) for i in range(5)] == [0, 0, 0, 1, 1]


@pytest.mark.parametrize(
    ("characters", "span"),
    [((1, 3), (0, 1)), ((0, 5), (0, 2)), ((3, 9), (1, 3)), ((9, 10), None), ((16, 20), None)],
)
def test_characters_align_to_tokens(characters, span):
    assert DOCUMENT.span_at(*characters) == span


def test_jsonl_loses_nothing():
    entries = corefbench.load_dataset("ds4", limit=50).entries
    assert tuple(jsonl.decode(orjson.loads(line)) for line in jsonl.write(entries)) == entries
