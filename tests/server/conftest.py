import base64
import io
import shutil
import threading
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import httpx
import numpy as np
import pytest
from PIL import Image

from radvqa.images import as_scan
from radvqa.protocols import Ability, VqaModel
from radvqa.results import Answer, Candidate, Cause, Labels, Pair
from radvqa.server.app import create_app, http_server, listen
from radvqa.server.database import Database

CHROMIUM_FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]


class FakeModel(VqaModel):
    """Answers with the picture's mean grey, so that a test can tell which picture an answer is about."""

    abilities = frozenset({Ability.ASK, Ability.LABEL, Ability.GENERATE, Ability.EXPLAIN})
    calibrated = True
    styles = ("slake",)
    manifest = SimpleNamespace(fingerprint="fake-fingerprint")

    def __init__(self):
        self.questions = []

    def ask(self, image, question, *, style=None, at=None):
        self.questions.append(question)
        if "wrong" in question:
            others = (Candidate("abscess", 0.2),)
            return Answer(None, "cyst", 0.3, others, "The model is not sure enough.", Cause.UNSURE)
        if "weather" in question:
            return Answer(None, "sunny", 0.9, (), "That is not about the image.", Cause.OUT_OF_SCOPE)
        if "modality" in question:
            return Answer("MRI", "MRI", 0.9, (Candidate("CT", 0.08),))
        text = f"grey {round(np.mean(as_scan(image).picture))}" + (f" in {style} words" if style else "")
        return Answer(text, text, 0.95, (Candidate("black", 0.03),))

    def label(self, image):
        grey = self.ask(image, "")
        return Labels(self.ask(image, "modality"), grey, grey, self.ask(image, "wrong"))

    def generate(self, image, n=5, category=None, seed=0):
        questions = {
            "How bright is it?": "other",
            "What is wrong?": "abnormality",
            "Which modality?": "modality",
        }
        pairs = [Pair(q, c, self.ask(image, q), distractors=("PET", "X-ray")) for q, c in questions.items()]
        return pairs[:n]

    def explain(self, image, question):
        return np.eye(4, dtype=np.float32)


@pytest.fixture
def fake():
    return FakeModel()


@pytest.fixture
def database(tmp_path):
    return Database(tmp_path / "store" / "reviews.sqlite")


@contextmanager
def running(app):
    server = http_server(app)
    with listen("127.0.0.1", 0) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
                yield client
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture
def serve(database):
    """Starts a real server on loopback, and returns a client of it."""
    with ExitStack() as stack:
        yield lambda model, token=None: stack.enter_context(running(create_app(model, database, token)))


@pytest.fixture
def client(serve, fake):
    return serve(fake)


@pytest.fixture
def png():
    def make(grey, size=(64, 48)):
        file = io.BytesIO()
        Image.new("L", size, grey).save(file, "PNG")
        return file.getvalue()

    return make


@pytest.fixture
def data_url(png):
    return lambda grey: "data:image/png;base64," + base64.b64encode(png(grey)).decode()


@pytest.fixture
def volume(tmp_path):
    """A NIfTI file whose five axial slices have the means 0, 50, ... 200."""
    import nibabel

    values = np.zeros((40, 40, 5), np.int16)
    for index in range(5):
        values[: 8 * index, :, index] = 250
    nibabel.save(nibabel.Nifti1Image(values, np.eye(4)), tmp_path / "volume.nii.gz")
    return tmp_path / "volume.nii.gz"


@pytest.fixture
def send_file():
    def send(client, route, content, name, **fields):
        upload = client.post("/api/images", content=content).json()
        return client.post(route, json={**upload, "name": name, **fields})

    return send


@pytest.fixture
def new_review(client, png, send_file):
    """Makes a review of three pairs for each grey, and returns its route."""

    def make(*greys, name="Cases"):
        route = f"/api/reviews/{client.post('/api/reviews', json={'name': name}).json()['id']}"
        for grey in greys:
            assert send_file(client, f"{route}/generate", png(grey), f"{grey}.png").json() == {"added": 3}
        return route

    return make


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)


@pytest.fixture
def visit(browser):
    """Opens a page in a fresh profile. A script error, a policy breach or a call elsewhere fails the test."""
    faults, contexts = [], []

    def open_page(client, fragment=""):
        contexts.append(browser.new_context())
        page = contexts[-1].new_page()
        home = str(client.base_url)
        page.on("pageerror", faults.append)
        page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
        page.on(
            "request", lambda call: call.url.removeprefix("blob:").startswith(home) or faults.append(call.url)
        )
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(f"{home}/#{fragment}")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults
