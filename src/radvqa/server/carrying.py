"""Bring what people decided in earlier reviews into a new one, by picture and by pair.

The latest decision counts, unless the new pairs file holds a person's decision or a changed diagnosis.
"""

import sqlite3
from dataclasses import dataclass, replace
from typing import Self

from radvqa.images import Turn
from radvqa.pairs import ImageRef, PairRecord, Status, pair_id
from radvqa.server import rows


@dataclass(frozen=True)
class _Decision:
    """A pair as it entered its review, and as it stands."""

    first: PairRecord
    now: PairRecord

    @classmethod
    def of(cls, stored: sqlite3.Row, image: ImageRef, turn: Turn) -> Self:
        records = (rows.stored_record(stored[name], image) for name in ("first_fields", "fields"))
        return cls(*(replace(record, mark=record.mark and turn.point(record.mark)) for record in records))

    def is_about(self, record: PairRecord) -> bool:
        asks_the_same = (self.first.question, self.first.mark) == (record.question, record.mark)
        return asks_the_same or self.first.id == record.id

    def applied_to(self, record: PairRecord) -> PairRecord:
        first, now = self.first, self.now
        if _judged(record) or (record.answered_by == "known" and record.answer != first.answer):
            return record
        stands_by_answer = now.status is Status.ACCEPTED or now.answered_by == "person"
        set_options = now.form == "open" and (now.options or first.options)
        return record.reviewed(
            now.status if now.status in (Status.ACCEPTED, Status.REJECTED) else None,
            question=now.question,
            answer=now.answer if stands_by_answer else None,
            wrong_options=[option for option in now.options if option != now.answer] if set_options else None,
            mark=now.mark or (),
            history=None if now.history == first.history else now.history or "",
            explanation=None if now.explanation == first.explanation else now.explanation or "",
        )


def carry_over(sql: sqlite3.Connection, image: int, key: str, turn: Turn) -> None:
    """Give `image` the decisions about the pictures with `key`. `turn` leads from those to this one."""
    stored = sql.execute("SELECT * FROM images WHERE id = ?", (image,)).fetchone()
    query = "SELECT * FROM images WHERE key = ? AND review != ? ORDER BY revision DESC, id DESC"
    if earlier := sql.execute(query, (key, stored["review"])).fetchall():
        carried = _carry_boxes(sql, stored, earlier, turn) + _carry_pairs(sql, stored, key, turn)
        sql.execute("UPDATE reviews SET carried = carried + ? WHERE id = ?", (carried, stored["review"]))


def _carry_boxes(sql: sqlite3.Connection, stored: sqlite3.Row, earlier: list[sqlite3.Row], turn: Turn) -> int:
    images = ((row["revision"], rows.stored_image(row)) for row in earlier)
    old = next((image for changed, image in images if changed or image.blackout or image.accepted), None)
    if old is None or stored["revision"]:
        return 0
    new = rows.stored_image(stored)
    text_boxes = new.text_boxes
    if old.text_boxes is not None and text_boxes is None:
        text_boxes = tuple(map(turn.box, old.text_boxes))
    carried = replace(
        new,
        may_identify=new.may_identify or old.may_identify,
        accepted=new.accepted or old.accepted,
        blackout=tuple(dict.fromkeys((*new.blackout, *map(turn.box, old.blackout)))),
        text_boxes=text_boxes,
    )
    if carried == new:
        return 0
    rows.change(sql, "images", stored, rows.image_fields(carried, rows.row_of(stored).fields))
    return 1


def _carry_pairs(sql: sqlite3.Connection, stored: sqlite3.Row, key: str, turn: Turn) -> int:
    image = rows.stored_image(stored)
    query = """
        SELECT pairs.* FROM pairs JOIN images ON image = images.id WHERE key = ? AND images.review != ?
        ORDER BY pairs.revision DESC, pairs.id DESC"""
    earlier = sql.execute(query, (key, stored["review"])).fetchall()
    every = ((row["revision"], _Decision.of(row, image, turn)) for row in earlier)
    decisions = [decision for changed, decision in every if changed or _judged(decision.now)]
    carried, present = 0, []
    for pair in sql.execute("SELECT * FROM pairs WHERE image = ?", (stored["id"],)).fetchall():
        record = rows.stored_record(pair["first_fields"], image)
        present.append(record)
        latest = next((decision for decision in decisions if decision.is_about(record)), None)
        if latest and not pair["revision"] and (decided := latest.applied_to(record)) != record:
            rows.change(sql, "pairs", pair, rows.pair_fields(decided))
            carried += 1
    # No model will write a person's question again, so it comes along by itself.
    for decision in decisions:
        now = decision.now
        if any(decision.is_about(other) or _Decision(now, now).is_about(other) for other in present):
            continue
        present += [decision.first, now]
        if now.question_by == "person" and now.status is not Status.REJECTED:
            rows.add_pair(sql, stored, replace(now, id=pair_id(image, now.question, now.mark)))
            carried += 1
    return carried


def _judged(record: PairRecord) -> bool:
    if record.status is Status.ACCEPTED:
        return record.answered_by != "known"  # a table's diagnosis arrives accepted
    return record.status is Status.REJECTED or "person" in (record.answered_by, record.question_by)
