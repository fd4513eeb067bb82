"""An augmented set as files."""

import csv
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from tqdm import tqdm

from radvqa.errors import DataError
from radvqa.files import EXPORT_MARKER
from radvqa.images import read_image
from radvqa.papers.vqg.augmentation import Question
from radvqa.papers.vqg.variants import VARIANTS
from radvqa.redaction import black_out, find_text
from radvqa.tables import spreadsheet_safe


class Written(NamedTuple):
    """The images that were left out since they may show a name, and how many had text blacked out."""

    flagged: set[Path]
    redacted: int


def write_augmented(
    questions: Sequence[Question], out: Path, *, keep_text: bool = False, show_flagged: bool = False
) -> Written:
    """Fill `out`, which must be new or empty, with questions.csv and images/; or, on an error, with nothing.

    Images are numbered and hold pixels alone, since a file's name or header can identify a patient.
    """
    numbers = {image: number for number, image in enumerate(dict.fromkeys(q.image for q in questions), 1)}

    def name(image: Path, variant: str) -> str:
        return f"images/{numbers[image]:05}-{variant}.png"

    flagged, redacted = set(), 0
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out) as temporary:
        staging = Path(temporary)
        (staging / "images").mkdir()
        for image in tqdm(numbers, desc="images", unit="image", disable=None):
            scan = read_image(image)
            if scan.may_identify and not show_flagged:
                flagged.add(image)
                continue
            boxes = () if keep_text else find_text(scan)
            picture = black_out(scan.picture, boxes)
            redacted += bool(boxes)
            for variant, change in VARIANTS.items():
                change(picture).save(staging / name(image, variant), compress_level=1)
        if len(flagged) == len(numbers):
            raise DataError("every image may show a name; look at them, and add --show-flagged to write them")
        with (staging / "questions.csv").open("w", encoding="utf-8", newline="") as file:
            table = csv.writer(file)
            table.writerow(("image", "question", "category", "original_question"))
            for q in (q for q in questions if q.image not in flagged):
                table.writerow(
                    map(spreadsheet_safe, (name(q.image, q.variant), q.text, q.category, q.original))
                )
        (staging / EXPORT_MARKER).touch()
        for part in (EXPORT_MARKER, "images", "questions.csv"):
            (staging / part).rename(out / part)
    return Written(flagged, redacted)
