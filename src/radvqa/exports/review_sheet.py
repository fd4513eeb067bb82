"""The review sheet: every pair as a row that a person can accept and edit in a spreadsheet.

The last column holds the pair as it was exported. Reading compares the other cells with it to find the edits.
"""

import csv
import json
import os
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from radvqa.errors import DataError
from radvqa.exports.choices import with_choices
from radvqa.exports.job import Job, fill
from radvqa.exports.partial_sort import CORRECTED, Cell, require_whole_rows
from radvqa.pairs import ImageRef, PairRecord, Status, pair_id
from radvqa.pairs.image import digest
from radvqa.results import percent
from radvqa.tables import MAX_BYTES, MAX_ROWS, Row, read_table, spreadsheet_safe, tidy

COLUMNS = (
    *("id", "picture", "question", "answer", "accept", "wrong_options", "image_ok", "note"),
    *("category", "file", "history", "explanation", "record"),
)
_NOTES = ("history", "explanation")
_SHEET_FIELDS = ("wrong_options", "fingerprints")  # in the record cell, and no part of the pair
_YES = ("yes", "y", "true", "1", "ok", "accept", "accepted")
_NO = ("no", "n", "false", "0", "reject", "rejected")
_ACCEPT = {Status.ACCEPTED: "yes", Status.REJECTED: "no"}
# A spreadsheet would turn 1-2 into a date and 0.50 into 0.5. A small whole number is safe.
_CONVERTIBLE = re.compile(
    r"'*(?!(0|[1-9]\d{0,9})$)[($\u20ac\u00a3.]*\d[\d\s.,/:%eE+)-]*([ap]m)?", re.IGNORECASE
)


def write(job: Job) -> None:
    pictures = job.pictures_beside()
    names: dict[str, str] = {}
    shown = []
    for record in job.records:
        if record.image.key in job.pictures.names and (picture := job.picture(record)) not in names:
            # With a part of the key in the name, an older sheet cannot point at the wrong picture.
            names[picture] = name = f"{len(names) + 1:04}-{picture[:6]}.jpg"
            (pictures / picture).rename(pictures / name)
            shown.append((name, record.image.may_identify))
    for unused in set(job.pictures.names.values()) - names.keys():
        (pictures / unused).unlink()
    fill("contact_sheet.html", pictures / "index.html", sheet=job.out.name, pictures=shown)

    image_fields = lru_cache(1)(lambda image: image.to_dict(job.destination.parent))
    # Excel takes a CSV file for UTF-8 only if it starts with a byte order mark.
    with job.out.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(COLUMNS)
        for record, options in with_choices(job.records):
            key, image = record.image.key, image_fields(record.image)
            offered = options if record.form == "open" else ()
            wrong = " | ".join(option for option in offered if option != record.answer)
            picture = job.picture(record) if key in job.pictures.names else ""
            notes = {name: getattr(record, name) or "" for name in _NOTES}
            exported: dict[str, Any] = {
                **record.to_dict(image=image),
                **dict.fromkeys(_NOTES),  # twice over, they could pass the length that a cell can hold
                "wrong_options": wrong,
                "fingerprints": {
                    name: _fingerprint(text) for name, text in (notes | {"picture": picture[:6]}).items()
                },
            }
            if exported["model_answer"]:
                exported["model_answer"]["alternatives"] = ()
            cells = (
                record.id,
                f"{pictures.name}/{names[picture]}" if picture else "",
                _guard(record.question),
                _guard(record.answer or ""),
                _ACCEPT.get(record.status, ""),
                _guard(wrong),
                "yes" if record.image.accepted else "",
                _note(record, job),
                record.category,
                _file(image),
                *map(_guard, notes.values()),
                json.dumps(exported, separators=(",", ":")),
            )
            writer.writerow(map(spreadsheet_safe, cells))
    if len(job.records) > MAX_ROWS or job.out.stat().st_size > MAX_BYTES:
        raise DataError(
            f"a sheet of {len(job.records):,} pairs is too large to read back; split the pairs file"
        )


def read_review_sheet(path: str | os.PathLike[str]) -> list[PairRecord]:
    """The pairs of a review sheet (CSV, TSV or xlsx), with a person's decisions and edits."""
    records: list[PairRecord] = []
    verdicts: dict[str, set[bool]] = {}
    withdrawn: set[str] = set()
    last_image = None
    rows = read_table(path, required=("id", "question", "answer", "accept", "record"))
    copies = Counter(row["id"] for row in rows)
    originals: list[tuple[PairRecord, dict[str, Any], Row]] = []
    for row in rows:
        with _naming(path, row):
            exported = _exported(row)
            shared = originals[-1][0].image if originals and exported.get("image") == last_image else None
            last_image = exported.get("image")
            fields = {name: value for name, value in exported.items() if name not in _SHEET_FIELDS}
            originals.append((PairRecord.from_dict(fields, Path(path).parent, shared), exported, row))
    require_whole_rows(
        path,
        (
            cell
            for record, exported, row in originals
            if not _is_corrected(row)
            for cell in _cells(record, row, exported)
        ),
    )
    for original, exported, row in originals:
        with _naming(path, row):
            record, image_ok = _edited(original, exported, row), _decision(row, "image_ok")
        if copies[record.id] > 1 and record.question != exported["question"]:
            record = replace(
                record, id=pair_id(record.image, record.question, record.mark)
            )  # a copied row, reworded
        if image_ok is not None:
            verdicts.setdefault(record.image.key, set()).add(image_ok)
        elif record.image.accepted and "image_ok" in row:
            withdrawn.add(record.image.key)
        records.append(record)

    @lru_cache(1)
    def decided(image: ImageRef) -> ImageRef:
        said = verdicts.get(image.key, set())
        if False in said:
            return replace(image, may_identify=True, accepted=False)
        return replace(image, accepted=image.key not in withdrawn and (image.accepted or True in said))

    return [r if decided(r.image) == r.image else replace(r, image=decided(r.image)) for r in records]


@contextmanager
def _naming(path: str | os.PathLike[str], row: Row) -> Iterator[None]:
    try:
        yield
    except DataError as error:
        raise DataError(f"{path}, line {row.line}: {error}") from None


def _exported(row: Row) -> dict[str, Any]:
    if not row["record"]:
        raise DataError("the record cell is empty; to add a question, copy a whole row and reword the copy")
    try:
        exported: dict[str, Any] = json.loads(row["record"])
        same_pair = exported["id"] == row["id"]
        exported["fingerprints"] = {
            name: str(text) for name, text in exported.get("fingerprints", {}).items()
        }
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        raise DataError("the record cell was changed; it must stay as it was exported") from None
    if not same_pair:
        raise DataError("the id and record cells are of different pairs; sort whole rows, and keep the ids")
    return exported


def _edited(record: PairRecord, exported: dict[str, Any], row: Row) -> PairRecord:
    decision = True if _is_corrected(row) else _decision(row, "accept")
    if decision is not None:
        status = Status.ACCEPTED if decision else Status.REJECTED
    elif record.status in _ACCEPT:
        status = Status.CONFIDENT if record.answered_by == "model" else Status.NEEDS_PERSON
    else:
        status = record.status
    before = record.question, record.answer
    edits = {name: _unguard(row[name]) for name in ("question", "answer", *_NOTES) if name in row}
    record = record.reviewed(
        status, category=row.get("category", "").lower(), wrong_options=None, mark=None, **edits
    )

    if "wrong_options" not in row:
        return record
    wrong, offered = (
        _options(_unguard(row["wrong_options"])),
        _options(str(exported.get("wrong_options", ""))),
    )
    if wrong == offered and (not wrong or (record.question, record.answer) != before):
        return record  # `reviewed` has kept those that still hold.
    # A quiz offers just the options that the person saw or wrote.
    return record.reviewed(wrong_options=wrong)


def _is_corrected(row: Row) -> bool:
    return row["accept"].casefold() == CORRECTED


def _cells(record: PairRecord, row: Row, exported: dict[str, Any]) -> Iterator[Cell]:
    """The row's cells that can show a sort of only some columns."""
    picture = re.search(r"-(\w{6})\.jpg$", row.get("picture", ""))
    then = {name: _fingerprint(exported.get(name)) for name in ("question", "answer", "wrong_options")}
    then |= {"file": _fingerprint(_file(exported["image"])), **exported["fingerprints"]}
    now = {name: _fingerprint(_unguard(row[name])) for name in then if name in row}
    if picture:
        # Sheets of format 1 hold no fingerprints, and name a picture by its image's key.
        then.setdefault("picture", _fingerprint(record.image.key[:6]))
        now["picture"] = _fingerprint(picture[1])
    for column in now:
        # One of the model's few answers is often corrected to another, and so are its options.
        common = column in ("answer", "wrong_options") and record.answered_by in ("model", None)
        kind = ("yes/no" if record.form == "yes/no" else record.category) if common else None
        yield Cell(row.line, column, then[column], now[column], kind)


def _fingerprint(text: object) -> str:
    return digest(tidy(str(text)))[:8] if text else ""


def _file(image: dict[str, Any]) -> str:
    return f"{image['path']}" + ("" if image.get("slice") is None else f" (slice {image['slice']})")


def _options(cell: str) -> list[str]:
    return [tidy(option) for option in cell.split("|") if option.strip()]


def _decision(row: Row, column: str) -> bool | None:
    word = row.get(column, "").casefold()
    if word and word not in _YES + _NO:
        raise DataError(f"{column} is {row[column]!r:.40}; write yes or no, or leave it empty")
    return word in _YES if word else None


def _note(record: PairRecord, job: Job) -> str:
    said, notes = record.model_answer, []
    if record.image.key in job.pictures.unreadable:
        notes.append("The image is missing or has changed.")
    elif record.image.key in job.pictures.withheld:
        notes.append("The image may show a name: open the file, then write yes or no under image_ok.")
    elif record.image.may_identify and not record.image.accepted:
        notes.append("The image may show a name: look at it, then write yes or no under image_ok.")
    if record.answered_by == "model" and said:
        notes.append(f"The model is {percent(said.confidence)} sure.")
    elif record.answered_by == "known":
        notes.append("From your table of diagnoses.")
    elif record.answer is None:
        notes.append("Needs your answer.")
    return " ".join(notes)


def _guard(text: str) -> str:
    return f"'{text}" if _CONVERTIBLE.fullmatch(text) else text


def _unguard(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and _CONVERTIBLE.fullmatch(cell) else cell
