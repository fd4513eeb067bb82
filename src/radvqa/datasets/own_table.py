"""A user's own table of images, questions and answers."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PurePath

from radvqa import tables
from radvqa.datasets import parquet, splitting, vqa_rad
from radvqa.datasets.columns import COLUMNS, check_answer_column, keys_and_aliases
from radvqa.datasets.example import Dataset, Example, by_image
from radvqa.errors import DataError
from radvqa.results import DATASET_CATEGORIES, Point
from radvqa.tables import Row, Table, tidy

_MARK_IN_WORDS = re.compile(r" The mark is at \[[\d., ]+\]\.$")  # our LLaVA export repeats its `mark` so
_ASKERS, _ANSWERERS = ("human", "user"), ("gpt", "assistant")


def read_own_table(
    path: Path, named: Mapping[str, str], *, seed: int, require_images: bool, by_content: bool
) -> Dataset:
    """Read a table, or a folder of parquet files, and split it. `named` gives the columns of some roles."""
    shards = parquet.split_files(path) if path.is_dir() else [path] * (path.suffix.lower() == parquet.SUFFIX)
    # Its publisher's splits are kept as they are, as those of the public datasets.
    is_published = any(map(parquet.split_of, shards))
    table = _table(path, shards, named, extract=require_images or not is_published)
    examples, stated = _examples(path, table, named.get("patient"), require_images)
    if not is_published:
        splitting.check_sides(path, examples, stated)
        # Stated splits are kept, but whoever reads the images anyway should learn of relatives across them.
        matters = splitting.needs_drawing(stated) or (require_images and len(set(stated)) > 1)
        if by_content and matters and not all(example.group for example in examples):
            from radvqa.datasets.relatives import shared_marks

            examples = splitting.with_relatives(examples, shared_marks(list(by_image(examples))))
    columns = {role: table.headings[role] for role in (*COLUMNS, "conversations") if role in table.headings}
    return Dataset(name_of(path), splitting.split_by_group(path, examples, stated, seed), columns)


def name_of(path: Path) -> str:
    """A folder of parquet files may be called slake, and must not pass for the publisher's."""
    return path.resolve().name + parquet.SUFFIX if path.is_dir() else path.name


def _table(path: Path, shards: Sequence[Path], named: Mapping[str, str], extract: bool) -> Table:
    """The rows, with a key for each role."""
    keys, aliases = keys_and_aliases(named)
    # LLaVA's JSON has conversations in place of question and answer columns.
    may_converse = shards or path.suffix.lower() in tables.JSON_SUFFIXES
    required = [keys[role] for role in ("image", *(() if may_converse else ("question", "answer")), *named)]
    if shards:
        table = tables.table_of(path, parquet.items(shards, extract=extract), required, aliases)
    else:
        table = tables.read_table(path, required, aliases)
    if not table:
        raise DataError(f"{path}: no rows below the header")
    if "answer" not in named:
        check_answer_column(path, table)
    moved = {role: key for role, key in keys.items() if key != role}
    if moved:
        for cells in (*table, table.headings):
            cells.update({role: cells.get(key, "") for role, key in moved.items()})
        table = Table(table, (pair for pair in table.headings.items() if pair[1]))
    for row in table:
        # An image folder has a file for each row, and says which are one picture.
        if row.get("same_as") and not shards:
            row[parquet.SOURCE_NAME], row["image"] = row["image"], row["same_as"]
    if shards and (names := table.among(COLUMNS["image"])):
        for row in table:
            row[parquet.SOURCE_NAME] = row.get(names[0], "")
    return table


def _examples(
    path: Path, rows: Sequence[Row], patient_column: str | None, require_images: bool
) -> tuple[list[Example], list[str]]:
    """The examples, and the split that the table states for each."""
    images = _locate_images(path, rows, require_images)
    identifiers = _identifiers(path, set(images.values()))
    has_splits = any(row.get("split") for row in rows)
    examples, stated = [], []
    for row in rows:
        image = images[row["image"]]
        try:
            split = _split(row) if has_splits else "train"
            if patient_column is not None and not row["patient"]:
                raise ValueError(f"no patient in column {patient_column}")
            for question, answers in _exchanges(row):
                examples.append(_example(row, identifiers[image], image, question, answers))
                stated.append(split)
        except ValueError as error:
            raise DataError(f"{path}, line {row.line}: {error}") from None
    return splitting.with_patients(path, examples), stated


def _locate_images(path: Path, rows: Sequence[Row], require_images: bool) -> dict[str, Path]:
    folder = str((path if path.is_dir() else path.parent).absolute())
    images: dict[str, Path] = {}
    missing = []
    for row in rows:
        if (cell := row["image"]) not in images:
            names = listed(cell)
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
    if name.lower() not in splitting.SPLIT_NAMES:
        raise ValueError(f"the split is {name!r}, and must be train, validation or test")
    return splitting.SPLIT_NAMES[name.lower()]


def listed(cell: str) -> list[str]:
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
        yield row.get("question", "").replace("<image>", " "), listed(row.get("answer", ""))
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
        yield _MARK_IN_WORDS.sub("", question).replace("<image>", " "), [answer]


def _example(row: Row, image_id: str, image: Path, question: str, answers: list[str]) -> Example:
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
        group=_clean(row.get("patient", "")).lower(),
        question_id=_clean(row.get("question_id", "")),
        image_name=_clean(row.get(parquet.SOURCE_NAME) or listed(row["image"])[0]),
        mark=_mark(row.get("mark", "")),
    )


def _mark(cell: str) -> Point | None:
    """[x, y] as fractions. A column of that name may as well hold a student's marks."""
    try:
        x, y = map(float, listed(cell))
    except ValueError:
        return None
    return (x, y) if 0 <= x <= 1 and 0 <= y <= 1 else None


def _clean(text: str) -> str:
    text.encode()  # A JSON escape can spell half of a character, which nothing could print or store.
    return tidy(text)
