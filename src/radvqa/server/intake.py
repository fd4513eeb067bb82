"""How pairs and images enter a review. It keeps the rendered slice of a file, and nothing of its header."""

import hashlib
import json
from pathlib import Path

from radvqa.errors import DataError, ImageError
from radvqa.files import file_hash
from radvqa.images import read_image
from radvqa.images.encoding import encode_png
from radvqa.pairs import ImageRef, read_pairs, record_for
from radvqa.server.reviews import MAX_PAIRS, Reviews, image_of, record_of
from radvqa.server.served import ServedModel


def open_pairs_file(reviews: Reviews, path: Path) -> list[str]:
    """Start or resume the review of a file named on the command line. Returns why any image is missing."""
    records = read_pairs(path)
    if not records:
        raise DataError(f"{path}: holds no pairs")
    review = reviews.create(path.name, [record.to_dict() for record in records], file_hash(path))
    problems = []
    for file, sha256 in dict.fromkeys((record.image.path, record.image.sha256) for record in records):
        try:
            if reviews.waiting_for(review, sha256):
                if file_hash(file) != sha256:
                    raise ImageError(f"{file}: has changed since its questions were written")
                _supply(reviews, review, sha256, file, str(file))
        except OSError as error:
            problems.append(f"{file}: {error.strerror}")
        except ImageError as error:
            problems.append(str(error))
    return problems


def open_uploaded_pairs(reviews: Reviews, name: str, text: str) -> int:
    """Start or resume a review. The paths in `text` are kept as text, and never opened."""
    lines = []
    for number, line in enumerate(text.removeprefix("\ufeff").split("\n"), 1):
        try:
            if line.strip():
                lines.append(json.loads(line))
                record_of(lines[-1])
        except (ValueError, RecursionError):
            raise DataError(f"{name}, line {number}: not JSON; a pairs file is JSON Lines in UTF-8") from None
        except DataError as error:
            raise DataError(f"{name}, line {number}: {error}") from None
        if len(lines) > MAX_PAIRS:
            break  # enough for `create` to refuse
    if not lines:
        raise DataError(f"{name}: holds no pairs")
    return reviews.create(name, lines, hashlib.sha256(text.encode(errors="replace")).hexdigest())


def supply_upload(reviews: Reviews, review: int, content: bytes, name: str) -> int:
    """Match a file to the review's images by its hash. Returns how many of them it supplied."""
    return _supply(reviews, review, hashlib.sha256(content).hexdigest(), content, name)


def generate_into(
    reviews: Reviews, review: int, model: ServedModel, content: bytes, name: str, n: int
) -> int:
    """Write questions about an uploaded file. Returns how many were added."""
    scan = read_image(content, name=name)
    pairs = model.method("generate")(scan, n)
    if not pairs:
        raise ImageError(f"{name}: the model has no question to ask about it")
    index = scan.slice_index if scan.slice_count > 1 else None
    sha256 = hashlib.sha256(content).hexdigest()
    image = ImageRef(Path(name), sha256, index, may_identify=scan.may_identify)
    # With only a relative path, a downloaded pairs file finds its images once it is put beside them.
    fields = {key: value for key, value in image.to_dict().items() if key != "absolute"}
    lines = [record_for(image, pair, model.fingerprint).to_dict() | {"image": fields} for pair in pairs]
    return reviews.add_image(review, lines, encode_png(scan.picture))


def _supply(reviews: Reviews, review: int, sha256: str, source: bytes | Path, name: str) -> int:
    waiting = reviews.waiting_for(review, sha256)
    for row in waiting:
        image = image_of(row.fields)
        scan = read_image(source, slice=image.slice, axis=image.axis, window=image.window, name=name)
        reviews.set_picture(row.id, encode_png(scan.picture), scan.may_identify)
    return len(waiting)
