"""Reviews: pairs, their pictures, and each decision about them."""

import json
import sqlite3
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from radvqa.errors import DataError
from radvqa.exports.selection import merge_decisions
from radvqa.pairs import Box, ImageRef, PairRecord, Status
from radvqa.server.database import Database, found, insert
from radvqa.server.errors import ConflictError

MAX_PAIRS = 20_000

Fields = dict[str, Any]  # of one line of a pairs file, or of its image
_Table = Literal["pairs", "images"]


@dataclass(frozen=True)
class Row:
    """A pair or an image. A change quotes `revision`, so that it cannot overwrite one that it never saw."""

    id: int
    revision: int
    fields: Fields


@dataclass(frozen=True)
class Review:
    """`image_of` maps a pair's id to its image's. `missing` are the images whose files are yet to come."""

    name: str
    pairs: list[Row]
    images: dict[int, Row]
    image_of: dict[int, int]
    missing: list[int]

    def line(self, pair: Row) -> Fields:
        return {**pair.fields, "image": self.images[self.image_of[pair.id]].fields}


def record_of(line: Any, folder: Path | None = None) -> PairRecord:
    """Check a line of a pairs file, without the look at the disk that its absolute path would prompt."""
    if isinstance(line, dict) and isinstance(line.get("image"), dict):
        line = {**line, "image": _without(line["image"], "absolute")}
    return PairRecord.from_dict(line, folder)


class Reviews:
    def __init__(self, database: Database) -> None:
        self._transaction = database.transaction

    def create(self, name: str, lines: Sequence[Fields] = (), source_hash: str | None = None) -> int:
        """A pairs file with a known `source_hash` resumes its review."""
        with self._transaction() as sql:
            if known := sql.execute(
                "SELECT id FROM reviews WHERE source_hash = ?", (source_hash,)
            ).fetchone():
                return int(known["id"])
            review = insert(sql, "INSERT INTO reviews (name, source_hash) VALUES (?, ?)", name, source_hash)
            _add_lines(sql, review, lines)
        return review

    def add_image(self, review: int, lines: Sequence[Fields], png: bytes) -> int:
        """Add the pairs of one image, unless it is there already. Returns how many were added."""
        with self._transaction() as sql:
            _name(sql, review)
            key = image_of(lines[0]["image"]).key
            if sql.execute("SELECT 1 FROM images WHERE review = ? AND key = ?", (review, key)).fetchone():
                return 0
            (image,) = _add_lines(sql, review, lines)
            sql.execute("INSERT INTO pictures VALUES (?, ?)", (image, png))
        return len(lines)

    def waiting_for(self, review: int, sha256: str) -> list[Row]:
        """The images that come from the file with this hash and have no picture yet."""
        with self._transaction() as sql:
            query = """
                SELECT * FROM images
                WHERE review = ? AND sha256 = ? AND id NOT IN (SELECT image FROM pictures)"""
            return [_row(image) for image in sql.execute(query, (review, sha256))]

    def set_picture(self, image: int, png: bytes, may_identify: bool) -> None:
        with self._transaction() as sql:
            sql.execute("INSERT OR IGNORE INTO pictures VALUES (?, ?)", (image, png))
            if may_identify:
                flag = (
                    "UPDATE images SET fields = json_set(fields, '$.may_identify', json('true')) WHERE id = ?"
                )
                sql.execute(flag, (image,))

    def summaries(self) -> list[Fields]:
        with self._transaction() as sql:
            query = """
                SELECT reviews.id, name, count(pairs.id) AS pairs,
                    count(*) FILTER (WHERE json_extract(fields, '$.status') IN (?, ?)) AS decided
                FROM reviews LEFT JOIN pairs ON review = reviews.id
                GROUP BY reviews.id ORDER BY reviews.id DESC"""
            return [dict(row) for row in sql.execute(query, (Status.ACCEPTED, Status.REJECTED))]

    def read(self, review: int) -> Review:
        with self._transaction() as sql:
            name = _name(sql, review)
            pairs = sql.execute("SELECT * FROM pairs WHERE review = ? ORDER BY id", (review,)).fetchall()
            query = "SELECT *, id IN (SELECT image FROM pictures) AS present FROM images WHERE review = ?"
            images = sql.execute(query, (review,)).fetchall()
        return Review(
            name,
            [_row(pair) for pair in pairs],
            {image["id"]: _row(image) for image in images},
            {pair["id"]: pair["image"] for pair in pairs},
            [image["id"] for image in images if not image["present"]],
        )

    def picture(self, review: int, image: int) -> bytes:
        with self._transaction() as sql:
            query = "SELECT png FROM pictures JOIN images ON image = id WHERE review = ? AND id = ?"
            return bytes(found(sql.execute(query, (review, image)), "picture")["png"])

    def decide(
        self, review: int, pair: int, revision: int, status: Status, question: str | None, answer: str | None
    ) -> Row:
        def edit(sql: sqlite3.Connection, row: sqlite3.Row) -> Fields:
            image = sql.execute("SELECT fields FROM images WHERE id = ?", (row["image"],)).fetchone()
            record = record_of({**json.loads(row["fields"]), "image": json.loads(image["fields"])})
            return _without(record.reviewed(status, question=question, answer=answer).to_dict(), "image")

        return self._change("pairs", review, pair, revision, edit)

    def decide_image(
        self, review: int, image: int, revision: int, accepted: bool, blackout: Sequence[Box]
    ) -> Row:
        def edit(_: sqlite3.Connection, row: sqlite3.Row) -> Fields:
            fields = {**json.loads(row["fields"]), "accepted": accepted, "blackout": list(blackout)}
            image_of(fields)  # refuses a box outside the picture
            return fields

        return self._change("images", review, image, revision, edit)

    def undo(self, review: int, change: int) -> Row:
        """Take back the change that gave a pair or an image this revision, unless another has followed."""
        with self._transaction() as sql:
            old = found(
                sql.execute("SELECT * FROM changes WHERE review = ? AND id = ?", (review, change)), "change"
            )
            _current(sql, old["target_table"], review, old["target"], change)
            return _write(
                sql,
                old["target_table"],
                Row(old["target"], old["old_revision"], json.loads(old["old_fields"])),
            )

    def delete(self, review: int) -> None:
        with self._transaction() as sql:
            _name(sql, review)
            if sql.execute(
                "SELECT 1 FROM items JOIN pairs ON pair = id WHERE review = ?", (review,)
            ).fetchone():
                raise ConflictError("a rating study draws on this review; delete the study first")
            sql.execute("DELETE FROM reviews WHERE id = ?", (review,))

    def _change(
        self,
        table: _Table,
        review: int,
        target: int,
        revision: int,
        edit: Callable[[sqlite3.Connection, sqlite3.Row], Fields],
    ) -> Row:
        with self._transaction() as sql:
            row = _current(sql, table, review, target, revision)
            log = "INSERT INTO changes VALUES (NULL, ?, ?, ?, ?, ?)"
            change = insert(sql, log, review, table, target, row["fields"], revision)
            return _write(sql, table, Row(target, change, edit(sql, row)))


def image_of(fields: Fields) -> ImageRef:
    return ImageRef.from_dict(_without(fields, "absolute"))


def _add_lines(sql: sqlite3.Connection, review: int, lines: Sequence[Fields]) -> list[int]:
    """Returns the ids of their images."""
    held = sql.execute("SELECT count(*) FROM pairs WHERE review = ?", (review,)).fetchone()[0]
    if held + len(lines) > MAX_PAIRS:
        raise DataError(f"a review holds {MAX_PAIRS:,} pairs at most; split the work")
    records = [record_of(line) for line in lines]
    merged = merge_decisions(record.image for record in records)
    images: dict[str, int] = {}
    for line, record in zip(lines, records, strict=True):
        key = record.image.key
        if key not in images:
            paths = {name: line["image"][name] for name in ("path", "absolute") if name in line["image"]}
            fields = json.dumps(_without(merged[key].to_dict(), "absolute") | paths)
            add = "INSERT INTO images VALUES (NULL, ?, ?, ?, ?, 0)"
            images[key] = insert(sql, add, review, key, record.image.sha256, fields)
        fields = json.dumps(_without(record.to_dict(), "image"))
        add = "INSERT INTO pairs VALUES (NULL, ?, ?, ?, ?, 0)"
        insert(sql, add, review, images[key], record.question, fields)
    return list(images.values())


def _current(sql: sqlite3.Connection, table: _Table, review: int, target: int, revision: int) -> sqlite3.Row:
    row = found(
        sql.execute(f"SELECT * FROM {table} WHERE review = ? AND id = ?", (review, target)), table[:-1]
    )
    if row["revision"] != revision:
        raise ConflictError(f"someone else has changed this {table[:-1]} in the meantime")
    return row


def _write(sql: sqlite3.Connection, table: _Table, row: Row) -> Row:
    sql.execute(
        f"UPDATE {table} SET fields = ?, revision = ? WHERE id = ?",
        (json.dumps(row.fields), row.revision, row.id),
    )
    return row


def _name(sql: sqlite3.Connection, review: int) -> str:
    return str(found(sql.execute("SELECT name FROM reviews WHERE id = ?", (review,)), "review")["name"])


def _row(row: sqlite3.Row) -> Row:
    return Row(row["id"], row["revision"], json.loads(row["fields"]))


def _without(fields: Fields, name: str) -> Fields:
    return {key: value for key, value in fields.items() if key != name}
