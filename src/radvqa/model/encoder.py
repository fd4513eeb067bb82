"""One pass of the image encoder, which serves every question about that image."""

from dataclasses import dataclass
from functools import lru_cache
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from radvqa.images import Scan, model_input
from radvqa.model.runtime import Floats, Graph


@dataclass(frozen=True, eq=False)
class Features:
    """`outputs` has each head's logits and maps by name, "radiology", "embedding" and "patches"."""

    pixels: NDArray[np.uint8]
    outputs: dict[str, Floats]

    @property
    def embedding(self) -> Floats:
        return self.outputs["embedding"]

    @property
    def patches(self) -> Floats:
        return self.outputs["patches"]


class ImageEncoder:
    def __init__(self, graph: Graph, size: int) -> None:
        self.size, self._graph = size, graph
        self._by_scan: WeakKeyDictionary[Scan, Features] = WeakKeyDictionary()
        # By content too, so that a path or an array that is asked about again costs no second pass.
        self._by_content = lru_cache(maxsize=8)(self._encode_bytes)

    def features(self, scan: Scan) -> Features:
        features = self._by_scan.get(scan)
        if features is None:
            features = self._by_scan[scan] = self._by_content(model_input(scan, self.size).tobytes())
        return features

    def encode(self, pixels: NDArray[np.uint8]) -> Features:
        return Features(pixels, self._graph({"pixels": pixels}))

    def _encode_bytes(self, pixels: bytes) -> Features:
        return self.encode(np.frombuffer(pixels, np.uint8).reshape(self.size, self.size, 3))
