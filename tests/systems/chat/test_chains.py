"""`chat-chains`: alignment, windows and gold mentions."""

import json
import re
from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from corefbench import Annotated, Document, EmptyNode, Span, Split
from corefbench_systems.chat import ChatChains
from corefbench_systems.chat.chains import read_groups, read_marked
from corefbench_systems.chat.replies import ItemError
from corefbench_systems.chat.windows import Passage, join, windows_of

TEXT = "Zoë Lee met her neighbour's son. “I know him,” she said."
WORDS = "Zoë Lee met her neighbour 's son . | “ I know him , ” she said ."
DOCUMENT = Document.from_sentences("d", map(str.split, WORDS.split("|")), TEXT)
MARKED = (
    "<e1>Zoë Lee</e1> met <e2><e1>her</e1> neighbour's son</e2>. "
    "“<e1>I</e1> know <e2>him</e2>,” <e1>she</e1> said."
)
CHAINS = [[(0, 2), (3, 4), (9, 10), (14, 15)], [(3, 7), (11, 12)]]


def read(reply, document=DOCUMENT):
    return read_marked(reply, Passage(document, Span(0, len(document.tokens))))


def predict(mock, *documents, **options):
    return list(ChatChains(ChatChains.Options(**mock.options, **options)).predict(documents))


def story(sentences):
    return Document.from_sentences(
        "d", [["Ann", "saw", "Bob", "at", str(n), "."] for n in range(sentences)]
    )


def mark_names(prompt):
    """Each window numbers its entities differently."""
    text = prompt.partition("\n\n")[2]
    n = int(re.search(r"\d+", text)[0])
    return text.replace("Ann", f"<e{n}>Ann</e{n}>").replace("Bob", f"<e{n + 1}>Bob</e{n + 1}>")


@pytest.mark.parametrize(
    "reply",
    [
        MARKED,
        f"Sure! Here is the marked text:\n\n{MARKED}\n\nLet me know if you need more.",
        f"```xml\n{MARKED}\n```",
        json.dumps({"text": MARKED}),
        f"```json\n{json.dumps({'text': MARKED})}\n```",
        f"Text: {TEXT}\n\nMarked: {MARKED}",
        MARKED.replace("Zoë", "Zoe").replace("neighbour", "neighbor").replace("“", '"'),
        MARKED.replace(" met ", " then saw\n").replace(" said.", "").replace("'", "’"),
        MARKED.replace("<e1>I</e1>", "**<e1> I </e1>**"),
        MARKED.upper(),
        MARKED.replace("<", "&lt;").replace(">", "&gt;"),
        re.sub(r"</e\d>", "</e>", MARKED),
    ],
)
def test_a_changed_copy_is_aligned(reply):
    found = read(reply)
    assert (sorted(map(sorted, found.chains)), found.unaligned) == (CHAINS, 0)


def test_what_cannot_be_aligned_is_counted():
    found = read(f"{MARKED.replace('<e2>him</e2>', '<e2>him')} <e3>Peter</e3> agreed.")
    assert (found.chains, found.unaligned) == ([CHAINS[0], [(3, 7)]], 2)
    found = read(MARKED.replace("<e1>she</e1>", "<e1>Zoë Lee</e1>"))
    assert (found.chains[0], found.unaligned) == (CHAINS[0][:3], 1)


def test_a_tag_inside_a_token_is_widened():
    found = read(
        "<e1>张</e1>三来了。<e1>他</e1>很累",
        Document.from_sentences(
            "d", [["张三", "来", "了", "。"], ["他", "很", "累"]], "张三来了。他很累"
        ),
    )
    assert (found.chains, found.widened) == ([[(0, 1), (4, 5)]], 1)


def test_a_bare_copy_has_no_mentions():
    assert read(TEXT).chains == []


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("<e1>Zoë Lee</e1> met", "unreadable"),
        (re.sub(r"</e(\d)>", r"](\1)", re.sub(r"<e\d>", "[", MARKED)), "unreadable"),
        ("I'm sorry, but I can't help with that.", "refused"),
    ],
)
def test_a_reply_without_a_marked_copy_fails(reply, reason):
    with pytest.raises(ItemError, match=f"^{reason}"):
        read(reply)


def test_tags_in_the_corpus_are_text():
    document = Document.from_sentences("d", [["Ann", "typed", "<e2>", "x", "</e2>", "<", "e3>"]])
    shown = Passage(document, Span(0, 7)).text
    found = read(shown.replace("Ann", "<e1>Ann</e1>"), document)
    assert (found.chains, found.unaligned) == ([[(0, 1)]], 0)


def test_a_zero_is_shown_and_can_be_marked():
    zero = EmptyNode(2.501)
    sentences = [["Ana", "llegó", "."], ["Habló", "."]]
    document = Document.from_sentences("d", sentences, empty_nodes=[zero])
    assert read("<e1>Ana</e1> llegó. <e1>∅</e1> Habló.", document).chains == [[(0, 1), zero]]


@pytest.mark.parametrize(
    "reply",
    [
        '{"chains": [[1, 3], [2]]}',
        'Here:\n```json\n{"clusters": [["m1", "m3"]]}\n```',
        "[[1, 3], [2]]",
        '{"Ann": [1, 3], "Bob": [2]}',
        "Chain 1: m1, m3\nChain 2: m2",
    ],
)
def test_groups_of_gold_mentions(reply):
    assert read_groups(reply, "abc").chains == [["a", "c"], ["b"]]


def test_a_number_that_is_no_mention_is_counted():
    assert read_groups("[[1, 2, 9]]", "ab").unaligned == 1


@pytest.mark.parametrize("reply", ["Ann and she.", "[[8, 9]]", '{"chains": [["Ann", "she"]]}'])
def test_unreadable_groups(reply):
    with pytest.raises(ItemError, match=r"^unreadable"):
        read_groups(reply, "abc")


@given(st.lists(st.integers(1, 40), min_size=1), st.integers(10, 30), st.floats(0.01, 0.8))
def test_windows_cover_the_document_and_overlap(lengths, size, overlap):
    document = Document.from_sentences("d", [["w"] * length for length in lengths])
    windows = windows_of(document, size, overlap)
    assert (windows[0].start, windows[-1].end) == (0, sum(lengths))
    assert all(end - start <= size for start, end in windows)
    assert all(a.start < b.start < a.end for a, b in pairwise(windows))


def test_one_slip_in_an_overlap_merges_no_entities():
    assert join([["abc", "xy"], ["bcyd", "xz"]]) == [list("abcd"), list("xyz")]


def test_the_chains_of_windows_are_joined(mock):
    mock.answer = mark_names
    (prediction,) = predict(mock, story(10), window=24)
    assert prediction.clusters == [[(n, n + 1) for n in range(first, 60, 6)] for first in (0, 2)]
    assert len(prediction.usage) == len(mock.bodies) == 4
    assert "[tokens 13 to 36]\n<e2>Ann</e2>" in prediction.raw


def test_a_window_that_fails_fails_only_its_document(mock):
    mock.answer = lambda prompt: "" if "at 9" in prompt else mark_names(prompt)
    long, short = predict(mock, story(10), story(1), window=24)
    assert long.error == "empty: the reply has no answer (window 4 of 4)"
    assert len(long.usage) == 4 and short.clusters == [[(0, 1)], [(2, 3)]]


def test_gold_mentions_are_numbered_in_each_window_and_joined(mock):
    def group(prompt):
        text = prompt.partition("\n\n")[2]
        return json.dumps([re.findall(rf"<m(\d+)>{name}", text) for name in ("Ann", "Bob")])

    mock.answer = group
    mentions = tuple(Span(n, n + 1) for n in range(60) if n % 6 in (0, 2))
    (prediction,) = predict(mock, replace(story(10), mentions=mentions), window=24)
    assert prediction.clusters == [list(mentions[::2]), list(mentions[1::2])]


def test_with_gold_mentions_the_empty_nodes_are_numbered_too(mock):
    zeros = EmptyNode(1.501), EmptyNode(2.001)
    document = Document.from_sentences("d", [["Ana", "llegó"], ["Habló"]], empty_nodes=zeros)
    mock.answer = lambda prompt: "[[1, 2]]"
    (prediction,) = predict(mock, replace(document, mentions=(Span(0, 1),)))
    assert mock.prompts[0].endswith("<m1>Ana</m1> llegó <m2>∅</m2> Habló <m3>∅</m3>")
    assert prediction.clusters == [[(0, 1), zeros[0]]]


def test_an_example_is_a_solved_passage(mock):
    chains = tuple(tuple(Span(*span) for span in chain) for chain in CHAINS)
    system = ChatChains(ChatChains.Options(**mock.options, examples=1))
    system.fit(Split((Annotated(DOCUMENT, chains, (), complete=True),)), 0)
    requests = system.planned_requests([story(1), replace(story(1), mentions=(Span(0, 1),))])
    marked, grouped = (request["body"]["messages"] for request in requests)
    assert marked[0]["content"].endswith(TEXT)
    assert marked[1] == {"role": "assistant", "content": MARKED}
    assert "<m3><m2>her</m2> neighbour's son</m3>" in grouped[0]["content"]
    assert grouped[1]["content"] == '{"chains": [[1, 2, 4, 6], [3, 5]]}'
