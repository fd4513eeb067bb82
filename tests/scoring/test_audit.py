from pathlib import Path
from types import SimpleNamespace

import pytest
from PIL import Image

from radvqa.datasets import Example, open_dataset
from radvqa.evaluation.answers import evaluate
from radvqa.evaluation.audit import audit, with_other_images
from radvqa.evaluation.contradictions import KINDS, contradictions
from radvqa.evaluation.text import format_audit
from radvqa.protocols import Ability, VqaModel
from radvqa.results import Answer, Cause

SOUND = {
    "Is this a CT?": "Yes.",
    "Was this image taken with computed tomography?": "yes",
    "Which plane is this image in?": "axial",
    "Which plane is this CT in?": "The transverse plane.",
    "Is this an MRI?": "No",
    "Which plane is this MRI in?": "This is an axial CT.",
    "Is the liver visible in this image?": "no",
    "Where is the liver?": "It isn't in view.",
}


def found(replies):
    declined = Answer(None, "yes", 0.4, cause=Cause.UNSURE)
    return dict(contradictions(lambda q: Answer(replies[q], replies[q], 1) if q in replies else declined))


def test_a_sound_model_and_a_silent_one():
    assert found(SOUND) == dict.fromkeys(KINDS, False)
    assert found({}) == {}


@pytest.mark.parametrize(
    ("kind", "question", "reply"),
    [
        ("rewordings", "Was this image taken with computed tomography?", "No."),
        ("true_premises", "Which plane is this CT in?", "coronal"),
        ("true_premises", "Which plane is this CT in?", "This is not a CT."),
        ("false_premises", "Which plane is this MRI in?", "axial"),
        ("not_in_view", "Where is the liver?", "In the right upper quadrant."),
    ],
)
def test_each_kind_of_contradiction(kind, question, reply):
    assert found(SOUND | {question: reply}) == {name: name == kind for name in KINDS}


def test_another_cases_image_is_never_the_same_patients():
    rows = [Example(str(n), Path(str(n)), "q", ("a",), group=f"p{n // 3}") for n in range(9)]
    assert all(int(row.image.name) // 3 != int(row.image_id) // 3 for row in with_other_images(rows))
    assert with_other_images(rows[:3]) == []


class Looker(VqaModel):
    abilities = frozenset({Ability.ASK})
    manifest = SimpleNamespace(kind="fake", trained_on={})

    def ask(self, image, question, *, style=None, at=None):
        grey = str(image.picture.getpixel((0, 0)))
        return Answer(grey, grey, 1)


def test_a_model_that_looks_loses_without_its_image():
    rows = "".join(f"{n}.png,How grey?,{n},test\n" for n in range(4))
    Path("t.csv").write_text(f"image,question,answer,split\n{rows}")
    for n in range(4):
        Image.new("L", (64, 64), n).save(f"{n}.png")
    dataset = open_dataset("t.csv")
    result = audit(Looker(), dataset, evaluate(Looker(), dataset))
    fields = result.to_dict()
    assert (fields["without_image"]["accuracy"], fields["other_image"]["accuracy_difference"]) == (0.25, -1)
    assert "a black one stood for none" in format_audit(result)
