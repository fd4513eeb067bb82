"""What newcomers type, and what they are shown."""

import re
import subprocess
import sys

import pytest

from radvqa.cli.main import main
from radvqa.samples import samples

MRI, CT = (str(sample.path) for sample in samples()[:2])


def test_version_names_the_model(model, capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["--version"])
    assert re.fullmatch(
        rf"radvqa \d\S+, bundled model {model.manifest.fingerprint}\n", capsys.readouterr().out
    )


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([MRI, "Is", "this", "not", "axial?"], 'in quotes, as in "Is this not axial?"'),
        ([MRI, CT, "Which modality?"], "a file, not a question"),
        (["Which modality?", MRI], "a file, not a question"),
        ([".", "Which modality?"], "use radvqa label"),
        ([MRI, "Which modality?", "--explain", "absent/evidence.png"], "the folder absent does not exist"),
    ],
)
def test_a_slip_gets_one_line_and_no_answer(words, message, capsys):
    assert main(["ask", *words]) == 1
    printed = capsys.readouterr()
    (line,) = printed.err.splitlines()
    assert message in line
    assert not printed.out


@pytest.mark.parametrize("questions", [["plane"], ["Modality?", "Plane?"], ["modality", "which plane"]])
def test_short_questions_are_no_slip(questions, capsys):
    assert main(["ask", MRI, *questions]) == 0
    assert "axial" in capsys.readouterr().out


def test_a_missing_extra_is_named(monkeypatch, capsys):
    monkeypatch.delitem(sys.modules, "radvqa.server.app", raising=False)
    monkeypatch.setitem(sys.modules, "fastapi", None)
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    assert main(["serve"]) == 1
    assert "needs the 'serve' extra" in capsys.readouterr().err


def test_a_plain_table_says_that_it_cannot_be_exported(tmp_path, capsys):
    assert main(["generate", CT, "--out", str(tmp_path / "quiz.csv")]) == 0
    assert "use --out NAME.jsonl" in capsys.readouterr().err


def test_nothing_is_shown_as_certain(tmp_path, capsys):
    pairs, sheet = tmp_path / "pairs.jsonl", tmp_path / "review.csv"
    main(["generate", CT])
    main(["generate", CT, "--out", str(pairs)])
    main(["export", str(pairs), "--format", "csv", "--out", str(sheet)])
    for shown in (capsys.readouterr().out, sheet.read_text(encoding="utf-8")):
        assert "99%" in shown
        assert "100%" not in shown


def test_a_folder_named_dl_does_not_break_dicom(tmp_path):
    (tmp_path / "dl").mkdir()
    done = subprocess.run(
        [sys.executable, "-m", "radvqa", "demo"], cwd=tmp_path, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "")
