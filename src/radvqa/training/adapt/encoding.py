"""One pass of the frozen encoder over a table's images."""

import hashlib
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from tqdm import tqdm

from radvqa.errors import ImageError
from radvqa.images import model_input, read_image
from radvqa.model.adapted import head_inputs
from radvqa.model.beliefs import Beliefs
from radvqa.model.pipeline import Pipeline
from radvqa.model.runtime import Floats

_NAMED_FAILURES = 5


@dataclass(frozen=True, eq=False)
class EncodedImage:
    """`digest` is the same for copies of a picture."""

    digest: bytes
    inputs: Floats
    beliefs: Beliefs
    is_radiology: bool


def encode_all(pipeline: Pipeline, images: Iterable[Path], threads: int) -> dict[Path, EncodedImage]:
    paths = list(dict.fromkeys(images))
    failures: list[str] = []

    def encode(path: Path) -> EncodedImage | None:
        try:
            pixels = model_input(read_image(path), pipeline.encoder.size)
        except ImageError as error:
            failures.append(str(error))
        # After a failure the rest are only read, so that one run names all that need mending.
        if failures:
            return None
        context = pipeline.context(pipeline.encoder.encode(pixels))
        digest = hashlib.sha256(pixels.tobytes()).digest()
        return EncodedImage(digest, head_inputs(context.features), context.beliefs, context.is_radiology)

    with ThreadPoolExecutor(threads) as pool:
        encoded = list(tqdm(pool.map(encode, paths), "images", len(paths), leave=False, disable=None))
    if failures:
        named = "; ".join(sorted(failures)[:_NAMED_FAILURES])
        raise ImageError(f"{len(failures)} of {len(paths)} images cannot be read: {named}")
    return {path: image for path, image in zip(paths, encoded, strict=True) if image}
