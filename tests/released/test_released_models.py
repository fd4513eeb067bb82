"""Model folders of the release give the answers that they gave then."""

import json
import shutil
from functools import cache
from importlib.metadata import distribution

import pytest

import radvqa
from radvqa.files import file_hash
from radvqa.manifest import read_manifest, write_manifest_like

TOLERANCE = 0.05  # of a confidence: int8 sums round otherwise on another CPU


@pytest.fixture(scope="module")
def picture(unpack):
    drawn = unpack("pictures")
    samples = {f.name: f.locate() for name in ("pydicom-data", "pydicom") for f in distribution(name).files}

    @cache
    def read(name, header=False):
        if header:
            return radvqa.read_image(samples.get(name, drawn / name))
        return radvqa.read_image(read(name, True).picture)

    return read


def differences(model, cases, picture):
    found = []
    for case in cases:
        scan = picture(case["image"], case.get("header", False))
        if "label" in case:
            answer = getattr(model.label(scan), case["label"])
        else:
            answer = model.ask(scan, case["question"], style=case.get("style"))
        now = {field: getattr(answer, field, None) for field in ("text", "cause", "guess", "confidence")}
        if any(now[field] != pytest.approx(case[field], abs=TOLERANCE) for field in now if field in case):
            found.append(f"{case}\n  is now {now}")
    return "\n".join(found)


def test_the_bundled_folder(released_bundled, golden, picture):
    model = radvqa.load(released_bundled)
    assert model.manifest.fingerprint == "ccaf995e2ffa0daa"
    assert model.styles == ("vqa-med-2019", "vqa-rad", "slake")
    assert not differences(model, golden("bundled"), picture)


def test_the_bundled_folder_generates_and_explains(released_bundled, picture):
    model, scan = radvqa.load(released_bundled), picture("693_J2KI.dcm")
    answered = [pair for pair in model.generate(scan, n=6) if not pair.needs_person]
    assert len(answered) >= 3
    assert [model.ask(scan, pair.question).text for pair in answered] == [p.answer.text for p in answered]
    assert model.explain(scan, "Which plane is this?").max() > 0


def test_an_adapted_folder(released_adapted, golden, picture):
    model = radvqa.load(released_adapted)
    assert model.manifest.trained_on["split_options"] == {"seed": 3, "patient_column": "case"}
    assert not differences(model, golden("adapted"), picture)


def test_an_adapted_folder_no_longer_denies_a_finding_from_a_few_images(released_adapted, picture, tmp_path):
    folder, manifest = shutil.copytree(released_adapted, tmp_path / "m"), read_manifest(released_adapted)
    questions = json.loads((folder / "adapted.json").read_bytes())
    (worklist,) = (question for question in questions if "worklist" in question["wordings"][0])
    answers = ["no" if answer == "NEURO" else "yes" for answer in worklist["answers"]]
    worklist |= {"wordings": ["is there a fracture?"], "answers": answers}
    (folder / "adapted.json").write_text(json.dumps(questions))
    write_manifest_like(manifest, folder, manifest.settings, manifest.trained_on)
    model, names = radvqa.load(folder), ("examples_overlay.dcm", "J2K_pixelrep_mismatch.dcm")
    said = [model.ask(picture(name), "Is there a fracture?") for name in names]
    assert [(answer.text, answer.guess) for answer in said] == [("yes", "yes"), (None, "no")]


def test_a_default_folder_of_other_sizes(unpack, golden, picture):
    folder = unpack("default")
    before = {path: file_hash(path) for path in folder.iterdir()}
    model, scan = radvqa.load(folder), picture("mri.png")
    assert model.styles == ("drawn.csv",)
    assert not differences(model, golden("default"), picture)
    assert model.ask(scan, "Where is the spleen?").text is None
    assert model.ask(scan, "Which plane is this?", style="drawn.csv").guess
    assert model.generate(picture("blank.png")) == []
    assert {path: file_hash(path) for path in folder.iterdir()} == before


def test_a_paper_vqa_folder(unpack, golden, picture):
    pytest.importorskip("torch")
    assert not differences(radvqa.load(unpack("paper-vqa")), golden("paper-vqa"), picture)


def test_a_paper_vqg_folder(unpack, golden, picture):
    pytest.importorskip("torch")
    model = radvqa.load(unpack("paper-vqg"))
    for case in golden("paper-vqg"):
        (pair,) = model.generate(picture(case["image"]), n=1)
        assert (pair.question, pair.category) == (case["question"], case["category"])
