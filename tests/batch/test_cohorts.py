import json
import shutil
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from pydicom import Dataset

from radvqa.cli.main import main
from radvqa.pairs import read_pairs

PELVIS, ABDOMEN, CHEST, BRAIN = ((height, 32) for height in (34, 33, 32, 35))


def test_a_long_series_gives_what_it_covers_and_its_files_in_order(site):
    for position in range(48):
        shape = (PELVIS, ABDOMEN, CHEST)[(position >= 12) + (position >= 30)]
        site.dicom(f"ct/{position * 7 % 48}", position=position, shape=shape, BodyPartExamined="CHEST")
    site.picture("film.png")
    assert site.label("--files", "files.csv") == 0
    series, film = site.rows().values()
    assert series["region"] == series["part"] == "pelvis; abdomen; chest"
    assert series["region_slices"] == series["part_slices"] == "pelvis 0-11; abdomen 12-29; chest 30-47"
    assert series["structures"] == "bladder; liver; spleen; heart"
    assert series["structure_slices"] == "bladder 0-11; liver 12-29; spleen 12-29; heart 30-47"
    assert (series["slices"], series["disagreement"], series["note"]) == ("48", "", "")
    assert [film[name] for name in ("part", "window", "structures", "part_slices")] == [
        *("chest", "soft tissue window", "heart", "")
    ]
    files = pd.read_csv("files.csv")
    members = files[files.series_key == series["series_key"]]
    assert list(members.path) == [f"in/ct/{position * 7 % 48}" for position in members.slice]
    assert (list(members.slice), set(members.file)) == (list(range(48)), {series["file"]})
    assert list(files[files.series_key == film["series_key"]].path) == ["in/film.png"]


def test_a_key_outlasts_moving_and_new_slices_and_tells_rows_apart(site):
    def keys(*options):
        assert site.label(*options) == 0
        return [row["series_key"] for row in site.rows(options[1]).values()]

    site.dicom("a/0")
    site.dicom("b/0", 2)
    site.picture("c.png")
    for view in ("front", "side"):
        site.dicom(f"d/{view}.dcm", 3, plane=None, Modality="DX")
    first = keys("--out", "1.csv")
    assert len(set(first)) == 5
    site.dicom("a/1", position=1)
    Path("in/c.png").rename("in/c renamed.png")
    assert keys("--out", "2.csv") == first
    assert keys("--out", "3.csv", "--per-file") == [first[0], *first]


def test_echoes_get_a_row_each_and_other_repeats_a_note(site):
    for position in range(3):
        for repeat in (1, 2):
            site.dicom(f"echo{repeat}-{position}", 1, position=position, Modality="MR", EchoTime=40 * repeat)
            site.dicom(f"phase{repeat}-{position}", 2, position=position, InstanceNumber=repeat)
    groups = [Dataset() for _ in range(4)]
    for index, group in enumerate(groups):
        group.PlanePositionSequence = [Dataset()]
        group.PlanePositionSequence[0].ImagePositionPatient = [0, 0, index // 2]
    site.dicom("volume.dcm", 3, shape=(4, 32, 32), PerFrameFunctionalGroupsSequence=groups)
    assert site.label() == 0
    assert {name: (row["files"], row["note"][:14]) for name, row in site.rows().items()} == {
        **dict.fromkeys(("echo1-1", "echo2-1"), ("3", "")),
        "phase2-1": ("6", "several images"),
        "volume.dcm": ("1", "several images"),
    }


def test_per_file_a_slice_is_not_held_against_a_body_part_that_its_series_shows(site):
    for position, shape in enumerate((CHEST, BRAIN)):
        site.dicom(f"right{position}", 1, position=position, shape=shape, BodyPartExamined="CHEST")
        site.dicom(f"wrong{position}", 2, position=position, shape=BRAIN, BodyPartExamined="CHEST")
    site.label("--per-file")
    assert [row["disagreement"] for row in site.rows().values()] == ["", "", "region", "region"]


@pytest.mark.parametrize(
    ("name", "read"),
    [
        ("t.csv", pd.read_csv),
        ("t.parquet", pd.read_parquet),
        ("t.jsonl", lambda name: pd.read_json(name, lines=True)),
    ],
)
def test_columns_keep_their_types_beside_an_error_row(site, name, read):
    site.dicom("a.dcm", SliceThickness=2.5)
    site.file("bad.png")
    assert site.label("--out", name, "--tags", "SliceThickness") == 3
    types = read(name).dtypes
    assert [types[column].kind for column in ("files", "slices", "may_identify")] == ["i", "i", "b"]
    assert [types[column].kind for column in ("modality_confidence", "SliceThickness")] == ["f", "f"]


def test_chosen_tags_cost_no_new_run_and_stay_out_of_the_journal(site):
    site.dicom("a.dcm", SeriesDescription="Thorax 2mm", SeriesNumber=7, PixelSpacing=[0.5, 0.5])
    site.picture("b.png")
    site.label("--out", "t.jsonl")
    site.decoded()
    tags = "series description,(0020,0011)", "00280030, PatientName,KVP"
    assert site.label("--out", "t.jsonl", "--tags", tags[0], "--tags", tags[1]) == 0
    dicom, picture = (
        list(json.loads(line).items())[-5:] for line in Path("t.jsonl").read_text().splitlines()
    )
    assert dict(dicom) == {
        "SeriesDescription": "Thorax 2mm",
        "SeriesNumber": 7,
        "PixelSpacing": "0.5\\0.5",
        "PatientName": "SECRET^NAME",
        "KVP": None,
    }
    assert dict(picture) == dict.fromkeys(dict(dicom))
    assert site.decoded() == []
    assert b"SECRET" not in Path("t.jsonl.journal").read_bytes()

    for options, kept in (([], True), (["--tags", ""], False)):
        assert site.label("--out", "t.jsonl", *options) == 0
        assert ("Thorax 2mm" in Path("t.jsonl").read_text()) == kept


@pytest.mark.parametrize(
    ("tag", "message"),
    [
        ("SliceThicknes", "did you mean SliceThickness"),
        ("PixelData", "bytes"),
        ("00191001", "not a standard"),
    ],
)
def test_a_tag_that_fits_no_column_is_refused(site, capsys, tag, message):
    site.picture("a.png")
    assert site.label("--tags", tag) == 1
    assert message in capsys.readouterr().err


def test_zip_files_are_read_like_folders(site, capsys):
    for position in range(3):
        site.dicom(f"ct/{position}.dcm", position=position)
    site.picture("film.png")
    site.picture("__MACOSX/copy.png")
    site.file("notes.txt", b"words")
    shutil.make_archive("study", "zip", "in")
    assert site.label("--out", "plain.csv") == 0

    shutil.move("study.zip", "in")
    assert site.label("--out", "both.csv") == 0
    assert site.rows("both.csv") == site.rows("plain.csv"), "an unpacked copy is listed once"

    shutil.move("in/study.zip", ".")
    shutil.rmtree("in")
    site.file("cut.zip", Path("study.zip").read_bytes()[:-30])
    with zipfile.ZipFile("in/outer.zip", "w") as outer:
        outer.write("study.zip")
    assert site.label() == 3
    assert site.errors() == {"cut.zip": "the zip file is damaged or cut short"}
    assert [{**row, "file": ""} for row in site.rows().values() if not row["error"]] == [
        {**row, "file": ""} for row in site.rows("plain.csv").values()
    ]
    assert "outer.zip/study.zip/ct/1.dcm" in site.rows()

    for path, count in (("study.zip", 2), ("study.zip/film.png", 1)):
        out = f"{count}.jsonl"
        assert main(["generate", path, "--model", site.model, "-n", "1", "--out", out]) == 0
        assert [record.image.read().picture.size for record in read_pairs(out)] == count * [(32, 32)]
