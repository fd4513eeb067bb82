"""Regenerating a pairs file loses nothing that a reviewer did."""

import io
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from radvqa.images import read_image
from radvqa.pairs import Status, records_for

BOX = [0, 0, 0.5, 0.5]


def by_question(client, route):
    return {pair["fields"]["question"]: pair for pair in client.get(route).json()["pairs"]}


def decide(client, route, asked, status, **edits):
    pair = by_question(client, route)[asked]
    body = {"revision": pair["revision"], "status": status, **edits}
    client.put(f"{route}/pairs/{pair['id']}", json=body).raise_for_status()


def standing(client, route):
    pairs = by_question(client, route).items()
    return {question: (pair["fields"]["status"], pair["fields"]["answer"]) for question, pair in pairs}


def test_decisions_edits_boxes_and_added_questions_follow_their_picture(client, records, open_pairs):
    old = open_pairs(records(10))
    decide(
        client,
        old,
        "What is wrong?",
        "accepted",
        question="Diagnosis?",
        answer="cyst",
        wrong_options=["clot"],
    )
    decide(client, old, "Which modality?", "rejected")
    client.post(f"{old}/pairs", json={"image": 1, "question": "This?", "answer": "rib", "mark": [0.1, 0.2]})
    client.put(f"{old}/images/1", json={"revision": 0, "accepted": True, "blackout": [BOX], "text_boxes": []})

    for extra in (20, 30):  # the second time there are two earlier reviews
        new = open_pairs(records(extra)[:1] + records(10))
        review = client.get(new).json()
        assert (review["carried"], len(review["pairs"])) == (4, 5)
        assert standing(client, new) == standing(client, old)
        assert by_question(client, new)["Diagnosis?"]["fields"]["options"] == ["cyst", "clot"]
        other, same = (image["fields"] for image in review["images"].values())
        assert (same["blackout"], same["accepted"], same["text_boxes"], other["blackout"]) == (
            [BOX],
            True,
            [],
            [],
        )


def test_the_latest_decision_counts(client, records, open_pairs):
    first, second = open_pairs(records(10)), open_pairs(records(10)[::-1])
    decide(client, second, "Which modality?", "rejected")
    decide(client, first, "Which modality?", "accepted")
    assert standing(client, open_pairs(records(10)[1:]))["Which modality?"] == ("accepted", "MRI")


@pytest.mark.parametrize(
    ("now", "expected"),
    [
        ({"answer": "CT"}, ("accepted", "MRI")),  # another model's answer was never checked
        ({"answer": "PET", "answered_by": "known", "status": Status.ACCEPTED}, ("accepted", "PET")),
        ({"status": Status.REJECTED}, ("rejected", "MRI")),
    ],
)
def test_only_a_person_or_their_table_overrules_an_earlier_decision(
    client, records, open_pairs, now, expected
):
    decide(client, open_pairs(records(10)), "Which modality?", "accepted")
    assert standing(client, open_pairs([replace(records(10)[2], **now)])) == {"Which modality?": expected}


def test_raters_still_get_the_models_own_question(client, records, open_pairs):
    decide(client, open_pairs(records(10)), "Which modality?", "accepted", question="Which scanner?")
    open_pairs(records(10)[2:])
    client.post("/api/studies", json={"name": "Pilot", "reviews": [2], "size": 1})
    assert (
        client.post("/api/studies/1/sheet", json={"rater": "x"}).json()["items"][0]["question"]
        == "Which modality?"
    )


def test_a_box_from_before_a_slice_was_turned_covers_the_same_pixels(
    client, open_pairs, ct_slice, fake, tmp_path
):
    path = tmp_path / "prone.dcm"
    path.write_bytes(ct_slice(200, orientation=(-1, 0, 0, 0, -1, 0)))
    old = open_pairs(records_for(read_image(path, layout=1), path, fake.generate(path)))
    client.put(f"{old}/images/1", json={"revision": 0, "accepted": False, "blackout": [BOX]})
    decide(client, old, "Which modality?", "rejected")

    new = open_pairs(records_for(read_image(path), path, fake.generate(path)))
    assert client.get(new).json()["images"]["2"]["fields"]["blackout"] == [[0.5, 0.5, 1, 1]]
    assert standing(client, new) == standing(client, old)
    for route in (old, new):
        archive = zipfile.ZipFile(io.BytesIO(client.get(f"{route}/export/llava").content))
        assert [np.max(Image.open(archive.open(n))) for n in archive.namelist() if n.endswith(".png")] == [0]
