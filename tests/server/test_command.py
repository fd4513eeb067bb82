"""`radvqa serve` as its own process, with the bundled model."""

import base64
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager

import httpx
import pytest

from radvqa.cli.main import main
from radvqa.images import read_image
from radvqa.manifest import BUNDLED, read_manifest, write_manifest
from radvqa.pairs import records_for, write_pairs
from radvqa.results import Answer
from radvqa.samples import samples


@pytest.fixture(autouse=True)
def no_token(monkeypatch):
    monkeypatch.delenv("RADVQA_TOKEN", raising=False)


@contextmanager
def killed_afterwards(folder, *options):
    command = [sys.executable, "-m", "radvqa", "serve", "--port", "0", "--database", folder / "db", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as server:
        try:
            greeting = server.stdout.readline()
            address = re.search(r"http://127\.0\.0\.1:\d+", greeting)
            assert address, greeting
            with httpx.Client(base_url=address[0], trust_env=False, timeout=60) as client:
                yield client
        finally:
            server.kill()
        (folder / "log").write_text(server.stdout.read())


def test_what_was_acknowledged_survives_a_kill_and_nothing_is_logged(tmp_path, fake):
    path = samples()[0].path
    write_pairs(tmp_path / "pairs.jsonl", records_for(read_image(path), path, fake.generate(path)))
    rating = {"rater": "rater one", "position": 0, "measure": "fluency", "rating": 2}
    with killed_afterwards(tmp_path, "--pairs", tmp_path / "pairs.jsonl") as client:
        client.post("/api/ask", json={"image": "AAAA", "question": "A private question?"})
        client.post("/api/studies", json={"name": "Pilot", "reviews": [1], "size": 1})
        client.put("/api/studies/1/ratings", json=rating).raise_for_status()
        decided = client.put("/api/reviews/1/pairs/1", json={"revision": 0, "status": "rejected"}).json()
    assert (tmp_path / "log").read_text() == f"Reviews and ratings are kept in {tmp_path / 'db'}\n"
    with killed_afterwards(tmp_path, "--pairs", tmp_path / "pairs.jsonl") as client:
        assert len(client.get("/api/reviews").json()) == 1
        assert decided in client.get("/api/reviews/1").json()["pairs"]
        sheet = client.post("/api/studies/1/sheet", json={"rater": "rater one"}).json()
        assert sheet["items"][0]["ratings"] == {"fluency": 2}


def test_another_model_folder_is_served(tmp_path):
    folder, bundled = shutil.copytree(BUNDLED, tmp_path / "model"), read_manifest(BUNDLED)
    write_manifest(folder, bundled.kind, bundled.settings, {**bundled.trained_on, "note": "a copy"})
    with killed_afterwards(tmp_path, "--model", folder) as client:
        assert (
            client.get("/api/info").json()["model"]
            == read_manifest(folder).fingerprint
            != bundled.fingerprint
        )


def test_http_gives_what_the_library_gives(serve, model):
    client, path, question = serve(model), samples()[0].path, "Which organ system is shown?"
    image = {"image": base64.b64encode(path.read_bytes()).decode()}
    expected = model.ask(path, question)
    assert Answer.from_dict(client.post("/api/ask", json={**image, "question": question}).json()) == expected
    assert (
        client.post("/api/label", json=image).json()["modality"]["guess"] == model.label(path).modality.guess
    )
    assert client.post("/api/explain", json={**image, "question": question}).content.startswith(b"\x89PNG")
    generated = client.post("/api/generate", json={**image, "seed": 1}).json()
    assert [pair["question"] for pair in generated] == [
        pair.question for pair in model.generate(path, seed=1)
    ]
    prompt = "What is the imaging modality?\nA. X-ray\nB. Magnetic resonance imaging\nC. CT"
    content = [
        {"type": "text", "text": prompt},
        {"type": "image_url", "image_url": {"url": "data:application/dicom;base64," + image["image"]}},
    ]
    chat = {"model": "radvqa-guess", "messages": [{"role": "user", "content": content}]}
    assert client.post("/v1/chat/completions", json=chat).json()["choices"][0]["message"]["content"] == "B"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--host", "0.0.0.0"], "needs a token"),
        (["--host", ""], "needs a token"),
        (["--token", "short"], "16 or more"),
    ],
)
def test_an_unsafe_start_is_refused(options, cause, capsys, monkeypatch):
    monkeypatch.setattr("radvqa.server.app.listen", lambda *_: pytest.fail("it must not listen"))
    assert main(["serve", *options]) == 1
    assert cause in capsys.readouterr().err


def test_a_busy_port_is_named(client, capsys):
    assert main(["serve", "--port", str(client.base_url.port)]) == 1
    assert f"port {client.base_url.port}" in capsys.readouterr().err
