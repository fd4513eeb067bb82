"""Run files: one `image|answer` line a question, as the VQA-Med challenge took them, or a table."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import dropwhile
from pathlib import Path

from radvqa import tables
from radvqa.datasets import Example
from radvqa.errors import DataError
from radvqa.evaluation import result_tables
from radvqa.evaluation.matching import Entry, ImageNames, field, match


@dataclass(frozen=True)
class Run:
    """An answer for each example, perhaps empty. `columns` gives the heading that was read for each role."""

    answers: list[str]
    columns: dict[str, str]
    matched_by: str


def run_answer(guess: str) -> str:
    """A guess as a run can hold it. The challenge refuses an empty answer, which BLEU would count as "no"."""
    return field(guess) or "unanswered"


def run_text(examples: Iterable[Example], guesses: Iterable[str]) -> str:
    return "".join(
        f"{tables.spreadsheet_safe(field(example.image_id))}|{tables.spreadsheet_safe(run_answer(guess))}\n"
        for example, guess in zip(examples, guesses, strict=True)
    )


def write_run(path: Path, examples: Iterable[Example], guesses: Iterable[str]) -> None:
    path.write_text(run_text(examples, guesses), encoding="utf-8", newline="\n")


def read_run(path: Path, examples: Sequence[Example]) -> list[str]:
    return open_run(path, examples).answers


def open_run(path: Path, examples: Sequence[Example], prediction_column: str | None = None) -> Run:
    lines = _headless_lines(path, ImageNames(examples), prediction_column)
    if lines is None:
        answers, columns, way = result_tables.read_results(path, examples, prediction_column)
    else:
        # A last separator is only a stray one, unless other lines show that an answer belongs after it.
        width = 3 if any(any(cells[2:]) for _, cells in lines) else 2
        matched, way = match(path, [_entry(path, *line, width) for line in lines], examples)
        answers, columns = [entry.answer for entry in matched], {}
    return Run([field(answer) for answer in answers], columns, way)


def _headless_lines(path: Path, images: ImageNames, column: str | None) -> list[tables.Line] | None:
    """None where the file names its columns."""
    if path.suffix.lower() in tables.JSON_SUFFIXES:
        return None
    lines = _official_lines(path)
    if lines and len(lines[0][1]) > 1 and images.id_of(lines[0][1][0]):
        return lines
    lines = list(tables.read_cells(path, partial(_likeness, images, column)))
    if any(_is_header(images, column, cells) for _, cells in lines[: tables.HEAD_ROWS]):
        return None
    lines = [(line, _fields(cells)) for line, cells in lines]
    return list(dropwhile(lambda row: not any(row[1][1:]) and not images.id_of(row[1][0]), lines)) or lines


def _entry(path: Path, line: int, cells: list[str], width: int) -> Entry:
    while len(cells) > width and not cells[-1]:
        cells.pop()
    if len(cells) not in (2, 3) or not cells[0]:
        raise DataError(
            f"{path}, line {line}: expected image|answer or image|question|answer, or a header that names "
            f"a column prediction, and found {len(list(filter(None, cells)))} field(s)"
        )
    return Entry(line, cells[-1], cells[0], cells[1] if len(cells) == 3 else "")


def _official_lines(path: Path) -> list[tables.Line]:
    """The challenge's format has no quoting: a double quote is part of the answer."""
    if path.suffix.lower() in tables.WORKBOOK_SUFFIXES:
        return []
    numbered = enumerate(tables.lines_of(tables.read_text(path)), 1)
    lines = ((line, _split(text)) for line, text in numbered if text.strip("|,; \t\n"))
    return list(tables.within_row_limit(path, lines))


def _likeness(images: ImageNames, column: str | None, cells: list[str]) -> float:
    """A header is the surest sign of the right separator, then a known image, then a line's mere shape."""
    fields = _fields(cells)
    return 4 * _is_header(images, column, cells) + 2 * bool(images.id_of(fields[0])) + (len(fields) == 2)


def _fields(cells: list[str]) -> list[str]:
    """A spreadsheet that was not told the separator keeps the whole line in one cell."""
    return cells if any(cells[1:]) or "|" not in cells[0] else _split(cells[0])


def _split(line: str) -> list[str]:
    return [tables.plain_cell(field) for field in line.split("|")]


def _is_header(images: ImageNames, column: str | None, cells: list[str]) -> bool:
    return result_tables.is_header(cells, column) and not images.id_of(cells[0])
