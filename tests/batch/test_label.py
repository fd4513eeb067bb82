import json
import os
import shutil
from pathlib import Path

import numpy as np
import pydicom
import pytest
from pydicom import uid

from radvqa.cli.main import main

PYDICOM_FILES = Path(pydicom.__file__).parent / "data" / "test_files"


def test_an_untidy_export_is_a_healthy_run(site, capsys):
    site.picture("Zoë's scans/deep/côte 1.png")
    site.picture("no extension")
    site.picture(os.fsdecode(b"caf\xe9.png"))
    site.dicom("IM0001")
    strays = ("README", "notes.txt", "Thumbs.db", "._côte.png", "viewer/run.exe")
    for name in strays:
        site.file(name, b"no picture")
    site.file("viewer/cache.dat", b"\x02\x00\x00\x00" + b"\x07" * 300)
    shutil.copy(PYDICOM_FILES / "reportsi.dcm", "in")
    shutil.copy(PYDICOM_FILES / "dicomdirtests" / "DICOMDIR", "in")
    os.mkfifo("in/pipe")
    for folder in (".cache", "$RECYCLE.BIN/S-1-5-21", "$Recycle.Bin", "RECYCLER", "@eaDir", "#recycle"):
        site.picture(f"{folder}/deleted.png")
    Path("in/loop").symlink_to("..")
    Path("in/same").symlink_to("Zoë's scans")

    assert site.label() == 0
    assert set(site.rows()) == {"Zoë's scans/deep/côte 1.png", "no extension", "caf\\xe9.png", "IM0001"}
    assert "Passed over, not images: 9 " in capsys.readouterr().err
    assert len(site.log("started")) == 1


def test_what_claims_to_be_an_image_and_is_not_gets_an_error_row(site, capsys):
    site.picture("good.png")
    site.file("text.jpg", b"no picture")
    site.file("IM0002")
    site.file("cut", site.dicom("whole.dcm").read_bytes()[:-100])
    site.file("headless.x", site.dicom("whole.dcm").read_bytes()[:400])
    Path("in/gone.dcm").symlink_to("nowhere")

    assert site.label() == 3
    assert set(site.errors()) == {"text.jpg", "IM0002", "cut", "headless.x", "gone.dcm"}
    assert site.errors()["IM0002"] == "the file is empty"
    assert site.rows()["good.png"]["modality"] == "CT"
    assert "Could not be read: 5" in capsys.readouterr().err


def test_a_shells_wildcard_doubles_nothing_and_may_name_strays(site):
    site.picture("a.png")
    site.file("notes.txt", b"words")
    assert main(["label", "in/notes.txt", "in/a.png", *site.words([])[1:]]) == 0
    assert set(site.rows()) == {"a.png"}


def test_a_series_is_one_row_judged_on_slices_in_spatial_order(site):
    for position in range(20):
        name = f"{'ab'[position % 2]}/s{position * 7 % 20:02}-at-{position}"
        site.dicom(name, position=position * 1.5, InstanceNumber=position * 3 % 20)
    assert site.label() == 0
    assert [name.split("-at-")[1] for name in site.decoded()] == [str(n) for n in range(20) if n % 5 != 2]
    assert [(name, row["files"]) for name, row in site.rows().items()] == [("a/s10-at-10", "20")]

    assert site.label("--per-file", "--out", "each.csv") == 0
    assert len(site.rows("each.csv")) == 20
    assert len(site.log("started")) == 2, "one worker a run is enough for so few files"


def test_what_only_shares_a_series_uid_is_not_merged(site):
    for plane in ("axial", "sagittal", "coronal"):
        for position in range(3):
            site.dicom(f"{plane}{position}", plane=plane, position=position, Modality="MR")
    for view in ("front", "side"):
        site.dicom(f"{view}.dcm", series=2, plane=None, Modality="DX")
    for patient in ("one", "two"):
        site.dicom(f"{patient}.dcm", series=3, PatientID=patient)
    site.label()
    assert {name: (row["header_plane"], row["files"]) for name, row in site.rows().items()} == {
        **{f"{plane}1": (plane, "3") for plane in ("axial", "sagittal", "coronal")},
        **dict.fromkeys(("front.dcm", "side.dcm"), ("", "1")),
        **dict.fromkeys(("one.dcm", "two.dcm"), ("axial", "1")),
    }


def test_a_volume_is_judged_on_several_slices_unless_one_is_chosen(site):
    import nibabel

    nibabel.save(nibabel.Nifti1Image(np.ones((16, 16, 48, 2), np.uint8), np.eye(4)), site.file("head.nii.gz"))
    assert site.label() == 0
    assert [line.split()[1] for line in site.log("read")] == ["None", *map(str, range(1, 48, 3))]
    assert site.rows()["head.nii.gz"]["note"] == "only the first of its volumes was judged"
    assert site.label("--slice", "2", "--out", "one.csv") == 0
    assert site.log("read") == ["head.nii.gz 2"]


def test_a_dicomdir_gives_the_files_that_it_lists(site):
    shutil.copytree(PYDICOM_FILES / "dicomdirtests", "in")
    Path("in/77654033/CR1/6154").unlink()
    Path("in/77654033/CR2").rename("in/77654033/cr2")
    assert main(["label", "in/DICOMDIR", "--per-file", *site.words([])[2:]]) == 3
    assert len(site.rows()) == 31
    assert site.errors() == {"77654033/CR1/6154": "no such file or directory"}


def test_only_a_confident_label_disagrees_and_the_hierarchy_counts(site):
    site.dicom("right.dcm", 1, BodyPartExamined="CHEST")
    site.dicom("wrong.dcm", 2, plane="coronal", Modality="MR")
    site.dicom("unsure.dcm", 3, plane="coronal", brightness=30)
    site.dicom("ap.dcm", 4, plane=None, shape=(16, 32), Modality="DX", ViewPosition="AP")
    site.picture("cat.png", 250)
    site.label()
    rows = site.rows()
    assert {name: row["disagreement"] for name, row in rows.items() if row["disagreement"]} == {
        "wrong.dcm": "modality plane",
        "ap.dcm": "modality",
    }
    assert (rows["ap.dcm"]["plane"], rows["ap.dcm"]["header_plane"]) == ("frontal", "AP")
    assert [rows["unsure.dcm"][f"plane{part}"] for part in ("", "_guess", "_confidence")] == [
        "",
        "axial",
        "0.1176",
    ]
    assert (rows["right.dcm"]["contrast"], rows["right.dcm"]["weighting"]) == ("with contrast", "")
    assert (rows["cat.png"]["modality"], rows["cat.png"]["note"]) == ("", "not a radiology image")


def test_the_formats_agree_and_a_formula_stays_text(site, monkeypatch):
    import pyarrow.parquet

    site.picture("=1+1.png")
    site.file("bad.png")
    monkeypatch.chdir("in")
    for name in ("t.csv", "t.jsonl", "t.PARQUET"):
        assert main(["label", ".", "--model", site.model, "--out", f"../{name}"]) == 3
    lines = [json.loads(line) for line in Path("../t.jsonl").read_text().splitlines()]
    assert lines == pyarrow.parquet.read_table("../t.PARQUET").to_pylist()
    assert [(line["file"], line["modality"]) for line in lines] == [("=1+1.png", "CT"), ("bad.png", None)]
    assert list(site.rows("../t.csv")) == ["'=1+1.png", "bad.png"]


def test_the_report_shows_only_safe_pictures_and_nothing_holds_an_identifier(site, capsys):
    site.dicom("<b>wrong.dcm", 1, Modality="MR")
    site.dicom("echo.dcm", 2, Modality="US")
    site.dicom("capture.dcm", 3, brightness=30, SOPClassUID=uid.SecondaryCaptureImageStorage)
    site.picture("letter.png", 250)
    assert site.label("--report", "report.html") == 0
    page = Path("report.html").read_text()
    # The one safe picture is both in dispute and among the least sure.
    assert page.count("<img") == 2
    assert page.count("identifiers burned in") == 3
    assert "&lt;b&gt;wrong.dcm" in page
    written = [path.read_bytes() for path in Path().iterdir() if path.is_file()]
    assert len(written) == 3
    for content in (*written, capsys.readouterr().err.encode()):
        assert b"SECRET" not in content
        assert b"999.777" not in content


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--out", "out.xlsx"], "must end in .csv, .jsonl or .parquet"),
        (["--out", "none/out.csv"], "does not exist"),
        (["--report", "out.csv"], "must end in .html"),
        (["--model", "in"], "not a whole model folder"),
        ([], "found no image; other files: 1"),
    ],
)
def test_a_run_that_cannot_work_says_why(site, capsys, options, message):
    site.file("notes.txt", b"words")
    assert site.label(*options) == 1
    assert message in capsys.readouterr().err
    assert not Path("out.csv").exists()


def test_a_model_that_only_asks_is_refused_and_blocks_no_later_run(site, capsys):
    site.picture("a.png")
    assert site.label("--model", site.make_model("asker", "fake-asker")) == 1
    assert "cannot label" in capsys.readouterr().err
    assert site.label() == 0


def test_the_bundled_model_gives_the_same_labels_as_in_python(site, model):
    source = shutil.copy(PYDICOM_FILES / "examples_overlay.dcm", site.file("mr.dcm"))
    assert main(["label", "in", "--out", "out.csv"]) == 0
    row, labels = site.rows()["mr.dcm"], model.label(source)
    assert row["header_modality"] == "MRI"
    for fact in ("modality", "plane", "region", "organ"):
        assert row[f"{fact}_guess"] == getattr(labels, fact).guess
        assert float(row[f"{fact}_confidence"]) == pytest.approx(getattr(labels, fact).confidence, abs=0.01)
