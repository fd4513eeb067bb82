"""A review's stored pictures, and the text that is found in them."""

import io
import sqlite3
from dataclasses import replace

from PIL import Image

from radvqa.images import Scan
from radvqa.images.encoding import encode_png
from radvqa.redaction import black_out, find_text
from radvqa.server import rows
from radvqa.server.carrying import carry_over
from radvqa.server.database import Database, found
from radvqa.server.errors import ConflictError
from radvqa.server.rows import Row


class Pictures:
    """They are stored with nothing painted in, which is what lets a reviewer take a box away."""

    def __init__(self, database: Database, keep_text: bool = False) -> None:
        self._transaction = database.transaction
        self.keep_text = keep_text

    def waiting_for(self, review: int, sha256: str) -> list[Row]:
        """The images that come from the file with this hash and have no picture yet."""
        with self._transaction() as sql:
            query = """
                SELECT * FROM images
                WHERE review = ? AND sha256 = ? AND id NOT IN (SELECT image FROM pictures)"""
            return [rows.row_of(image) for image in sql.execute(query, (review, sha256))]

    def store(self, review: int, image: int, scan: Scan) -> None:
        png, turn = encode_png(scan.picture), scan.view.turn
        # Turning can mirror text, and only the scan knows how. Other pictures can wait until they are shown.
        text_boxes = find_text(scan) if turn else None
        with self._transaction() as sql:
            reference = rows.stored_image(rows.select(sql, "images", review, image))
            if not sql.execute("INSERT OR IGNORE INTO pictures VALUES (?, ?)", (image, png)).rowcount:
                return
            if turn:
                carry_over(sql, image, replace(reference, layout=1).key, turn)
            if scan.may_identify:
                rows.amend_image(sql, rows.select(sql, "images", review, image), may_identify=True)
            _note_text(sql, review, image, text_boxes)

    def png(self, review: int, image: int) -> bytes:
        with self._transaction() as sql:
            query = "SELECT png FROM pictures JOIN images ON image = id WHERE review = ? AND id = ?"
            return bytes(found(sql.execute(query, (review, image)), "picture")["png"])

    def picture(self, review: int, image: int) -> Image.Image:
        return Image.open(io.BytesIO(self.png(review, image)))

    def searched(self, review: int, image: int) -> Row:
        """The image, with its `text_boxes`. They are looked for once."""
        with self._transaction() as sql:
            row = rows.row_of(rows.select(sql, "images", review, image))
        if self.keep_text or row.fields.get("text_boxes") is not None:
            return row
        text_boxes = find_text(self.picture(review, image))  # too slow to hold the database for
        with self._transaction() as sql:
            return _note_text(sql, review, image, text_boxes)

    def for_raters(self, review: int, image: int) -> bytes:
        """A PNG, blacked out as in an export."""
        reference = rows.image_of(self.searched(review, image).fields)
        if reference.may_identify and not reference.accepted:
            raise ConflictError(
                "this picture may show a name; whoever runs the study must clear it in its review"
            )
        text_boxes = () if self.keep_text else reference.text_boxes or ()
        return encode_png(black_out(self.picture(review, image), reference.blackout + text_boxes))


def _note_text(sql: sqlite3.Connection, review: int, image: int, text_boxes: object) -> Row:
    stored = rows.select(sql, "images", review, image)
    if rows.stored_image(stored).text_boxes is None:
        return rows.amend_image(sql, stored, text_boxes=text_boxes)
    return rows.row_of(stored)
