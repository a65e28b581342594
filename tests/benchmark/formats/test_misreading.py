import json
import random

import pytest

import corefbench
from corefbench import CorefbenchError
from corefbench.formats import jsonl

WORDS = (
    "The baker opened her shop . She sold the rolls before they cooled . The shop closed at noon ."
)
GOLD = [[[0, 1], [3, 3], [6, 6]], [[3, 4], [14, 15]], [[8, 9], [11, 11]]]
KEY = {"doc_key": "bakery", "sentences": [WORDS.split()], "clusters": GOLD}


def written(key, clusters, offsets):
    """Spans of the key's tokens, as another convention writes them."""
    tokens = [token for sentence in key["sentences"] for token in sentence]
    starts = [0]
    for token in tokens:
        starts.append(starts[-1] + len(token) + 1)
    write = {
        "inclusive": lambda a, b: [a, b],
        "exclusive": lambda a, b: [a, b + 1],
        "inclusive-from-1": lambda a, b: [a + 1, b + 1],
        "exclusive-from-1": lambda a, b: [a + 1, b + 2],
        "characters": lambda a, b: [starts[a], starts[b + 1] - 1],
        "characters-inclusive": lambda a, b: [starts[a], starts[b + 1] - 2],
    }[offsets]
    return {"doc_key": key["doc_key"], "clusters": [[write(*m) for m in c] for c in clusters]}


OTHER_OFFSETS = [
    *("exclusive", "inclusive-from-1", "exclusive-from-1"),
    *("characters", "characters-inclusive"),
]


@pytest.mark.parametrize("offsets", OTHER_OFFSETS)
def test_other_offsets_are_refused_with_the_flag_that_reads_them(score, caplog, offsets):
    response = written(KEY, GOLD, offsets)
    with pytest.raises(CorefbenchError, match=f"pass --offsets {offsets}(,|$)"):
        score(KEY, response)
    assert score(KEY, response, offsets=offsets) == 100
    assert not caplog.messages


def test_a_known_layout_is_checked_too(score):
    longer = [chain for chain in ([m for m in c if m[0] < m[1]] for c in GOLD) if chain]
    with pytest.raises(CorefbenchError, match="pass --offsets inclusive, or else"):
        score(KEY | {"clusters": longer}, {"span_clusters": longer})


def test_stated_offsets_are_scored_with_a_warning(score, caplog):
    assert score(KEY, written(KEY, GOLD, "exclusive"), offsets="inclusive") < 10
    assert "1 of its 7 mentions are in the key with inclusive offsets, and 7" in caplog.text


def test_a_span_outside_the_text_is_refused_without_a_guess(score):
    with pytest.raises(CorefbenchError, match=r"\[500, 501\], which misses.*names another kind"):
        score(KEY, KEY | {"clusters": [*GOLD, [[500, 501]]]})


@pytest.fixture(params=["bakery", "ds2", "gum"])
def keys(request):
    if request.param == "bakery":
        return [KEY]
    if request.param == "ds2":
        entries = corefbench.load_dataset("ds2", limit=15).entries
    else:
        files = sorted(request.getfixturevalue("shared_data").glob("gum/coref/gum/conll/*"))
        entries = [entry for file in files[:2] for entry in corefbench.read_file(file)]
    return [
        {
            "doc_key": entry.document.id,
            "sentences": entry.document.sentences,
            "clusters": [[[a, b - 1] for a, b in chain] for chain in entry.chains],
        }
        for entry in entries
    ]


def chained(mentions, rng):
    chains = [[] for _ in range(3)]
    for mention in sorted(set(mentions)):
        rng.choice(chains).append(mention)
    return [chain for chain in chains if chain]


def poor_mentions(key, kind, rng):
    size = sum(map(len, key["sentences"]))
    gold = [tuple(mention) for chain in key["clusters"] for mention in chain]

    def anywhere(count, lengths):
        starts = (rng.randrange(size - 4) for _ in range(count))
        return [(start, start + rng.choice(lengths) - 1) for start in starts]

    def blurred(a, b):
        a = max(a + rng.choice([-1, 0, 1]), 0)
        return min(a, size - 1), min(max(b + rng.choice([-1, 0, 1]), a), size - 1)

    return {
        "random": lambda: anywhere(rng.randint(1, len(gold)), [1, 2, 3, 4]),
        "random words": lambda: anywhere(rng.randint(1, len(gold)), [1]),
        "random pairs": lambda: anywhere(rng.randint(1, len(gold)), [2]),
        "every pair": lambda: [(a, a + 1) for a in range(size - 1)],
        "first words": lambda: [(a, a) for a, _ in gold],
        "last words": lambda: [(b, b) for _, b in gold],
        "a few right": lambda: [rng.choice(gold), *anywhere(len(gold), [1, 2, 3])],
        "blurred": lambda: [blurred(*mention) for mention in gold],
    }[kind]()


@pytest.mark.parametrize(
    "kind",
    [
        *("random", "random words", "random pairs", "every pair"),
        *("first words", "last words", "a few right", "blurred"),
    ],
)
def test_an_honest_but_poor_response_is_never_refused(score, keys, kind):
    rng = random.Random(0)
    for _ in range(25 if keys == [KEY] else 2):
        responses = [k | {"clusters": chained(poor_mentions(k, kind, rng), rng)} for k in keys]
        assert 0 <= score(keys, responses) < 100


@pytest.mark.parametrize("keys", ["gum"], indirect=True)
@pytest.mark.parametrize("offsets", OTHER_OFFSETS)
def test_a_middling_system_with_other_offsets_is_refused(score, keys, offsets):
    rng = random.Random(0)
    responses = []
    for key in keys:
        right = [tuple(m) for chain in key["clusters"] for m in chain if rng.random() < 0.6]
        wrong = poor_mentions(key, "random", rng)[: len(right) // 2]
        responses.append(written(key, chained(right + wrong, rng), offsets))
    with pytest.raises(CorefbenchError, match=f"pass --offsets {offsets}(,|$)"):
        score(keys, responses)


@pytest.mark.parametrize(
    "added, name",
    [
        ({"output": [[[0, 0], [1, 1]]]}, "output"),
        ({"pred_clusters": []}, "pred_clusters"),
        ({"model": {"chains": [[[0, 0], [1, 1]]]}}, "model.chains"),
        ({"coref": [[{"start": 0, "end": 1}]]}, "coref"),
    ],
)
def test_the_gold_beside_an_unknown_key_is_not_scored(score, added, name):
    with pytest.raises(CorefbenchError, match=f"response:1: .* --clusters-key {name}$"):
        score(KEY, KEY | added)
    assert score(KEY, KEY | added, clusters_key="clusters") == 100


def test_other_keys_do_not_stop_an_honest_response(score, caplog):
    expected = score(KEY, KEY | {"clusters": [*GOLD[:1], [[9, 9], [11, 11]]]})
    response = KEY | {"clusters": [*GOLD[:1], [[9, 9], [11, 11]]]}
    assert score(KEY, response | {"gold_clusters": GOLD}) == expected
    assert score(KEY, KEY | {"ner": [[0, 1, "PERSON"]], "gold": GOLD}) == 100
    assert not caplog.messages
    assert score(KEY, response | {"head_clusters": [[[1, 1], [3, 3]]]}) == expected
    assert "clusters is scored and head_clusters is not" in caplog.text


def test_a_key_without_mentions_is_refused(score):
    with pytest.raises(CorefbenchError, match="key: the key has no mentions"):
        score(KEY | {"clusters": []}, KEY)


def test_a_key_that_counts_in_another_way_gets_a_warning(score, caplog):
    assert score(KEY | written(KEY, GOLD, "exclusive"), KEY) < 10
    assert "1 of its 7 mentions are in the key, and 7 end one token earlier" in caplog.text


def test_a_copy_of_a_key_with_zeros_is_known_for_the_gold(score):
    marks = [("1", "(e1)"), ("1.1", "(e1)"), ("2", "(e2[1/2])"), ("3", "(e1)"), ("4", "(e2[2/2])")]
    key = "".join(f"{id}\tw\t_\t_\t_\t_\t_\t_\t_\tEntity={mark}\n" for id, mark in marks) + "\n"
    assert score(key, key) == 100
    (copy,) = map(json.loads, jsonl.write(corefbench.read_file("key")))
    with pytest.raises(CorefbenchError, match="--clusters-key mine"):
        score(key, copy | {"mine": [[[0, 0], [1, 1]]]})
