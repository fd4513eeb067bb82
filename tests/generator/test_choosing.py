"""What is asked of an image, on made-up outputs."""

from dataclasses import replace

import pytest

from radvqa.model.beliefs import Beliefs
from radvqa.model.generating.generator import Generator
from radvqa.model.schema import Schema
from radvqa.model.scope import Rule
from radvqa.results import CATEGORIES, Cause

ABDOMEN = {
    "structure:liver": [(0.22, 0.41)],
    "structure:spleen": [(0.78, 0.59)],
    "structure:stomach": [(0.66, 0.34)],
    "structure:pancreas": [(0.47, 0.34)],
    "structure:aorta": [(0.53, 0.53)],
    "structure:vertebra": [(0.47, 0.72)],
    "structure:spinous-process": [(0.47, 0.91)],
}
CHEST = {
    "structure:heart": [(0.59, 0.66)],
    "structure:lung": [(0.28, 0.47), (0.78, 0.47)],
    "structure:trachea": [(0.47, 0.16)],
    "structure:diaphragm": [(0.28, 0.84)],
    "structure:rib": [(0.09, 0.53)],
}
FILM = {"modality:xray/contrast:none": 1, "plane:pa": 1, "part:chest": 1}
BRAIN_MRI = {"weighting:t2/contrast:none": 1, "part:brain": 1}


@pytest.fixture(scope="module")
def sets(model):
    generator = Generator(model.pipeline)

    def generate(context, n=5, category=None, level=None, seeds=12):
        return [generator.pairs_for(context, n, category, seed, level) for seed in range(seeds)]

    return generate


def all_of(sets):
    return [pair for pairs in sets for pair in pairs]


def spotters(sets):
    return {pair.answer.text: pair for pair in all_of(sets) if pair.mark}


def without_maps(context):
    """As a model of the first format sees an image."""
    schema = Schema(context.beliefs.schema.one_of)
    return replace(context, beliefs=Beliefs(schema, context.beliefs.chances))


def test_the_default_set_is_answered_anatomy(sets, made_up):
    for pairs in sets(made_up(points=ABDOMEN)):
        assert len(pairs) == 5
        assert any(pair.mark for pair in pairs)
        assert not any(pair.needs_person for pair in pairs)


@pytest.mark.parametrize("n", [1, 4, 5, 10])
@pytest.mark.parametrize("points", [ABDOMEN, {}])
def test_one_in_five_at_most_is_on_technique(sets, made_up, n, points):
    for pairs in sets(made_up(points=points), n, level="basic", seeds=4):
        assert len(pairs) == n
        assert sum(pair.category in ("modality", "plane") for pair in pairs) <= n / 5


def test_a_spotter_marks_its_answer_and_offers_neighbours(sets, made_up):
    found = spotters(sets(made_up(points=ABDOMEN), 10, "anatomy"))
    assert len(found) == len(ABDOMEN)
    assert found["spleen"].mark == pytest.approx((0.78, 0.59), abs=0.02)
    assert set(found["spleen"].distractors) == {"stomach", "pancreas", "aorta"}
    assert "spinous process" not in found["vertebra"].distractors


def test_on_a_film_nothing_superimposed_is_a_wrong_option(sets, made_up):
    heart = spotters(sets(made_up(FILM, CHEST), 10, "anatomy"))["heart"]
    assert "trachea" in heart.distractors
    assert {"lung", "rib"}.isdisjoint(heart.distractors)


def test_no_mark_where_two_names_share_a_place(sets, made_up):
    context = made_up(points={**ABDOMEN, "structure:kidney": ABDOMEN["structure:spleen"]})
    found = spotters(sets(context, 10, "anatomy"))
    assert "liver" in found
    assert {"spleen", "kidney"}.isdisjoint(found)


@pytest.mark.parametrize("kind", ["point", "structure place"])
def test_no_mark_unless_both_ways_were_validated(sets, made_up, kind):
    assert not spotters(sets(made_up(points=ABDOMEN, rules=[Rule(kind, None)])))


def test_one_option_alone_is_not_in_view(sets, made_up):
    in_view = {name.partition(":")[2].replace("-", " ") for name in ABDOMEN}
    pairs = [pair for pair in all_of(sets(made_up(points=ABDOMEN), 5, "anatomy")) if pair.form == "choice"]
    assert pairs
    assert all(set(pair.options) - in_view == {pair.answer.text} for pair in pairs)
    assert len({pair.options.index(pair.answer.text) for pair in pairs}) > 1


def test_nothing_is_denied_on_a_chest_film(sets, made_up):
    pairs = all_of(sets(made_up(FILM, CHEST), 20, "anatomy", seeds=2))
    assert not [pair for pair in pairs if pair.form == "choice" or pair.answer.text == "no"]


def test_a_validated_finding_is_asked_and_no_other_is_answered(sets, made_up):
    points = {**CHEST, "finding:effusion": [(0.78, 0.78)]}
    pairs = all_of(sets(made_up(FILM, points), 8, "abnormality", seeds=3))
    answers = {pair.answer.text for pair in pairs if not pair.needs_person}
    assert {"a pleural effusion", "left"} <= answers
    assert all("effusion" in text for text in answers - {"left"})
    assert all(pair.answer.text not in pair.distractors for pair in pairs)
    unvalidated = made_up(FILM, points, [Rule("finding", None, about="finding:effusion")])
    assert all(pair.needs_person for pair in all_of(sets(unvalidated, 8, "abnormality", seeds=3)))


def test_levels(sets, made_up):
    basic, advanced = (all_of(sets(made_up(points=ABDOMEN), level=level)) for level in ("basic", "advanced"))
    assert any(pair.category == "plane" for pair in basic)
    assert not any(pair.category == "plane" for pair in advanced)
    easy = [sum(pair.answer.text in ("liver", "spleen") for pair in pairs) for pairs in (basic, advanced)]
    assert easy[0] > easy[1]


@pytest.mark.parametrize("category", CATEGORIES)
@pytest.mark.parametrize("limited", [False, True])
def test_a_category_is_kept_to(sets, made_up, category, limited):
    context = made_up(points=ABDOMEN)
    for pairs in sets(without_maps(context) if limited else context, 2, category, seeds=3):
        assert [pair.category for pair in pairs] == [category] * 2


def test_one_question_with_seed_0_is_the_typical_one(sets, made_up):
    [[typical], [sampled]] = sets(made_up(points=ABDOMEN), 1, seeds=2)
    assert (typical.question, typical.answer.text) == ("In what plane is this image taken?", "axial")
    assert sampled.category == "anatomy"


def test_no_question_comes_twice(sets, made_up):
    [pairs] = sets(made_up(points=ABDOMEN), 50, seeds=1)
    assert len({(pair.question, pair.mark) for pair in pairs}) == 50


def test_yes_and_no_are_even(sets, made_up):
    said = [pair.answer.text for pair in all_of(sets(made_up(points=ABDOMEN), 12, level="basic"))]
    assert 0.3 < said.count("yes") / (said.count("yes") + said.count("no")) < 0.7


def test_a_wrong_sequence_is_never_defensible(sets, made_up):
    pairs = all_of(sets(made_up(BRAIN_MRI), 3, "modality"))
    offered = {text for pair in pairs if pair.answer.text == "T2-weighted" for text in pair.distractors}
    assert "T1-weighted" in offered
    assert offered.isdisjoint({"T2-weighted", "FLAIR", "STIR"})


def test_a_model_without_anatomy_asks_what_it_knows_and_leaves_the_rest(sets, made_up):
    for pairs in sets(without_maps(made_up(FILM)), 8, seeds=4):
        assert "chest" in [pair.answer.text for pair in pairs]
        blank = [pair for pair in pairs if pair.category in ("anatomy", "abnormality", "other")]
        assert blank
        assert all(pair.needs_person and pair.answer.reason for pair in blank)
        assert not [pair for pair in blank if "brain" in pair.question or "liver" in pair.question]


def test_no_modality_is_assumed_where_header_and_pixels_disagree(sets, made_up):
    context = made_up(BRAIN_MRI)
    head = context.beliefs.schema.head_for("modality").name
    pairs = all_of(sets(replace(context, conflicts={head: (Cause.HEADER_CONFLICT, "conflict")})))
    assert pairs
    assert not [pair for pair in pairs if pair.category == "modality"]
