"""These train over a small real encoder."""

import json
import random
from dataclasses import replace

import pytest
import torch

import corefbench
from corefbench import CorefbenchError, Document, Span, Split, annotate
from corefbench_systems import hub
from corefbench_systems.span_ranker import SpanRanker, passages, resolving, training
from corefbench_systems.span_ranker.options import ENCODINGS

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
WOMEN, MEN = ["Mary", "Anna", "Susan", "Emma"], ["John", "Peter", "David", "Tom"]


def story(number):
    draws = random.Random(number)
    people = [(draws.choice(WOMEN), "She"), (draws.choice(MEN), "He")]
    draws.shuffle(people)
    chains = [[(0, 1)], [(2, 3)], [(4, 6)]]
    sentences = [[people[0][0], "met", people[1][0], "in", "the", "garden", "."]]
    for start in (7, 10, 13):
        who = draws.randrange(2)
        sentences.append([people[who][1], draws.choice(["smiled", "left", "spoke"]), "."])
        chains[who].append((start, start + 1))
    return annotate(Document.from_sentences(str(number), sentences), chains)


def stories(numbers, dev=None):
    return Split(tuple(map(story, numbers)), dev)


TRAIN, TEST = stories(range(16), dev=stories(range(16, 18))), stories(range(20, 30))
TINY = stories(range(2), dev=stories([2]))


def prepared(**options):
    system = SpanRanker(SpanRanker.Options(**{"encoder": ENCODER, "device": "cpu", **options}))
    system.prepare()
    return system


def clusters(system, documents):
    return [prediction.clusters for prediction in system.predict(documents)]


@pytest.fixture(scope="module", autouse=True)
def cache(tmp_path_factory):
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("COREFBENCH_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield
    torch.set_num_threads(threads)


@pytest.fixture(scope="module")
def trained(cache):
    system = prepared(epochs=6)
    system.fit(TRAIN, 0)
    return system


def test_it_learns_mentions_and_links(trained):
    keys = [entry.chains for entry in TEST.entries]
    assert corefbench.score_chains(keys, clusters(trained, TEST.documents))["conll"]["f1"] > 90


def test_a_loaded_model_is_the_saved_one(trained, tmp_path):
    trained.save(tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == {"head.json", "head.safetensors"}
    loaded = prepared()
    loaded.load(tmp_path)
    assert loaded.model.schemes == trained.model.schemes
    assert same_weights(loaded, trained)
    assert clusters(loaded, TEST.documents) == clusters(trained, TEST.documents)


def same_weights(first, second):
    weights = (system.model.network.state_dict().values() for system in (first, second))
    return all(map(torch.equal, *weights))


def test_a_model_of_another_encoder_or_a_damaged_one_is_refused(trained, tmp_path):
    trained.save(tmp_path)
    system = prepared()
    (tmp_path / "head.safetensors").write_bytes(b"cut off")
    with pytest.raises(CorefbenchError, match="is not a model that span-ranker saved"):
        system.load(tmp_path)
    (tmp_path / "head.json").write_text(json.dumps({"encoder": "other", "identity": "abc"}))
    with pytest.raises(CorefbenchError, match="was trained over other at abc"):
        system.load(tmp_path)


def test_seeds_repeat_and_differ_and_share_the_encodings(monkeypatch):
    first, again, other = (prepared(epochs=1) for _ in range(3))
    first.fit(TINY, 0)
    monkeypatch.delattr(type(first.encoder.encoder), "encode")
    again.fit(TINY, 0)
    other.fit(TINY, 1)
    assert same_weights(first, again)
    assert not same_weights(first, other)


def test_a_damaged_encoding_is_made_again(trained, tmp_path, monkeypatch):
    monkeypatch.setenv("COREFBENCH_CACHE", str(tmp_path))
    before = clusters(trained, TEST.documents[:1])
    (path,) = ENCODINGS.path.iterdir()
    whole = path.read_bytes()
    path.write_bytes(whole[:500])
    assert clusters(trained, TEST.documents[:1]) == before
    assert path.read_bytes() == whole


def test_a_cache_that_cannot_be_written_is_named(trained, tmp_path, monkeypatch):
    monkeypatch.setenv("COREFBENCH_CACHE", str(tmp_path))
    ENCODINGS.path.touch()
    with pytest.raises(CorefbenchError, match="cannot keep encodings in"):
        clusters(trained, TEST.documents[:1])


def test_every_gold_mention_comes_back_once_even_across_passages(trained, monkeypatch):
    monkeypatch.setattr(resolving, "PASSAGE_WINDOWS", 1)
    monkeypatch.setattr(trained.encoder.encoder, "size", 14)
    given = (Span(0, 1), Span(1, 2), Span(4, 6), Span(5, 15), Span(13, 14))
    (found,) = clusters(trained, [replace(TEST.documents[0], mentions=given)])
    assert tuple(sorted(span for chain in found for span in chain)) == given


def test_a_long_text_has_a_bounded_number_of_candidates(trained, monkeypatch):
    monkeypatch.setattr(resolving, "PASSAGE_WINDOWS", 1)
    monkeypatch.setattr(resolving, "RECENT", 4)
    monkeypatch.setattr(resolving, "OLDER", 3)
    monkeypatch.setattr(trained.encoder.encoder, "size", 20)
    remembered = []
    with trained.model.network.ranker.register_forward_pre_hook(
        lambda _, mentions: remembered.append(len(mentions[1]) - len(mentions[0]))
    ):
        text = Document.from_sentences("long", TEST.documents[0].sentences * 10)
        (found,) = clusters(trained, [text])
    assert max(remembered) == 7
    assert max(chain[-1].start - chain[0].start for chain in found) > 100


@pytest.mark.parametrize("tokens", [[], ["."], ["\u200b", "[SEP]", "x" * 5000, "\ud83d", "😀"]])
def test_odd_texts_are_read(trained, tokens):
    (found,) = clusters(trained, [Document.from_sentences("odd", [tokens])])
    assert all(0 <= start < end <= len(tokens) for chain in found for start, end in chain)


def test_the_same_encoder_in_a_folder_gives_the_same_vectors(trained):
    local = prepared(encoder=str(hub.fetch(ENCODER, "main"))).encoder
    (window,) = local.encoder.windows(TEST.documents[0])
    assert local.identity != trained.encoder.identity
    assert torch.equal(local.encode(window).vectors, trained.encoder.encode(window).vectors)


def test_data_that_it_cannot_learn_from_is_refused():
    with pytest.raises(CorefbenchError, match="every chain is annotated"):
        SpanRanker().fit(Split((replace(story(0), complete=False),)), 0)
    with pytest.raises(CorefbenchError, match="has no mention"):
        SpanRanker().fit(Split((annotate(story(0).document, []),)), 0)


def test_no_tensor_is_made_on_the_default_device():
    """On a GPU such a tensor would be on the wrong device, as it is here."""
    system = prepared(epochs=1)
    system.fit(TINY, 0)
    document, network = TEST.documents[0], system.model.network
    text = training.Text(TEST.entries[0], 0, system.encoder.encoder.windows(document))
    encoding = system.encoder.encode(text.windows[0])
    expected = clusters(system, [document])
    with torch.device("meta"), pytest.MonkeyPatch.context() as patch:
        assert torch.equal(system.encoder.encoder.encode(text.windows[0]).vectors, encoding.vectors)
        patch.setattr(type(system.encoder), "encode", lambda *_: encoding)
        assert clusters(system, [document]) == expected
        passage = passages.read(document, text.windows, system.encoder)
        assert training._loss(network.train(), passage, text) > 0


def test_a_missing_card_is_named(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(CorefbenchError, match="finds no GPU"):
        prepared(device="cuda")
