"""`evaluate --model URL`, against a loopback mock and against `radvqa serve`."""

import base64
import io
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from PIL import Image

from radvqa.errors import ImageError
from radvqa.evaluation import remote
from radvqa.images import Header, Scan


class Chat(BaseHTTPRequestHandler):
    def do_GET(self):
        self.reply(200, {"data": [{"id": name} for name in self.server.names]})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers["Authorization"], body))
        self.server.gate()
        if (status := self.server.statuses.pop(0) if self.server.statuses else 200) != 200:
            self.reply(status, {"error": f"refused {self.headers['Authorization']}"})
            return
        *images, _ = body["messages"][0]["content"]
        pictures = [Image.open(io.BytesIO(base64.b64decode(i["image_url"]["url"][22:]))) for i in images]
        text = "Yes, it is bright." if pictures and pictures[0].getpixel((0, 0)) > 128 else "No, it is not."
        self.reply(200, self.server.reply or {"choices": [{"message": {"content": text}}]})

    def reply(self, status, fields):
        content = json.dumps(fields).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(content)))
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *args):
        pass


@pytest.fixture
def chat(monkeypatch):
    rows = [f"{n}.png,Is it bright?,{'yes' if n % 2 else 'no'},test\n" for n in range(6)]
    Path("cases.csv").write_text("image,question,answer,split\n" + "".join(rows))
    for n in range(6):
        Image.new("L", (64, 64), n + n % 2 * 200).save(f"{n}.png")
    monkeypatch.setattr(remote, "RETRY", remote.RETRY.new(backoff_factor=0))
    server = ThreadingHTTPServer(("127.0.0.1", 0), Chat)
    server.requests, server.statuses, server.names, server.reply = [], [], ["tiny"], None
    server.gate, server.url = lambda: None, f"http://127.0.0.1:{server.server_port}"
    server.command = ("evaluate", "cases.csv", "--model", server.url)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def test_scores_with_retries_and_no_confidence(chat, report, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "meant-for-another")
    chat.statuses = [429, 503]
    scores = report(*chat.command)
    assert (scores["accuracy"], scores["closed_accuracy"], scores["calibrated"]) == (0, 1, False)
    assert "coverage" not in scores
    assert len(chat.requests) == 8
    assert {(path, key, body["model"]) for path, key, body in chat.requests} == {
        ("/v1/chat/completions", None, "tiny")
    }


def test_requests_come_as_many_at_once_as_allowed(chat, report):
    together, room, crowded = threading.Barrier(3, timeout=20), threading.Semaphore(3), []

    def gate():
        crowded.append(not room.acquire(blocking=False))
        together.wait()
        room.release()

    chat.gate = gate
    assert report(*chat.command, "--concurrency", 3)["closed_accuracy"] == 1
    assert crowded == [False] * 6


@pytest.mark.parametrize(("options", "asked"), [((), 2), (("--restart",), 6), (("--instruction", ""), 6)])
def test_an_interrupted_run_goes_on_and_a_finished_one_is_forgotten(chat, report, refusal, options, asked):
    chat.statuses = [200] * 4 + [500] * 6
    assert "run the command again" in refusal(*chat.command, "--concurrency", 1)
    chat.requests.clear()
    assert report(*chat.command, *options)["closed_accuracy"] == 1
    report(*chat.command, *options)
    assert len(chat.requests) == asked + 6


@pytest.mark.parametrize("status", [307, 401])
def test_no_redirect_is_followed_and_no_key_is_shown(chat, refusal, monkeypatch, status):
    monkeypatch.setenv("RADVQA_API_KEY", "sesame")
    chat.statuses = [status]
    message = refusal(*chat.command, "--concurrency", 1)
    assert f"status {status}" in message
    assert "sesame" not in message
    assert [key for _, key, _ in chat.requests] == ["Bearer sesame"]


def test_unusable_servers_say_why(chat, refusal):
    chat.names, chat.reply = ["one", "two"], {"choices": []}
    assert "--model-name; it lists one, two" in refusal(*chat.command)
    assert "not a chat completion" in refusal(*chat.command, "--model-name", "two", "--concurrency", 1)


def test_a_flagged_image_stays_on_this_machine(chat, monkeypatch):
    monkeypatch.setattr(remote, "_base_address", lambda address: (address, False))
    scan = Scan(Image.new("L", (64, 64)), Header("dicom"), may_identify=True)
    with pytest.raises(ImageError, match="--send-flagged"):
        remote.RemoteModel(chat.url).ask(scan, "Is it bright?")
    assert not chat.requests
    assert remote.RemoteModel(chat.url, send_flagged=True).ask(scan, "Is it bright?").text == "No, it is not."


def test_the_audit_of_an_address(chat, report):
    audit = report(*chat.command, "--audit", "--audit-images", 1)["audit"]
    assert (audit["without_image"]["closed_accuracy"], audit["images"]) == (0.5, 1)
    assert audit["contradictions"]["rewordings"]["compared"] == 9


def test_radvqa_serve_scores_as_the_model_itself(chat, report, model, tmp_path):
    from radvqa.server.app import create_app
    from radvqa.server.database import Database
    from tests.server.conftest import running

    with running(
        create_app(model, Database(tmp_path / "reviews.sqlite"), "token", open_asking=True)
    ) as client:
        report("evaluate", "cases.csv", "--model", client.base_url, "--run", "served.txt")
    report("evaluate", "cases.csv", "--run", "local.txt")
    assert Path("served.txt").read_text() == Path("local.txt").read_text()
