"""`radvqa train adapt` with the bundled model, on crops of two of pydicom's images."""

import csv
import json
import shutil
import subprocess
import sys

import numpy as np
import pydicom
import pytest
from PIL import Image

import radvqa
from radvqa.cli.main import main
from radvqa.manifest import write_manifest, write_manifest_like
from radvqa.results import Cause
from radvqa.samples import samples
from radvqa.training.adapt.recipe import adapt

HEADER = ("image", "question", "answer", "Case No")
QUESTION = "Which worklist is this for?"
WORKLISTS = {"abdomen-mri": "Body (Dr. Ö's list)", "head-ct": "NEURO"}
FILES = {sample.name: sample.path for sample in samples()}
PICTURES = {name: radvqa.read_image(path).picture for name, path in FILES.items()}


def crop(name, seed):
    picture = PICTURES[name]
    margins = np.random.default_rng(seed).uniform(0, 0.06, 4) * (2 * picture.size)
    return picture.crop((*margins[:2], *(picture.size - margins[2:])))


def write_table(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([HEADER, *rows])
    return path


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    folder, rows = tmp_path_factory.mktemp("images"), []
    for number in range(60):
        name, path = list(WORKLISTS)[number % 2], folder / f"secretfile{number}.png"
        crop(name, number).save(path)
        patient = f"secret{number // 2:03}"
        rows += [
            (path, QUESTION, WORKLISTS[name], patient),
            (path, "Was it reported late?", "yes" if number % 6 < 2 else "no", patient),
            (path, "What modality is this?", name[-2:], patient),
        ]
    return rows


@pytest.fixture(scope="module")
def folder(rows, tmp_path_factory):
    return write_table(tmp_path_factory.mktemp("table") / "cases.csv", rows).parent


@pytest.fixture(scope="module")
def report(folder):
    return adapt(folder / "cases.csv", folder / "model", patient_column="Case No", seed=3)


@pytest.fixture(scope="module")
def adapted(folder, report):
    return radvqa.load(folder / "model")


def test_the_report_compares_on_unseen_patients(report):
    worklist = next(result for result in report.questions if "worklist" in result.question)
    assert (report.split_by, report.images) == ("patient", {"train": 44, "validation": 8, "test": 8})
    assert (worklist.tested, worklist.before, worklist.after) == (8, 0, 8)
    assert report.after.value > report.without_image.value
    assert any("no better than without the image" in line for line in report.lines())


@pytest.mark.parametrize("name", WORKLISTS)
@pytest.mark.parametrize("wording", [QUESTION, "what worklist does this scan belong to"])
def test_it_answers_in_the_tables_words(adapted, name, wording):
    answers = [adapted.ask(crop(name, seed), wording) for seed in range(100, 105)]
    assert {answer.guess for answer in answers} == {WORKLISTS[name]}
    assert WORKLISTS[name] in {answer.text for answer in answers}


def test_everything_else_is_the_base_models(adapted, model):
    picture = PICTURES["head-ct"]
    for question in ("Which plane is this?", "Which hospital is this for?", "How is this treated?"):
        assert adapted.ask(picture, question) == model.ask(picture, question)
    styled = (picture, "What modality is this?")
    assert adapted.ask(*styled, style="slake") == model.ask(*styled, style="slake")
    assert adapted.label(picture) == model.label(picture)


def test_it_declines_what_it_cannot_know(adapted):
    noise = Image.fromarray(np.random.default_rng(0).integers(256, size=(200, 200, 3), dtype=np.uint8))
    assert adapted.ask(noise, QUESTION).cause is Cause.NOT_RADIOLOGY
    assert "unlike" in adapted.ask(FILES["bone-scan"], QUESTION).reason
    assert "no better" in adapted.ask(crop("head-ct", 1), "Was it reported late?").reason
    assert adapted.ask(crop("head-ct", 1), "Which worklist, in this ultrasound?").cause is Cause.FALSE_PREMISE


def test_a_header_that_the_pixels_contradict_is_named(adapted, tmp_path):
    file = pydicom.dcmread(FILES["abdomen-mri"])
    file.Modality = "US"
    file.save_as(tmp_path / "wrong.dcm")
    assert adapted.ask(tmp_path / "wrong.dcm", "What modality is this?").cause is Cause.HEADER_CONFLICT


def test_withholding_and_explaining_use_the_new_head(adapted, model):
    blind = adapted.ask_withheld(QUESTION)
    assert blind.text is None and blind.guess in WORKLISTS.values() and blind.confidence < 0.5
    grid = adapted.explain(crop("head-ct", 1), QUESTION)
    assert grid.max() == 1 and not np.allclose(grid, model.explain(crop("head-ct", 1), QUESTION))


def test_evaluate_splits_the_table_as_adapting_did(folder, report, capsys):
    assert main(["evaluate", str(folder / "cases.csv"), "--model", str(folder / "model"), "--json"]) == 0
    scores = json.loads(capsys.readouterr().out)
    assert (scores["questions"], scores["accuracy"]) == (report.tested, report.after.value)


def test_the_folder_is_whole_and_names_no_file_or_patient(adapted, model):
    files = {path.name: path.read_bytes() for path in adapted.folder.iterdir()}
    added = {"adapted.json", "adapted.safetensors", "manifest.json"}
    assert files.keys() == model.manifest.files.keys() | added
    assert not any(b"secret" in files[name] for name in added)


def test_a_tiny_table_says_so_and_needs_no_pytorch(rows, tmp_path):
    table = write_table(tmp_path / "tiny.csv", rows[:24])
    program = "import sys; sys.modules['torch'] = None; from radvqa.cli.main import main; sys.exit(main())"
    command = [sys.executable, "-c", program, "train", "adapt", table, "--out", tmp_path / "model", "--json"]
    report = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    assert report["answered"]["value"] == 0
    assert "too few" in report["notes"][0]
    assert "too few" in radvqa.load(tmp_path / "model").ask(rows[0][0], QUESTION).reason


def test_near_duplicates_are_one_patient_unless_the_table_says_otherwise(tmp_path, capsys):
    lines = ["scan,question,reading,other reading"]
    for number in range(48):
        name = list(WORKLISTS)[number % 2]
        picture = PICTURES[name].rotate(45 * (number % 8)).resize((300 + number, 300 + number))
        picture.save(tmp_path / f"{number}.png")
        lines.append(f"{number}.png,{QUESTION},{WORKLISTS[name]},none")
    (tmp_path / "t.csv").write_text("\n".join(lines), encoding="utf-8")
    columns = ["--image-column", "scan", "--answer-column", "reading"]
    assert (
        main(["train", "adapt", str(tmp_path / "t.csv"), "--out", str(tmp_path / "m"), "--json", *columns])
        == 0
    )
    report = json.loads(capsys.readouterr().out)
    assert report["images"] == {"train": 36, "validation": 6, "test": 6}
    assert "too few" in report["questions"][0]["refusal"]


def refusal(capsys, *arguments):
    assert main(["train", "adapt", *map(str, arguments)]) == 1
    return capsys.readouterr().err


@pytest.mark.parametrize(
    ("question", "answer", "message"),
    [
        ("why " * 200, "no", "over 500 characters"),
        ("What is in secretfile0.png?", "liver", "file name or patient"),
        ("Whose is it?", "SECRET000", "file name or patient"),
        (QUESTION, "", "no answer"),
    ],
)
def test_a_bad_row_is_refused_before_anything_is_written(rows, tmp_path, capsys, question, answer, message):
    table = write_table(tmp_path / "bad.csv", [*rows, (rows[0][0], question, answer, rows[0][3])])
    assert message in refusal(capsys, table, "--out", tmp_path / "model", "--patient-column", "case no")
    assert not (tmp_path / "model").exists()


def test_unreadable_images_are_named_and_the_run_can_be_repeated(rows, tmp_path, capsys):
    for name in ("a.png", "b.png"):
        (tmp_path / name).write_text("not a picture")
    bad = [(name, QUESTION, "NEURO", "") for name in ("a.png", "b.png")]
    message = refusal(
        capsys, write_table(tmp_path / "t.csv", [*bad, *rows[:18]]), "--out", tmp_path / "model"
    )
    assert "2 of 8 images" in message and "a.png" in message and "b.png" in message
    assert adapt(write_table(tmp_path / "t.csv", rows[:18]), tmp_path / "model").tested == 3


def test_it_writes_over_nothing_and_adapts_only_a_base(folder, adapted, tmp_path, capsys):
    table, out = folder / "cases.csv", tmp_path / "new"
    assert "not empty" in refusal(capsys, table, "--out", adapted.folder, "--patient-column", "Case No")
    assert "already adapted" in refusal(capsys, table, "--out", out, "--base", adapted.folder)
    assert "one table" in refusal(capsys, table, table, "--out", out)
    write_manifest(tmp_path, "paper-vqa", {}, {})
    assert "only a default one" in refusal(capsys, table, "--out", out, "--base", tmp_path)


def test_a_later_format_is_refused(adapted, tmp_path):
    copy = shutil.copytree(adapted.folder, tmp_path / "copy")
    write_manifest_like(
        adapted.manifest, copy, adapted.manifest.settings | {"adapted": {"format_version": 99}}, {}
    )
    with pytest.raises(radvqa.errors.ModelError, match="newer"):
        radvqa.load(copy).ask(PICTURES["head-ct"], QUESTION)


def test_a_public_layout_needs_no_validation_split(rows, tmp_path):
    same = {"q_lang": "en", "content_type": "", "answer_type": "OPEN", "modality": "", "location": ""}
    items = [
        {**same, "img_name": f"{number}/a.png", "question": question, "answer": answer}
        for number, (_, question, answer, _) in enumerate(rows[:18:3])
    ]
    for item, (image, *_) in zip(items, rows[:18:3], strict=True):
        (tmp_path / "imgs" / item["img_name"]).parent.mkdir(parents=True)
        shutil.copyfile(image, tmp_path / "imgs" / item["img_name"])
    (tmp_path / "train.json").write_text(json.dumps(items[:4]))
    (tmp_path / "test.json").write_text(json.dumps(items[4:]))
    assert adapt(tmp_path, tmp_path / "model").tested == 2
