import csv
import io
import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

from radvqa.cli.main import main
from radvqa.metrics.agreement import MEASURES


@pytest.fixture
def study(client, new_review):
    new_review(10, 20, name="first model")
    new_review(30, name="second model")
    created = client.post("/api/studies", json={"name": "Pilot", "reviews": [1, 2], "size": 2})
    return f"/api/studies/{created.json()['id']}"


def rate(client, study, rater, position=0, measure="fluency", rating=3):
    body = {"rater": rater, "position": position, "measure": measure, "rating": rating}
    return client.put(f"{study}/ratings", json=body)


def hand_in(client, study, rater, **ratings):
    for position in range(4):
        for measure in MEASURES:
            assert rate(client, study, rater, position, measure, ratings.get(measure, 3)).status_code == 204
    assert client.post(f"{study}/finish", json={"rater": rater}).status_code == 204


def test_two_raters_at_once_give_the_papers_tables(client, study, database, capsys):
    with ThreadPoolExecutor() as pool:
        first = pool.submit(hand_in, client, study, "rater one", fluency=1)
        hand_in(client, study, "rater two", fluency=2, relevancy=3)
        first.result()
    rate(client, study, "rater three", rating=1)
    results = client.post(f"{study}/results", json={"rater": "rater one"}).json()
    assert results["unfinished"] == ["rater three"]
    assert results["sources"][1] == {
        "source": "second model",
        "questions": 2,
        "scores": {"relevancy": 100, "grammaticality": 100, "fluency": 50},
        "score": pytest.approx(250 / 3),
        "agreement": {"relevancy": 1, "grammaticality": 1, "fluency": 0},
    }
    assert main(["ratings", "--database", str(database.path), "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == results
    assert main(["ratings", "Pilot", "--database", str(database.path)]) == 0
    rows = [
        line.split()[2:] for line in capsys.readouterr().out.splitlines() if line.startswith("first model")
    ]
    assert rows == [["2", "100.0", "100.0", "50.0", "83.3"], ["1.00", "1.00", "0.00"]]


def test_a_rater_is_blind_to_the_model_and_to_other_raters(client, study):
    hand_in(client, study, "rater one")
    sheet = client.post(f"{study}/sheet", json={"rater": "rater two"})
    assert [item["ratings"] for item in sheet.json()["items"]] == [{}] * 4
    assert not any(word in sheet.text for word in ("model", "fake", "rater one", ".png"))
    assert client.post(f"{study}/results", json={"rater": "rater two"}).status_code == 409


def test_handing_in_needs_every_rating_and_is_final(client, study):
    rate(client, study, "rater one")
    assert "4 left" in client.post(f"{study}/finish", json={"rater": "rater one"}).text
    hand_in(client, study, "rater one")
    assert rate(client, study, " Rater  ONE ", rating=1).status_code == 409


def test_raters_see_the_question_as_the_model_wrote_it(client, new_review):
    route = new_review(10)
    pair = client.get(route).json()["pairs"][0]
    client.put(
        f"{route}/pairs/{pair['id']}", json={"revision": 0, "status": "rejected", "question": "Edited?"}
    )
    client.post("/api/studies", json={"name": "All", "reviews": [1], "size": 3})
    items = client.post("/api/studies/1/sheet", json={"rater": "rater one"}).json()["items"]
    assert {item["question"] for item in items} == {"What is wrong?", "Which modality?", "How bright is it?"}


def test_bad_ratings_and_studies_are_refused(client, study):
    assert rate(client, study, "rater one", rating=4).status_code == 400
    assert rate(client, study, "rater one", measure="charm").status_code == 400
    assert rate(client, study, "rater one", position=4).status_code == 404
    assert rate(client, study, "\x1b[2J").status_code == 400
    assert "fewer than 4" in client.post("/api/studies", json={"name": "Big", "reviews": [2], "size": 4}).text
    assert client.post("/api/studies", json={"name": "Pilot", "reviews": [1], "size": 1}).status_code == 409


def test_a_review_cannot_be_deleted_from_under_a_study(client, study):
    assert client.delete("/api/reviews/1").status_code == 409
    assert client.delete(study).status_code == client.delete("/api/reviews/1").status_code == 204


def test_the_command_says_when_there_is_no_study_and_makes_no_file(tmp_path, capsys):
    assert main(["ratings", "--database", str(tmp_path / "absent.sqlite")]) == 1
    assert "no rating study" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_whoever_runs_a_study_gets_every_table_without_rating(client, study, database, capfdbinary):
    hand_in(client, study, "=Zoë", fluency=1)
    rate(client, study, "rater two", position=2, rating=2)
    assert client.get(study).json()["results"]["raters"] == ["=Zoë"]
    tables = {}
    for name in ("scores", "agreement", "ratings"):
        content = client.get(f"{study}/csv/{name}").content
        assert main(["ratings", "--csv", name, "--database", str(database.path)]) == 0
        assert capfdbinary.readouterr().out == content
        tables[name] = list(csv.reader(io.StringIO(content.decode("utf-8-sig"))))[1:]
    assert tables["scores"][0] == ["Pilot", "first model", "2", "1", "100.0", "100.0", "33.3333", "77.7778"]
    assert tables["agreement"][1] == ["Pilot", "second model", "2", "1", "", "", ""]
    assert [row[1] for row in tables["ratings"]] == ["'=Zoë"] * 12 + ["rater two"]
    question = client.post(f"{study}/sheet", json={"rater": "x"}).json()["items"][2]["question"]
    assert tables["ratings"][-1][2:4] + tables["ratings"][-1][-3:] == ["no", "3", question, "fluency", "2"]


def test_a_rater_can_be_removed(client, study):
    hand_in(client, study, "rater one")
    hand_in(client, study, "rtaer two", fluency=1)
    mistyped = client.get(study).json()["raters"][1]["id"]
    assert client.delete(f"/api/studies/2/raters/{mistyped}").status_code == 404
    client.delete(f"{study}/raters/{mistyped}")
    results = client.get(study).json()["results"]
    assert (results["raters"], results["sources"][0]["score"]) == (["rater one"], 100)


def test_a_persons_rewrite_in_a_reopened_file_is_not_rated(client, records, open_pairs):
    first, *others = records(10)
    open_pairs([first.reviewed(question="A person's words?"), *others])
    refused = client.post("/api/studies", json={"name": "All", "reviews": [1], "size": 3})
    assert "1 that a person wrote" in refused.text
    client.post("/api/studies", json={"name": "All", "reviews": [1], "size": 2})
    assert "person" not in client.post("/api/studies/1/sheet", json={"rater": "x"}).raise_for_status().text


def test_raters_get_a_flagged_picture_only_while_cleared_and_with_its_boxes(
    client, new_review, send_file, ct_slice
):
    route, new = new_review(), {"name": "Pilot", "reviews": [1], "size": 1}
    send_file(client, f"{route}/generate", ct_slice(200, BurnedInAnnotation="YES"), "scan.dcm")
    assert "3 about flagged pictures" in client.post("/api/studies", json=new).text
    cleared = {"revision": 0, "accepted": True, "blackout": [[0, 0, 0.5, 0.5]]}
    revision = client.put(f"{route}/images/1", json=cleared).json()["revision"]
    client.post("/api/studies", json=new)
    assert np.max(Image.open(io.BytesIO(client.get("/api/studies/1/pictures/0").content))) == 0
    client.post(f"{route}/undo", json={"revision": revision})
    assert client.get("/api/studies/1/pictures/0").status_code == 409
