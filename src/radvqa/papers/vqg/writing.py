"""An augmented set as files."""

import csv
import tempfile
from collections.abc import Sequence
from pathlib import Path

from tqdm import tqdm

from radvqa.images import read_image
from radvqa.papers.vqg.augmentation import Question
from radvqa.papers.vqg.variants import VARIANTS
from radvqa.tables import spreadsheet_safe


def write_augmented(questions: Sequence[Question], out: Path) -> None:
    """Fill `out`, which must be new or empty, with questions.csv and images/; or, on an error, with nothing.

    Images are numbered and hold pixels alone, since a file's name or header can identify a patient.
    """
    numbers = {image: number for number, image in enumerate(dict.fromkeys(q.image for q in questions), 1)}

    def name(image: Path, variant: str) -> str:
        return f"images/{numbers[image]:05}-{variant}.png"

    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out) as temporary:
        staging = Path(temporary)
        (staging / "images").mkdir()
        for image in tqdm(numbers, desc="images", unit="image", disable=None):
            picture = read_image(image).picture.copy()
            picture.info.clear()
            for variant, change in VARIANTS.items():
                change(picture).save(staging / name(image, variant), compress_level=1)
        with (staging / "questions.csv").open("w", encoding="utf-8", newline="") as file:
            table = csv.writer(file)
            table.writerow(("image", "question", "category", "original_question"))
            for q in questions:
                table.writerow(
                    map(spreadsheet_safe, (name(q.image, q.variant), q.text, q.category, q.original))
                )
        for part in ("images", "questions.csv"):
            (staging / part).rename(out / part)
