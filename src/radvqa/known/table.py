"""Reading a teacher's table, and matching its rows to images."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from radvqa.errors import DataError
from radvqa.known.cases import Entry, Known
from radvqa.pairs import located, require_text
from radvqa.pairs.rules import MAX_NOTE_CHARACTERS
from radvqa.tables import Row, read_table, tidy

_CASE = ("case", "case_id", "case_number", "case_no", "case_name")
# `file` comes after `case`, so that a case column serves as the file's where no other does.
_COLUMNS = {
    "case": _CASE[1:],
    "file": (
        *(
            "path",
            "filename",
            "file_path",
            "files",
            "image",
            "images",
            "image_name",
            "image_file",
            "image_path",
        ),
        *("image_id", "picture", "case", "name", *_CASE[1:]),
    ),
    "diagnosis": ("final_diagnosis", "dx", "abnormality", "finding", "answer"),
    "history": ("clinical_history", "patient_history", "case_history", "hx", "presentation", "indication"),
    "caption": ("captions", "image_caption", "legend"),
    "explanation": ("discussion", "teaching_point", "teaching_points"),
    "differential": (
        *("differentials", "differential_diagnosis", "differential_diagnoses", "ddx"),
        *("wrong_options", "distractors"),
    ),
}
_OPTIONAL = _COLUMNS.keys() - {"file", "diagnosis"}
# Taken at its word, "n/a" would join unrelated images in one case, or be offered as a diagnosis.
_PLACEHOLDER = re.compile(r"\W+|#?n/?a|nan|none|null|nil|unknown", re.IGNORECASE)
_MOST_IN_FOLDER = 12  # more would be a series, of which the teacher should name the telling slices
_MOST_DIFFERENTIAL = 7

_Index = dict[tuple[str, str], set[Path]]


def read_known(table: str | os.PathLike[str], images: Iterable[str | os.PathLike[str]]) -> Known:
    """Match the table's rows to `images`. A row that fits several, or two that disagree, raise DataError.

    A row gives a path (from the table's folder or the working directory, or just its last parts), a file
    name, or a name without its extension. An exact path wins over a name, and a name over a stem. A row
    that lists several, or names a folder, is one case.
    """
    index = _index(map(located, images))
    rows = read_table(table, required=("file", "diagnosis"), aliases=_COLUMNS)
    for row in rows:
        row.update({column: "" for column in _OPTIONAL if _PLACEHOLDER.fullmatch(row.get(column, ""))})
    _fill_cases(rows)
    entries: dict[Path, Entry] = {}
    unmatched: list[str] = []
    led: set[tuple[str | None, str]] = set()
    for row in (row for row in rows if row["diagnosis"]):
        try:
            require_text("the file's name", row["file"], MAX_NOTE_CHARACTERS)
            paths = _paths(row["file"], Path(table).parent, index, unmatched)
            case = tidy(row.get("case", "")).casefold() or (f"line {row.line}" if paths[1:] else None)
            for path in paths:
                subject = (case, tidy(row["diagnosis"]).casefold())
                entry = _entry(row, case, leads=case is None or subject not in led)
                led.add(subject)
                if entries.setdefault(path, entry).diagnosis.casefold() != entry.diagnosis.casefold():
                    raise DataError(
                        f"{row['file']!r} has another diagnosis in an earlier row; put both in one row"
                    )
        except DataError as error:
            raise DataError(f"{table}, line {row.line}: {error}") from None
    if not (entries or unmatched):
        raise DataError(f"{table}: no row gives a diagnosis")
    unused = [rows.headings[key] for key in rows.among(rows.headings) if key not in _COLUMNS]
    return Known(entries, tuple(unmatched), tuple(unused))


def _fill_cases(rows: list[Row]) -> None:
    """What is written once for a case holds for its other rows. A caption is of one picture, and does not."""
    cases = defaultdict(list)
    for row in rows:
        if row.get("case"):
            cases[_fold(row["case"])].append(row)
    for members in cases.values():
        for column in ("diagnosis", "history", "explanation", "differential"):
            written = {_fold(row[column]): row[column] for row in members if row.get(column)}
            if len(written) == 1:
                for row in members:
                    (row[column],) = written.values()
            elif column == "diagnosis":
                break  # Its rows are then about different things.


def _entry(row: Row, case: str | None, leads: bool) -> Entry:
    diagnosis = tidy(row["diagnosis"])
    history = _paragraphs(row.get("history", ""))
    explanation = _paragraphs(f"{row.get('caption', '')}\n{row.get('explanation', '')}")
    differential = _listed(row.get("differential", ""))
    for name, text in (("the diagnosis", diagnosis), ("the case", case)):
        if text is not None:
            require_text(name, text)
    for name, text in (("the history", history), ("the caption with the explanation", explanation)):
        if text is not None:
            require_text(name, text, MAX_NOTE_CHARACTERS)
    for option in differential:
        require_text("each diagnosis of the differential", option)
    if len(differential) > _MOST_DIFFERENTIAL:
        raise DataError(
            f"the differential lists {len(differential)}; a quiz offers {_MOST_DIFFERENTIAL} at most"
        )
    return Entry(diagnosis, history, explanation, tuple(differential), case, leads)


def _paragraphs(cell: str) -> str | None:
    return "\n".join(tidy(line) for line in cell.splitlines() if line.strip()) or None


def _listed(cell: str) -> list[str]:
    """The items of a cell. Commas part them only where nothing stronger does, and never within brackets."""
    items = re.split(r"[;|\n\u2022]| vs\.? | versus | / ", cell)
    if len(items) == 1:
        items = re.split(r",(?![^(]*\))", cell)
    bare = (tidy(re.sub(r"^\s*(?:[-*]|\d+[.)]|or|and)\s+", "", item)).rstrip(".,") for item in items)
    return list({item.casefold(): item for item in bare if item}.values())


def _paths(cell: str, folder: Path, index: _Index, unmatched: list[str]) -> list[Path]:
    """The images that a cell names. What names none is added to `unmatched`."""
    if whole := _matches(cell, folder, index):
        return whole
    found = {name: _matches(name, folder, index) for name in _listed(cell)}
    if not any(found.values()):
        unmatched.append(cell)
        return []
    unmatched += [name for name, paths in found.items() if not paths]
    return [path for paths in found.values() for path in paths]


def _matches(name: str, folder: Path, index: _Index) -> list[Path]:
    name = name.replace("\\", "/")
    # A bare name does not pick the file beside the table over its namesake in another folder.
    exact = [("path", str(located(start / name))) for start in (folder, Path()) if "/" in name]
    loose = [(kind, _fold(Path(name).as_posix())) for kind in ("name", "stem", "folder")]
    key = next((key for key in exact + loose if key in index), None)
    if key is None:
        return []
    found = sorted(index[key])
    meant = sorted({path.parent for path in found}) if key[0] == "folder" else found
    if len(meant) > 1:
        raise DataError(f"{name!r} could be {meant[0]} or {meant[1]}; give more of its path")
    return found if len(found) <= _MOST_IN_FOLDER else []


def _index(images: Iterable[Path]) -> _Index:
    index: _Index = defaultdict(set)
    for image in images:
        index["path", str(image)].add(image)
        stem = Path(image.name.removesuffix(".gz")).stem
        for start in range(1, len(image.parts)):
            folders = image.parts[start:-1]
            index["name", _fold("/".join((*folders, image.name)))].add(image)
            index["stem", _fold("/".join((*folders, stem)))].add(image)
            if folders:
                index["folder", _fold("/".join(folders))].add(image)
    return index


def _fold(text: str) -> str:
    return tidy(text).casefold()
