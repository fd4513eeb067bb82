"""VQA-Med 2019 (Ben Abacha, Hasan, Datla, Liu, Demner-Fushman and Müller, CLEF 2019)."""

from pathlib import Path

from radvqa.datasets.example import Dataset, Example
from radvqa.datasets.published import collapse, unnested

NAME = "vqa-med-2019"
TRAINING = "ImageClef-2019-VQA-Med-Training"
VALIDATION = "ImageClef-2019-VQA-Med-Validation"
TEST = "VQAMed2019Test"
TEST_IMAGES = "VQAMed2019_Test_Images"
_CATEGORIES = ("Modality", "Plane", "Organ", "Abnormality")


def recognises(folder: Path) -> bool:
    return any((folder / part).is_dir() for part in (TRAINING, VALIDATION, TEST))


def read(folder: Path) -> Dataset:
    """The three parts are separate downloads, so a folder may hold only some of the splits."""
    splits = {}
    if (folder / TRAINING).is_dir():
        splits["train"] = _read_by_category(unnested(folder / TRAINING), "train")
    if (folder / VALIDATION).is_dir():
        splits["validation"] = _read_by_category(unnested(folder / VALIDATION), "val")
    if (folder / TEST).is_dir():
        part = unnested(folder / TEST)
        images = unnested(part / TEST_IMAGES)
        rows = _fields(part / "VQAMed2019_Test_Questions_w_Ref_Answers.txt")
        splits["test"] = [_example(images, *row) for row in rows]
    return Dataset(NAME, splits)


def _read_by_category(part: Path, suffix: str) -> list[Example]:
    # End to end, the four files are the All_QA_Pairs file, which does not name categories.
    images = part / f"{suffix.capitalize()}_images"
    return [
        _example(images, image_id, category.lower(), question, answer)
        for number, category in enumerate(_CATEGORIES, 1)
        for image_id, question, answer in _fields(
            part / "QAPairsByCategory" / f"C{number}_{category}_{suffix}.txt"
        )
    ]


def _fields(path: Path) -> list[list[str]]:
    lines = path.read_text(encoding="utf-8-sig").splitlines()
    return [[collapse(field) for field in line.split("|")] for line in lines if line.strip()]


def _example(images: Path, image_id: str, category: str, question: str, answer: str) -> Example:
    names_its_options = category == "modality" and " or " in question
    return Example(
        image_id=image_id,
        image=images / f"{image_id}.jpg",
        question=question,
        answers=tuple(collapse(accepted) for accepted in answer.split("#")),
        category=category,
        closed=answer in ("yes", "no") or names_its_options,
        published_category=category,
        image_name=f"{image_id}.jpg",
    )
