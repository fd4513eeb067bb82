"""Reviews: pairs about pictures, and each decision about them."""

import json
import sqlite3
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from radvqa.errors import DataError
from radvqa.exports.selection import merge_decisions
from radvqa.images import Turn
from radvqa.pairs import Box, ImageRef, PairRecord, Status
from radvqa.server import rows
from radvqa.server.carrying import carry_over
from radvqa.server.database import Database, found, insert
from radvqa.server.errors import ConflictError
from radvqa.server.rows import Fields, Row

MAX_PAIRS = 20_000


@dataclass(frozen=True)
class Review:
    """`image_of` maps a pair's id to its image's. `missing` are the images whose files are yet to come.

    `carried` counts the decisions that came from earlier reviews of the same pictures.
    """

    name: str
    pairs: list[Row]
    images: dict[int, Row]
    image_of: dict[int, int]
    missing: list[int]
    carried: int

    def line(self, pair: Row) -> Fields:
        return {**pair.fields, "image": self.images[self.image_of[pair.id]].fields}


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

    def add_image(self, review: int, lines: Sequence[Fields]) -> int:
        """Add the pairs of one image, unless it is there already. Returns how many were added."""
        with self._transaction() as sql:
            _review(sql, review)
            key = rows.image_of(lines[0]["image"]).key
            if sql.execute("SELECT 1 FROM images WHERE review = ? AND key = ?", (review, key)).fetchone():
                return 0
            _add_lines(sql, review, lines)
        return len(lines)

    def summaries(self) -> list[Fields]:
        pairs: Counter[int] = Counter()
        decided: Counter[int] = Counter()
        with self._transaction() as sql:
            for review, fields in sql.execute("SELECT review, fields FROM pairs"):
                pairs[review] += 1
                decided[review] += json.loads(fields)["status"] in (Status.ACCEPTED, Status.REJECTED)
            return [
                {"id": review, "name": name, "pairs": pairs[review], "decided": decided[review]}
                for review, name in sql.execute("SELECT id, name FROM reviews ORDER BY id DESC")
            ]

    def read(self, review: int) -> Review:
        with self._transaction() as sql:
            about = _review(sql, review)
            pairs = sql.execute("SELECT * FROM pairs WHERE review = ? ORDER BY id", (review,)).fetchall()
            query = "SELECT *, id IN (SELECT image FROM pictures) AS present FROM images WHERE review = ?"
            images = sql.execute(query, (review,)).fetchall()
        return Review(
            about["name"],
            [rows.row_of(pair) for pair in pairs],
            {image["id"]: rows.row_of(image) for image in images},
            {pair["id"]: pair["image"] for pair in pairs},
            [image["id"] for image in images if not image["present"]],
            about["carried"],
        )

    def pair(self, review: int, pair: int) -> tuple[Row, int]:
        """With its image's id."""
        with self._transaction() as sql:
            stored = rows.select(sql, "pairs", review, pair)
        return rows.row_of(stored), stored["image"]

    def decide(self, review: int, pair: int, revision: int, edit: Callable[[PairRecord], PairRecord]) -> Row:
        with self._transaction() as sql:
            stored = rows.unchanged(sql, "pairs", review, pair, revision)
            image = rows.stored_image(rows.select(sql, "images", review, stored["image"]))
            record = edit(rows.stored_record(stored["fields"], image))
            return rows.change(sql, "pairs", stored, rows.pair_fields(record))

    def add_pair(self, review: int, image: int, write: Callable[[ImageRef], PairRecord]) -> Row:
        with self._transaction() as sql:
            _require_room(sql, review, 1)
            stored = rows.select(sql, "images", review, image)
            record = write(rows.stored_image(stored))
            for (fields,) in sql.execute("SELECT fields FROM pairs WHERE image = ?", (image,)).fetchall():
                other = rows.stored_record(fields, record.image)
                if (other.question, other.mark) == (record.question, record.mark):
                    raise DataError("this picture has that question already")
                if other.id == record.id:  # a rewritten pair keeps the id of its first question
                    record = replace(record, id=f"{record.id}a")
            return rows.add_pair(sql, stored, record)

    def decide_image(
        self,
        review: int,
        image: int,
        revision: int,
        accepted: bool,
        blackout: Sequence[Box],
        text_boxes: Sequence[Box] | None,
    ) -> Row:
        """None leaves the `text_boxes` as they are."""
        with self._transaction() as sql:
            stored = rows.unchanged(sql, "images", review, image, revision)
            fields = rows.row_of(stored).fields | {"accepted": accepted, "blackout": list(blackout)}
            if text_boxes is not None:
                fields["text_boxes"] = list(text_boxes)
            rows.image_of(fields)  # refuses a box outside the picture
            return rows.change(sql, "images", stored, fields)

    def undo(self, review: int, change: int) -> Row | None:
        """Take back the change that made this revision, unless another followed. None if it added a pair."""
        with self._transaction() as sql:
            return rows.undo(sql, review, change)

    def delete(self, review: int) -> None:
        with self._transaction() as sql:
            _review(sql, review)
            if sql.execute(
                "SELECT 1 FROM items JOIN pairs ON pair = id WHERE review = ?", (review,)
            ).fetchone():
                raise ConflictError("a rating study draws on this review; delete the study first")
            sql.execute("DELETE FROM reviews WHERE id = ?", (review,))


def _add_lines(sql: sqlite3.Connection, review: int, lines: Sequence[Fields]) -> None:
    _require_room(sql, review, len(lines))
    records = [rows.record_of(line) for line in lines]
    merged = merge_decisions(record.image for record in records)
    images: dict[str, int] = {}
    for line, record in zip(lines, records, strict=True):
        key = record.image.key
        if key not in images:
            fields = json.dumps(rows.image_fields(merged[key], line["image"]))
            add = "INSERT INTO images VALUES (NULL, ?, ?, ?, ?, 0)"
            images[key] = insert(sql, add, review, key, record.image.sha256, fields)
        rows.insert_pair(sql, review, images[key], record)
    for key, image in images.items():
        carry_over(sql, image, key, Turn())


def _require_room(sql: sqlite3.Connection, review: int, pairs: int) -> None:
    if (
        sql.execute("SELECT count(*) FROM pairs WHERE review = ?", (review,)).fetchone()[0] + pairs
        > MAX_PAIRS
    ):
        raise DataError(f"a review holds {MAX_PAIRS:,} pairs at most; split the work")


def _review(sql: sqlite3.Connection, review: int) -> sqlite3.Row:
    return found(sql.execute("SELECT * FROM reviews WHERE id = ?", (review,)), "review")
