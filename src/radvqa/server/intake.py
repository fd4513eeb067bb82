"""How pairs and images enter a review. It keeps the rendered slice of a file, and nothing of its header."""

import hashlib
import json
from pathlib import Path

from radvqa.errors import DataError, ImageError
from radvqa.files import file_hash
from radvqa.images import read_image
from radvqa.pairs import ImageRef, labelled, read_pairs, record_for
from radvqa.protocols import Ability, VqaModel
from radvqa.server.bodies import Generating
from radvqa.server.pictures import Pictures
from radvqa.server.reviews import MAX_PAIRS, Reviews
from radvqa.server.rows import Fields, image_fields, image_of, record_of


def open_pairs_file(reviews: Reviews, pictures: Pictures, path: Path) -> list[str]:
    """Start or resume the review of a file named on the command line. Returns why any image is missing."""
    records = read_pairs(path)
    if not records:
        raise DataError(f"{path}: holds no pairs")
    review = reviews.create(path.name, [record.to_dict() for record in records], file_hash(path))
    problems = []
    for file, sha256 in dict.fromkeys((record.image.path, record.image.sha256) for record in records):
        try:
            if pictures.waiting_for(review, sha256):
                if file_hash(file) != sha256:
                    raise ImageError(f"{file}: has changed since its questions were written")
                _supply(pictures, review, sha256, file, str(file))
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


def supply_upload(pictures: Pictures, review: int, content: bytes, name: str) -> int:
    """Match a file to the review's images by its hash. Returns how many of them it supplied."""
    return _supply(pictures, review, hashlib.sha256(content).hexdigest(), content, name)


def generated_lines(model: VqaModel, content: bytes, name: str, options: Generating) -> list[Fields]:
    """The lines of a pairs file about an uploaded image."""
    scan = read_image(content, name=name)
    pairs = options.pairs(model, scan)
    if not pairs:
        raise ImageError(f"{name}: the model has no question to ask about it")
    index = scan.slice_index if scan.slice_count > 1 else None
    sha256 = hashlib.sha256(content).hexdigest()
    image = ImageRef(Path(name), sha256, index, may_identify=scan.may_identify, layout=scan.view.layout)
    image = labelled(image, model.label(scan) if Ability.LABEL in model.abilities else None)
    # With only a relative path, a downloaded pairs file finds its images once it is put beside them.
    fields = image_fields(image, {"path": name})
    return [record_for(image, pair, model.manifest.fingerprint).to_dict(image=fields) for pair in pairs]


def _supply(pictures: Pictures, review: int, sha256: str, source: bytes | Path, name: str) -> int:
    waiting = pictures.waiting_for(review, sha256)
    for row in waiting:
        pictures.store(review, row.id, image_of(row.fields).read(source, name))
    return len(waiting)
