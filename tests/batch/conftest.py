import csv
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
import pytest
from PIL import Image

from radvqa.cli.main import main
from radvqa.manifest import write_manifest

ORIENTATIONS = {"axial": [1, 0, 0, 0, 1, 0], "sagittal": [0, 1, 0, 0, 0, -1], "coronal": [1, 0, 0, 0, 0, -1]}


class Site:
    """A working folder with an archive in `in`, and the fake model of support/fake_model.py."""

    def __init__(self, folder):
        self.fake = folder / "fake"
        self.fake.mkdir()
        self.model = self.make_model("model")
        self.processes = []

    def make_model(self, name, kind="fake"):
        (self.fake / name).mkdir()
        write_manifest(self.fake / name, kind, {"name": name}, {})
        return str(self.fake / name)

    def file(self, name, content=b""):
        path = Path("in", name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        return path

    def picture(self, name, brightness=100):
        Image.new("L", (32, 32), brightness).save(path := self.file(name), "PNG")
        return path

    def pictures(self, count):
        for number in range(count):
            self.picture(f"a{number:03}.png", 60 + number)

    def dicom(self, name, series=1, plane="axial", position=0, brightness=100, shape=(32, 32), **tags):
        from pydicom import Dataset, uid

        dataset = Dataset()
        dataset.update({"PatientName": "SECRET^NAME", "PatientID": "SECRET-ID", "Modality": "CT"})
        dataset.update({"SOPClassUID": uid.CTImageStorage, "SeriesInstanceUID": f"1.2.999.777.{series}"})
        dataset.update({"WindowCenter": 128, "WindowWidth": 256})
        if plane:
            cosines = dataset.ImageOrientationPatient = ORIENTATIONS[plane]
            dataset.ImagePositionPatient = (np.cross(cosines[:3], cosines[3:]) * position).tolist()
        dataset.set_pixel_data(np.full(shape, brightness, np.uint8), "MONOCHROME2", 8)
        dataset.update(tags)
        dataset.save_as(path := self.file(name), enforce_file_format=True)
        return path

    def words(self, options, command="label"):
        return [command, "in", "--model", self.model, "--out", "out.csv", *options]

    def label(self, *options):
        return main(self.words(options))

    def start(self, *options, **popen):
        command = [sys.executable, "-m", "radvqa", *self.words(options)]
        return self.spawn(command, stderr=subprocess.PIPE, text=True, **popen)

    def spawn(self, command, **popen):
        self.processes.append(subprocess.Popen(command, **popen))
        return self.processes[-1]

    def rows(self, name="out.csv"):
        with Path(name).open(encoding="utf-8", newline="") as file:
            rows = list(csv.DictReader(file))
        by_name = {row["file"].removeprefix("in/"): row for row in rows}
        assert len(by_name) == len(rows), "a row is doubled"
        return by_name

    def errors(self):
        return {name: row["error"] for name, row in self.rows().items() if row["error"]}

    def log(self, name):
        """The lines of one of the fake's logs since the last look."""
        path = self.fake / name
        lines = path.read_text().splitlines() if path.exists() else []
        path.unlink(missing_ok=True)
        return lines

    def decoded(self):
        return [line.rsplit(" ", 1)[0] for line in self.log("read")]

    def close_gate(self):
        (self.fake / "closed").touch()

    def open_gate(self):
        (self.fake / "closed").unlink()

    def blocked_worker(self):
        note = self.fake / "waiting"
        self.until(lambda: (note.exists() and note.read_text()) or self.processes[-1].poll() is not None)
        return psutil.Process(int(self.log("waiting")[0]))

    def until(self, condition):
        deadline = time.monotonic() + 120
        while not condition():
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.02)

    def ended(self, process):
        with suppress(psutil.NoSuchProcess):
            return process.status() == psutil.STATUS_ZOMBIE
        return True


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    site = Site(tmp_path)
    monkeypatch.setenv("FAKE_FOLDER", str(site.fake))
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent / "support"), prepend=os.pathsep)
    yield site
    for process in site.processes:
        with process:
            process.kill()
