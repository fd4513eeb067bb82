"""Each format, read as its consumer reads it."""

import base64
import io
import json
import os
import sqlite3
import subprocess
import sys
import time
import zipfile
from contextlib import closing
from html import unescape
from pathlib import Path
from types import SimpleNamespace
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from radvqa.datasets import open_dataset
from radvqa.exports import FORMATS, export
from radvqa.exports.arrow import with_arrow
from radvqa.known import QUESTION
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


@pytest.fixture
def teaching(case, tmp_path):
    """The case's cards, exported."""

    def exported(format):
        return export(case, format, tmp_path / f"quiz{FORMATS[format].suffix}", title="Neuro").out

    return exported


def arrow_pixels(content):
    red, _, blue = np.moveaxis(np.array(Image.open(io.BytesIO(content)).convert("RGB"), int), 2, 0)
    return np.argwhere(red - blue > 120)


def test_anki_imports_the_deck_and_later_updates_it(case, teaching, tmp_path, monkeypatch):
    from anki.collection import Collection, ImportAnkiPackageRequest

    collection = Collection(str(tmp_path / "student.anki2"))

    def load():
        collection.import_anki_package(ImportAnkiPackageRequest(package_path=str(teaching("anki"))))
        return [collection.get_card(number) for number in collection.find_cards("deck:Neuro", order="c.due")]

    spotter, plane, diagnosis, follow_up = load()
    front, back = diagnosis.question(), diagnosis.answer()
    assert front.index("Headache &lt;1 week.") < front.index(QUESTION)
    assert ("Dural tail" in front, front.count("<img"), front.count("<li>")) == (False, 2, 4)
    assert back.rindex("meningioma") < back.index("Axial.<br>Dural tail.<br>Coronal.")
    assert "point to meningioma" in follow_up.question()
    assert set(spotter.note().tags) == {"anatomy", "part::temporal-bone", "modality::MRI"}
    check = collection.media.check()
    assert not check.missing and not check.unused

    def arrows(card):
        names = collection.media.files_in_str(card.note().mid, card.note()["Picture"])
        return [len(arrow_pixels(Path(collection.media.dir(), name).read_bytes())) > 0 for name in names]

    assert [arrows(card) for card in (spotter, plane, diagnosis)] == [[True], [False], [False, False]]
    case[0] = case[0].reviewed(Status.ACCEPTED, answer="midbrain")
    later = SimpleNamespace(time=lambda: time.time() + 60)  # Anki takes only what is newer by a second
    monkeypatch.setattr("radvqa.exports.anki.time", later)
    again = load()
    assert (len(again), again[0].id, again[0].note()["Answer"]) == (4, spotter.id, "midbrain")
    collection.close()


def test_moodle_has_the_case_and_its_arrow(teaching):
    _, spotter, plane, diagnosis, _ = ElementTree.parse(teaching("moodle")).getroot()
    page = diagnosis.findtext("questiontext/text")
    assert page.index("Headache") < page.index(QUESTION)
    assert (len(diagnosis.findall("questiontext/file")), "Dural" in page) == (2, False)
    assert "Dural tail." in diagnosis.findtext("generalfeedback/text")
    marked, plain = (
        arrow_pixels(base64.b64decode(q.findtext("questiontext/file"))) for q in (spotter, plane)
    )
    assert len(plain) == 0 < len(marked)


@pytest.mark.parametrize("mark", [(0.5, 0.5), (0, 0), (1, 0.4), (0.3, 0.99)])
@pytest.mark.parametrize("shade", [0, 255])
def test_the_arrow_ends_just_short_of_the_mark(mark, shade):
    with_arrow(Image.new("L", (600, 400), shade), mark).save(saved := io.BytesIO(), "PNG")
    distances = np.hypot(*(arrow_pixels(saved.getvalue()) - (mark[1] * 400, mark[0] * 600)).T)
    assert 3 < distances.min() < 10
    assert 65 < distances.max() < 75  # so all of it is within the picture


def test_datasets_hold_marks_and_points_on_plain_pictures(teaching):
    rows = [*map(json.loads, (teaching("imagefolder") / "train/metadata.jsonl").read_text().splitlines())]
    assert [(row["mark"], row["points"]) for row in rows[:2]] == [([0.3, 0.6], [[0.3, 0.6]]), (None, [])]
    assert len({row["file_name"] for row in rows}) == len(rows)  # or an old `datasets` drops some
    assert (len({row["same_as"] for row in rows}), {row["case"] for row in rows}) == (2, {1})
    folder = teaching("llava")
    sample = json.loads((folder / "conversations.json").read_bytes())[0]
    assert sample["conversations"][0]["value"].endswith("marked? The mark is at [0.300, 0.600].")
    (folder / "conversations.json").write_text(json.dumps([sample | {"split": "test"}]))
    (example,) = open_dataset(folder).examples("test")
    assert (example.question, example.mark) == ("Which structure is marked?", (0.3, 0.6))
    assert (sample["mark"], len(arrow_pixels((folder / sample["image"]).read_bytes()))) == ([0.3, 0.6], 0)


@pytest.mark.parametrize("format", ["html", "moodle", "llava", "imagefolder"])
def test_the_name_of_a_case_stays_at_home(teaching, format):
    out = teaching(format)
    assert not any(
        b"doe, jane" in path.read_bytes() for path in (out, *out.rglob("*.json*")) if path.is_file()
    )
