"""Fitting and calibrating, on made-up features whose truth is known."""

from pathlib import Path

import numpy as np
import pytest

from radvqa.datasets import Example
from radvqa.model.adapted import head_scores, unit
from radvqa.model.beliefs import Beliefs
from radvqa.model.denials import is_denial
from radvqa.model.runtime import softmax
from radvqa.model.schema import Schema
from radvqa.training.adapt import heads
from radvqa.training.adapt.encoding import EncodedImage
from radvqa.training.adapt.grouping import group_by_question
from radvqa.training.adapt.ridge import fit_ridge

WIDTH = 16
BELIEFS = Beliefs(Schema((), {}), {})


def draw(count, signal, seed=0, column=0):
    chance = np.random.default_rng(seed)
    labels = chance.integers(2, size=count)
    features = chance.normal(size=(count, 2 * WIDTH))
    features[:, column] += signal * (2 * labels - 1)
    return unit(features).astype(np.float32), labels


def fit(features, answers, patients=None, validation=0.2, wording="Which?"):
    paths = [Path(f"{number}.png") for number in range(len(features))]
    images = {
        path: EncodedImage(row.tobytes(), row, BELIEFS, True)
        for path, row in zip(paths, features, strict=True)
    }
    patients = [""] * len(paths) if patients is None else patients
    rows = [
        Example(path.stem, path, wording, (str(answer),), group=str(patient))
        for path, answer, patient in zip(paths, answers, patients, strict=True)
    ]
    cut = round(len(rows) * (1 - validation))
    return heads.fit_head(rows[:cut], rows[cut:], images, WIDTH)


@pytest.mark.parametrize("column", [0, WIDTH], ids=["in the embedding", "in the patches"])
def test_confidence_and_threshold_hold_on_new_images(column):
    question = fit(*draw(500, 1.0, column=column))
    features, labels = draw(4000, 1.0, seed=1, column=column)
    chances = softmax(head_scores(features, question.weights) / question.temperature)
    right = np.array(question.answers, int)[chances.argmax(1)] == labels
    assert right.mean() > 0.78
    assert chances.max(1).mean() == pytest.approx(right.mean(), abs=0.04)
    assert right[chances.max(1) >= max(question.thresholds.values())].mean() > 0.87


@pytest.mark.parametrize("count", [25, 60, 300])
def test_answers_that_the_image_does_not_tell_are_never_given(count):
    assert not any(fit(*draw(count, 0.0, seed)).thresholds for seed in range(20))


def test_a_nearly_constant_answer_is_no_skill():
    features, _ = draw(200, 0.0)
    assert fit(features, np.arange(200) % 25 == 0).refusal == heads.NO_BETTER
    assert fit(features, ["no"] * 200).refusal == heads.ONE_ANSWER


def test_a_small_table_gives_a_guess_and_says_that_it_is_small():
    question = fit(*draw(15, 9.0))
    features, labels = draw(50, 9.0, seed=1)
    assert (question.thresholds, question.refusal) == ({}, heads.TOO_FEW)
    assert (
        np.array(question.answers, int)[head_scores(features, question.weights).argmax(1)] == labels
    ).all()


def test_recognising_a_patient_is_no_skill():
    features, labels = draw(30, 0.0)
    slices = np.repeat(features, 8, 0) + np.random.default_rng(1).normal(0, 0.01, (240, 2 * WIDTH))
    answers, patients = np.repeat(labels, 8), np.repeat(np.arange(30), 8)
    assert fit(slices, answers, validation=0).thresholds
    assert fit(slices, answers, patients, validation=0).refusal == heads.NO_BETTER


def test_copies_of_a_picture_count_once():
    features, labels = draw(10, 9.0)
    assert fit(np.tile(features, (9, 1)), np.tile(labels, 9)).refusal == heads.TOO_FEW


def test_a_validation_split_that_disagrees_is_not_outvoted():
    features, labels = draw(400, 9.0)
    labels[-20:] ^= 1
    assert fit(features, labels, validation=0.05).refusal == heads.UNRELIABLE


def test_a_few_right_answers_are_not_enough_nor_certain():
    features, labels = draw(24, 9.0)
    question = fit(features, labels)
    assert question.thresholds.keys() == {"0", "1"}
    assert softmax(head_scores(features, question.weights) / question.temperature).max(1).mean() < 0.99
    labels[0] ^= 1
    assert fit(features, labels).refusal == heads.UNRELIABLE


def test_a_rare_answer_does_not_ride_on_the_common_ones():
    features, labels = draw(100, 9.0)
    features[:3], labels[:3] = draw(3, 0.0)[0] / 10 + np.eye(2 * WIDTH)[5], 2
    assert fit(features, labels).thresholds.keys() == {"0", "1"}


@pytest.mark.parametrize(
    ("normal", "fractured", "given"),
    [(20, 20, {"yes"}), (300, 20, {"yes"}), (40, 300, {"yes"}), (90, 40, {"yes", "no"})],
)
def test_a_denial_needs_many_images_of_both_sorts(normal, fractured, given):
    answers = np.random.default_rng(0).permutation(["no"] * normal + ["yes"] * fractured)
    features = draw(len(answers), 0.0)[0]
    features[:, 0] += 2 * (answers == "yes") - 1
    assert fit(unit(features), answers, wording="Is there a fracture?").thresholds.keys() == given


@pytest.mark.parametrize(
    ("wording", "denials", "others"),
    [
        ("is there a fracture?", ["No.", "0", "no fracture"], ["yes", "1"]),
        ("fracture?", ["no"], ["yes"]),
        ("is there a segond avulsion?", ["no", "absent"], ["yes", "present"]),
        ("is the acl torn?", ["no"], ["yes"]),
        ("is the liver enlarged?", ["no"], ["yes"]),
        ("is this pneumonia?", ["no"], ["yes"]),
        ("is it malignant?", ["no"], ["yes"]),
        ("is this normal?", ["yes"], ["no"]),
        ("is this abnormal?", ["no"], ["yes"]),
        ("is the meniscus intact?", ["yes"], ["no"]),
        ("is there no fracture?", ["yes", "no"], []),
        ("is there clear evidence of a fracture, or not?", ["yes", "no"], []),
        ("what is the finding?", ["Normal", "no finding", "none", "non-fractured"], ["abnormal", "fracture"]),
        ("which class?", ["benign", "normal"], ["malignant"]),
        ("is the liver visible?", [], ["yes", "no"]),
        ("was contrast given?", [], ["no", "none"]),
        ("is the image inverted?", [], ["yes", "no"]),
    ],
)
def test_which_answers_say_that_nothing_is_wrong(wording, denials, others):
    assert [answer for answer in (*denials, *others) if is_denial([wording], answer)] == denials


def test_answers_keep_their_commonest_spelling_and_their_signs():
    answers = ["ER+", "ER+", "er+.", "ER-", "ER-"]
    question = fit(draw(5, 0.0)[0], answers, validation=0)
    assert (question.answers, question.counts) == (["ER+", "ER-"], [3, 2])


@pytest.mark.parametrize("count", [10, 100], ids=["dual", "primal"])
def test_ridge_solves_the_normal_equations(count):
    features, labels = draw(count, 1.0)
    targets, inputs = np.eye(2)[labels], features - features.mean(0)
    penalty = 0.3 * (inputs**2).sum() / count * np.eye(2 * WIDTH)
    expected = inputs @ np.linalg.solve(inputs.T @ inputs + penalty, inputs.T @ targets) + targets.mean(0)
    assert np.allclose(head_scores(features, fit_ridge(features, targets, [0.3])[0]), expected, atol=1e-4)


@pytest.mark.parametrize(("second_answer", "groups"), [("Arm", 1), ("left", 2)])
def test_rewordings_are_joined_unless_the_table_answers_them_differently(second_answer, groups):
    rows = [
        Example("a", Path("a.png"), "Which limb?", ("arm",)),
        Example("a", Path("a.png"), "What extremity is shown?", (second_answer,)),
    ]
    assert len(group_by_question(rows)) == groups
