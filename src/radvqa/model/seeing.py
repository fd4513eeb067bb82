"""One pass of the image encoder, which serves every question about that image."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from radvqa.images import Scan, model_input
from radvqa.model.runtime import Floats, Graph

GRAPH = "images.onnx"


@dataclass(frozen=True, eq=False)
class Sight:
    """`leaves` are the logits of all axes side by side, and `radiology` that of being a radiology image."""

    pixels: NDArray[np.uint8]
    leaves: Floats
    radiology: Floats
    embedding: Floats
    patches: Floats


class ImageReader:
    def __init__(self, folder: Path, size: int, threads: int | None) -> None:
        self.size = size
        self._graph = Graph(folder / GRAPH, threads)
        self._by_scan: WeakKeyDictionary[Scan, Sight] = WeakKeyDictionary()
        # By content too, so that a path or an array that is asked about again costs no second pass.
        self._by_content = lru_cache(maxsize=8)(self._encode_bytes)

    def see(self, scan: Scan) -> Sight:
        sight = self._by_scan.get(scan)
        if sight is None:
            sight = self._by_scan[scan] = self._by_content(model_input(scan, self.size).tobytes())
        return sight

    def has_seen(self, scan: Scan) -> bool:
        return scan in self._by_scan

    def encode(self, pixels: NDArray[np.uint8]) -> Sight:
        return Sight(pixels, *self._graph(pixels))

    def _encode_bytes(self, pixels: bytes) -> Sight:
        return self.encode(np.frombuffer(pixels, np.uint8).reshape(self.size, self.size, 3))
