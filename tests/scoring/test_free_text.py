import pytest

from radvqa.metrics.free_text import is_closed_correct, recall_and_f1


# Worked from LLaVA-Med's calculate_f1score: hits and false words are counted in the reply, misses in the key.
@pytest.mark.parametrize(
    ("reply", "accepted", "recall", "f1"),
    [
        ("The lesion is in the left lung.", ["left lower lung"], 2 / 3, 0.5),
        ("lung, lung", ["left lung"], 2 / 3, 0.8),
        ("Two", ["2"], 1, 1),
        ("x-ray", ["X ray"], 1, 1),
        ("liver", ["spleen", "liver and spleen"], 1 / 3, 0.5),
        ("<think>liver?</think> <answer>spleen</answer>", ["liver"], 0, 0),
        ("<think>Not the liver.</think>spleen", ["spleen"], 1, 1),
        ("So it is \\boxed{\\text{axial}}", ["axial"], 1, 1),
        ("", ["liver"], 0, 0),
    ],
)
def test_recall_and_f1(reply, accepted, recall, f1):
    assert recall_and_f1(reply, accepted) == pytest.approx((recall, f1))


@pytest.mark.parametrize(
    ("reply", "key", "right"),
    [
        ("**Yes**, there is no fracture.", "Yes", True),
        ("Yes, there is no fracture.", "no", False),
        ("There is no effusion.", "no", True),
        ("No mass is seen, so the answer is yes.", "yes", True),
        ("<think>yes or no? yes</think><answer>No</answer>", "no", True),
        ("It is normal; I cannot say more.", "no", False),
        ("The eyes are shown.", "yes", False),
        ("yes or no", "yes", False),
        ("It is on the left side.", "Left", True),
        ("left or right", "left", False),
        ("Right, not left.", "left", False),
        ("A fracture is detected.", "CT", False),
    ],
)
def test_closed_answers(reply, key, right):
    assert is_closed_correct(reply, [key]) is right
