"""Anchored accuracy, and the bins of items without an antecedent."""

import pytest

from corefbench import Document, Prediction, Span, Split, annotate, single_item
from corefbench.data.prediction import Output
from corefbench.metrics.conventions import Scoring
from corefbench.scoring.answer_key import Items
from corefbench.scoring.distance import Bins
from corefbench.scoring.outputs import judge_outputs
from corefbench.store.record import DatasetRecord, JobRecord, SystemRecord

TEXT = (
    "It rained and it poured . | Tom met Bob . | He waved , I said , and he himself left his hat ."
)
DOCUMENT = Document.from_sentences("d", [part.split() for part in TEXT.split("|")])
IT, IT2, TOM, BOB, HE, ME, HIS = (Span(n, n + 1) for n in (0, 3, 6, 8, 10, 13, 20))
HE_HIMSELF, HIMSELF = Span(17, 19), Span(18, 19)
TOMS = [TOM, HE, ME, HE_HIMSELF, HIS]
STORY = annotate(DOCUMENT, [[IT, IT2], TOMS, [BOB]])


def judged(entries, per, predictions):
    split = Split(tuple(entries))
    size = len(split.examples)
    record = DatasetRecord(name="d", source="d", items=size, all_items=size, test_sha256="")
    job = JobRecord(system="s", dataset="d", seed=0, status="ok")
    system, items = SystemRecord(name="s", source="s"), Items(record, split, Scoring())
    return judge_outputs(system, items, [job], [Output(per, predictions)])


def test_an_item_whose_chain_has_only_pronouns_before_it_is_left_out():
    cell = judged([STORY], "document", [Prediction([[IT, IT2], TOMS])])
    assert [e.question.anaphor for e in STORY.examples] == [IT2, HE, HIS]
    assert cell.items.anchors.counted.tolist() == [False, True, True]
    assert cell.anchored_sample.mean == 100


@pytest.mark.parametrize(
    ("clusters", "accuracy", "anchored"),
    [
        ([[IT, IT2], [HE, HIMSELF, HIS]], 2 / 3, 0),
        ([[ME, HIS]], 1 / 3, 0),
        ([[TOM, BOB, HE, HIS]], 1 / 3, 0),
        ([[TOM, HE], [BOB, HIS]], 1 / 3, 50),
        ([[TOM, IT2, HIS]], 1 / 3, 50),
        ([[TOM, HIS], [BOB, HIS]], 0, 0),
    ],
)
def test_only_the_nearest_mention_that_is_no_pronoun_counts(clusters, accuracy, anchored):
    for per, count in (("document", 1), ("question", 3)):
        cell = judged([STORY], per, [Prediction(clusters)] * count)
        assert cell.accuracy.mean == pytest.approx(100 * accuracy)
        assert cell.anchored_sample.mean == anchored


@pytest.mark.parametrize(
    ("of_he", "of_his", "hits"),
    [
        (TOM, HE, [True, True]),
        (BOB, HE, [False, False]),
        (None, HE, [False, False]),
        (HIS, HE, [False, False]),
        (HIS, TOM, [True, True]),
        (IT2, IT, [False, False]),
        # Nobody asked the system about "I".
        (BOB, ME, [False, True]),
    ],
)
def test_links_are_followed_to_their_end(of_he, of_his, hits):
    links = [Prediction(antecedent=span) for span in (IT, of_he, of_his)]
    assert judged([STORY], "question", links).anchored[0][1:] == hits


def test_a_link_goes_no_further_than_a_failed_item():
    answers = [Prediction(), Prediction(error="down"), Prediction(antecedent=HE)]
    assert judged([STORY], "question", answers).anchored_sample.mean == 0


def test_a_mention_that_is_not_annotated_costs_nothing():
    entry = single_item(DOCUMENT, HIS, TOM, [BOB])
    assert judged([entry], "document", [Prediction([[TOM, (11, 12), HIS]])]).anchored == [[True]]


def test_items_without_an_antecedent_keep_the_choice_and_stay_out_of_the_summaries():
    neither, named = single_item(DOCUMENT, HIS, None, [TOM]), single_item(DOCUMENT, HIS, BOB, [TOM])
    chosen = [HE, TOM, None, BOB, HE]
    cell = judged(
        [neither] * 3 + [named] * 2, "question", [Prediction(antecedent=c) for c in chosen]
    )
    labels = cell.items.bins.labels

    def named_bins(counts):
        return {label: n for label, n in zip(labels, counts.tolist(), strict=True) if n}

    assert [v.outcome for v in cell.verdicts[0][:3]] == ["correct", "wrong", "correct"]
    assert cell.verdicts[0][0].choice == HE
    assert named_bins(cell.items.gold_histogram) == {"1": 2, "neither": 3}
    assert named_bins(cell.distance.histogram) == {"0": 2, "1": 2, "none": 1}
    assert cell.distance.total_variation == cell.lean.mean == 50


@pytest.mark.parametrize(
    ("histogram", "pools"),
    [
        ([0, 40, 40, 0, 0, 0, 0, 0], {"0": [1], "1": [2]}),
        ([0, 40, 20, 0, 10, 29, 1, 0], {"0": [1], "1–3": [2, 4], "4+": [5, 6]}),
        ([2, 40, 40, 0, 0, 0, 1, 0, 3], {"cataphora": [0], "0": [1], "1+": [2, 6], "neither": [8]}),
        ([0, 1, 0, 1, 0, 0, 0, 0], {"0–2": [1, 3]}),
    ],
)
def test_thin_bins_are_pooled_with_their_neighbours(histogram, pools):
    assert Bins(5, neither=len(histogram) > 8).pooled(histogram) == pools


def test_many_distances_are_pooled_until_a_figure_has_room_for_them():
    pools = Bins(60).pooled([0, *[100] * 61, 0])
    assert 8 <= len(pools) <= 12
    assert [index for pool in pools.values() for index in pool] == list(range(1, 62))
