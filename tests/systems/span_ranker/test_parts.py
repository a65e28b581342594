import torch
from hypothesis import given
from hypothesis import strategies as st

from corefbench import Document
from corefbench_systems.span_ranker.detection import best_spans
from corefbench_systems.span_ranker.layers import Dropout, bucket
from corefbench_systems.span_ranker.passages import attention_into
from corefbench_systems.span_ranker.windows import windows


def letters(word):
    return tuple(word.encode())


@given(st.lists(st.lists(st.text("ab", min_size=1, max_size=4), max_size=20), max_size=12))
def test_windows_fit_cover_each_word_once_and_cut_only_long_sentences(sentences):
    document = Document.from_sentences("d", sentences)
    cut = list(windows(document, letters, 48))
    assert [i for w in cut for i in range(w.start, w.end)] == list(range(len(document.tokens)))
    for window in cut:
        assert sum(map(len, window.pieces)) <= 48
        words = tuple(bytes(pieces).decode().strip() for pieces in window.pieces)
        assert words == document.tokens[window.start - window.context : window.end]
        if window.end not in (*document.sentence_starts, len(document.tokens)):
            assert document.sentence_of(window.start) == document.sentence_of(window.end)


def test_a_later_window_starts_with_context():
    document = Document.from_sentences("d", [["a"] * 20, ["b"] * 20])
    assert [(w.start, w.context) for w in windows(document, letters, 48)] == [(0, 0), (20, 3)]


def test_the_encoder_gets_the_spaces_of_print():
    tokens = ["“", "I", "do", "n't", ",", "”", "said", "Ann", "'s", "son", "."]
    (window,) = windows(Document.from_sentences("d", [tokens]), letters, 99)
    assert b"".join(map(bytes, window.pieces)).decode() == " “I don't,” said Ann's son."


def test_of_crossing_spans_the_likelier_stays_and_nested_ones_all_stay():
    logits = {(0, 3): 3.0, (2, 5): 2.0, (4, 6): 1.0, (0, 1): 0.5, (7, 8): -1.0}
    found = best_spans(torch.tensor(list(logits)), torch.tensor(list(logits.values())), 0, most=9)
    assert found == {(0, 3): 3.0, (4, 6): 1.0, (0, 1): 0.5}


def test_attention_into_a_span_leaves_out_its_end():
    attended, weights = torch.tensor([[[1, 2, 3, 4]]]), torch.tensor([[[0.5, 0.2, 0.05, 0.1]]])
    assert attention_into(attended, weights, torch.tensor([2]), torch.tensor([4])).item() == 0.5


def test_buckets_are_exact_for_small_counts_and_end_at_the_last():
    counts = torch.tensor([-1, 0, 1, 3, 4, 6, 8, 10**6])
    assert bucket(counts, 8).tolist() == [0, 0, 1, 3, 4, 5, 6, 7]


def test_dropout_drops_its_share_keeps_the_mean_and_is_off_in_tests():
    torch.manual_seed(0)
    values, dropout = torch.ones(99_999), Dropout(0.25)
    assert abs((dropout(values) == 0).float().mean() - 0.25) < 0.01
    assert abs(dropout(values).mean() - 1) < 0.01
    assert dropout.eval()(values) is values
