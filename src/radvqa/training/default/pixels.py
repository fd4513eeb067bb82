"""Every source's pictures at one size, in memory-mapped files, so that no epoch decodes an image."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from tqdm import tqdm

from radvqa.datasets.duplicates import fingerprint
from radvqa.errors import DataError
from radvqa.files import file_hash
from radvqa.images import model_input, read_image
from radvqa.sources import Record, Source
from radvqa.training.stages import Stages

STORED_SIZE = 280  # larger than the model's input, so that a zoom loses no detail
_PIXELS = "pixels.npy"


class PixelCache:
    """`hashes` are those of the image files, which stand for the pictures among a stage's inputs."""

    def __init__(self, sources: Sequence[Source], stages: Stages) -> None:
        self.hashes: dict[Record, str] = {}
        self._pictures: dict[Record, NDArray[np.uint8]] = {}
        for source in sources:
            try:
                hashes = [file_hash(record.image) for record in source.records]
            except OSError as error:
                raise DataError(f"{source.name}: {error.filename}: {error.strerror}") from None
            folder = stages.run("pixels", partial(_store, source), [hashes, STORED_SIZE])
            self.hashes.update(zip(source.records, hashes, strict=True))
            self._pictures.update(zip(source.records, np.load(folder / _PIXELS, mmap_mode="r"), strict=True))

    def __getitem__(self, record: Record) -> NDArray[np.uint8]:
        return self._pictures[record]

    def fingerprints(self, records: Sequence[Record]) -> NDArray[np.float16]:
        return np.array([fingerprint(Image.fromarray(self[record][..., 1])) for record in records])


def _store(source: Source, folder: Path) -> None:
    shape = (len(source.records), STORED_SIZE, STORED_SIZE, 3)
    pixels = np.lib.format.open_memmap(folder / _PIXELS, "w+", np.uint8, shape)
    for place, record in enumerate(
        tqdm(source.records, f"reading {source.name}", leave=False, mininterval=2)
    ):
        pixels[place] = model_input(read_image(record.image), STORED_SIZE)
    pixels.flush()
