import base64
import io
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from radvqa.protocols import Ability, VqaModel
from radvqa.samples import samples
from radvqa.server.errors import NotFoundError
from radvqa.server.uploads import LIFETIME_SECONDS, Uploads


def test_ask_gives_the_fields_of_an_answer(client, data_url):
    assert client.post("/api/ask", json={"image": data_url(77), "question": "How bright?"}).json() == {
        "text": "grey 77",
        "guess": "grey 77",
        "confidence": 0.95,
        "alternatives": [{"text": "black", "confidence": 0.03}],
        "reason": None,
        "cause": None,
        "source": "pixels",
        "points": [],
    }


def test_a_declined_answer_is_a_result(client, data_url):
    response = client.post("/api/ask", json={"image": data_url(1), "question": "What is wrong?"})
    assert response.status_code == 200
    assert (response.json()["text"], response.json()["cause"]) == (None, "unsure")


def test_label_and_generate_take_wrapped_base64(client, png):
    image = base64.encodebytes(png(9)).decode()
    assert client.post("/api/label", json={"image": image}).json()["plane"]["text"] == "grey 9"
    pairs = client.post("/api/generate", json={"image": image, "n": 2}).json()
    assert [pair["answer"]["text"] for pair in pairs] == ["grey 9", None]


def test_points_go_in_and_come_out(anatomist, client, data_url):
    def post(route, **fields):
        return client.post(f"/api/{route}", json={"image": data_url(9), **fields}).json()

    answer = post("ask", question="What is this?", at=[0.8, 0.6])
    assert (answer["text"], answer["points"]) == ("spleen", [[0.8, 0.6]])
    labels = post("label")
    assert (labels["part"]["text"], labels["window"]) == ("abdomen", None)
    assert [one["text"] for one in labels["structures"] + labels["findings"]] == ["liver", "spleen", "cyst"]
    assert post("generate", category="anatomy")[0]["mark"] == [0.75, 0.5]
    assert post("generate", level="advanced")[0]["category"] == "anatomy"
    assert "'basic' or 'advanced'" in post("generate", level="expert")["error"]["message"]


def test_only_samples_that_the_model_can_name_are_offered(serve, fake):
    labels = fake.label(samples()[0].path)
    declined = replace(labels, modality=labels.organ)
    fake.label = lambda path: labels if path == samples()[1].path else declined
    assert list(serve(fake).get("/api/info").json()["samples"]) == [samples()[1].name]


def test_a_volume_is_uploaded_once_and_can_be_forgotten(client, volume):
    upload = client.post("/api/images", content=volume.read_bytes()).json()
    request = {**upload, "window": [127.5, 255], "question": "How bright?"}
    answers = [client.post("/api/ask", json={**request, "slice": index}).json()["text"] for index in (1, 4)]
    assert answers == ["grey 50", "grey 200"]
    client.delete(f"/api/images/{upload['image_id']}")
    assert client.post("/api/ask", json=request).status_code == 404


def test_uploads_expire_and_are_bounded():
    now = [0.0]
    uploads = Uploads(capacity=25, clock=lambda: now[0])
    first, second = uploads.add(b"1" * 10), uploads.add(b"2" * 10)
    uploads.get(first)
    third = uploads.add(b"3" * 10)
    with pytest.raises(NotFoundError):
        uploads.get(second)
    now[0] = LIFETIME_SECONDS - 1
    uploads.get(third)
    now[0] = LIFETIME_SECONDS + 1
    uploads.expire()
    assert uploads.get(third) == b"3" * 10
    with pytest.raises(NotFoundError):
        uploads.get(first)


def test_an_upload_never_reaches_the_disk(client, database, monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    file = io.BytesIO()
    Image.fromarray(np.random.default_rng(0).integers(0, 256, (1500, 1500), dtype=np.uint8)).save(file, "BMP")
    stored = database.path.read_bytes()
    upload = client.post("/api/images", content=file.getvalue()).json()
    assert client.post("/api/label", json=upload).status_code == 200
    assert database.path.read_bytes() == stored


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"question": "  "}, "question"),
        ({"question": "x" * 501}, "500 characters"),
        ({"style": "klingon"}, "slake"),
        ({"slcie": 3}, "slcie"),
        ({"at": [0.5, 1.5]}, "at.1"),
        ({"at": [0.5]}, "at"),
        ({"slice": 3}, "slice"),
        ({"window": [0, -1]}, "width"),
        ({"image": None}, "image or image_id"),
        ({"image": base64.b64encode(b"not an image").decode()}, "image"),
    ],
)
def test_bad_input_gets_a_short_message_with_the_cause(client, data_url, fields, cause):
    response = client.post("/api/ask", json={"image": data_url(1), "question": "How bright?", **fields})
    assert response.status_code == 400
    assert cause in response.json()["error"]["message"]
    assert len(response.content) < 400


@pytest.mark.parametrize(
    ("content", "kind", "status"),
    [
        (b"{", "application/json", 400),
        (b"[]", "application/json", 400),
        (rb'{"image": "\ud800", "question": "\ud800"}', "application/json", 400),
        (b"{}", "application/x-www-form-urlencoded", 415),
    ],
)
def test_a_malformed_body_is_refused(client, content, kind, status):
    assert client.post("/api/ask", content=content, headers={"Content-Type": kind}).status_code == status


def test_a_path_or_address_is_not_followed(client, png, tmp_path):
    (tmp_path / "scan.png").write_bytes(png(5))
    own_sample = f"{client.base_url}/api/samples/head-ct"
    for image in (str(tmp_path / "scan.png"), (tmp_path / "scan.png").as_uri(), own_sample):
        assert "fetches no URL" in client.post("/api/label", json={"image": image}).json()["error"]["message"]


def test_too_many_pixels_are_refused(client):
    file = io.BytesIO()
    Image.new("1", (8000, 8000)).save(file, "PNG")
    response = client.post("/api/label", json={"image": base64.b64encode(file.getvalue()).decode()})
    assert response.status_code == 400
    assert "pixels" in response.json()["error"]["message"]


def test_concurrent_clients_get_their_own_answers(client, data_url):
    def ask(grey):
        return client.post("/api/ask", json={"image": data_url(grey), "question": "How bright?"}).json()[
            "text"
        ]

    with ThreadPoolExecutor(16) as pool:
        assert list(pool.map(ask, range(64))) == [f"grey {grey}" for grey in range(64)]


def test_a_model_that_only_answers_says_so(serve, fake, data_url):
    class Answering(VqaModel):
        abilities, manifest = frozenset({Ability.ASK}), fake.manifest

    client = serve(Answering())
    assert client.get("/api/info").json()["abilities"] == ["ask"]
    assert "cannot label" in client.post("/api/label", json={"image": data_url(1)}).json()["error"]["message"]


def test_the_api_describes_itself(client):
    assert client.get("/health").json() == {"status": "ok"}
    description = client.get("/openapi.json").json()
    assert {"/api/ask", "/api/label", "/api/generate", "/v1/chat/completions"} <= description["paths"].keys()
    assert "confidence" in description["components"]["schemas"]["Answer"]["properties"]
    assert client.get("/docs").status_code == 404


@pytest.mark.parametrize("sample", samples(), ids=lambda sample: sample.name)
def test_each_sample_renders(client, sample):
    upload = client.post("/api/images", content=client.get(f"/api/samples/{sample.name}").content).json()
    picture = client.post("/api/render", json=upload).json()["picture"]
    assert np.std(Image.open(io.BytesIO(base64.b64decode(picture)))) > 10
