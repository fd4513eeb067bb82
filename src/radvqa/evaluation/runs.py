"""Run files: one `image|answer` line a question, as the VQA-Med challenge took them."""

from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import dropwhile
from pathlib import Path
from typing import NamedTuple

from radvqa import tables
from radvqa.datasets import Example
from radvqa.datasets.own_table import COLUMNS
from radvqa.errors import DataError

_HEADINGS = {
    "image": (*COLUMNS["image"], "id"),
    "question": COLUMNS["question"],
    # A table of results often has the reference under "answer", beside the prediction.
    "prediction": ("predicted", "predicted_answer", "pred", "guess", "response", "answer"),
}


class _Entry(NamedTuple):
    line: int
    image: str
    question: str
    answer: str


def run_answer(guess: str) -> str:
    """A guess as a run can hold it. The challenge refuses an empty answer, which BLEU would count as "no"."""
    return _field(guess) or "unanswered"


def write_run(path: Path, examples: Iterable[Example], guesses: Iterable[str]) -> None:
    lines = [
        f"{tables.spreadsheet_safe(_field(example.image_id))}|{tables.spreadsheet_safe(run_answer(guess))}\n"
        for example, guess in zip(examples, guesses, strict=True)
    ]
    path.write_text("".join(lines), encoding="utf-8", newline="\n")


def read_run(path: Path, examples: Sequence[Example]) -> list[str]:
    """The run's answer to each example.

    Lines may come in any order if each image has one question, or if they are `image|question|answer`.
    Otherwise nothing but its place says what a line answers, so they must be in the dataset's order.
    """
    image_ids = _image_ids(examples)
    entries = _entries(path, image_ids)
    for entry in entries:
        if entry.image not in image_ids:
            raise DataError(
                f"{path}, line {entry.line}: {entry.image[:80]!r} is not an image of this split, "
                f"whose first is {examples[0].image_id}; check the dataset and --split"
            )
        if not entry.answer:
            raise DataError(f"{path}, line {entry.line}: the answer is empty")
    entries = [entry._replace(image=image_ids[entry.image]) for entry in entries]
    names_questions = any(entry.question for entry in entries)
    answers = _match(path, entries, examples, names_questions)
    if not names_questions and len({example.image_id for example in examples}) < len(examples):
        _check_order(path, entries, examples)
    return answers


def _field(text: str) -> str:
    return tables.tidy(text.replace("|", " "))


def _image_ids(examples: Iterable[Example]) -> dict[str, str]:
    """Each name that a run may use for an image: its id, its file's name, or that with its folder."""
    images = {example.image_id: example.image for example in examples}
    owners = defaultdict(set)
    for image_id, image in images.items():
        owners[_field(image.name)].add(image_id)
        owners[_field("/".join(image.parts[-2:]))].add(image_id)
    names = {name: ids.pop() for name, ids in owners.items() if len(ids) == 1}
    return names | {_field(image_id): image_id for image_id in images}


def _entries(path: Path, image_ids: dict[str, str]) -> list[_Entry]:
    if path.suffix.lower() in tables.JSON_SUFFIXES:
        return _entries_under_header(path)
    lines = _official_lines(path)
    if not (lines and len(lines[0][1]) > 1 and _field(lines[0][1][0]) in image_ids):
        lines = list(tables.read_cells(path, partial(_likeness, image_ids)))
        if any(_is_header(cells) for _, cells in lines[: tables.HEAD_ROWS]):
            return _entries_under_header(path)
        lines = [(line, _fields(cells)) for line, cells in lines]
        below_title = dropwhile(lambda row: not any(row[1][1:]) and _field(row[1][0]) not in image_ids, lines)
        lines = list(below_title) or lines
    entries = []
    for line, cells in lines:
        while len(cells) > 2 and not cells[-1]:
            cells.pop()
        if len(cells) not in (2, 3):
            raise DataError(
                f"{path}, line {line}: expected image|answer or image|question|answer, "
                f"and found {len(cells)} field(s)"
            )
        entries.append(_Entry(line, _field(cells[0]), cells[1] if len(cells) == 3 else "", cells[-1]))
    return entries


def _official_lines(path: Path) -> list[tables.Line]:
    """The challenge's format has no quoting: a double quote is part of the answer."""
    if path.suffix.lower() in tables.WORKBOOK_SUFFIXES:
        return []
    numbered = enumerate(tables.lines_of(tables.read_text(path)), 1)
    lines = ((line, _split(text)) for line, text in numbered if text.strip("|,; \t\n"))
    return list(tables.within_row_limit(path, lines))


def _likeness(image_ids: dict[str, str], cells: list[str]) -> float:
    """A header is the surest sign of the right separator, then a known image, then a line's mere shape."""
    fields = _fields(cells)
    return 4 * _is_header(cells) + 2 * (_field(fields[0]) in image_ids) + (len(fields) == 2)


def _fields(cells: list[str]) -> list[str]:
    """A spreadsheet that was not told the separator keeps the whole line in one cell."""
    return cells if any(cells[1:]) or "|" not in cells[0] else _split(cells[0])


def _split(line: str) -> list[str]:
    return [tables.plain_cell(field) for field in line.split("|")]


def _is_header(cells: list[str]) -> bool:
    return {"image", "prediction"} <= set(tables.named_columns(cells, _HEADINGS))


def _entries_under_header(path: Path) -> list[_Entry]:
    rows = tables.read_table(path, ("image", "prediction"), _HEADINGS)
    return [
        _Entry(row.line, _field(row["image"]), row.get("question", ""), row["prediction"]) for row in rows
    ]


def _match(path: Path, entries: list[_Entry], examples: Sequence[Example], by_question: bool) -> list[str]:
    def key(image_id: str, question: str) -> tuple[str, str]:
        return image_id, _field(question).lower() if by_question else ""

    waiting: defaultdict[tuple[str, str], deque[int]] = defaultdict(deque)
    for place, example in enumerate(examples):
        waiting[key(example.image_id, example.question)].append(place)
    answers = [""] * len(examples)
    for entry in entries:
        places = waiting.get(key(entry.image, entry.question))
        if places is None:
            raise DataError(
                f"{path}, line {entry.line}: {entry.image} has no question {entry.question[:80]!r}; "
                "a line of three fields is read as image|question|answer"
            )
        if not places:
            raise DataError(
                f"{path}, line {entry.line}: more answers for {entry.image} than it has questions"
            )
        answers[places.popleft()] = _field(entry.answer)
    if "" in answers:
        first = examples[answers.index("")]
        raise DataError(
            f"{path}: has {len(entries):,} answers for {len(examples):,} questions; "
            f"the first without one is {first.image_id}, {first.question!r}"
        )
    return answers


def _check_order(path: Path, entries: list[_Entry], examples: Sequence[Example]) -> None:
    for entry, example in zip(entries, examples, strict=True):
        if entry.image != example.image_id:
            raise DataError(
                f"{path}, line {entry.line}: expected {example.image_id} and found {entry.image}; images "
                "have several questions here, so keep the dataset's order, or write image|question|answer"
            )
