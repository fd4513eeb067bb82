"""Run the `python` and `sh` blocks of the manual, a page at a time, and check its links."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import radvqa
from radvqa.cli.main import main
from radvqa.samples import samples

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"(?<!<!-- not run -->\n)^```(python|sh)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def name(page):
    return page.name


@pytest.mark.parametrize("page", [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))], ids=name)
def test_examples_run(page, tmp_path):
    shutil.copy(samples()[0].path, tmp_path / "study.dcm")
    (tmp_path / "images").mkdir()
    for sample in samples()[:2]:
        radvqa.read_image(sample.path).picture.save(tmp_path / "images" / f"{sample.name}.png")
    radvqa.read_image(samples()[1].path).picture.save(tmp_path / "scan.jpg")
    environment = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for language, code in BLOCK.findall(page.read_text("utf-8")):
        command = [sys.executable, "-c", code] if language == "python" else ["bash", "-ec", code]
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, f"{code}\n{done.stderr}"


def test_the_readmes_transcript_is_what_is_printed(tmp_path, monkeypatch, capsys):
    [(command, shown)] = re.findall(
        r"^\$ radvqa (ask .*?)\n(.*?)^```", PAGES[0].read_text("utf-8"), re.M | re.S
    )
    shutil.copy(samples()[0].path, tmp_path / "study.dcm")
    monkeypatch.chdir(tmp_path)
    assert main(shlex.split(command)) == 0

    def words(text):
        """Another processor rounds the figures otherwise, and so may list sure things in another order."""
        return [sorted(re.findall(r"[a-z]+", line.lower())) for line in text.splitlines()]

    assert words(capsys.readouterr().out) == words(shown)


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]
