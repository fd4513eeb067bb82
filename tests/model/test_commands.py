import json

import pytest
from PIL import Image

from radvqa.cli.main import COMMANDS, main
from radvqa.samples import samples

MRI = str(samples()[0].path)


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([command, "--help"])
    assert f"radvqa {command}" in capsys.readouterr().out


def test_demo(capsys):
    assert main(["demo"]) == 0
    assert {"MRI", "Axial", "abdomen", "declined,", "brain"} <= set(capsys.readouterr().out.split())


def test_json_is_one_object_a_question(capsys):
    assert main(["ask", MRI, "Which plane?", "Will the patient live?", "--json"]) == 0
    first, second = map(json.loads, capsys.readouterr().out.splitlines())
    assert (first["text"], first["source"], first["reason"]) == ("axial", "header", None)
    assert (second["text"], second["cause"]) == (None, "out-of-scope")


def test_candidates_are_shown_only_when_unsure(capsys):
    main(["ask", MRI, "What is the MR weighting?"])
    assert "candidates, not answers" in capsys.readouterr().out
    main(["ask", MRI, "Is this normal?"])
    assert "candidates" not in capsys.readouterr().out


def test_explain_replaces_only_its_own_picture(tmp_path, capsys):
    out = tmp_path / "evidence.png"
    for _ in range(2):
        assert main(["ask", MRI, "Which plane?", "Is the liver visible?", "--explain", str(out)]) == 0
    assert Image.open(out).width == 2 * 512
    Image.new("L", (9, 9)).save(out)
    assert main(["ask", MRI, "Which plane?", "--explain", str(out)]) == 1
    assert Image.open(out).size == (9, 9)
    assert "choose another name" in capsys.readouterr().err


@pytest.mark.parametrize("content", [b"", b"not an image", samples()[0].path.read_bytes()[:2000]])
def test_a_bad_file_gets_one_line(content, tmp_path, capsys):
    (tmp_path / "bad.dcm").write_bytes(content)
    assert main(["ask", str(tmp_path / "bad.dcm"), "Which plane?"]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "bad.dcm" in line


@pytest.mark.parametrize("size", [(1, 3000), (3000, 1)])
def test_explain_draws_a_picture_of_any_shape(size, tmp_path):
    Image.new("L", size).save(tmp_path / "strip.png")
    assert (
        main(["ask", str(tmp_path / "strip.png"), "Which plane?", "--explain", str(tmp_path / "e.png")]) == 0
    )
    assert Image.open(tmp_path / "e.png").width == 512


@pytest.mark.parametrize(
    ("name", "options"),
    [("run.txt", ["--run"]), ("page.html", ["--task", "generate", "--no-meteor", "--report"])],
)
def test_evaluate_replaces_only_its_own_output(name, options, tmp_path, capsys):
    table, out = tmp_path / "cases.csv", tmp_path / name
    table.write_text(f"image,question,answer,split\n{MRI},Which plane is this?,axial,test\n")
    for _ in range(2):
        assert main(["evaluate", str(table), *options, str(out)]) == 0
    out.write_text("my notes")
    assert main(["evaluate", str(table), *options, str(out)]) == 1
    assert out.read_text() == "my notes"
    assert "choose another name" in capsys.readouterr().err
