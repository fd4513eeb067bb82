"""The card is of the bundled model, and its benchmark marks answers as a person would."""

import random
import sys
from pathlib import Path

import pytest

from radvqa import Answer
from radvqa.manifest import BUNDLED, read_manifest

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT))

from benchmarks.model_card.meanings import exact_label
from benchmarks.model_card.pages import GENERATED
from benchmarks.model_card.rules import Case, draw_cases
from benchmarks.model_card.truth import Picture, held_out
from radvqa.sources.described import our_rows

CARD = (ROOT / "docs" / "model-card.md").read_text("utf-8")
ABDOMEN = Picture(
    "drawn",
    None,
    {
        "modality": "ct",
        "plane": "ax",
        "technique": ["soft", "iv"],
        "parts": ["abdomen"],
        "structures": {"liver": [[0.2, 0.4]], "spleen": [[0.8, 0.6]], "colon": [[0.7, 0.3]]},
        "findings": {"liver-lesion": [[0.25, 0.5]]},
        "maybe_structures": ["pancreas"],
        "maybe_findings": ["ascites"],
    },
)


def test_the_card_is_of_the_bundled_model_on_the_test_splits():
    fingerprint = f"`{read_manifest(BUNDLED).fingerprint}`"
    pages = [CARD, *(path.read_text("utf-8") for path in (ROOT / "docs" / "model-card").glob("*.md"))]
    assert all(GENERATED in page and fingerprint in page and "on the test splits" in page for page in pages)


@pytest.mark.parametrize(
    ("rule", "text", "points", "right"),
    [
        ("yes if structure & !modality:mr", "yes, the spleen", (), True),
        ("yes if structure & !modality:ct", "yes", (), False),
        ("names modality", "CT angiography", (), True),
        ("names modality plane", "CT, with contrast", (), False),
        ("names modality plane", "CT; axial", (), True),
        ("names part", "abdomen", (), True),
        ("names part", "lower limb", (), False),
        ("names window", "lung window", (), False),
        ("lists organs", "liver, bowel and pancreas", (), True),
        ("lists organs", "liver and kidneys", (), False),
        ("lists bones", "liver", (), False),
        ("describes", "Axial CT of the abdomen, in a soft tissue window, with a liver lesion.", (), True),
        ("describes", "Axial CT of the abdomen, without contrast.", (), False),
        ("locates structure", "on the left", ((0.85, 0.75),), True),
        ("locates structure", "on the left", ((0.85, 0.75), (0.2, 0.4)), False),
        ("locates structure", "on the left", (), False),
        ("locates abnormality", "in the liver", ((0.3, 0.5),), True),
        ("locates abnormality", "in the liver", ((0.2, 0.3),), False),
        ("side of structure", "on the patient's left", (), True),
        ("side of structure", "right", (), False),
        ("marked", "spleen", (), True),
        ("marked", "bowel", (), False),
        ("abnormality", "a focal abnormality in the abdomen or pelvis", (), True),
        ("abnormality", "a liver lesion and a pleural effusion", (), False),
        ("abnormality", "an abnormality, on the patient's right", ((0.25, 0.5),), True),
        ("abnormality", "an abnormality, on the patient's left", ((0.8, 0.6),), False),
        ("abnormality", "ascites", (), None),
        ("abnormality", "something odd", (), False),
        ("decline", "yes", (), False),
    ],
)
def test_marking(rule, text, points, right):
    case = Case(ABDOMEN, rule, {"structure": "structure:spleen"})
    assert case.mark(Answer(text, text, 0.9, points=points)) is right


def test_a_label_is_read_as_one_of_its_own_kind():
    read = [
        exact_label(*each) for each in (("chest", "part"), ("MRI", "modality"), ("T2*-weighted", "sequence"))
    ]
    assert read == ["part:chest", "modality:mr", "sequence:gre"]


@pytest.mark.parametrize(("name", "count"), [("student", 200), ("tricky", 150)])
def test_every_wording_can_be_put_to_a_picture_and_marked(name, count):
    pictures = [Picture(key, None, row) for key, row in list(our_rows("vqa-med-2019").items())[::10]]

    def absent(picture):
        return [label for label in ("structure:liver", "structure:pons") if picture.holds(label) is False]

    wordings = [(group, template) for group in held_out(name)["group"] for template in group["ask"]]
    assert len(wordings) == count
    for group, template in wordings:
        cases = draw_cases(group, template, pictures, absent, random.Random(0), 2)
        assert len(cases) == 2 and "{" not in cases[0].question, template
        assert not all(case.mark(Answer("no idea", "no idea", 1.0)) for case in cases), template
