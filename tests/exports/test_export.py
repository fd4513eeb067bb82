"""What all formats share: the choice of pairs, privacy, and care for what is on the disk."""

import base64
import io
import re
import zipfile
from dataclasses import replace
from pathlib import Path

import nibabel
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont
from pydicom.data import get_testdata_file

from radvqa import Answer, Pair, read_image
from radvqa.errors import DataError
from radvqa.exports import FORMATS, export, moodle
from radvqa.exports.publishing import staging
from radvqa.files import is_export
from radvqa.pairs import Status, records_for, write_pairs

SHARED = [name for name in FORMATS if name != "csv"]
PLANE = [Pair("Which plane is this?", "plane", Answer("axial", "axial", 0.9))]


def contents(folder):
    """Every file under a folder, with decks unpacked and embedded pictures decoded."""
    files = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    for path, content in list(files.items()):
        if path.suffix == ".apkg":
            with zipfile.ZipFile(path) as package:
                files |= {path / name: package.read(name) for name in package.namelist()}
        for number, encoded in enumerate(re.findall(rb"/9j/[\w+/=]{99,}", content)):
            files[path / str(number)] = base64.b64decode(encoded)
    return files


def pixels(folder):
    written = [
        content for content in contents(folder).values() if content.startswith((b"\x89PNG", b"\xff\xd8"))
    ]
    return [np.array(Image.open(io.BytesIO(content))) for content in written]


@pytest.fixture
def write(tmp_path):
    return lambda records, format, **options: export(
        records, format, tmp_path / f"out/result{FORMATS[format].suffix}", **options
    )


@pytest.mark.parametrize("format", SHARED)
def test_a_quiz_takes_accepted_pairs_and_a_dataset_confident_ones_too(records, write, format):
    records[0] = records[0].reviewed(Status.ACCEPTED)
    records[1] = records[1].reviewed(Status.REJECTED)
    records[2] = records[2].reviewed(answer="T2-weighted")
    assert write(records, format).taken == {"accepted": 1} | (
        {} if FORMATS[format].quiz else {"confident": 3}
    )
    assert write(records, format, include="accepted").taken == {"accepted": 1}
    report = write(records, format, include="confident")
    assert report.left_out == {"rejected": 1, "without an answer": 2, "edited but not yet accepted": 1}
    assert any(b"nobody has checked" in content for content in contents(report.out.parent).values())


def test_a_quiz_of_nothing_says_how_to_accept(records, run_export, tmp_path):
    write_pairs(tmp_path / "p.jsonl", records)
    status, printed = run_export(tmp_path / "p.jsonl", "anki", tmp_path / "deck.apkg")
    assert status == 1
    assert "6 not yet accepted" in printed
    assert "--format csv" in printed
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in", "p.jsonl"]


def test_of_two_copies_the_judged_one_counts(records, write):
    report = write(
        [*records, records[0].reviewed(Status.REJECTED), records[1].reviewed(Status.ACCEPTED)], "llava"
    )
    assert (report.taken, report.left_out["repeated"]) == ({"confident": 4, "accepted": 1}, 2)
    with pytest.raises(DataError, match="accepted twice"):
        write([records[0].reviewed(Status.ACCEPTED, answer=answer) for answer in ("AP", "PA")], "llava")


@pytest.mark.parametrize("format", SHARED)
def test_no_name_or_header_gets_out(write, tmp_path, format):
    exif = Image.Exif()
    exif[270] = "Doe_Jane"
    photo, dicom = tmp_path / "Doe_Jane.jpg", Path(get_testdata_file("MR_small.dcm", download=False))
    Image.new("RGB", (64, 64), "grey").save(photo, comment="Doe_Jane", exif=exif, icc_profile=b"Doe_Jane")
    records = [record for path in (photo, dicom) for record in records_for(read_image(path), path, PLANE)]
    assert write(records, format, include="confident").pictures == 2
    for path, content in contents(tmp_path / "out").items():
        for secret in ("Doe_Jane", "MR_small", "CompressedSamples", "iCCP", str(tmp_path)):
            assert secret.encode() not in content + bytes(path.relative_to(tmp_path))


@pytest.mark.parametrize("format", FORMATS)
def test_accepting_pairs_does_not_clear_their_image(accepted, with_image, write, tmp_path, format):
    report = write(with_image(accepted[:1], may_identify=True) + accepted[1:5], format)
    assert (report.withheld, report.pairs) == ((accepted[0].image.path,), 5 if format == "csv" else 1)
    assert str(accepted[0].image.path) in report.lines()[-1]
    assert len(pixels(tmp_path / "out")) == 1


def test_an_image_is_cleared_only_by_accepting_it(with_image, write):
    path = get_testdata_file("examples_palette.dcm", download=False)
    records = records_for(read_image(path), path, PLANE)
    for unaccepted in (records, with_image(records, may_identify=False)):
        with pytest.raises(DataError, match="may show a name"):
            write(unaccepted, "llava")
    with pytest.raises(DataError, match="for the review sheet"):
        write(records, "llava", show_flagged=True)
    assert write(records, "csv", show_flagged=True).pictures == 1
    assert write(with_image(records, accepted=True), "llava").pictures == 1


@pytest.mark.parametrize("format", FORMATS)
def test_black_outs_are_burned_in_even_from_a_rejected_pair(accepted, with_image, write, tmp_path, format):
    rejected = with_image([accepted[1].reviewed(Status.REJECTED)], blackout=((0, 0, 0.495, 0.26),))
    write(accepted[:1] + rejected, format)
    (picture,) = pixels(tmp_path / "out")
    assert picture[:16, :40].max() < 10
    assert min(picture[17:].min(), picture[:, 41:].min()) > 60


def test_the_picture_is_the_slice_axis_and_window_that_was_asked_about(write, tmp_path):
    volume = np.random.default_rng(0).integers(-1000, 1000, (20, 24, 28), np.int16)
    nibabel.save(nibabel.Nifti1Image(volume, np.eye(4)), path := tmp_path / "v.nii.gz")
    scan = read_image(path, slice=3, axis="coronal", window=(40, 400))
    write(records_for(scan, path, PLANE, axis="coronal", window=(40, 400)), "imagefolder")
    np.testing.assert_array_equal(pixels(tmp_path / "out"), [np.array(scan.picture)])


@pytest.mark.parametrize("format", FORMATS)
def test_each_image_is_rendered_once(accepted, write, monkeypatch, format):
    read = []
    monkeypatch.setattr(
        "radvqa.pairs.image.read_image", lambda path, **view: read.append(path) or read_image(path, **view)
    )
    write(sorted(accepted, key=lambda record: record.question), format)
    assert len(read) == 2


@pytest.mark.parametrize("cause", ["has changed", "no such file"])
def test_a_changed_or_missing_image_is_never_exported(accepted, new_records, write, tmp_path, cause):
    path = accepted[0].image.path
    new_records(path, seed=9) if cause == "has changed" else path.unlink()
    with pytest.raises(DataError, match=f"Doe_Jane.*{cause}"):
        write(accepted, "html")
    assert not contents(tmp_path / "out")
    report = write(accepted, "html", skip_unreadable=True)
    assert (report.pairs, len(report.unreadable)) == (4, 1)
    assert (write(accepted, "csv").pairs, len(pixels(tmp_path / "out/result-pictures"))) == (8, 1)


@pytest.mark.parametrize("format", SHARED)
def test_only_an_untouched_export_is_replaced(accepted, write, tmp_path, format):
    write(accepted, format)
    out = write(accepted[:1], format).out
    assert len(pixels(tmp_path / "out")) == 1
    edited = out / "README.md" if out.is_dir() else out
    edited.write_bytes(edited.read_bytes().replace(b"Radiology", b"My own..."))
    before = contents(tmp_path / "out") if format != "anki" else out.read_bytes()
    with pytest.raises(DataError, match="exists"):
        write(accepted, format)
    assert before == (contents(tmp_path / "out") if format != "anki" else out.read_bytes())


def test_other_files_and_review_sheets_are_never_replaced(accepted, write, tmp_path):
    write(accepted, "csv")
    (write(accepted, "llava").out / "notes.txt").write_text("mine")
    (tmp_path / "b-pictures").write_text("mine")
    before = contents(tmp_path)
    for format, out in (("csv", "out/result.csv"), ("llava", "out/result"), ("llava", "in"), ("csv", "b.csv"),
                        ("html", "in/Doe_Jane.png")):  # fmt: skip
        with pytest.raises(DataError, match="exists"):
            export(accepted, format, tmp_path / out)
    assert contents(tmp_path) == before


def test_a_full_disk_leaves_the_earlier_export(accepted, write, tmp_path, monkeypatch):
    def fail(job):
        job.out.write_text("half")
        raise OSError(28, "No space left on device")

    out = write(accepted, "moodle").out
    before = out.read_bytes()
    monkeypatch.setattr(moodle, "write", fail)
    with pytest.raises(DataError, match="No space left"):
        write(accepted[:1], "moodle")
    assert (list(out.parent.iterdir()), out.read_bytes()) == ([out], before)


def test_one_id_for_two_pairs_is_an_error(records, write):
    with pytest.raises(DataError, match="two different pairs"):
        write([records[0], replace(records[4], id=records[0].id)], "llava")


def test_pictures_can_come_from_elsewhere(accepted, with_image, write, tmp_path):
    records = with_image(accepted[:4], blackout=((0, 0, 1, 0.5),)) + with_image(
        accepted[4:], may_identify=True
    )
    accepted[0].image.path.unlink()
    report = write(records, "llava", picture_of=lambda image: Image.new("L", (1, 2), 200))
    assert (report.pairs, [picture.tolist() for picture in pixels(tmp_path / "out")]) == (4, [[[0], [200]]])


def test_one_window_may_be_written_in_two_ways(tmp_path):
    path = tmp_path / "a.png"
    Image.new("L", (8, 8), 90).save(path)
    records = [
        record
        for window in ((40, 400), (40.0, 400.0))
        for record in records_for(read_image(path, window=window), path, PLANE, window=window)
    ]
    assert export(records, "llava", tmp_path / "out").pairs == 2


@pytest.fixture
def named(tmp_path):
    picture = Image.new("L", (320, 240), 70)
    ImageDraw.Draw(picture).text((20, 20), "DOE, JANE 1234", 255, ImageFont.load_default(18))
    picture.save(path := tmp_path / "named.png")
    return [record.reviewed(Status.ACCEPTED) for record in records_for(read_image(path), path, PLANE)]


@pytest.mark.parametrize("format", FORMATS)
def test_burned_in_text_is_blacked_out(named, write, tmp_path, format):
    assert "Blacked out text in 1 picture; --keep-text keeps it." in write(named, format).lines()
    assert pixels(tmp_path / "out")[0].max() < 100


def test_text_stays_on_request_or_where_a_person_removed_its_box(
    named, with_image, write, run_export, tmp_path
):
    assert write(with_image(named, text_boxes=()), "llava").redacted == 0
    assert pixels(tmp_path / "out")[0].max() == 255
    write_pairs(
        tmp_path / "p.jsonl", with_image(named, text_boxes=((0, 0, 1, 0.5),), blackout=((0, 0.9, 1, 1),))
    )
    assert run_export(tmp_path / "p.jsonl", "llava", tmp_path / "kept", "--keep-text")[0] == 0
    assert (pixels(tmp_path / "kept")[0].max(), pixels(tmp_path / "kept")[0][-1].max()) == (255, 0)


def test_a_file_managers_litter_does_not_block_the_next_export(accepted, write):
    out = write(accepted, "imagefolder").out
    for name in (".DS_Store", "train/.DS_Store", "train/Thumbs.db", "._README.md"):
        (out / name).write_text("looked at")
    assert write(accepted[:1], "imagefolder").pairs == 1
    assert (is_export(out), is_export(out.parent)) == (True, False)


def test_an_export_is_staged_with_ordinary_permissions(tmp_path):
    """Windows keeps the permissions of the folder in which a file was made."""
    (tmp_path / "plain").mkdir()
    with staging(tmp_path / "out") as (stand_in, _):
        assert stand_in.parent.parent.stat().st_mode == (tmp_path / "plain").stat().st_mode
