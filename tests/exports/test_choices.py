from dataclasses import replace

import pytest

from radvqa.exports.choices import with_choices
from radvqa.ontology.concepts import CONCEPTS, lineage, of_kind
from radvqa.pairs import Status


@pytest.fixture
def options(records):
    def offered(answer="axial", **fields):
        kind = next((c.kind for c in CONCEPTS.values() if c.text == answer), "plane")
        category = {"plane": "plane", "region": "organ", "part": "organ"}.get(kind, "modality")
        return next(with_choices([replace(records[0], answer=answer, **{"category": category} | fields)]))[1]

    return offered


@pytest.mark.parametrize("kind", ["modality", "weighting", "contrast", "window", "plane", "region", "part"])
def test_no_fact_gets_a_second_right_answer(options, kind):
    by_text = {concept.text: concept for concept in of_kind(kind)}
    for answer, concept in by_text.items():
        for given in by_text:
            offered = options(answer=answer, distractors=(given,))
            assert offered.count(answer) == bool(offered)
            for wrong in (by_text[text] for text in (by_text.keys() - {answer}) & set(offered)):
                assert wrong.id not in lineage(concept.id) + concept.confused_with
                assert concept.id not in lineage(wrong.id)


def test_a_spotter_keeps_its_neighbours_but_not_what_holds_it(options):
    offered = options(
        category="anatomy", answer="frontal lobe", distractors=("parietal lobe", "brain", "eye")
    )
    assert set(offered) == {"frontal lobe", "parietal lobe", "eye"}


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
    assert options(answer="No.") == ("Yes.", "No.")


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


def test_typed_diagnoses_of_one_part_are_wrong_options_for_each_other(accepted, with_image):
    assert "abscess" in list(with_choices(with_image(accepted, part="brain")))[3][1]
    apart = with_image(accepted[:4], part="brain") + with_image(accepted[4:], part="knee")
    assert "abscess" not in list(with_choices(apart))[3][1]


def test_a_corrected_diagnosis_loses_the_options_that_it_makes_right(accepted):
    record = replace(accepted[3], distractors=("bronchogenic carcinoma", "pneumonia"))
    ((_, offered),) = with_choices([record.reviewed(Status.ACCEPTED, answer="lung cancer")])
    assert ("bronchogenic carcinoma" in offered, "pneumonia" in offered, len(offered)) == (False, True, 4)
