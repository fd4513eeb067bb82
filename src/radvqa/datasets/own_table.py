"""A user's own table of images, questions and answers."""

import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePath

from radvqa.datasets import vqa_rad
from radvqa.datasets.example import Dataset, Example
from radvqa.datasets.splitting import split_by_group
from radvqa.errors import DataError
from radvqa.results import DATASET_CATEGORIES
from radvqa.tables import JSON_SUFFIXES, Row, column_name, read_table, tidy

COLUMNS = {
    "image": (
        *("image_path", "image_file", "image_name", "image_filename", "img", "img_path", "img_name"),
        *("file", "file_name", "file_path", "path", "images", "image_id"),
    ),
    "question": ("questions", "question_text", "prompt", "query", "q"),
    "answer": ("answers", "answer_text", "response", "label", "a"),
    "split": ("subset", "partition", "set"),
    "category": ("question_type", "content_type"),
    "answer_type": (),
    "patient": ("patient_id", "subject", "subject_id", "mrn"),
}
_SPLIT_NAMES = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("validation", "validate", "valid", "val", "dev"), "validation"),
    **dict.fromkeys(("test", "testing"), "test"),
}
_ASKERS, _ANSWERERS = ("human", "user"), ("gpt", "assistant")


def read_own_table(path: Path, *, patient_column: str | None, seed: int, require_images: bool) -> Dataset:
    """Read the table, and split it so that no image or patient is in two splits."""
    patient = "patient" if patient_column is None else column_name(patient_column)
    rows = _rows(path, patient_column and patient)
    images = _locate_images(path, rows, require_images)
    identifiers = _identifiers(path, set(images.values()))
    has_splits = any(row.get("split") for row in rows)
    examples, stated = [], []
    for row in rows:
        image = images[row["image"]]
        try:
            split = _split(row) if has_splits else "train"
            if patient_column is not None and not row[patient]:
                raise ValueError(f"no patient in column {patient_column}")
            for question, answers in _exchanges(row):
                examples.append(
                    _example(row, identifiers[image], image, question, answers, row.get(patient, ""))
                )
                stated.append(split)
        except ValueError as error:
            raise DataError(f"{path}, line {row.line}: {error}") from None
    return Dataset(path.name, split_by_group(path, examples, stated, seed))


def _rows(path: Path, patient: str | None) -> list[Row]:
    # LLaVA's JSON has conversations in place of question and answer columns.
    required = ["image"] if path.suffix.lower() in JSON_SUFFIXES else ["image", "question", "answer"]
    columns = dict(COLUMNS)
    if patient is not None:
        del columns["patient"]
        required.append(patient)
    rows = read_table(path, required, columns)
    if not rows:
        raise DataError(f"{path}: no rows below the header")
    return rows


def _locate_images(path: Path, rows: Sequence[Row], require_images: bool) -> dict[str, Path]:
    folder = str(path.parent.absolute())
    images: dict[str, Path] = {}
    missing = []
    for row in rows:
        if (cell := row["image"]) not in images:
            names = _listed(cell)
            if len(names) != 1:
                raise DataError(f"{path}, line {row.line}: names {len(names)} images, and must name one")
            # A table made on Windows has backslashes.
            location = os.path.normpath(os.path.join(folder, names[0].replace("\\", "/")))  # noqa: PTH118
            images[cell] = Path(location)
            if require_images and not os.path.isfile(location):  # noqa: PTH113 (pathlib raises on long names)
                missing.append(row)
    if missing:
        raise DataError(
            f"{path}, line {missing[0].line}: no image file {missing[0]['image']!r} "
            f"({len(missing)} of {len(images)} are missing; paths are relative to the table's folder)"
        )
    return images


def _identifiers(table: Path, images: set[Path]) -> dict[Path, str]:
    """File names without their extension, as in the public datasets; paths if those are not all different."""
    stems = {image: image.stem for image in images}
    if len(set(stems.values())) == len(images):
        return stems
    return {image: PurePath(os.path.relpath(image, table.parent)).as_posix() for image in images}


def _split(row: Row) -> str:
    name = row.get("split", "")
    if name.lower() not in _SPLIT_NAMES:
        raise ValueError(f"the split is {name!r}, and must be train, validation or test")
    return _SPLIT_NAMES[name.lower()]


def _listed(cell: str) -> list[str]:
    """The items of a cell that holds a JSON list of texts or numbers, or else the cell itself."""
    if cell.startswith("["):
        try:
            items = json.loads(cell)
        except (ValueError, RecursionError):
            return [cell]
        if all(isinstance(item, str | int | float) for item in items):
            return [str(item) for item in items]
    return [cell] if cell else []


def _exchanges(row: Row) -> Iterator[tuple[str, list[str]]]:
    if not row.get("conversations"):
        yield row.get("question", ""), _listed(row.get("answer", ""))
        return
    try:
        turns = [(turn["from"].lower(), str(turn["value"])) for turn in json.loads(row["conversations"])]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise ValueError("conversations must be a list of turns, each with 'from' and 'value'") from None
    turns = [turn for turn in turns if turn[0] != "system"]
    asks, replies = turns[::2], turns[1::2]
    in_turn = all(who in _ASKERS for who, _ in asks) and all(who in _ANSWERERS for who, _ in replies)
    if not (turns and in_turn and len(asks) == len(replies)):
        raise ValueError("a conversation must alternate between 'human' and 'gpt', and end with 'gpt'")
    for (_, question), (_, answer) in zip(asks, replies, strict=True):
        yield question.replace("<image>", " "), [answer]


def _example(
    row: Row, image_id: str, image: Path, question: str, answers: list[str], patient: str
) -> Example:
    question, accepted = _clean(question), tuple(filter(None, map(_clean, answers)))
    if not question or not accepted:
        raise ValueError("no answer" if question else "no question")
    published = row.get("category", "")
    category = vqa_rad.CATEGORY_OF_TYPE.get(published.upper(), published.lower())
    return Example(
        image_id=image_id,
        image=image,
        question=question,
        answers=accepted,
        category=category if category in DATASET_CATEGORIES else "other",
        closed=row.get("answer_type", "").lower() == "closed"
        or accepted[0].lower().rstrip(".") in ("yes", "no"),
        published_category=published,
        group=_clean(patient).lower(),
    )


def _clean(text: str) -> str:
    text.encode()  # A JSON escape can spell half of a character, which nothing could print or store.
    return tidy(text)
