"""The bundled model, through the public API."""

import io
import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw

import radvqa
from radvqa import Cause
from radvqa.datasets import open_dataset
from radvqa.errors import ModelError, QuestionError
from radvqa.images import Header, Scan
from radvqa.metrics.challenge import is_correct
from radvqa.ontology.concepts import implied
from radvqa.samples import samples
from radvqa.sources.declaration import declaration_of, terms_of


@pytest.fixture(scope="module")
def scans():
    return {sample.name: radvqa.read_image(sample.path) for sample in samples()}


@pytest.fixture(scope="module")
def validation(data):
    return open_dataset(data / "vqa-med-2019").splits["validation"]


@pytest.mark.parametrize(
    ("name", "question", "expected"),
    [
        ("abdomen-mri", "What kind of scan is this?", "MRI"),
        ("abdomen-mri", "Which plane is this?", "axial"),
        ("abdomen-mri", "body part??", "abdomen"),
        ("abdomen-mri", "Is this a CT?", "no"),
        ("abdomen-mri", "Is this something other than a CT?", "yes"),
        ("abdomen-mri", "Is it coronal, sagital or axial", "axial"),
        ("abdomen-mri", "Is this an axial MRI of the head?", "no"),
        ("abdomen-mri", "Can you see the liver?", "yes"),
        ("head-ct", "Is this a CT of the head?", "yes"),
        ("head-ct", "Is this a T2 weighted image?", "no"),
        ("head-ct", "WHICH ORGAN SYSTEM IS SHOWN", "brain and skull"),
    ],
)
def test_answers_from_pixels(model, scans, name, question, expected):
    answer = model.ask(scans[name].picture, question)
    assert (answer.text, answer.guess, answer.reason, answer.source) == (expected, expected, None, "pixels")


@pytest.mark.parametrize(
    ("question", "cause"),
    [
        ("How should this be treated?", Cause.OUT_OF_SCOPE),
        ("Hello, how are you?", Cause.OUT_OF_SCOPE),
        ("Which plane is this CT in?", Cause.FALSE_PREMISE),
        ("Is this a CT or an ultrasound?", Cause.FALSE_PREMISE),
        ("Is there a stone?", Cause.CANNOT_TELL),
        ("Is there a tumour?", Cause.CANNOT_TELL),
        ("What is the diagnosis?", Cause.CANNOT_TELL),
        ("Can you see the adrenal gland?", Cause.CANNOT_TELL),
        ("Is this a pediatric MRI?", Cause.CANNOT_TELL),
        ("Where is the cerebellum?", Cause.FALSE_PREMISE),
        # This slice is enhanced, fat-suppressed T1, which the training data hardly have.
        ("What is the MR weighting?", Cause.UNSURE),
        ("Was contrast given?", Cause.UNSURE),
    ],
)
def test_declines_with_a_reason_and_still_guesses(model, scans, question, cause):
    answer = model.ask(scans["abdomen-mri"], question)
    assert (answer.text, answer.cause) == (None, cause)
    assert answer.reason and answer.guess


def test_it_points_to_a_structure_and_names_the_point(model, scans):
    scan = scans["abdomen-mri"]
    where = model.ask(scan, "Where is the liver?")
    assert where.text.startswith("on the patient's right") and where.points[0][0] < 0.45
    assert model.ask(scan, "What is this?", at=where.points[0]).text == "liver"
    assert model.ask(scan, "What is this?", at=(0.01, 0.99)).text is None
    assert "liver" in [each.text for each in model.label(scan).structures]
    assert model.ask(scan, "What is this?").text.startswith("Axial MRI of the abdomen")


def test_it_never_calls_an_image_normal(model, scans):
    assert model.ask(scans["head-ct"], "Is this image normal?").text is None
    assert model.label(scans["head-ct"]).findings == ()


@pytest.mark.parametrize("at", [(1.2, 0.5), (0.5,), "ab", (float("nan"), 0), 3])
def test_a_bad_point_is_refused(model, scans, at):
    with pytest.raises(QuestionError, match="fractions"):
        model.ask(scans["head-ct"], "What is this?", at=at)


def test_a_scintigram_and_a_turned_picture_are_radiology_images(model, scans):
    assert model.label(scans["bone-scan"].picture).modality.text == "nuclear medicine"
    assert model.label(scans["head-ct"].picture.rotate(90)).modality.text == "CT"


def page():
    picture = Image.new("L", (400, 500), 255)
    ImageDraw.Draw(picture).text((20, 20), "\n".join(30 * ["Minutes of the meeting, continued overleaf."]))
    return picture


@pytest.mark.parametrize(
    "picture",
    [
        page(),
        np.zeros((64, 64), np.uint8),
        np.random.default_rng(0).integers(0, 255, (300, 300, 3), np.uint8),
    ],
    ids=["page", "blank", "noise"],
)
def test_other_pictures_are_declined(model, picture):
    assert model.ask(picture, "Is this a CT?").cause is Cause.NOT_RADIOLOGY
    assert model.label(picture).modality.text is None


def test_an_ultrasound_is_not_placed_in_the_body(model):
    # A lymph node, which the encoder takes for a pelvis with 99% confidence.
    scan = radvqa.read_image(samples()[0].path.with_name("examples_jpeg2k.dcm"))
    labels = model.label(scan)
    assert (labels.modality.text, labels.region.cause) == ("ultrasound", Cause.CANNOT_TELL)
    assert model.ask(scan, "Is this a pelvic ultrasound?").text is None


def test_blank_corners_hold_no_evidence(model, scans):
    grid = model.explain(scans["head-ct"], "Which part of the body is this?")
    assert (grid.max(), grid[0, 0], grid[-1, -1]) == (1, 0, 0)


def test_a_header_is_evidence_for_ask_alone(model, scans):
    assert model.ask(scans["head-ct"], "Which modality is this?").source == "header"
    assert model.ask(scans["head-ct"], "Which body part is this?").source == "pixels"
    mislabelled = Scan(scans["head-ct"].picture, Header("dicom", modality="ultrasound", plane="axial"))
    answer = model.ask(mislabelled, "Which modality is this?")
    assert (answer.text, answer.cause) == (None, Cause.HEADER_CONFLICT)
    assert "ultrasound" in answer.reason and "CT" in answer.reason
    assert model.ask(mislabelled, "Which plane is this?").text == "axial"
    assert model.label(mislabelled) == model.label(scans["head-ct"].picture)


def test_every_kind_of_source_gives_the_same_answer(model, scans, tmp_path):
    picture, file = scans["head-ct"].picture, io.BytesIO()
    picture.save(file, "PNG")
    (tmp_path / "a.png").write_bytes(file.getvalue())
    sources = (picture, np.asarray(picture), file.getvalue(), tmp_path / "a.png", str(tmp_path / "a.png"))
    assert len({model.ask(source, "Which plane is this?") for source in sources}) == 1


def test_never_yes_to_values_that_exclude_each_other(model, scans):
    for scan in scans.values():
        for values in (("CT", "MRI", "ultrasound", "X-ray"), ("axial", "coronal", "sagittal"), ("T1", "T2")):
            said = [model.ask(scan.picture, f"Is this {value}?").guess for value in values]
            assert ("yes", "yes") not in combinations(said, 2)


def test_threads_may_share_a_model(scans):
    jobs = [(scan.picture, question) for scan in scans.values() for question in ("plane?", "Is it a CT?")] * 4
    alone, shared = radvqa.load(), radvqa.load()
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda job: shared.ask(*job), jobs)) == [alone.ask(*job) for job in jobs]


@given(st.text(max_size=500).filter(str.strip))
def test_any_text_gets_an_answer_or_a_reason(model, scans, text):
    answer = model.ask(scans["head-ct"], text)
    assert (answer.text is None) == (answer.reason is not None)
    assert 0 <= answer.confidence <= 1


@pytest.mark.parametrize(
    ("question", "style", "message"),
    [(" ", None, "empty"), (501 * "a", None, "limit"), ("plane?", "x", "slake")],
)
def test_bad_questions_are_refused(model, scans, question, style, message):
    with pytest.raises(QuestionError, match=message):
        model.ask(scans["head-ct"], question, style=style)


def test_a_style_changes_words_and_never_meaning(model, validation):
    families = {"CT": "ct", "MRI": "mri", "X-ray": "xray", "ultrasound": "ultrasound"}
    checked = 0
    for image in list(dict.fromkeys(row.image for row in validation))[:40]:
        family = families.get(model.label(image).modality.guess)
        # VQA-Med never answers this wording with plain CT, T1 or T2, which must not sway the answer.
        styled = model.ask(image, "what kind of scan is this?", style="vqa-med-2019").guess
        if family:
            meant = terms_of(declaration_of("vqa-med-2019").words[styled])
            assert f"modality:{family}" in implied(meant[0].concepts)
            checked += 1
    assert checked > 30


def test_validation_accuracy_holds(model, validation):
    rows = sorted(validation, key=lambda row: row.image)
    marks = [is_correct(model.ask(r.image, r.question, style="vqa-med-2019").guess, r.answers) for r in rows]
    # Processors round int8 differently, which moves a few answers.
    assert np.mean(marks) > 0.635


def test_t2_is_told_from_t1(model, validation):
    for label, expected in (("t2", "yes"), ("t1", "no")):
        images = [row.image for row in validation if row.answers == (label,)]
        said = [model.ask(image, "Is this a T2 weighted image?").guess for image in images]
        # Several images labelled T2 have dark CSF, so the labels allow no tighter bound.
        assert said.count(expected) > 0.7 * len(said) > 10


def test_answering_uses_no_network_no_torch_and_writes_nothing(tmp_path):
    script = """
import sys
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and print("NETWORK"))
import os, radvqa
model = radvqa.load()
print(model.ask(sys.argv[1], "Which plane?").text, len(model.generate(sys.argv[1])))
print(os.environ["ORT_DISABLE_TELEMETRY"], "torch" in sys.modules)
"""
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("ORT_", "XDG_"))}
    done = subprocess.run(
        [sys.executable, "-c", script, str(samples()[1].path)],
        env={**environment, "HOME": str(tmp_path), "TMPDIR": str(tmp_path)},
        cwd=tmp_path, capture_output=True, text=True, check=True,
    )  # fmt: skip
    assert done.stdout.split() == ["axial", "5", "1", "False"]
    assert not list(tmp_path.iterdir())


def test_the_bundle_is_within_50_megabytes(model):
    assert sum(path.stat().st_size for path in model.folder.iterdir()) <= 50e6


def test_a_damaged_or_newer_folder_is_named(model, tmp_path):
    folder = shutil.copytree(model.folder, tmp_path / "model")
    manifest = json.loads((folder / "manifest.json").read_text())
    (folder / "tokens.txt").write_text("cut")
    with pytest.raises(ModelError, match=r"tokens\.txt is damaged"):
        radvqa.load(folder)
    (folder / "manifest.json").write_text(json.dumps({**manifest, "format_version": 99}))
    with pytest.raises(ModelError, match="newer"):
        radvqa.load(folder)
    with pytest.raises(ModelError, match="not a whole model"):
        radvqa.load(tmp_path)


def test_a_changed_setting_is_noticed(model, tmp_path):
    folder = shutil.copytree(model.folder, tmp_path / "model")
    text = (folder / "manifest.json").read_text()
    (folder / "manifest.json").write_text(text.replace('"image_size": 224', '"image_size": 225'))
    with pytest.raises(ModelError, match=r"manifest\.json is damaged"):
        radvqa.load(folder)
