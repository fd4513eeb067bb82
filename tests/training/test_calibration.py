"""The calibrator, on made-up outputs."""

from pathlib import Path

import numpy as np
import pytest

from radvqa.model.draft import Claim
from radvqa.model.runtime import softmax
from radvqa.model.scope import Scope
from radvqa.sources import Record
from radvqa.sources.declaration import terms_of
from radvqa.training.calibration import Trial, fit_sigmoid_temperature, fit_temperature, fit_threshold
from radvqa.training.default.fit_scope import fit_rules
from radvqa.training.default.trials import Outcome

SEEN = {"structure:liver": ((0.3, 0.4),)}


def trials(confidence, right, wrong=0):
    return [Trial(confidence, number < right, f"{confidence} {number}") for number in range(right + wrong)]


def test_the_threshold_is_the_lowest_that_the_bound_allows():
    assert fit_threshold([*trials(0.95, 200), *trials(0.7, 30, 30)], 0.9) == 0.71
    assert fit_threshold(trials(0.95, 200), 0.9, least=0.75) == 0.75


def test_a_few_right_answers_prove_nothing():
    assert fit_threshold(trials(0.999, 20), 0.9) is None
    assert fit_threshold(trials(0.999, 40), 0.9) == 0.5
    assert fit_threshold([], 0.9) is None


def test_many_answers_about_few_patients_count_as_few():
    assert fit_threshold([Trial(0.99, True, f"patient {n % 5}") for n in range(500)], 0.9) is None


def test_what_is_confidently_wrong_gets_no_threshold():
    assert fit_threshold(trials(0.9999, 800, 200), 0.9) is None


def test_temperatures_undo_overconfidence():
    rng = np.random.default_rng(0)
    logits = rng.normal(0, 2, (4000, 3))
    drawn = (softmax(logits).cumsum(1) > rng.random((4000, 1))).argmax(1)
    assert fit_temperature(2 * logits, np.eye(3, dtype=bool)[drawn]) == pytest.approx(2, rel=0.12)
    truths = rng.random(4000) < 1 / (1 + np.exp(-logits[:, 0]))
    assert fit_sigmoid_temperature(2 * logits[:, 0], truths) == pytest.approx(2, rel=0.12)


def outcomes(kind, about, support, right, wrong=0):
    return [
        Outcome(
            Claim(kind, support, about),
            number < right,
            Record("s", f"{about}{number}", Path(), "validation", points=SEEN),
        )
        for number in range(right + wrong)
    ]


def test_no_is_allowed_only_for_a_structure_that_is_found_when_it_is_there(made_up):
    marked = [
        *outcomes("no structure", "structure:liver", 0.99, 900),
        *outcomes("no structure", "structure:liver", 0.01, 0, 50),
        *outcomes("no structure", "structure:adrenal", 0.99, 300, 3),
    ]
    rules = fit_rules(marked, dict.fromkeys((outcome.record for outcome in marked), made_up()))
    about = {rule.about: rule.threshold for rule in rules if rule.kind == "no structure" and not rule.when}
    assert about[None] == 0.8 and "structure:liver" not in about
    assert about["structure:adrenal"] is None and about["structure:prostate"] is None


def test_the_plane_of_ultrasound_must_pass_by_itself(made_up):
    marked = outcomes("plane", "plane:axial", 0.99, 500)
    rules = fit_rules(marked, dict.fromkeys((outcome.record for outcome in marked), made_up()))
    thresholds = {rule.when: rule.threshold for rule in rules if rule.kind == "plane"}
    assert thresholds == {(): 0.75, ("modality:ultrasound",): None}


@pytest.mark.parametrize(
    ("normals", "alarm", "threshold"), [(60, 0.01, 0.75), (60, 0.97, 0.95), (10, 0.01, None)]
)
def test_a_finding_must_also_stay_silent_on_normal_pictures(made_up, normals, alarm, threshold):
    marked = outcomes("finding", "finding:liver-lesion", 0.99, 100)
    contexts = dict.fromkeys((outcome.record for outcome in marked), made_up())
    for number in range(normals):
        record = Record("s", str(number), Path(), "validation", labels=terms_of("!abnormality"))
        contexts[record] = made_up({"finding:liver-lesion": alarm})
    scope, beliefs = Scope(fit_rules(marked, contexts)), made_up().beliefs
    assert scope.threshold("finding", beliefs, "finding:liver-lesion") == pytest.approx(threshold, abs=0.002)
    assert scope.threshold("finding", beliefs, "finding:stone") is None
