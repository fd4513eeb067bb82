"""One pass of the frozen encoder over a table's images."""

import hashlib
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from tqdm import tqdm

from radvqa.errors import ImageError
from radvqa.images import model_input, read_image
from radvqa.model.adapted import features_of
from radvqa.model.beliefs import Beliefs
from radvqa.model.default import Model
from radvqa.model.runtime import Floats

_NAMED_FAILURES = 5


@dataclass(frozen=True, eq=False)
class Look:
    """`digest` is the same for copies of a picture."""

    digest: bytes
    features: Floats
    beliefs: Beliefs
    is_radiology: bool


def look_at(model: Model, images: Iterable[Path], threads: int) -> dict[Path, Look]:
    paths = list(dict.fromkeys(images))
    failures: list[str] = []

    def look(path: Path) -> Look | None:
        try:
            pixels = model_input(read_image(path), model.images.size)
        except ImageError as error:
            failures.append(str(error))
        # After a failure the rest are only read, so that one run names all that need mending.
        if failures:
            return None
        sight = model.images.encode(pixels)
        digest = hashlib.sha256(pixels.tobytes()).digest()
        return Look(digest, features_of(sight), model.beliefs(sight), model.is_radiology(sight))

    with ThreadPoolExecutor(threads) as pool:
        looks = list(tqdm(pool.map(look, paths), "images", len(paths), leave=False, disable=None))
    if failures:
        named = "; ".join(sorted(failures)[:_NAMED_FAILURES])
        raise ImageError(f"{len(failures)} of {len(paths)} images cannot be read: {named}")
    return {path: seen for path, seen in zip(paths, looks, strict=True) if seen}
