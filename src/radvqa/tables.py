"""Users' tables, as people and spreadsheets save them: CSV, TSV, xlsx, JSON Lines or a JSON array."""

import csv
import json
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

from radvqa.errors import DataError

MAX_ROWS = 500_000
MAX_CELLS = 10_000_000
MAX_BYTES = 200_000_000
HEAD_ROWS = 30
JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
WORKBOOK_SUFFIXES = (".xlsx", ".xls", ".ods", ".numbers")
SUFFIXES = (".csv", ".tsv", ".xlsx", *JSON_SUFFIXES)

_SEPARATORS = (",", "\t", ";", "|")
_SHEET_ROWS = 1_048_576
# Leading apostrophes count too, or the guard could not be undone.
_FORMULA = re.compile(r"'*\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")
_LITERAL = r'((?:"[^"]*"|\\.)*)'
_PADDED = re.compile(f"{_LITERAL}(00+){_LITERAL}")

Line = tuple[int, list[str]]
_Item = TypeVar("_Item")


class Row(dict[str, str]):
    """Text by column name. `line` is the line of the file, the row of a sheet or the item of an array."""

    __slots__ = ("line",)

    def __init__(self, line: int, cells: Iterable[tuple[str, str]]) -> None:
        super().__init__(cells)
        self.line = line


class Table(list[Row]):
    """`headings` gives each column's heading as the file has it, by its key in a `Row`."""

    def __init__(self, rows: Iterable[Row], headings: Iterable[tuple[str, str]]) -> None:
        super().__init__(rows)
        self.headings = {key: heading for key, heading in headings if key}

    def among(self, names: Iterable[str]) -> list[str]:
        """The keys of the columns that have one of these names and are not blank, in the names' order."""
        keys = {key.replace("_", ""): key for key in self.headings}
        found = filter(None, (keys.get(name.replace("_", "")) for name in names))
        return [key for key in found if any(row.get(key) for row in self)]

    def differing(self, key: str, names: Iterable[str]) -> list[str]:
        """The headings of those columns `among(names)` that are no copy of column `key`."""
        return [
            self.headings[other]
            for other in self.among(names)
            if any(row.get(other, "").lower() != row.get(key, "").lower() for row in self)
        ]


def spreadsheet_safe(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula. `read_table` takes it off."""
    return f"'{text}" if _FORMULA.match(text) else text


def plain_cell(text: str) -> str:
    """A cell without surrounding space or the guard of `spreadsheet_safe`."""
    text = text.strip()
    return text[1:].strip() if text[:1] == "'" and _FORMULA.match(text) else text


def tidy(text: str) -> str:
    """Typed text in one form, whatever its spacing and the encoding of its accents."""
    return unicodedata.normalize("NFC", " ".join(text.split()))


@lru_cache(maxsize=1024)
def column_name(heading: str) -> str:
    """The key of a column in a `Row`: "Patient ID" and "PatientID" are both "patient_id"."""
    return "_".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", heading).lower()))


def read_table(
    path: str | PathLike[str],
    required: Sequence[str] = (),
    aliases: Mapping[str, Sequence[str]] | None = None,
) -> Table:
    """The rows that are not empty, each with a cell, perhaps empty, for every `required` column.

    The header is the first row that names those columns, so a title may stand above it. `aliases` lists other
    names that a column may go by, best first. Lists and objects in JSON come as JSON text.
    """
    path, aliases = Path(path), aliases or {}
    if path.suffix.lower() in JSON_SUFFIXES:
        return table_of(path, json_items(path), required, aliases)

    def likeness(cells: list[str]) -> float:
        found = set(named_columns(cells, aliases)) - {""}
        if not (required or aliases):
            return len(found)
        return len(found.intersection(required)) + len(found.intersection(aliases)) / 100

    lines = read_cells(path, likeness)
    head = list(islice(lines, HEAD_ROWS))
    start = max(range(len(head)), key=lambda place: likeness(head[place][1]))
    _, header = head[start]
    while not header[-1]:
        header.pop()
    names = named_columns(header, aliases)
    _check_columns(path, names, required, aliases)
    rows = []
    for line, cells in chain(head[start + 1 :], lines):
        if any(cells[len(names) :]):
            raise DataError(
                f"{path}, line {line}: more cells than the header's {len(names)}; "
                "text that holds the separator needs double quotes"
            )
        row = Row(line, zip(names, cells + [""] * (len(names) - len(cells)), strict=False))
        row.pop("", None)
        rows.append(row)
        _check_cells(path, len(rows) * len(names))
    return Table(rows, zip(names, header, strict=True))


def named_columns(headings: Iterable[str], aliases: Mapping[str, Sequence[str]]) -> list[str]:
    """The key of each heading, with the best alias of a column renamed to that column."""
    names = [column_name(heading) for heading in headings]
    squeezed = [name.replace("_", "") for name in names]
    for column, others in aliases.items():
        for wanted in (name.replace("_", "") for name in (column, *others)):
            if wanted in squeezed:
                names = [column if key == wanted else name for name, key in zip(names, squeezed, strict=True)]
                break
    return names


def read_cells(path: Path, likeness: Callable[[list[str]], float]) -> Iterator[Line]:
    """The filled rows, in the sheet or under the separator whose first rows have the highest `likeness`."""
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        sheets = _sheets(path)
        fits = {name: int(_fit(rows, likeness)[0]) for name, rows in sheets.items() if rows}
        best = [name for name, fit in fits.items() if fit == max(fits.values())]
        if len(best) > 1 and _fit(sheets[best[0]], likeness)[0]:
            raise DataError(f"{path}: sheets {' and '.join(best)} each hold a table; keep one, or join them")
        lines = iter(sheets[best[0]] if best else ())
    else:
        text = read_text(path)
        top = text[:1_000_000]
        separator = max(_SEPARATORS, key=lambda mark: _fit(_separated(path, top, mark), likeness))
        _check_cells(path, text.count(separator))
        lines = _separated(path, text, separator)
    first = next(lines, None)
    if first is None:
        raise DataError(f"{path}: the file is empty")
    yield first
    yield from within_row_limit(path, lines)


def read_text(path: Path) -> str:
    """UTF-8 text of bounded size, with every kind of line end as a newline."""
    try:
        _check_size(path, path.stat().st_size)
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise DataError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        raise DataError(
            f"{path}: not UTF-8 text (byte {error.start}); save it as 'CSV UTF-8' or xlsx"
        ) from None


def lines_of(text: str) -> Iterator[str]:
    """Lazily, and at newlines only: `str.splitlines` also cuts at characters that a cell may hold."""
    return (match[0] for match in re.finditer(r".*\n|.+", text))


def within_row_limit(path: Path, rows: Iterable[_Item]) -> Iterator[_Item]:
    for count, row in enumerate(rows, 1):
        if count > MAX_ROWS:
            raise DataError(f"{path}: more than the limit of {MAX_ROWS:,} rows")
        yield row


def _check_size(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise DataError(f"{path}: holds {size // 10**6:,} MB, over the limit of {MAX_BYTES // 10**6} MB")


def _check_cells(path: Path, count: int) -> None:
    if count > MAX_CELLS:
        raise DataError(f"{path}: more than the limit of {MAX_CELLS:,} cells")


def _check_columns(
    path: Path, names: list[str], required: Sequence[str], aliases: Mapping[str, Sequence[str]]
) -> None:
    for column in required:
        if column not in names:
            others = f" (or {', '.join(aliases[column][:3])})" if aliases.get(column) else ""
            found = ", ".join(filter(None, names))[:200] or "none"
            raise DataError(f"{path}: no column named {column}{others}; the columns are: {found}")
    for column in (*required, *aliases):
        if names.count(column) > 1:
            raise DataError(f"{path}: {names.count(column)} columns are named {column}")


def _fit(lines: Iterable[Line], likeness: Callable[[list[str]], float]) -> tuple[float, float]:
    scores = [0.0]
    with suppress(DataError):  # A wrong separator can break the quoting rules.
        scores.extend(likeness(cells) for _, cells in islice(lines, HEAD_ROWS))
    return max(scores), sum(scores)


def _separated(path: Path, text: str, separator: str) -> Iterator[Line]:
    reader = csv.reader(lines_of(text), delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for fields in reader:
            cells = [plain_cell(field) for field in fields]
            if any(cells):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise DataError(f"{path}, line {line}: a double quote is unclosed or misplaced ({error})") from None


def _sheets(path: Path) -> dict[str, list[Line]]:
    import openpyxl

    if path.suffix.lower() != ".xlsx":
        raise DataError(f"{path}: cannot read {path.suffix} files; save the table as xlsx or CSV")
    try:
        with path.open("rb") as file, warnings.catch_warnings():
            warnings.simplefilter("ignore")  # About styles and extensions, which do not matter here.
            _check_size(path, sum(member.file_size for member in zipfile.ZipFile(file).infolist()))
            workbook = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
            return {
                sheet.title: list(within_row_limit(path, _sheet_lines(path, sheet)))
                for sheet in workbook.worksheets
                if sheet.sheet_state == "visible"
            }
    except DataError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML parsers raise.
        cause = " ".join(str(error).split())[:200]
        raise DataError(f"{path}: not a readable xlsx workbook ({cause})") from None


def _sheet_lines(path: Path, sheet: Any) -> Iterator[Line]:
    sheet.reset_dimensions()  # Some writers state a wrong size, and openpyxl would trust it.
    count = 0
    for line, row in enumerate(sheet.iter_rows(), 1):
        if line > _SHEET_ROWS:
            raise ValueError(f"a row lies past row {_SHEET_ROWS:,}")
        count += len(row)
        _check_cells(path, count)
        cells = [plain_cell(_shown(cell)) for cell in row]
        if any(cells):
            yield line, cells


def _shown(cell: Any) -> str:
    """A whole number has the zeros and literal text of its format, since 001 or IMG_001 can name a file."""
    text = _text(cell.value)
    padded = text.isdecimal() and cell.data_type == "n" and _PADDED.fullmatch(cell.number_format)
    if not padded:
        return text
    before, after = (re.sub(r'"|\\(?=.)', "", literal) for literal in padded.group(1, 3))
    return before + text.zfill(len(padded[2])) + after


def _text(value: object) -> str:
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, list | dict | bool):
        return json.dumps(value, default=str)
    return "" if value is None else str(value)


def table_of(
    path: Path,
    items: Iterable[tuple[int, object]],
    required: Sequence[str],
    aliases: Mapping[str, Sequence[str]],
) -> Table:
    """A table of numbered objects. Aliases are settled for all rows, so a gap never reads another key."""
    objects = []
    for line, item in within_row_limit(path, items):
        if not isinstance(item, dict):
            raise DataError(f"{path}, line {line}: each row must be a JSON object")
        objects.append((line, item))
    if not objects:
        raise DataError(f"{path}: the file is empty")
    headings = list(dict.fromkeys(heading for _, item in objects for heading in item))
    names = dict(zip(headings, named_columns(headings, aliases), strict=True))
    _check_columns(path, list(dict.fromkeys(names.values())), required, aliases)
    blank = [(column, "") for column in required]
    rows = (
        Row(line, [*blank, *((names[heading], _text(value)) for heading, value in item.items())])
        for line, item in objects
    )
    return Table(rows, zip(names.values(), headings, strict=True))


def json_items(path: Path, within: str | None = None) -> Iterator[tuple[int, object]]:
    """The numbered items of JSON Lines, of a JSON array, or of the array `within` a file's one object."""
    text = read_text(path)
    _check_cells(path, text.count(","))  # Before parsing, which takes a whole array into memory.
    line = 1
    try:
        if text.lstrip()[:1] == "[":
            yield from enumerate(json.loads(text), 1)
            return
        if within and text.lstrip()[:1] == "{":
            first, _ = json.JSONDecoder().raw_decode(text.lstrip())
            if isinstance(first.get(within), list):
                yield from enumerate(first[within], 1)
                return
        for line, source in enumerate(lines_of(text), 1):
            if source.strip():
                yield line, json.loads(source.rstrip())
    except json.JSONDecodeError as error:
        raise DataError(
            f"{path}, line {line + error.lineno - 1}: not JSON Lines or a JSON array ({error.msg})"
        ) from None
    except (ValueError, RecursionError) as error:
        raise DataError(f"{path}, line {line}: JSON that cannot be read ({error})") from None
