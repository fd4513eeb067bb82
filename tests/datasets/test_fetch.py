"""Fetching, from a loopback server that holds archives of the publishers' shape."""

import hashlib
import io
import threading
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import unquote

import pytest

from radvqa.cli.main import main
from radvqa.datasets import NAMES, fetching, open_dataset, vqa_med, vqa_rad
from radvqa.datasets.sources import SOURCES
from radvqa.errors import DataError


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def contents(folder, base):
    return {
        path.relative_to(base).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        name = unquote(self.path[1:])
        self.server.asked.append(name)
        if self.headers["User-Agent"].startswith("python-requests"):
            self.send_error(403)
            return
        if self.server.failures:
            self.send_error(self.server.failures.pop())
            return
        if name not in self.server.files:
            self.send_error(404)
            return
        body = self.server.files[name]
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if name == self.server.cut else body)

    def log_message(self, *args):
        pass


@pytest.fixture
def server(med, rad, slake, monkeypatch):
    test, test_images = med / vqa_med.TEST, med / vqa_med.TEST / vqa_med.TEST_IMAGES
    questions = {name: data for name, data in contents(test, med).items() if name.endswith(".txt")}
    inner = {f"{vqa_med.TEST}/{vqa_med.TEST_IMAGES}.zip": zipped(contents(test_images, test))}
    server = HTTPServer(("127.0.0.1", 0), Handler)
    server.url, server.asked, server.cut = f"http://127.0.0.1:{server.server_port}", [], None
    server.failures = []
    server.files = {
        **{
            f"{part}.zip": zipped(contents(med / part, med))
            for part in (vqa_med.TRAINING, vqa_med.VALIDATION)
        },
        f"{vqa_med.TEST}.zip": zipped({**questions, **inner, "__MACOSX/._junk": ""}),
        vqa_rad.QUESTIONS: (rad / vqa_rad.QUESTIONS).read_bytes(),
        f"{vqa_rad.IMAGES}.zip": zipped(contents(rad / vqa_rad.IMAGES, rad / vqa_rad.IMAGES)),
        **{path.name: path.read_bytes() for path in slake.glob("*.json")},
        "imgs.zip": zipped(contents(slake / "imgs", slake)),
    }
    for dataset in map(open_dataset, (med, rad, slake)):
        source = SOURCES[dataset.name]
        downloads = tuple(
            replace(
                item,
                url=f"{server.url}/{item.name}",
                sha256=item.sha256 and hashlib.sha256(server.files[item.name]).hexdigest(),
            )
            for item in source.downloads
        )
        counts = {split: len(examples) for split, examples in dataset.splits.items()}
        monkeypatch.setitem(SOURCES, dataset.name, replace(source, downloads=downloads, questions=counts))
    monkeypatch.setattr(fetching, "RETRY_WAITS", (0, 0))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("RADVQA_DATA", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.mark.parametrize("name", NAMES)
def test_fetch_gives_the_publishers_layout_once(server, home, name, med, rad, slake, capsys):
    assert main(["fetch", name]) == main(["fetch", name]) == 0
    published = dict(zip(NAMES, (med, rad, slake), strict=True))[name]
    assert contents(home, home / name) == contents(published, published)
    assert len(server.asked) == len(SOURCES[name].downloads)
    assert capsys.readouterr().out.splitlines() == [str(home / name)] * 2


def test_a_mirror_and_a_folder_of_choice(server, tmp_path):
    server.files = {f"copy/{name}": body for name, body in server.files.items()}
    assert main(["fetch", "vqa-rad", "--to", str(tmp_path / "here"), "--mirror", f"{server.url}/copy/"]) == 0
    assert open_dataset(tmp_path / "here").name == "vqa-rad"


def test_passing_failures_are_retried_and_lasting_ones_are_not(server, home):
    server.failures = [404]
    with pytest.raises(DataError, match="404"):
        fetching.fetch("slake")
    assert server.asked == ["train.json"]
    server.failures = [503, 429]
    assert fetching.fetch("slake") == home / "slake"


def test_an_interrupted_download_leaves_no_dataset_and_goes_on_later(server, home):
    server.cut = "imgs.zip"
    with pytest.raises(DataError, match=r"could not download .*imgs\.zip"):
        fetching.fetch("slake")
    for name_or_folder in ("slake", home):
        with pytest.raises(DataError):
            open_dataset(name_or_folder)
    server.cut, server.asked = None, []
    fetching.fetch("slake")
    assert server.asked == ["imgs.zip"]


@pytest.mark.parametrize(
    ("name", "file", "body", "message"),
    [
        ("vqa-rad", vqa_rad.QUESTIONS, b"[]", "SHA-256 differs"),
        ("slake", "imgs.zip", b"<html>Please sign in</html>", "not a whole zip"),
        ("slake", "imgs.zip", zipped({"imgs/xmlab0/source.jpg": ""}), "lacks 2 of its images"),
        ("slake", "imgs.zip", zipped({"imgs/../../../../out.jpg": ""}), "points outside"),
        ("slake", "test.json", b"[]", "should have 1 test questions"),
    ],
    ids=["hash", "web page", "images", "path", "questions"],
)
def test_a_bad_file_is_refused_and_not_kept(server, home, name, file, body, message):
    good, server.files[file] = server.files[file], body
    with pytest.raises(DataError, match=message):
        fetching.fetch(name)
    assert not contents(home, home)
    server.files[file] = good
    assert fetching.fetch(name) == home / name


def test_an_archive_that_unpacks_too_large_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(fetching, "MAX_UNPACKED_BYTES", 999)
    (tmp_path / "big.zip").write_bytes(zipped({"zeros": bytes(1000)}))
    with pytest.raises(DataError, match="far more"):
        fetching.unpack(tmp_path / "big.zip", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_folder_in_the_way_is_left_alone(server, home):
    (home / "slake").mkdir(parents=True)
    (home / "slake" / "mine.txt").write_text("mine")
    with pytest.raises(DataError, match="in the way"):
        fetching.fetch("slake")
    assert contents(home, home) == {"slake/mine.txt": b"mine"}
