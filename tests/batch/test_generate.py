import csv
import os
import shutil
import subprocess
import sys
from pathlib import Path

from pydicom.data import get_testdata_file

from radvqa.cli.main import main
from radvqa.pairs import Status, read_pairs


def generate(site, *options):
    return main(["generate", "in", "--model", site.model, *options])


def questions(path):
    return [record.question for record in read_pairs(path)]


def test_pairs_are_printed_when_there_is_no_output(site, capsys):
    site.picture("a.png")
    site.file("bad.png")
    assert generate(site, "-n", "2") == 3
    printed, summary = capsys.readouterr()
    name, _, answered, _, declined = map(str.strip, printed.splitlines())
    assert (name, answered, declined) == ("in/a.png", "CT (90%)", "needs a person: not sure")
    assert "in/bad.png: the file is empty" in summary
    assert not [path for path in Path().iterdir() if path.is_file()]


def test_the_seed_is_mixed_with_the_images_content(site):
    site.pictures(2)
    generate(site, "-n", "1", "--out", "first.jsonl")
    generate(site, "-n", "1", "--out", "other.jsonl", "--seed", "1")
    Path("in/a000.png").rename("in/a000 renamed.png")
    generate(site, "-n", "1", "--out", "again.jsonl")
    assert questions("first.jsonl") == questions("again.jsonl")
    assert len({*questions("first.jsonl"), *questions("other.jsonl")}) == 4


def test_a_model_that_only_asks_gives_pairs_that_need_a_person(site):
    image = site.picture("a.png")
    asker = site.make_model("asker", "fake-asker")
    assert generate(site, "--model", asker, "--category", "Plane", "--out", "pairs.jsonl") == 0
    records = read_pairs("pairs.jsonl")
    assert [(r.category, r.status, r.image.path) for r in records] == 5 * [
        ("plane", Status.NEEDS_PERSON, image.resolve())
    ]


def test_a_plain_table_has_the_errors_too(site):
    site.picture("a.png")
    site.file("bad.png")
    generate(site, "-n", "2", "--out", "pairs.csv")
    rows = csv.DictReader(Path("pairs.csv").read_text().splitlines())
    assert [(row["answer"], row["guess"], row["error"]) for row in rows] == [
        ("CT", "CT", ""),
        ("", "no", ""),
        ("", "", "the file is empty"),
    ]


def test_a_diagnosis_stays_with_its_own_slice_and_can_be_corrected(site, capsys):
    for position in range(5):
        site.dicom(f"s{position}.dcm", position=position)

    def answers(table):
        Path("known.csv").write_text(table)
        assert generate(site, "-n", "1", "--known", "known.csv", "--out", "pairs.jsonl") == 0
        return [(record.image.path.name, record.answer) for record in read_pairs("pairs.jsonl")]

    assert answers("file,diagnosis\ns0.dcm,glioma\nlost.dcm,cyst\n") == [
        ("s0.dcm", "CT"),
        ("s0.dcm", "glioma"),
        ("s3.dcm", "CT"),
    ]
    assert "no image matches 'lost.dcm'" in capsys.readouterr().err
    site.decoded()
    assert ("s0.dcm", "abscess") in answers("file,diagnosis\ns0.dcm,abscess\n")
    assert site.decoded() == []
    assert answers("file,diagnosis\ns4.dcm,cyst\n") == [
        ("s2.dcm", "CT"),
        ("s4.dcm", "CT"),
        ("s4.dcm", "cyst"),
    ]


def test_the_bundled_model_writes_pairs_that_read_back(site, model):
    shutil.copy(get_testdata_file("examples_overlay.dcm", download=False), site.file("mr.dcm"))
    assert main(["generate", "in", "-n", "3", "--out", "pairs.jsonl"]) == 0
    assert [record.model for record in read_pairs("pairs.jsonl")] == 3 * [model.manifest.fingerprint]


def test_a_name_cannot_upset_the_terminal(site):
    site.picture("côte\x1b[2J.png")
    command = [sys.executable, "-m", "radvqa", "generate", "in", "--model", site.model]
    run = subprocess.run(
        command, capture_output=True, check=True, env=os.environ | {"PYTHONIOENCODING": "ascii"}
    )
    assert run.stdout.splitlines()[0] == rb"in/c\xf4te\x1b[2J.png"


def test_no_questions_of_the_models_leaves_the_teachers_own(site, capsys):
    site.pictures(2)
    assert generate(site, "-n", "0") == 1
    assert "needs --known" in capsys.readouterr().err
    Path("known.csv").write_text("file,diagnosis\na001.png,cyst\n")
    assert generate(site, "-n", "0", "--known", "known.csv", "--out", "pairs.jsonl") == 0
    assert [(r.answer, r.image.part) for r in read_pairs("pairs.jsonl")] == [("cyst", "chest")]


def test_the_level_reaches_the_model_and_a_mark_reaches_every_output(site, capsys):
    site.picture("a.png")
    options = "-n", "1", "--category", "anatomy", "--level", "Advanced"
    assert generate(site, *options) == 0
    assert "? (at 0.80,0.60)" in capsys.readouterr().out
    assert generate(site, *options, "--out", "out.csv") == 0
    row = site.rows()["a.png"]
    assert (row["question"].split()[0], row["mark_x"], row["mark_y"]) == ("advanced", "0.8", "0.6")
