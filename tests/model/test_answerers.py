"""The answerers and the policy, on made-up outputs."""

import pytest

from radvqa import Cause
from radvqa.model import policy
from radvqa.model.answerers import ANSWERERS
from radvqa.model.labelling import labels_of
from radvqa.model.questions import parse
from radvqa.model.scope import Rule

BELLY = {
    "structure:liver": [(0.22, 0.41)],
    "structure:spleen": [(0.78, 0.66)],
    "structure:kidney": [(0.66, 0.78)],
    "structure:vertebra": [(0.47, 0.72)],
}
BRAIN = {"weighting:t2/contrast:none": 1, "part:brain": 1}


def ask(context, text, at=None):
    question = parse(text, at)
    assumed = context.believing(policy.assuming(question.intent, context.beliefs))
    draft = ANSWERERS[question.intent.topic](question, assumed)
    return draft.answer(policy.objection_to(draft, context, question.intent))


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Is this an MRI rather than a CT?", "no"),
        ("Is this a CT, not an MRI?", "yes"),
        ("Is this an axial CT of the head?", "no"),
        ("Which window is this?", "soft tissue window"),
        ("Is the liver visible?", "yes"),
        ("Does this show the spine?", "yes"),
        ("Is this a spine study?", "no"),
        ("Can you see the liver and the heart?", "no"),
        ("Is the left kidney visible?", "yes"),
        ("Is the right kidney visible?", None),
        ("Is the knee in this image?", "no"),
        ("Is the chest in this image?", None),
        ("Which organs are in view?", "kidney, liver, spleen"),
        ("Where is the spleen?", "on the patient's left, in the lower part of the picture"),
        ("Which side is the liver on?", "right"),
        ("Is the liver on the left?", "no"),
        ("Is the kidney on the right?", None),
        ("Is there oral contrast?", None),
        (
            "Describe this image",
            "Axial CT of the abdomen with contrast in a soft tissue window, showing the kidney, liver, spleen"
            " and vertebra.",
        ),
    ],
)
def test_answers(made_up, question, expected):
    assert ask(made_up(points=BELLY), question).text == expected


def test_points_lie_on_the_structure(made_up):
    [point] = ask(made_up(points=BELLY), "Where is the spleen?").points
    assert point == pytest.approx((0.78, 0.66), abs=0.02)


def test_a_point_is_named_only_on_a_structure(made_up):
    context = made_up(points=BELLY)
    assert ask(context, "What is this?", (0.77, 0.67)).text == "spleen"
    assert ask(context, "Is this the liver?", (0.77, 0.67)).text == "no, it is the spleen"
    assert ask(context, "What is this structure?", (0.78, 0.5)).cause is Cause.UNSURE
    assert ask(context, "What is this structure?").cause is Cause.CANNOT_TELL


def test_where_an_absent_structure_is_has_a_false_premise(made_up):
    assert ask(made_up(points=BELLY), "Where is the heart?").cause is Cause.FALSE_PREMISE


def test_sides_are_from_the_spine_and_not_the_middle_of_the_picture(made_up):
    shifted = {"structure:vertebra": [(0.2, 0.7)], "structure:kidney": [(0.4, 0.7)]}
    assert ask(made_up(points=shifted), "Which side is the kidney on?").text == "left"


@pytest.mark.parametrize("chances", [{"display:turned": 1}, {"plane:sagittal": 1}, {"part:knee": 1}])
def test_no_side_is_given_where_the_picture_has_none(made_up, chances):
    context = made_up(chances, BELLY)
    assert ask(context, "Which side is the kidney on?").text is None
    assert ask(context, "Where is the kidney?").text == "in the lower part of the picture"


def test_a_liver_on_the_left_is_not_believed(made_up):
    mirrored = {name: [(1 - x, y)] for name, [(x, y)] in BELLY.items()}
    assert ask(made_up(points=mirrored), "Which side is the liver on?").text is None


@pytest.mark.parametrize(
    "question", ["Is there a mass?", "Is this normal?", "What is abnormal?", "Where is the lesion?"]
)
def test_seeing_no_finding_is_never_an_answer(made_up, question):
    answer = ask(made_up(BRAIN), question)
    assert (answer.text, answer.cause) == (None, Cause.CANNOT_TELL)


def test_a_finding_is_asserted_with_a_point(made_up):
    context = made_up(BRAIN, {"finding:brain-mass": [(0.28, 0.28)]})
    answer = ask(context, "Is there a mass?")
    assert (answer.text, len(answer.points)) == ("yes, it shows a brain mass", 1)
    assert ask(context, "Is this normal?").text == "no, it shows a brain mass"
    assert ask(context, "Is there a bleed?").text is None
    assert ask(context, "Where is the lesion?").text == "a brain mass, in the upper part of the picture"
    assert [finding.text for finding in labels_of([context]).findings] == ["brain mass"]


def test_a_finding_that_was_not_validated_backs_off_to_its_parent(made_up):
    rule = Rule("finding", None, about="finding:brain-mass")
    context = made_up(BRAIN, {"finding:brain-mass": [(0.28, 0.28)]}, [rule])
    assert ask(context, "What is abnormal?").text == "a focal abnormality in the brain"
    assert "a focal abnormality in the brain" in ask(context, "Is there a mass?").reason


def test_a_finding_is_not_looked_for_where_it_cannot_be(made_up):
    context = made_up({"part:knee": 1}, {"finding:brain-mass": [(0.28, 0.28)]})
    assert ask(context, "Is there a brain mass?").text is None


def test_a_diffuse_belief_is_no_ground_for_no(made_up):
    spread = {f"weighting:{name}/contrast:none": 0.33 for name in ("t1", "t2", "flair")}
    answer = ask(made_up({**spread, "part:brain": 1}), "Is this diffusion weighted?")
    assert (answer.text, answer.guess) == (None, "no")
    assert ask(made_up(BRAIN), "Is this T1 weighted?").text == "no"
    assert ask(made_up(BRAIN), "Is this proton density?").text is None


def test_the_guess_is_the_likelier_answer_even_beside_a_neighbour(made_up):
    answer = ask(made_up(BRAIN), "Is this the neck?")
    assert (answer.text, answer.guess, answer.alternatives) == (None, "no", ())
    assert answer.confidence > 0.99


def test_the_strictest_rule_that_fits_holds(made_up):
    rule = Rule("weighting", None, ["modality:mri", "!region:head"])
    assert ask(made_up(BRAIN, rules=[rule]), "What is the weighting?").text == "T2-weighted"
    body = made_up({"weighting:t2/contrast:none": 1}, rules=[rule])
    assert ask(body, "What is the weighting?").cause is Cause.CANNOT_TELL
    assert ask(body, "Which modality is this?").text == "MRI"


def test_an_unsure_part_backs_off_to_its_region(made_up):
    context = made_up({"part:knee": 0.5, "part:ankle": 0.5})
    assert ask(context, "Which body part is this?").text == "lower limb"
    assert labels_of([context]).part.text is None


def test_doubtful_slices_do_not_dilute_a_series(made_up):
    outer = made_up({f"weighting:{name}/contrast:none": 0.33 for name in ("t1", "t2", "flair")})
    assert labels_of([outer, made_up(BRAIN), outer]).weighting.text == "T2-weighted"
    other = made_up({"weighting:t1/contrast:none": 1})
    assert labels_of([other, made_up(BRAIN)]).weighting.text is None
