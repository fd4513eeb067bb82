import io
import json
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pydicom
import pytest
from PIL import Image, ImageDraw

from radvqa.errors import DataError
from radvqa.exports import FORMATS, export, read_review_sheet
from radvqa.pairs import Status, read_pairs, write_pairs
from radvqa.results import Pair
from radvqa.samples import samples
from radvqa.server import reviews
from radvqa.server.database import Database
from radvqa.server.exporting import download
from radvqa.server.intake import open_pairs_file
from radvqa.server.pictures import Pictures
from radvqa.server.reviews import Reviews
from radvqa.server.studies import Studies


def decide(client, route, row, **fields):
    return client.put(f"{route}/pairs/{row['id']}", json={"revision": row["revision"], **fields})


def decide_image(client, route, **fields):
    (image,) = client.get(route).json()["images"].values()
    body = {"revision": image["revision"], "accepted": False, "blackout": [], **fields}
    return client.put(f"{route}/images/{image['id']}", json=body)


@pytest.fixture
def pairs_file(tmp_path, records):
    write_pairs(tmp_path / "pairs.jsonl", records(10) + records(20))
    return tmp_path / "pairs.jsonl"


def test_pairs_come_least_sure_first(client, new_review):
    pairs = client.get(new_review(10, 20)).json()["pairs"]
    assert [pair["fields"]["model_answer"]["confidence"] for pair in pairs] == [
        0.3,
        0.3,
        0.9,
        0.9,
        0.95,
        0.95,
    ]


def test_undo_takes_back_each_change_in_turn(client, new_review):
    route = new_review(10)
    first = client.get(route).json()["pairs"][1]
    edited = decide(client, route, first, status="accepted", question="Which scanner?", answer="CT").json()
    assert (edited["fields"]["answer"], edited["fields"]["answered_by"]) == ("CT", "person")
    rejected = decide(client, route, edited, status="rejected").json()
    assert client.post(f"{route}/undo", json={"revision": edited["revision"]}).status_code == 409
    assert client.post(f"{route}/undo", json={"revision": rejected["revision"]}).json() == edited
    assert client.post(f"{route}/undo", json={"revision": edited["revision"]}).json() == first


def test_one_reviewer_cannot_overwrite_another_unseen(client, new_review):
    route = new_review(10)
    pair = client.get(route).json()["pairs"][1]
    assert decide(client, route, pair, status="rejected").status_code == 200
    assert decide(client, route, pair, status="accepted").status_code == 409
    assert client.get(route).json()["pairs"][1]["fields"]["status"] == "rejected"


def test_a_bad_decision_changes_nothing(client, new_review):
    route = new_review(10)
    before = client.get(route).json()
    assert "needs an answer" in decide(client, route, before["pairs"][0], status="accepted").text
    assert decide(client, route, before["pairs"][0], status="accepted", answer="x" * 501).status_code == 400
    assert decide_image(client, route, blackout=[[0, 0, 2, 1]]).status_code == 400
    assert client.get(f"/api/reviews/{10**30}").status_code == 400
    assert client.get(route).json() == before


def test_a_file_sent_twice_is_added_once_and_a_review_has_a_limit(
    client, new_review, send_file, png, monkeypatch
):
    route = new_review(10)
    assert send_file(client, f"{route}/generate", png(10), "copy.png").json() == {"added": 0}
    monkeypatch.setattr(reviews, "MAX_PAIRS", 5)
    assert "5 pairs at most" in send_file(client, f"{route}/generate", png(11), "11.png").text
    assert len(client.get(route).json()["pairs"]) == 3


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_downloads(client, new_review, format):
    route = new_review(10)
    decide(client, route, client.get(route).json()["pairs"][0], status="accepted", answer="a zebra stripe")
    response = client.get(f"{route}/export/{format}")
    assert response.status_code == 200
    content = response.content
    if content.startswith(b"PK"):
        archive = zipfile.ZipFile(io.BytesIO(content))
        content = b"".join(archive.read(name) for name in archive.namelist())
    assert b"a zebra stripe" in content
    assert json.loads(response.headers["Radvqa-Report"])[0].startswith(f"Wrote radvqa-{format}.")


@pytest.mark.parametrize("format", ["pairs", "csv"])
def test_a_download_put_beside_its_images_reads_back(client, new_review, png, tmp_path, format):
    (tmp_path / "10.png").write_bytes(png(10))
    content = client.get(f"{new_review(10)}/export/{format}").content
    if format == "csv":
        zipfile.ZipFile(io.BytesIO(content)).extractall(tmp_path)
        records = read_review_sheet(tmp_path / "radvqa-csv.csv")
    else:
        (tmp_path / "pairs.jsonl").write_bytes(content)
        records = read_pairs(tmp_path / "pairs.jsonl")
    assert export(records, "imagefolder", tmp_path / "out").pairs == 2


def test_a_flagged_picture_is_exported_only_once_cleared_and_with_its_boxes(client, new_review, send_file):
    route = new_review()
    secondary_capture = next(sample for sample in samples() if sample.name == "bone-scan")
    send_file(client, f"{route}/generate", secondary_capture.path.read_bytes(), "scan.dcm")
    refused = client.get(f"{route}/export/imagefolder")
    assert refused.status_code == 400
    assert " scan.dcm" in refused.text
    decide_image(client, route, accepted=True, blackout=[[0, 0, 1, 0.5]])
    archive = zipfile.ZipFile(io.BytesIO(client.get(f"{route}/export/llava").content))
    (name,) = [name for name in archive.namelist() if name.endswith(".png")]
    top, bottom = np.vsplit(np.array(Image.open(archive.open(name))), 2)
    assert top.max() == 0 < bottom.max()


def test_the_store_keeps_no_header_and_forgets_what_is_deleted(client, new_review, send_file, database):
    route, path = new_review(), samples()[0].path
    send_file(client, f"{route}/generate", path.read_bytes(), "a-telling-name.dcm")
    assert str(pydicom.dcmread(path).PatientName).encode() not in database.path.read_bytes()
    assert b"a-telling-name" in database.path.read_bytes()
    client.delete(route)
    assert b"a-telling-name" not in database.path.read_bytes()
    assert b"IDAT" not in database.path.read_bytes()


def test_an_uploaded_pairs_file_gets_pictures_only_from_uploads(client, pairs_file, send_file, png):
    text = "\ufeff" + pairs_file.read_text().replace("\n", "\r\n\r\n")
    route = f"/api/reviews/{client.post('/api/reviews', json={'name': 'p', 'pairs': text}).json()['id']}"
    assert len(client.get(route).json()["missing"]) == 2  # although both files are where it says
    assert send_file(client, f"{route}/images", png(99), "10.png").json() == {"added": 0}
    assert send_file(client, f"{route}/images", png(20), "renamed.png").json() == {"added": 1}
    assert len(client.get(route).json()["missing"]) == 1
    archive = zipfile.ZipFile(io.BytesIO(client.get(f"{route}/export/llava").content))
    assert [np.mean(Image.open(archive.open(n))) for n in archive.namelist() if n.endswith(".png")] == [20]
    downloaded, uploaded = client.get(f"{route}/export/pairs").text, pairs_file.read_text()
    assert [*map(json.loads, downloaded.splitlines())] == [*map(json.loads, uploaded.splitlines())]


@pytest.mark.parametrize("line", ["question,answer", "[]", '{"format_version": 1}', '{"format_version": 99}'])
def test_a_bad_pairs_file_names_the_line_and_stores_nothing(client, pairs_file, line):
    response = client.post("/api/reviews", json={"name": "p", "pairs": pairs_file.read_text() + line})
    assert "p, line 7" in response.json()["error"]["message"]
    assert client.get("/api/reviews").json() == []


def test_a_pairs_file_on_the_command_line_resumes_and_names_changed_images(database, pairs_file, png):
    store, image = Reviews(database), pairs_file.with_name("20.png")
    image.write_bytes(png(21))
    assert open_pairs_file(store, Pictures(database), pairs_file) == [
        f"{image}: has changed since its questions were written"
    ]
    image.write_bytes(png(20))
    assert open_pairs_file(store, Pictures(database), pairs_file) == []
    (summary,) = store.summaries()
    assert (summary["pairs"], store.read(summary["id"]).missing) == (6, [])


@pytest.mark.parametrize(
    ("pragma", "cause"), [("user_version = 3", "newer"), ("application_id = 0", "other program")]
)
def test_a_database_that_is_not_ours_to_change_is_refused(database, pragma, cause):
    with closing(sqlite3.connect(database.path)) as sql:
        sql.execute(f"PRAGMA {pragma}")
    with pytest.raises(DataError, match=cause):
        Database(database.path)


def test_a_file_that_is_no_database_is_left_alone(pairs_file):
    before = pairs_file.read_bytes()
    with pytest.raises(DataError, match="not a database"):
        Database(pairs_file)
    assert pairs_file.read_bytes() == before


def test_a_database_of_schema_1_is_upgraded(tmp_path, database):
    def shape(database):
        with database.transaction() as sql:
            names = [name for (name,) in sql.execute("SELECT name FROM sqlite_master")]
            return {name: [*map(tuple, sql.execute(f"PRAGMA table_info({name})"))] for name in names}

    with closing(sqlite3.connect(tmp_path / "old.sqlite")) as sql:
        sql.executescript(Path(__file__).with_name("schema_1.sql").read_text())
    old = Database(tmp_path / "old.sqlite")
    assert shape(old) == shape(database)
    assert Studies(old).read(1).results().sources[0].score == pytest.approx(200 / 3)
    assert len(Studies(old).key(1)) == 48
    assert b"nothing" in download(Reviews(old), Pictures(old), 1, "moodle").content
    assert Reviews(old).undo(1, 1).fields["answer"] is None


def test_the_report_counts_pairs_whose_images_are_missing(client, pairs_file, send_file, png):
    client.post("/api/reviews", json={"name": "p", "pairs": pairs_file.read_text()})
    assert "missing: 6 (10.png, 20.png)" in client.get("/api/reviews/1/export/llava").text
    send_file(client, "/api/reviews/1/images", png(20), "20.png")
    assert "missing: 3 (10.png)" in client.get("/api/reviews/1/export/llava").headers["Radvqa-Report"]


def test_a_reviewer_adds_a_spotter_and_can_take_it_back(client, new_review):
    route = new_review(10)
    new = {"image": 1, "question": "What is this?", "answer": "liver", "mark": [0.2, 0.3]}
    added = client.post(f"{route}/pairs", json={**new, "wrong_options": ["spleen"]}).json()
    card = client.get(f"{route}/pairs/{added['id']}").json()
    assert (card["wrong_options"], card["pair"]["fields"]["mark"]) == (["spleen"], [0.2, 0.3])
    assert b"spleen" in client.get(f"{route}/export/moodle").content
    assert "already" in client.post(f"{route}/pairs", json=new).text
    assert client.post(f"{route}/undo", json={"revision": added["revision"]}).json() is None
    assert len(client.get(route).json()["pairs"]) == 3


def test_a_question_that_was_rewritten_can_be_added_again(client, new_review):
    route = new_review(10)
    client.put(f"{route}/pairs/1", json={"revision": 0, "status": "accepted", "question": "How dark is it?"})
    client.post(f"{route}/pairs", json={"image": 1, "question": "How bright is it?", "answer": "dim"})
    assert "2 pairs" in client.get(f"{route}/export/html").headers["Radvqa-Report"]


@pytest.fixture
def named():
    picture, file = Image.new("L", (400, 300), 90), io.BytesIO()
    ImageDraw.Draw(picture).text((12, 10), "SAMPLE, PATIENT 1954", 255, font_size=18)
    picture.save(file, "PNG")
    return file.getvalue()


def brightest_shared(client):
    """In a download of review 1, and in the picture that a rater of study 1 gets."""
    archive = zipfile.ZipFile(io.BytesIO(client.get("/api/reviews/1/export/llava").content))
    files = [archive.open(name) for name in archive.namelist() if name.endswith(".png")]
    files.append(io.BytesIO(client.get("/api/studies/1/pictures/0").content))
    return [np.max(Image.open(file)) for file in files]


def test_a_name_is_blacked_out_until_a_reviewer_removes_its_box(
    client, new_review, send_file, named, real_ocr, serve, fake
):
    route = new_review()
    send_file(client, f"{route}/generate", named, "scan.png")
    client.post("/api/studies", json={"name": "Pilot", "reviews": [1], "size": 1})
    assert brightest_shared(client) == [90, 90]
    assert brightest_shared(serve(fake, keep_text=True)) == [255, 255]
    assert len(client.get(f"{route}/pairs/1").json()["image"]["fields"]["text_boxes"]) == 1
    decide_image(client, route, accepted=True)  # says nothing of the text
    assert brightest_shared(client) == [90, 90]
    decide_image(client, route, text_boxes=[])
    assert brightest_shared(client) == [255, 255]


def test_a_card_shows_the_wrong_options_that_the_quiz_offers(client, records, open_pairs):
    diagnoses = ("lung cancer", "pneumonia", "sarcoidosis", "tuberculosis", "emphysema", "asbestosis")
    asked = Pair("What is the diagnosis?", "abnormality")
    route = open_pairs(
        [
            records(grey, asked)[0].reviewed(Status.ACCEPTED, answer=text)
            for grey, text in enumerate(diagnoses)
        ]
    )
    quiz = ElementTree.fromstring(client.get(f"{route}/export/moodle").content)
    questions = quiz.iterfind("question[questiontext]")
    offered = [[option.text for option in one.iterfind("answer[@fraction='0']/text")] for one in questions]
    assert [client.get(f"{route}/pairs/{pair}").json()["wrong_options"] for pair in range(1, 7)] == offered
    assert len(offered[0]) == 3
