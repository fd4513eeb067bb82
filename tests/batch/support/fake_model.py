"""A model that goes by a picture's brightness and size, and a decoder that misbehaves by file name.

Every file that is decoded is logged in $FAKE_FOLDER/read. A file called gate* blocks while
$FAKE_FOLDER/closed exists, and says so by writing its process's id into $FAKE_FOLDER/waiting.
"""

import ctypes
import os
import signal
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from radvqa.protocols import Ability, VqaModel
from radvqa.results import Answer, Cause, Labels, Pair

# By the picture's height: region, part and structures.
CHEST = ("chest", "chest", ("heart",))
BODY = {
    33: ("abdomen", "abdomen", ("liver", "spleen")),
    34: ("pelvis", "pelvis", ("bladder",)),
    35: ("head", "brain", ()),
}


def _sabotage(read_image):
    folder = Path(os.environ["FAKE_FOLDER"])
    poisoned = []

    def read(path, **options):
        name = Path(path).name
        with (folder / "read").open("ab") as log:
            log.write(os.fsencode(f"{name} {options['slice']}\n"))
        if name.startswith("crash") or poisoned:
            os.kill(os.getpid(), signal.SIGKILL)
        if name.startswith("poison"):
            poisoned.append(name)
        if name.startswith("gate") and (folder / "closed").exists():
            (folder / "waiting").write_text(f"{os.getpid()}\n")
            while (folder / "closed").exists():
                time.sleep(0.02)
        if name.startswith("hang"):
            (folder / "waiting").write_text(f"{os.getpid()}\n")
            # PyDLL keeps the interpreter's lock, as a stuck C decoder would.
            ctypes.PyDLL(None).sleep(300)
        return read_image(path, **options)

    return read


class FakeAsker(VqaModel):
    abilities = frozenset({Ability.GENERATE})

    def __init__(self, folder, manifest, threads=None):
        self.manifest = manifest
        assert threads == 1
        assert os.environ["OPENBLAS_NUM_THREADS"] == "1"
        worker = sys.modules["__main__"]
        worker.read_image = _sabotage(worker.read_image)
        with (Path(os.environ["FAKE_FOLDER"]) / "started").open("a") as log:
            log.write(f"{os.getpid()}\n")

    def generate(self, image, n=5, category=None, seed=0, level=None):
        mark = (0.8, 0.6) if category == "anatomy" else None
        return [
            Pair(f"{level or 'Question'} {i} of seed {seed}?", category or "other", mark=mark)
            for i in range(n)
        ]


class FakeModel(FakeAsker):
    abilities = frozenset({Ability.GENERATE, Ability.LABEL})
    calibrated = True

    def label_series(self, images):
        images = list(images)
        brightness = np.mean([np.mean(image.picture) for image in images])
        cause = Cause.UNSURE if brightness < 50 else Cause.NOT_RADIOLOGY if brightness > 240 else None

        def answer(guess):
            return Answer(None if cause else guess, guess, float(brightness / 255), cause=cause)

        plane = "frontal" if images[0].picture.width > images[0].picture.height else "axial"
        (region, part, structures), *others = {BODY.get(image.picture.height, CHEST) for image in images}
        region, part = (Answer(None, name, 0.3) if others else answer(name) for name in (region, part))
        return Labels(
            answer("CT"),
            answer(plane),
            region,
            answer("lungs and mediastinum"),
            contrast=answer("with contrast"),
            part=part,
            window=answer("soft tissue window"),
            structures=() if cause else tuple(map(answer, structures)),
        )

    def generate(self, image, n=5, category=None, seed=0, level=None):
        answers = [Answer("CT", "CT", 0.9), Answer(None, "no", 0.4, reason="not sure", cause=Cause.UNSURE)]
        asked = super().generate(image, n, category, seed, level)
        return [replace(pair, answer=answers[i % 2]) for i, pair in enumerate(asked)]
