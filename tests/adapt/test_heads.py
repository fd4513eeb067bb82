"""Fitting and calibrating, on made-up features whose truth is known."""

from pathlib import Path

import numpy as np
import pytest

from radvqa.datasets import Example
from radvqa.facts.vocabulary import AXES
from radvqa.model.adapted import head_scores, unit
from radvqa.model.beliefs import Beliefs
from radvqa.model.runtime import softmax
from radvqa.training.adapt import lessons
from radvqa.training.adapt.grouping import group_by_question
from radvqa.training.adapt.looking import Look
from radvqa.training.adapt.ridge import fit_ridge

WIDTH = 16
BELIEFS = Beliefs({axis: np.eye(len(leaves))[0] for axis, leaves in AXES.items()})


def draw(count, signal, seed=0, column=0):
    chance = np.random.default_rng(seed)
    labels = chance.integers(2, size=count)
    features = chance.normal(size=(count, 2 * WIDTH))
    features[:, column] += signal * (2 * labels - 1)
    return unit(features).astype(np.float32), labels


def fit(features, answers, patients=None, validation=0.2):
    paths = [Path(f"{number}.png") for number in range(len(features))]
    looks = {path: Look(row.tobytes(), row, BELIEFS, True) for path, row in zip(paths, features, strict=True)}
    patients = [""] * len(paths) if patients is None else patients
    rows = [
        Example(path.stem, path, "Which?", (str(answer),), group=str(patient))
        for path, answer, patient in zip(paths, answers, patients, strict=True)
    ]
    cut = round(len(rows) * (1 - validation))
    return lessons.fit_lesson(rows[:cut], rows[cut:], looks, WIDTH)


@pytest.mark.parametrize("column", [0, WIDTH], ids=["in the embedding", "in the patches"])
def test_confidence_and_threshold_hold_on_new_images(column):
    lesson, arrays = fit(*draw(500, 1.0, column=column))
    features, labels = draw(4000, 1.0, seed=1, column=column)
    chances = softmax(head_scores(features, arrays["weights"]) / lesson.temperature)
    right = np.array(lesson.answers, int)[chances.argmax(1)] == labels
    assert right.mean() > 0.78
    assert chances.max(1).mean() == pytest.approx(right.mean(), abs=0.04)
    assert right[chances.max(1) >= lesson.threshold].mean() > 0.87


@pytest.mark.parametrize("count", [25, 60, 300])
def test_answers_that_the_image_does_not_tell_are_never_given(count):
    assert all(fit(*draw(count, 0.0, seed))[0].threshold is None for seed in range(20))


def test_a_nearly_constant_answer_is_no_skill():
    features, _ = draw(200, 0.0)
    assert fit(features, np.arange(200) % 25 == 0)[0].refusal == lessons.NO_BETTER
    assert fit(features, ["no"] * 200)[0].refusal == lessons.ONE_ANSWER


def test_a_small_table_gives_a_guess_and_says_that_it_is_small():
    lesson, arrays = fit(*draw(15, 9.0))
    features, labels = draw(50, 9.0, seed=1)
    assert (lesson.threshold, lesson.refusal) == (None, lessons.TOO_FEW)
    assert (np.array(lesson.answers, int)[head_scores(features, arrays["weights"]).argmax(1)] == labels).all()


def test_recognising_a_patient_is_no_skill():
    features, labels = draw(30, 0.0)
    slices = np.repeat(features, 8, 0) + np.random.default_rng(1).normal(0, 0.01, (240, 2 * WIDTH))
    answers, patients = np.repeat(labels, 8), np.repeat(np.arange(30), 8)
    assert fit(slices, answers, validation=0)[0].threshold is not None
    assert fit(slices, answers, patients, validation=0)[0].refusal == lessons.NO_BETTER


def test_copies_of_a_picture_count_once():
    features, labels = draw(10, 9.0)
    assert fit(np.tile(features, (9, 1)), np.tile(labels, 9))[0].refusal == lessons.TOO_FEW


def test_a_validation_split_that_disagrees_is_not_outvoted():
    features, labels = draw(400, 9.0)
    labels[-20:] ^= 1
    assert fit(features, labels, validation=0.05)[0].refusal == lessons.UNRELIABLE


def test_answers_keep_their_commonest_spelling_and_their_signs():
    answers = ["ER+", "ER+", "er+.", "ER-", "ER-"]
    lesson, _ = fit(draw(5, 0.0)[0], answers, validation=0)
    assert (lesson.answers, lesson.counts) == (["ER+", "ER-"], [3, 2])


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
