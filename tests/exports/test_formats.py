"""Each format, read as its consumer reads it."""

import base64
import io
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing
from html import unescape
from xml.etree import ElementTree

import pytest
from PIL import Image

from radvqa.exports import export
from radvqa.pairs import Status

MARKUP = 'Is <b>this</b> </script> ]]> {{x}} & <image> "é" plain?'
LOAD = """
import datasets, json, sys
rows = datasets.load_dataset("imagefolder", data_dir=sys.argv[1])["train"]
print(json.dumps([{**row, "image": row["image"].size} for row in rows]))
"""


@pytest.fixture
def quiz(accepted):
    """Its last question is typed, and holds markup."""
    return [
        *accepted[:4],
        accepted[7],
        accepted[4].reviewed(Status.ACCEPTED, question=MARKUP, answer="T2* <5 mm"),
    ]


def test_datasets_loads_the_image_folder(records, tmp_path):
    records[0] = records[0].reviewed(Status.ACCEPTED, answer="2")
    export(records, "imagefolder", tmp_path / "set")
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path / "cache"), "USE_TORCH": "0"}
    command = [sys.executable, "-c", LOAD, tmp_path / "set"]
    rows = json.loads(subprocess.run(command, env=offline, capture_output=True, check=True).stdout)
    assert [(row["id"], row["question"], row["answer"], row["status"], row["image"]) for row in rows] == [
        (r.id, r.question, r.answer, r.status, [80, 60]) for r in records if r.answer
    ]
    assert "| confident | model | 5 |" in (tmp_path / "set/README.md").read_text()


@pytest.mark.parametrize(("out", "file"), [("set", "set/conversations.json"), ("set.json", "set.json")])
def test_llava_conversations(quiz, tmp_path, out, file):
    export(quiz, "llava", tmp_path / out)
    samples = json.loads((tmp_path / file).read_bytes())
    assert [sample["id"] for sample in samples] == [record.id for record in quiz]
    assert samples[0]["conversations"] == [
        {"from": "human", "value": "<image>\nWhich plane is this?"},
        {"from": "gpt", "value": "axial"},
    ]
    assert all(json.dumps(sample).count("<image>") == 1 for sample in samples)
    with Image.open((tmp_path / file).parent / samples[0]["image"]) as written:
        assert written.tobytes() == Image.open(quiz[0].image.path).tobytes()


def test_anki_package(quiz, tmp_path):
    export(quiz, "anki", tmp_path / "deck.apkg", title="Neuro")
    with zipfile.ZipFile(tmp_path / "deck.apkg") as package:
        media = {name: package.read(number) for number, name in json.loads(package.read("media")).items()}
        collection = package.extract("collection.anki2", tmp_path)
    with closing(sqlite3.connect(collection)) as database:
        notes = database.execute(
            "SELECT guid, flds FROM notes JOIN cards ON nid = notes.id ORDER BY due"
        ).fetchall()
        assert '"Neuro"' in database.execute("SELECT decks FROM col").fetchone()[0]
    assert len(media) == 2
    for record, (guid, fields) in zip(quiz, notes, strict=True):
        question, picture, _, answer, _ = fields.split("\x1f")
        assert (guid, unescape(question), unescape(answer)) == (record.id, record.question, record.answer)
        assert "<" not in question + answer
        assert Image.open(io.BytesIO(media[picture.split('"')[1]])).size == (80, 60)


def test_moodle_xml(quiz, tmp_path):
    export(quiz, "moodle", tmp_path / "quiz.xml", title="CT/MR & more")
    assert (tmp_path / "quiz.xml").read_bytes().startswith(b"<?xml")
    category, *questions = ElementTree.parse(tmp_path / "quiz.xml").getroot()
    assert category.findtext("category/text") == "$course$/top/CT//MR & more"
    assert [question.get("type") for question in questions] == ["multichoice"] * 5 + ["shortanswer"]
    for record, question in zip(quiz, questions, strict=True):
        page, file = question.findtext("questiontext/text"), question.find("questiontext/file")
        assert question.findtext("name/text")
        assert record.question in unescape(page)
        assert "<b>" not in page
        assert f'src="@@PLUGINFILE@@/{file.get("name")}"' in page
        assert Image.open(io.BytesIO(base64.b64decode(file.text))).size == (80, 60)
        right = [answer.findtext("text") for answer in question.findall("answer[@fraction='100']")]
        assert right == [record.answer.replace("*", "\\*")]
    assert [answer.findtext("text") for answer in questions[2].findall("answer")] == ["T2-weighted", "FLAIR"]


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium on the PATH")
def test_html_quiz_in_a_browser(quiz, tmp_path):
    from playwright.sync_api import sync_playwright

    export(quiz, "html", tmp_path / "quiz.html", title="<i>Neuro</i>")
    requests, errors = [], []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(offline=True)
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto((tmp_path / "quiz.html").as_uri())
        assert page.inner_text("h1") == "<i>Neuro</i>"
        assert page.evaluate("picture.decode().then(() => picture.naturalWidth)") == 80
        for choice in ("coronal", "no", "FLAIR", "glioma", "abscess"):
            page.get_by_role("button", name=choice, exact=True).click()
            assert (page.inner_text("#verdict") == "Right.") == (choice != "coronal")
            page.keyboard.press("Enter")
        assert page.inner_text("#question") == MARKUP
        page.get_by_text("Show the answer").click()
        assert page.inner_text("#verdict").endswith("T2* <5 mm")
        page.get_by_role("button", name="I had it").click()
        assert page.inner_text("#score") == "5 of 6 right"
        page.click("#missed")
        assert (page.inner_text("#count"), page.inner_text("#question")) == (
            "Question 1 of 1",
            quiz[0].question,
        )
    assert not errors
    assert [url for url in requests if not url.startswith("data:")] == [(tmp_path / "quiz.html").as_uri()]
