from dataclasses import replace

import pytest

from radvqa.exports.choices import with_choices
from radvqa.facts.vocabulary import VALUES
from radvqa.pairs import Status


@pytest.fixture
def options(records):
    return lambda **fields: next(with_choices([replace(records[0], **fields)]))[1]


def test_no_fact_gets_a_second_right_answer(options):
    for value in VALUES.values():
        same_axis = {other.text: other for other in VALUES.values() if other.axis == value.axis}
        for distractors in ((), *((text,) for text in same_axis)):
            offered = options(answer=value.text, distractors=distractors)
            assert offered.count(value.text) == 1, value.name
            for wrong in set(offered) & set(same_axis) - {value.text}:
                assert not same_axis[wrong].leaves & value.leaves, (value.name, wrong)


@pytest.mark.parametrize(
    ("answer", "defensible"),
    [("AP", "frontal"), ("frontal", "coronal"), ("PET", "nuclear medicine"), ("T2-weighted", "MRI"),
     ("mammography", "X-ray"), ("abdomen", "pelvis"), ("chest", "lungs and mediastinum"), ("axial", "AXIAL")],
)  # fmt: skip
def test_a_defensible_distractor_is_replaced(options, answer, defensible):
    offered = options(answer=answer, distractors=(defensible,))
    assert defensible not in offered
    assert len(offered) == 4


def test_wrong_options_are_of_the_same_kind(options):
    assert set(options()) >= {"axial", "sagittal", "coronal"}
    assert set(options(answer="CT")) == {"CT", "MRI", "X-ray", "mammography"}
    assert set(options(answer="with contrast")) == {"with contrast", "without contrast"}
    assert options(answer="No") == ("Yes", "No")


@pytest.mark.parametrize(
    ("named", "answer", "offered"),
    [
        (("T2-weighted", "FLAIR"), "FLAIR", ("T2-weighted", "FLAIR")),
        (("T1", "T2"), "T2-weighted", ("T1", "T2-weighted")),
        (("CT", "MRI"), "X-ray", ("CT", "MRI", "X-ray")),
        (("enhancing", "non-enhancing"), "enhancing", ("enhancing", "non-enhancing")),
        (("frontal", "AP", "lateral"), "AP", ("AP", "lateral")),
    ],
)
def test_a_choice_offers_its_own_options(options, named, answer, offered):
    assert options(form="choice", options=named, answer=answer, distractors=("ultrasound",)) == offered


def test_the_answer_is_not_always_in_one_place(options):
    assert {options(id=f"q{number}").index("axial") for number in range(40)} == {0, 1, 2, 3}


def test_a_rewritten_question_gets_no_guessed_options(records):
    rewritten = records[0].reviewed(
        Status.ACCEPTED, question="Name a modality that uses X-rays.", answer="CT"
    )
    assert next(with_choices([rewritten]))[1] == ()


def test_typed_diagnoses_are_wrong_options_for_each_other(accepted):
    assert set(list(with_choices(accepted))[3][1]) == {"glioma", "abscess"}
