"""VQA-RAD (Lau, Gayen, Ben Abacha and Demner-Fushman, Scientific Data 2018)."""

import re
from pathlib import Path
from typing import Any

from radvqa.datasets.example import SPLITS, Dataset, Example
from radvqa.datasets.published import collapse, json_rows, name_hash, unnested

NAME = "vqa-rad"
QUESTIONS = "VQA_RAD Dataset Public.json"
IMAGES = "VQA_RAD Image Folder"
CATEGORY_OF_TYPE = {"MODALITY": "modality", "PLANE": "plane", "ORGAN": "organ", "ABN": "abnormality"}


def recognises(folder: Path) -> bool:
    return (folder / QUESTIONS).is_file()


def read(folder: Path) -> Dataset:
    """The official test split. Validation is about an eighth of the images of the other rows."""
    rows, images = json_rows(folder / QUESTIONS), unnested(folder / IMAGES)
    test_wordings = {
        _identity(row, text)
        for row in rows
        if _split_of(row) == "test"
        for text in (collapse(row["question"]), *_rewrites(row))
    }
    splits: dict[str, list[Example]] = {split: [] for split in SPLITS}
    for row in rows:
        split = _split_of(row)
        rewrites = [text for text in _rewrites(row) if _identity(row, text) not in test_wordings]
        question_type = collapse(row["question_type"])
        example = Example(
            image_id=Path(row["image_name"]).stem,
            image=images / row["image_name"],
            question=collapse(row["question"]),
            answers=(collapse(row["answer"]),),
            category=CATEGORY_OF_TYPE.get(question_type.upper(), "other"),
            closed=collapse(row["answer_type"]) == "CLOSED",
            published_category=question_type,
            notes=(f"organ={collapse(row['image_organ'])}",),
            rewrites=tuple(rewrites) if split == "train" else (),
            question_id=collapse(row.get("qid", "")),
            image_name=row["image_name"],
        )
        splits[split].append(example)
    return Dataset(NAME, splits)


def _split_of(row: dict[str, Any]) -> str:
    if row["phrase_type"].startswith("test"):
        return "test"
    return "validation" if name_hash(row["image_name"]) % 8 == 3 else "train"


def _rewrites(row: dict[str, Any]) -> list[str]:
    texts = dict.fromkeys(collapse(row.get(key) or "") for key in ("question_frame", "question_rephrase"))
    return [text for text in texts if text.upper() not in ("", "NULL", "NA", "N/A")]


def _identity(row: dict[str, Any], question: str) -> tuple[str, ...]:
    """Equal for two wordings on one image that differ only in case or punctuation."""
    return (row["image_name"], *re.findall(r"\w+", question.lower()))
