"""A review's pairs and images as rows of the database, and the log of changes that lets one be undone."""

import json
import sqlite3
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from radvqa.pairs import ImageRef, PairRecord
from radvqa.server.database import found, insert
from radvqa.server.errors import ConflictError

Fields = dict[str, Any]  # of one line of a pairs file, or of its image
Table = Literal["pairs", "images"]


@dataclass(frozen=True)
class Row:
    """A pair or an image. A change quotes `revision`, so that it cannot overwrite one that it never saw."""

    id: int
    revision: int
    fields: Fields


def row_of(stored: sqlite3.Row) -> Row:
    return Row(stored["id"], stored["revision"], json.loads(stored["fields"]))


def record_of(line: Any, folder: Path | None = None) -> PairRecord:
    """Check a line of a pairs file, without the look at the disk that its absolute path would prompt."""
    if isinstance(line, dict) and isinstance(line.get("image"), dict):
        line = {**line, "image": _without(line["image"], "absolute")}
    return PairRecord.from_dict(line, folder)


def image_of(fields: Fields) -> ImageRef:
    return ImageRef.from_dict(_without(fields, "absolute"))


def stored_image(stored: sqlite3.Row) -> ImageRef:
    return image_of(json.loads(stored["fields"]))


def stored_record(fields: str, image: ImageRef) -> PairRecord:
    return PairRecord.from_dict(json.loads(fields), image=image)


def pair_fields(record: PairRecord) -> Fields:
    return _without(record.to_dict(), "image")


def image_fields(image: ImageRef, given: Fields) -> Fields:
    """The paths stay as they were `given`, since they are seen from a pairs file and not from the server."""
    paths = {name: given[name] for name in ("path", "absolute") if name in given}
    return _without(image.to_dict(), "absolute") | paths


def select(sql: sqlite3.Connection, table: Table, review: int, target: int) -> sqlite3.Row:
    return found(
        sql.execute(f"SELECT * FROM {table} WHERE review = ? AND id = ?", (review, target)), table[:-1]
    )


def unchanged(sql: sqlite3.Connection, table: Table, review: int, target: int, revision: int) -> sqlite3.Row:
    stored = select(sql, table, review, target)
    if stored["revision"] != revision:
        raise ConflictError(f"someone else has changed this {table[:-1]} in the meantime")
    return stored


def insert_pair(sql: sqlite3.Connection, review: int, image: int, record: PairRecord) -> int:
    fields = json.dumps(pair_fields(record))
    return insert(sql, "INSERT INTO pairs VALUES (NULL, ?, ?, ?, ?, 0)", review, image, fields, fields)


def add_pair(sql: sqlite3.Connection, image: sqlite3.Row, record: PairRecord) -> Row:
    """Add a person's pair as a change, so that it can be undone."""
    pair = insert_pair(sql, image["review"], image["id"], record)
    revision = _log(sql, image["review"], "pairs", pair, "null", 0)
    return _write(sql, "pairs", Row(pair, revision, pair_fields(record)))


def change(sql: sqlite3.Connection, table: Table, stored: sqlite3.Row, fields: Fields) -> Row:
    revision = _log(sql, stored["review"], table, stored["id"], stored["fields"], stored["revision"])
    return _write(sql, table, Row(stored["id"], revision, fields))


def undo(sql: sqlite3.Connection, review: int, revision: int) -> Row | None:
    old = found(
        sql.execute("SELECT * FROM changes WHERE review = ? AND id = ?", (review, revision)), "change"
    )
    unchanged(sql, old["target_table"], review, old["target"], revision)
    if (fields := json.loads(old["old_fields"])) is None:
        sql.execute("DELETE FROM pairs WHERE id = ?", (old["target"],))
        return None
    return _write(sql, old["target_table"], Row(old["target"], old["old_revision"], fields))


def amend_image(sql: sqlite3.Connection, stored: sqlite3.Row, **facts: object) -> Row:
    """Note what was found out about an image. That is nobody's decision, so its revision stays."""
    row = row_of(stored)
    return _write(sql, "images", Row(row.id, row.revision, row.fields | facts))


def _log(sql: sqlite3.Connection, *values: object) -> int:
    return insert(sql, "INSERT INTO changes VALUES (NULL, ?, ?, ?, ?, ?)", *values)


def _write(sql: sqlite3.Connection, table: Table, row: Row) -> Row:
    update = f"UPDATE {table} SET fields = ?, revision = ? WHERE id = ?"
    sql.execute(update, (json.dumps(row.fields), row.revision, row.id))
    return row


def _without(fields: Fields, name: str) -> Fields:
    return {key: value for key, value in fields.items() if key != name}
