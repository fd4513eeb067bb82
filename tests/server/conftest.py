import base64
import io
import shutil
import threading
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import httpx
import numpy as np
import pydicom
import pytest
from PIL import Image

from radvqa.images import as_scan
from radvqa.pairs import records_for, write_pairs
from radvqa.protocols import Ability, VqaModel
from radvqa.results import Answer, Candidate, Cause, Labels, Pair
from radvqa.server.app import create_app, http_server, listen
from radvqa.server.database import Database

TOKEN = "a-token-for-this-test"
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
        if at:
            name = "liver" if at[0] < 0.5 else "spleen"
            return Answer(name, name, 0.97, points=(at,))
        if "Where" in question:
            return Answer("on the left", "on the left", 0.9, points=((0.75, 0.5),))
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
        facts = (self.ask(image, "modality"), grey, grey, self.ask(image, "wrong"))
        if Ability.POINT not in self.abilities:
            return Labels(*facts)
        structures = tuple(self.ask(image, "", at=point) for point in ((0.25, 0.4), (0.75, 0.5)))
        cyst = Answer("cyst", "cyst", 0.9, points=((0.3, 0.41),))
        return Labels(*facts, part=Answer("abdomen", "abdomen", 0.9), structures=structures, findings=(cyst,))

    def generate(self, image, n=5, category=None, seed=0, level=None):
        if category == "anatomy" or level == "advanced":
            spot = (0.75, 0.5)
            return [Pair("Which structure is marked?", "anatomy", self.ask(image, "", at=spot), mark=spot)]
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
def anatomist(fake):
    """Makes the fake model name structures."""
    fake.abilities |= {Ability.POINT}
    return fake


@pytest.fixture(autouse=True)
def found_text(request, monkeypatch):
    """The boxes that the server finds in any picture. It really looks only in a test with `real_ocr`."""
    boxes = []
    if "real_ocr" not in request.fixturenames:
        monkeypatch.setattr("radvqa.server.pictures.find_text", lambda picture: tuple(boxes))
    return boxes


@pytest.fixture
def real_ocr():
    """See `found_text`."""


@pytest.fixture
def database(tmp_path):
    return Database(tmp_path / "store" / "reviews.sqlite")


@contextmanager
def running(app):
    server = http_server(app)
    with listen("127.0.0.1", 0) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=([listener],))
        signed = {"Authorization": f"Bearer {TOKEN}"}
        thread.start()
        try:
            with httpx.Client(base_url=url, headers=signed, trust_env=False, timeout=60) as client:
                yield client
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture
def serve(database):
    """Starts a real server on loopback, and returns a client that sends its token."""
    with ExitStack() as stack:
        yield lambda model, **options: stack.enter_context(
            running(create_app(model, database, TOKEN, **options))
        )


@pytest.fixture
def client(serve, fake):
    return serve(fake)


@pytest.fixture
def stranger():
    """Makes a client of the same server that sends another secret, or none."""
    with ExitStack() as stack:

        def make(client, secret=None):
            headers = {"Authorization": f"Bearer {secret}"} if secret else {}
            return stack.enter_context(
                httpx.Client(base_url=client.base_url, headers=headers, trust_env=False)
            )

        yield make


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


@pytest.fixture
def open_pairs(client, send_file, tmp_path):
    """Uploads records as a pairs file, with their images, and returns the review's route."""

    def upload(records):
        write_pairs(tmp_path / "uploaded.jsonl", records)
        body = {"name": "pairs.jsonl", "pairs": (tmp_path / "uploaded.jsonl").read_text()}
        route = f"/api/reviews/{client.post('/api/reviews', json=body).raise_for_status().json()['id']}"
        for path in {record.image.path for record in records}:
            send_file(client, f"{route}/images", path.read_bytes(), path.name).raise_for_status()
        return route

    return upload


@pytest.fixture
def records(tmp_path, png, fake):
    """Makes an image file of one grey, and records of `pairs` about it, or of the fake model's."""

    def make(grey, *pairs):
        path = tmp_path / f"{grey}.png"
        path.write_bytes(png(grey))
        return records_for(as_scan(path), path, pairs or fake.generate(path))

    return make


@pytest.fixture
def ct_slice():
    """Makes a DICOM file whose top left quarter has the value `grey`."""

    def make(grey, z=0, series="1.2.3", orientation=(1, 0, 0, 0, 1, 0), **tags):
        pixels = np.zeros((64, 64), np.uint8)
        pixels[:32, :32] = grey
        file = pydicom.Dataset()
        file.update(
            {"SOPClassUID": pydicom.uid.CTImageStorage, "Modality": "CT", "SeriesInstanceUID": series, **tags}
        )
        file.ImageOrientationPatient, file.ImagePositionPatient = list(orientation), [0, 0, z]
        file.WindowCenter, file.WindowWidth = 128, 256
        file.set_pixel_data(pixels, "MONOCHROME2", 8)
        content = io.BytesIO()
        file.save_as(content, enforce_file_format=True)
        return content.getvalue()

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

    def open_page(client, fragment="", query=f"?token={TOKEN}", **device):
        contexts.append(browser.new_context(**device))
        page = contexts[-1].new_page()
        home = str(client.base_url)
        page.on("pageerror", faults.append)
        page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
        page.on(
            "request", lambda call: call.url.removeprefix("blob:").startswith(home) or faults.append(call.url)
        )
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(f"{home}/{query}#{fragment}")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults
