import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from radvqa.batch.outputs import _note
from radvqa.cli.main import main
from radvqa.files import file_hash
from radvqa.pairs import read_pairs


def generate(site, *options):
    return main(["generate", "in", "--model", site.model, "--out", "pairs.jsonl", *options])


def diagnoses():
    return [record.answer for record in read_pairs("pairs.jsonl") if record.answered_by == "known"]


def test_a_rerun_keeps_the_diagnoses_or_is_refused(site, capsys):
    site.picture("a.png")
    Path("known.csv").write_text("file,diagnosis\na.png,glioma\n")
    assert generate(site, "--known", "known.csv") == 0
    site.picture("b.png", 101)
    assert generate(site) == 0
    assert diagnoses() == ["glioma"]
    assert "Using the last run's --known" in capsys.readouterr().err

    Path("known.csv").unlink()
    assert generate(site) == 1
    assert "known.csv, which is gone" in capsys.readouterr().err
    assert diagnoses() == ["glioma"]

    Path("pairs.jsonl").unlink()
    assert generate(site) == 0
    assert diagnoses() == []


@pytest.mark.parametrize("left", ["an empty folder", "a placeholder", "a broken link", "an empty target"])
def test_an_unmounted_share_costs_no_row(site, capsys, left):
    site.picture("a.png")
    site.picture("share/study/b.png")
    share = Path("in/share")
    if left in ("a broken link", "an empty target"):
        share = share.rename("mount")
        Path("in/share").symlink_to("../mount")
    assert site.label() == 0
    before = Path("out.csv").read_bytes()

    share.rename("away")
    if left != "a broken link":
        share.mkdir()
    if left == "a placeholder":
        (share / "NOT MOUNTED").touch()
    for _ in range(2):
        assert site.label() == 1
        assert f"{share.resolve()} held images at the last run" in capsys.readouterr().err
    assert Path("out.csv").read_bytes() == before

    shutil.rmtree(share, ignore_errors=True)
    Path("away").rename(share)
    site.decoded()
    assert site.label() == 0
    assert site.decoded() == []
    assert Path("out.csv").read_bytes() == before


def test_what_was_deleted_goes_and_is_counted(site, capsys):
    for name in ("a.png", "b.png", "study/c.png", "inbox/d.png"):
        site.picture(name)
    site.label()
    Path("in/b.png").unlink()
    shutil.rmtree("in/study")
    assert site.label() == 0
    assert "gone since the last run: 2" in capsys.readouterr().err
    Path("in/inbox/d.png").unlink()
    assert site.label("--drop-missing") == 0
    assert list(site.rows()) == ["a.png"]


def test_an_archive_can_move_with_its_output(site, monkeypatch, capsys):
    Path("old/project").mkdir(parents=True)
    monkeypatch.chdir("old/project")
    site.picture("a.png")
    site.label()
    monkeypatch.chdir(Path.cwd().rename(site.fake.parent / "new"))
    assert site.label() == 0
    assert list(site.rows()) == ["a.png"]
    assert "gone" not in capsys.readouterr().err


def test_the_work_of_an_earlier_radvqa_is_neither_misread_nor_lost(site, capsys):
    site.picture("a.png")
    Path("out.csv").write_text("file,modality\nin/a.png,MRI\n")
    with closing(sqlite3.connect("out.csv.journal")) as journal, journal:
        journal.executescript((Path(__file__).parent / "support" / "journal_1.sql").read_text())
        wrote = _note(Path("out.csv")), f'["{file_hash(Path("out.csv"))}"]'
        journal.execute("INSERT INTO notes VALUES (?, ?)", wrote)
    before = {name: Path(name).read_bytes() for name in ("out.csv", "out.csv.journal")}
    assert site.label() == 1
    assert "belongs to a run with an earlier radvqa" in capsys.readouterr().err
    assert {name: Path(name).read_bytes() for name in before} == before

    Path("out.csv").unlink()
    assert site.label() == 0
    assert site.rows()["a.png"]["modality"] == "CT"
