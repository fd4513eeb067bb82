"""`Model.generate` on real pictures, whatever the model's weights."""

import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from pydicom import examples

from radvqa.errors import QuestionError
from radvqa.images import read_image
from radvqa.model.generating.generator import MAX_QUESTIONS


@pytest.fixture(scope="module")
def scan():
    return read_image(examples.get_path("overlay"))


def test_the_seed_decides(model, scan):
    first = model.generate(scan, seed=3)
    assert len(first) == 5
    assert first == model.generate(scan, seed=3)
    assert first != model.generate(scan, seed=4)
    assert model.generate(scan, seed=-1) == model.generate(scan, seed=np.int64(-1))


def test_an_answer_is_the_one_that_asking_gives(model, scan):
    answered = [pair for pair in model.generate(scan, n=10) if not pair.needs_person]
    assert len(answered) >= 3
    assert [pair.answer for pair in answered] == [
        model.ask(scan, pair.question, at=pair.mark) for pair in answered
    ]


def test_a_picture_of_something_else_gets_no_questions(model):
    assert model.generate(Image.new("RGB", (300, 200), "orange")) == []


@pytest.mark.parametrize(
    "bad",
    [
        {"n": 0},
        {"n": MAX_QUESTIONS + 1},
        {"n": 2.5},
        {"n": "3"},
        {"category": "Plane"},
        {"seed": None},
        {"level": "hard"},
    ],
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
