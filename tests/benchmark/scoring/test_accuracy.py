import numpy as np
import pytest

from corefbench import Annotated, Document, Example, Gold, Prediction, Question, Span, head_of
from corefbench.data.prediction import CATAPHORA, NO_DISTANCE, AttentionRows
from corefbench.scoring.accuracy import judges_of
from corefbench.scoring.attention import Weights, credits_of
from corefbench.scoring.distance import Bins

TEXT = "Sandra went to the garden . | Mary moved to the hallway . | She is in the garden ."
DOCUMENT = Document.from_sentences("d", [part.split() for part in TEXT.split("|")])
SANDRA, GARDEN, MARY, HALLWAY = Span(0, 1), Span(3, 5), Span(6, 7), Span(9, 11)
SHE, LATER = Span(12, 13), Span(15, 17)


def judge(chain=(SANDRA, SHE), rivals=(GARDEN, MARY, HALLWAY, LATER), chains=None):
    example = Example(Question("q", DOCUMENT, SHE, "Who is She?"), Gold(chain, rivals))
    return judges_of(Annotated(DOCUMENT, chains or (chain,), (example,), bool(chains)))[0]


@pytest.mark.parametrize(
    ("prediction", "outcome", "distance"),
    [
        ({"clusters": [[SANDRA, SHE]]}, "correct", 2),
        ({"clusters": [[SHE, SANDRA], [GARDEN, LATER], [MARY, HALLWAY]]}, "correct", 2),
        ({"clusters": [[SANDRA, (7, 8), SHE]]}, "correct", 2),
        ({"clusters": [[SANDRA, MARY, SHE]]}, "merged", 1),
        ({"clusters": [[SANDRA, SHE], [MARY, SHE]]}, "merged", 1),
        ({"clusters": [[SANDRA, (10, 11), SHE]]}, "merged", 1),
        ({"clusters": [[MARY, SHE]]}, "wrong", 1),
        ({"clusters": [[SHE, LATER]]}, "wrong", CATAPHORA),
        ({"clusters": [[SHE], [SANDRA, MARY]]}, "none", NO_DISTANCE),
        ({"clusters": []}, "none", NO_DISTANCE),
        ({"antecedent": SANDRA}, "correct", 2),
        ({"antecedent": (0, 12)}, "wrong", 2),
        ({"antecedent": SHE}, "none", NO_DISTANCE),
        ({"answer": "sandra"}, "correct", 2),
        ({"answer": "garden"}, "wrong", 2),
        ({"answer": "the hallway"}, "wrong", 1),
        ({"answer": "moved"}, "wrong", 1),
        ({"answer": "john"}, "wrong", NO_DISTANCE),
        ({"answer": " "}, "none", NO_DISTANCE),
        ({}, "none", NO_DISTANCE),
        ({"error": "too long"}, "failed", NO_DISTANCE),
    ],
)
def test_outcome_and_distance(prediction, outcome, distance):
    assert judge().verdict(Prediction(**prediction))[:2] == (outcome, distance)


def test_a_head_matches_the_whole_mention():
    verdict = judge(chain=(GARDEN, SHE), rivals=(MARY,)).verdict(Prediction(antecedent=(4, 5)))
    assert (verdict.outcome, verdict.choice) == ("correct", GARDEN)


def test_an_anaphor_without_antecedent_only_has_to_avoid_the_rivals():
    neither = judge(chain=(SHE,), rivals=(SANDRA, MARY))
    assert neither.distance == NO_DISTANCE
    assert neither.verdict(Prediction()).outcome == "correct"
    assert neither.verdict(Prediction(antecedent=MARY)).outcome == "wrong"


def test_in_a_complete_document_the_nearest_earlier_mention_decides():
    chains = ((MARY, SHE), (SANDRA,), (GARDEN, LATER), (HALLWAY,))
    full = judge(chain=chains[0], rivals=(), chains=chains)
    assert full.verdict(Prediction(clusters=[[SANDRA, MARY, SHE]])).outcome == "correct"
    assert full.verdict(Prediction(clusters=[[MARY, HALLWAY, SHE]])).outcome == "wrong"


def test_attention_ties_share_the_credit_and_empty_slots_compete():
    items = [
        ([[0.6, 0.3, 0.1], [0.1, 0.8, 0.1]], 0, [1, 0, 1]),
        ([], 0, [0, 0, 0]),
        ([[0.4, 0.4, 0.2]], 0, [0.5, 0.5, 1]),
        ([[0.4, 0.4, 0.2]], 1, [0.5, 0.5, 0]),
        ([[0.3, 0.1, 0.1, 0.5]], 0, [0, 0, 0]),
        # It has no antecedent.
        ([[0.9, 0.1]], -1, [0, 0, 0]),
        # Equal once they are rounded.
        ([[0.4999, 0.5001]], 1, [1, 1, 1]),
        ([[-7.0, -3.0], [900.0, 2.0]], 1, [1, 0, 1]),
    ]
    hops, sentences, expected = zip(*items, strict=True)
    weights = Weights.of(AttentionRows.of(hops))
    assert credits_of(weights, np.array(sentences)).tolist() == list(expected)


def test_bins_keep_every_item():
    bins = Bins.for_gold([1] * 99 + [6] * 99 + [40])
    labels = [bins.labels[i] for i in bins.index([CATAPHORA, 0, 6, 7, 40, NO_DISTANCE])]
    assert labels == ["cataphora", "0", "6", "7+", "7+", "none"]


@pytest.mark.parametrize(
    ("phrase", "head"),
    [
        ("the garden", "garden"),
        ("the king of France", "king"),
        ("Mary 's mother", "mother"),
        ("Mary 's", "Mary"),
        ("a man , who left", "man"),
        ("a tall , thin man", "man"),
        ("an old and tired man", "man"),
        ("John and Mary", "and"),
        ("her mother - in - law", "law"),
        ("Mr. Darcy", "Darcy"),
    ],
)
def test_heads(phrase, head):
    tokens = phrase.split()
    assert tokens[head_of(tokens, (0, len(tokens)))] == head
