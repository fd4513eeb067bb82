"""A teacher's pairs file, review sheet and database, as the release wrote them, open with nothing lost."""

import io
import zipfile
from dataclasses import asdict

import numpy as np
import pytest
from fastapi.testclient import TestClient
from PIL import Image

import radvqa
from radvqa.exports import export, read_review_sheet
from radvqa.pairs import read_pairs, write_pairs
from radvqa.server.app import create_app
from radvqa.server.database import Database


@pytest.fixture
def teaching(unpack):
    return unpack("teaching")


@pytest.fixture
def start_server(teaching, unpack):
    model = radvqa.load(unpack("default"))
    signed = {"Authorization": "Bearer token"}
    return lambda: TestClient(
        create_app(model, Database(teaching / "reviews.sqlite"), "token"), headers=signed
    )


def like(now, then):
    """`now` without the fields that were added since `then`, and with its format's number."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: then[key] if key == "format_version" else like(now[key], then[key]) for key in then}
    if isinstance(now, list | tuple) and isinstance(then, list):
        return [*map(like, now, then), *now[len(then) :]]
    return now


def fields(records):
    return [asdict(r) | {"image": asdict(r.image) | {"path": r.image.path.name}} for r in records]


def assert_boxes_are_where_they_were_drawn(pictures):
    """Each box hides the bright spot at the top left, or on the prone slice the place opposite the spot."""
    hidden = []
    for picture in {picture.tobytes(): picture for picture in pictures}.values():  # a file a question
        grey = np.array(picture.convert("L"))
        assert grey[34:46, 34:62].max() == 0
        hidden.append(grey[82:93, 82:93].max() < 200)
    assert sorted(hidden) == [False, True, True]


def test_a_pairs_file_is_read_whole_and_written_back(teaching, golden):
    records = read_pairs(teaching / "pairs.jsonl")
    assert like(fields(records), golden("pairs")) == golden("pairs")
    write_pairs(teaching / "again.jsonl", records)
    assert read_pairs(teaching / "again.jsonl") == records


def test_a_review_sheet_keeps_its_decisions_and_edits(teaching, golden):
    assert like(fields(read_review_sheet(teaching / "review.csv")), golden("sheet")) == golden("sheet")


@pytest.mark.parametrize(("read", "name"), [(read_pairs, "pairs.jsonl"), (read_review_sheet, "review.csv")])
def test_an_export_paints_the_old_boxes_in_place(teaching, read, name):
    export(read(teaching / name), "imagefolder", teaching / "dataset")
    assert_boxes_are_where_they_were_drawn(map(Image.open, (teaching / "dataset").rglob("*.png")))


def test_a_database_keeps_reviews_ratings_and_what_can_be_undone(start_server, golden):
    start_server()  # Whatever the first start migrates, the second must read.
    client = start_server()
    for call in golden("database"):
        response = client.request(call["method"], f"/api/{call['route']}", json=call["body"] or None)
        reply, then = response.raise_for_status().json(), call["reply"]
        if isinstance(then, dict) and "pairs" in then:
            for review in (reply, then):
                review["pairs"].sort(key=lambda pair: pair["id"])
        assert like(reply, then) == then, call["route"]


def test_a_database_exports_its_pairs_and_pictures(start_server, teaching, golden):
    client = start_server()
    (teaching / "download.jsonl").write_bytes(client.get("/api/reviews/1/export/pairs").content)
    assert like(fields(read_pairs(teaching / "download.jsonl")), golden("pairs")) == golden("pairs")
    with zipfile.ZipFile(io.BytesIO(client.get("/api/reviews/1/export/imagefolder").content)) as archive:
        names = [name for name in archive.namelist() if name.endswith(".png")]
        assert_boxes_are_where_they_were_drawn(Image.open(archive.open(name)) for name in names)
    assert Image.open(io.BytesIO(client.get("/api/studies/1/pictures/0").content)).size == (128, 128)
