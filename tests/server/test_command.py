"""`radvqa serve` as its own process, with the bundled model."""

import base64
import re
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from types import SimpleNamespace

import httpx
import pytest
from fastapi.testclient import TestClient

from radvqa.cli.main import main
from radvqa.images import read_image
from radvqa.manifest import BUNDLED, read_manifest, write_manifest_like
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
            address = re.search(r"(http://127\.0\.0\.1:\d+)/\?token=(\w+)", greeting)
            assert address, greeting
            signed = {"Authorization": f"Bearer {address[2]}"}
            with httpx.Client(base_url=address[1], headers=signed, trust_env=False, timeout=60) as client:
                client.process = server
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
    write_manifest_like(bundled, folder, bundled.settings, {**bundled.trained_on, "note": "a copy"})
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


def test_by_default_only_asking_is_open_and_a_stalled_upload_does_not_block_ctrl_c(tmp_path, stranger):
    with killed_afterwards(tmp_path) as client:
        with socket.create_connection(("127.0.0.1", client.base_url.port)) as stalled:
            stalled.sendall(b"POST /api/images HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\nhalf")
            assert stranger(client).get("/api/reviews").status_code == 401
            assert stranger(client).get("/v1/models").status_code == 200
            client.process.send_signal(signal.SIGINT)
            assert stalled.recv(100) == b""  # hung up on, and not answered once it had timed out
        assert client.process.wait(60) == 130
    assert "Traceback" not in (tmp_path / "log").read_text()


@pytest.mark.parametrize(
    ("options", "printed"), [(["--host", "0.0.0.0"], True), (["--token", "a-token-of-my-own"], False)]
)
def test_another_host_or_your_own_token_guards_asking_too(
    options, printed, fake, tmp_path, capsys, monkeypatch
):
    apps = []
    monkeypatch.setattr("radvqa.load", lambda _: fake)
    monkeypatch.setattr("radvqa.server.app.listen", lambda *_: socket.create_server(("127.0.0.1", 0)))
    monkeypatch.setattr(
        "radvqa.server.app.http_server", lambda app: SimpleNamespace(run=lambda _: apps.append(app))
    )
    assert main(["serve", "--database", str(tmp_path / "db"), *options]) == 0
    assert ("token" in capsys.readouterr().out.splitlines()[0]) == printed
    assert TestClient(apps[0], "http://127.0.0.1").get("/v1/models").status_code == 401


def test_a_short_token_is_refused(capsys):
    assert main(["serve", "--token", "short"]) == 1
    assert "16 or more" in capsys.readouterr().err


def test_a_busy_port_is_named(client, capsys):
    assert main(["serve", "--port", str(client.base_url.port)]) == 1
    assert f"port {client.base_url.port}" in capsys.readouterr().err
