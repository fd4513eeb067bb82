"""The English half of SLAKE (Liu, Zhan, Xu, Ma, Yang and Wu, ISBI 2021).

Answers are as published, so left and right are the picture's, not the patient's.
"""

from pathlib import Path
from typing import Any

from radvqa.datasets.example import Dataset, Example
from radvqa.datasets.published import collapse, json_rows, unnested
from radvqa.results import DATASET_CATEGORIES

NAME = "slake"
IMAGES = "imgs"
# The authors' archive has validate.json; their Hugging Face copy calls it validation.json.
_SPLIT_OF_FILE = {
    "train.json": "train",
    "validate.json": "validation",
    "validation.json": "validation",
    "test.json": "test",
}


def recognises(folder: Path) -> bool:
    for name in _SPLIT_OF_FILE:
        if (folder / name).is_file():
            # The file names are too common to go by.
            with (folder / name).open("rb") as file:
                return b'"q_lang"' in file.read(4096)
    return False


def read(folder: Path) -> Dataset:
    images = unnested(folder / IMAGES)
    splits = {
        split: [_example(images, row) for row in json_rows(folder / name) if row["q_lang"] == "en"]
        for name, split in _SPLIT_OF_FILE.items()
        if (folder / name).is_file()
    }
    return Dataset(NAME, splits)


def _example(images: Path, row: dict[str, Any]) -> Example:
    content_type = collapse(row["content_type"])
    return Example(
        image_id=Path(row["img_name"]).parent.name,
        image=images / row["img_name"],
        question=collapse(row["question"]),
        answers=(collapse(row["answer"]),),
        category=content_type.lower() if content_type.lower() in DATASET_CATEGORIES else "other",
        closed=collapse(row["answer_type"]) == "CLOSED",
        published_category=content_type,
        notes=(f"modality={collapse(row['modality'])}", f"location={collapse(row['location'])}"),
        question_id=collapse(row.get("qid", "")),
        image_name=row["img_name"],
    )
