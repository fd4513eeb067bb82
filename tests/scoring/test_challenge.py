import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from radvqa.metrics.challenge import bleu, is_correct, normalise


@pytest.mark.parametrize(
    ("text", "normal"),
    [
        ("T2-weighted", "t2 weighted"),
        ("mr - t2-weighted", "mr t2weighted"),
        ("ct w/contrast (iv)", "ct w contrast iv"),
        ("cyst(s) (left)", "cysts left"),
        ("1,000 x-rays", "1000 xrays"),
        ("2.5 cm. i.v.", "2.5 cm iv"),
        ("The two lungs, a heart", "2 lungs heart"),
        ("None", "0"),
        ("eleven", "eleven"),
        ("crohn's: 50%", "crohn's: 50%"),
        ("x-ray\t-\nchest", "xray chest"),
    ],
)
def test_normal_forms(text, normal):
    assert normalise(text) == normal


def test_any_accepted_answer_is_right_but_a_part_of_one_is_not():
    assert is_correct("Spleen.", ["liver", "spleen"])
    assert not is_correct("malformation", ["malformation (avm)"])


@pytest.mark.parametrize(
    ("answer", "accepted", "score"),
    [
        ("Axial.", ["axial"], 1),
        ("fractures of the ribs", ["fractured rib"], 1),
        ("no", ["no"], 1),
        ("not", ["no"], 1),
        ("no", ["yes"], 0),
        ("yes", ["no"], 0),
        ("x-ray", ["x ray"], 0),
        ("renal cyst", ["renal stone"], 0.5**0.25),
        ("cyst", ["simple renal cyst"], math.exp(-2)),
        ("cyst cyst cyst", ["cyst"], (1 / 3) ** 0.25),
        ("left renal cyst", ["simple renal cyst"], (2 / 3 * 1 / 2) ** 0.25),
        ("big left simple renal cyst", ["left simple renal cyst"], (4 / 5 * 3 / 4 * 2 / 3 * 1 / 2) ** 0.25),
        ("renal cyst", ["liver", "renal cyst"], 1),
    ],
)
def test_bleu_by_hand(answer, accepted, score):
    assert bleu(answer, accepted) == pytest.approx(score)


@given(st.text(), st.text())
def test_any_text_scores_within_bounds_and_matches_itself(answer, reference):
    assert 0 <= bleu(answer, [reference]) <= 1
    assert bleu(answer, [reference, answer]) == 1
    assert is_correct(f" {answer}\t", [reference, answer])
