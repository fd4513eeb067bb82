"""`Model.generate`, with the bundled model."""

import subprocess
import sys
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from PIL import Image
from pydicom import examples

from radvqa.errors import QuestionError
from radvqa.facts.intent import FACT_TOPICS
from radvqa.facts.vocabulary import AXES, VALUES
from radvqa.images import Header, read_image
from radvqa.model.generating.generator import MAX_QUESTIONS, Generator
from radvqa.results import DATASET_CATEGORIES

CHEST_FILM = ("xray", "pa", "chest", "lungs")
BRAIN_MRI = ("mri/t2/none", "axial", "head", "brain")
KNEE_FILM = ("xray", "lateral", "leg", "musculoskeletal")
BELLY_CT = ("ct/plain/iv", "axial", "abdomen", "gastrointestinal")


@pytest.fixture(scope="module")
def scan():
    return read_image(examples.get_path("overlay"))


@pytest.fixture(scope="module")
def pairs_on(model):
    """Pairs about an imagined image whose facts are certain."""
    generator = Generator(model)

    def pairs(leaves, n=5, category=None, seeds=range(25), header=None):
        logits = np.concatenate(
            [20.0 * (np.array(AXES[a]) == leaf) for a, leaf in zip(AXES, leaves, strict=True)]
        )
        sight = replace(model.blind_sight, leaves=logits, radiology=np.array(99.0))
        header = header or Header(format="png")
        return [generator.pairs_for(sight, header, n, category, seed) for seed in seeds]

    return pairs


def text_of(sets):
    return " ".join(pair.question for pairs in sets for pair in pairs)


def test_the_seed_decides(model, scan):
    first = model.generate(scan, seed=3)
    assert len(first) == 5
    assert first == model.generate(scan, seed=3)
    assert first != model.generate(scan, seed=4)
    assert model.generate(scan, seed=-1) == model.generate(scan, seed=np.int64(-1))


def test_an_answer_is_the_one_that_asking_gives(model, scan):
    answered = [pair for pair in model.generate(scan, n=10) if not pair.needs_person]
    assert len(answered) >= 3
    assert [pair.answer for pair in answered] == [model.ask(scan, pair.question) for pair in answered]


@pytest.mark.parametrize("category", DATASET_CATEGORIES)
@pytest.mark.parametrize("n", [1, 3])
def test_a_category_is_kept_to(pairs_on, category, n):
    for pairs in pairs_on(BELLY_CT, n, category, range(5)):
        assert [pair.category for pair in pairs] == [category] * n


@pytest.mark.parametrize(
    ("leaves", "wanted", "unwanted"),
    [
        (CHEST_FILM, ["heart", "lung"], ["ventricles", "weight", "slice", "this MRI", "kidney"]),
        (BRAIN_MRI, ["ventricle", "weight"], ["lung", "heart", "projection", "this CT", "liver"]),
        (KNEE_FILM, ["joint", "bone"], ["lung", "brain", "humerus", "weight"]),
    ],
)
def test_questions_suit_the_image(pairs_on, leaves, wanted, unwanted):
    text = text_of(pairs_on(leaves, n=10))
    assert [word for word in wanted if word not in text] == []
    assert [word for word in unwanted if word in text] == []


@pytest.mark.parametrize("leaves", [CHEST_FILM, BRAIN_MRI, KNEE_FILM, BELLY_CT])
def test_the_mix(model, pairs_on, leaves):
    sets = pairs_on(leaves, seeds=range(60))
    assert all(sum(not pair.needs_person for pair in pairs) >= 3 for pairs in sets)
    assert {pair.form for pairs in sets for pair in pairs} == {"open", "yes/no", "choice"}
    said = [pair.answer.text for pairs in sets for pair in pairs]
    assert 0.3 < said.count("yes") / (said.count("yes") + said.count("no")) < 0.7
    for pairs in sets:
        intents = [model.questions.read(pair.question).intent for pair in pairs]
        facts = [(each.topic, each.form, each.asked) for each in intents if each.topic in FACT_TOPICS]
        assert all(one != other for one, other in combinations(facts, 2))


def test_options_hold_the_answer_and_distractors_do_not(pairs_on):
    pairs = [pair for pairs in pairs_on(BRAIN_MRI) for pair in pairs if not pair.needs_person]
    right = {"MRI", "T2-weighted", "axial", "head", "brain and skull"}
    wrong = {text for pair in pairs for text in pair.distractors}
    assert wrong
    assert wrong <= {value.text for value in VALUES.values()} - right
    assert all(pair.answer.text in pair.options for pair in pairs if pair.form == "choice")


def test_anatomy_and_findings_are_left_to_a_person(pairs_on):
    sets = [*pairs_on(BELLY_CT, category="abnormality"), *pairs_on(BELLY_CT, category="other")]
    assert all(pair.needs_person and pair.answer.reason for pairs in sets for pair in pairs)


def test_no_modality_is_assumed_where_header_and_pixels_disagree(pairs_on):
    text = text_of(pairs_on(BRAIN_MRI, header=Header(format="dicom", modality="ct")))
    assert text
    assert "this MRI" not in text
    assert "weight" not in text


def test_a_picture_of_something_else_gets_no_questions(model):
    assert model.generate(Image.new("RGB", (300, 200), "orange")) == []


@pytest.mark.parametrize(
    "bad", [{"n": 0}, {"n": MAX_QUESTIONS + 1}, {"n": 2.5}, {"n": "3"}, {"category": "Plane"}, {"seed": None}]
)
def test_bad_requests(model, scan, bad):
    with pytest.raises(QuestionError, match=next(iter(bad))):
        model.generate(scan, **bad)


def test_it_runs_without_pytorch():
    code = "import sys, radvqa; print(len(radvqa.load().generate(sys.argv[1])), 'torch' in sys.modules)"
    command = [sys.executable, "-c", code, str(examples.get_path("overlay"))]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout.split() == [
        "5",
        "False",
    ]
