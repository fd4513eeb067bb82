"""Images and questions that no cache holds: each call gives new ones."""

import random
from functools import cached_property
from itertools import count, product
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageOps

import radvqa
from radvqa.samples import samples
from tests.images.builders import AXIAL, write_dicom, write_nifti

# The median size of VQA-Med's validation images.
DATASET_SIZE = (576, 640)
# Two for each of VQA-Med's categories.
_STEMS = (
    *("what modality is {}", "is {} a ct", "which plane is {} in", "what is the plane of {}"),
    *("what organ system is shown in {}", "which part of the body does {} show"),
    *("what is abnormal in {}", "what is the primary abnormality in {}"),
)
_LEADS = ("", "so ", "and ", "now ", "please, ", "tell me, ", "well, ", "then ")
_NOUNS = ("image", "scan", "picture", "study", "slice", "figure", "exam", "view")


class Source(NamedTuple):
    path: Path
    slice: int | None = None


class Inputs:
    def __init__(self, folder, slices):
        self._folder, self._slices = folder, slices
        self._chance, self._numbers = random.Random(0), count()
        self._pictures = [radvqa.read_image(sample.path).picture for sample in samples()[:2]]
        self._questions = [
            f"{lead}{stem.format(f'{article} {noun}')}?"
            for lead, stem, article, noun in product(_LEADS, _STEMS, ("this", "the", "that", "my"), _NOUNS)
        ]
        self._chance.shuffle(self._questions)
        self._turns = count()

    def question(self):
        # They come round again only long after the model's cache has dropped them.
        return self._questions[next(self._turns) % len(self._questions)]

    def small_jpeg(self):
        return self._jpeg((256, 256))

    def dataset_jpeg(self):
        return self._jpeg(DATASET_SIZE)

    def large_dicom(self):
        """It takes the place of the one before."""
        pixels = np.asarray(self._picture((1000, 750)).resize((4000, 3000))).astype(np.uint16) * 16
        return Source(write_dicom(self._folder / "large.dcm", pixels, WindowCenter=2048, WindowWidth=4096))

    def volume(self):
        """One file, but another slice each time, from the middle on."""
        return Source(self._volume_file, (self._slices // 2 + next(self._volume_turns)) % self._slices)

    def series(self):
        folder = self._folder / "series"
        folder.mkdir(exist_ok=True)
        for index, pixels in enumerate(self._volume):
            place = {"ImageOrientationPatient": AXIAL, "ImagePositionPatient": [0, 0, index]}
            write_dicom(folder / f"{index}.dcm", pixels, InstanceNumber=index + 1, **place)
        return folder

    @cached_property
    def _volume(self):
        return np.array([self._picture((512, 512), 0) for _ in range(self._slices)], np.int16) * 8

    @cached_property
    def _volume_file(self):
        self._volume_turns = count()
        return write_nifti(self._folder / "volume.nii.gz", self._volume[:, ::-1, ::-1].T, np.eye(4))

    def _picture(self, size, which=None):
        """A real slice, slightly turned, with grain so that it compresses like a scan."""
        picture = self._chance.choice(self._pictures) if which is None else self._pictures[which]
        turned = picture.rotate(self._chance.uniform(-8, 8), Image.Resampling.BILINEAR)
        pixels = np.asarray(ImageOps.pad(turned, size, Image.Resampling.BILINEAR), np.float32)
        grain = np.random.default_rng(self._chance.getrandbits(32)).random(pixels.shape, np.float32)
        return Image.fromarray((pixels * (1 - 0.1 * grain)).astype(np.uint8))

    def _jpeg(self, size):
        path = self._folder / f"{next(self._numbers)}.jpg"
        self._picture(size).convert("RGB").save(path, quality=85)
        return Source(path)
