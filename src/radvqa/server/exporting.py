"""A review as one file to download."""

import json
import os
import shutil
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from radvqa.errors import DataError
from radvqa.exports import FORMATS, export
from radvqa.pairs import ImageRef
from radvqa.server.errors import NotFoundError
from radvqa.server.pictures import Pictures
from radvqa.server.reviews import Review, Reviews
from radvqa.server.rows import image_of, record_of

_PAIRS = "pairs"
_REPORT_LINES = 20


@dataclass(frozen=True)
class Download:
    name: str
    content: bytes
    report: list[str]


def download_formats() -> dict[str, str]:
    """Quizzes first."""
    formats = sorted(FORMATS.items(), key=lambda item: not item[1].quiz)
    return {name: kind.summary for name, kind in formats} | {_PAIRS: "pairs file, with your decisions"}


def download(reviews: Reviews, pictures: Pictures, review_id: int, format: str) -> Download:
    """An export of several files comes as a zip."""
    if format not in download_formats():
        raise NotFoundError(f"no such format; use one of {', '.join(download_formats())}")
    review = reviews.read(review_id)
    if format == _PAIRS:
        lines = map(review.line, review.pairs)
        text = "".join(json.dumps(record_of(line).to_dict(image=line["image"])) + "\n" for line in lines)
        return Download("pairs.jsonl", text.encode(), ["Wrote pairs.jsonl, with every pair."])
    ids = {image_of(row.fields).key: row.id for row in review.images.values()}

    def picture_of(image: ImageRef) -> Image.Image:
        return pictures.picture(review_id, ids[image.key])

    missing = set(review.missing)
    present = [pair for pair in review.pairs if review.image_of[pair.id] not in missing]
    omitted = _omitted(review, len(review.pairs) - len(present))
    with TemporaryDirectory(prefix="radvqa-") as scratch:
        folder = Path(scratch).resolve() / "out"
        # Seen from the export, an uploaded image's path stays what it was, and so a review sheet reads back.
        records = [record_of(review.line(pair), folder) for pair in present]
        out = folder / f"radvqa-{format}{FORMATS[format].suffix}"
        try:
            report = export(
                records, format, out, title=review.name, picture_of=picture_of, keep_text=pictures.keep_text
            )
        except DataError as error:
            raise DataError(" ".join([*omitted, str(error).replace(f"{folder}{os.sep}", "")])) from None
        if out.is_dir() or len(list(folder.iterdir())) > 1:
            out = Path(shutil.make_archive(f"{scratch}/{out.stem}", "zip", folder))
        said = replace(
            report, out=Path(out.name), withheld=tuple(Path(path.name) for path in report.withheld)
        )
        written, *rest = said.lines()
        return Download(out.name, out.read_bytes(), [written, *omitted, *_shortened(rest)])


def _omitted(review: Review, pairs: int) -> list[str]:
    names = _shortened(sorted(image_of(review.images[image].fields).path.name for image in review.missing))
    return (
        [f"Pairs left out because their images are missing: {pairs:,} ({', '.join(names)})."] if pairs else []
    )


def _shortened(lines: list[str]) -> list[str]:
    """The report travels in a header."""
    rest = len(lines) - _REPORT_LINES
    return [*lines[:_REPORT_LINES], f"and {rest:,} more"] if rest > 0 else lines
