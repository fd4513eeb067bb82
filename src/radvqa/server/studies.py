"""Rating studies: the human evaluation of Sarrouti et al. (2020), section 4.2.2."""

import random
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from radvqa.errors import DataError
from radvqa.metrics.agreement import MEASURES
from radvqa.pairs import Box, PairRecord
from radvqa.results import Point
from radvqa.server import rows
from radvqa.server.database import Database, found, insert
from radvqa.server.errors import ConflictError
from radvqa.server.schema import new_secret
from radvqa.server.study_results import Question, Rater, Study

_ITEMS = "items JOIN pairs ON pair = pairs.id JOIN images ON pairs.image = images.id"


@dataclass(frozen=True)
class Item:
    """All that a rater learns of a question: neither its source nor anyone else's ratings."""

    question: str
    category: str
    mark: Point | None
    blackout: tuple[Box, ...]
    ratings: dict[str, int]


@dataclass(frozen=True)
class Sheet:
    study: str
    finished: bool
    items: list[Item]


class Studies:
    def __init__(self, database: Database) -> None:
        self._transaction = database.transaction

    def create(self, name: str, reviews: Sequence[int], size: int, seed: int) -> int:
        """Draw `size` questions from each review, whatever its reviewer made of them, and shuffle them."""
        chance = random.Random(seed)
        with self._transaction() as sql:
            if sql.execute("SELECT 1 FROM studies WHERE name = ?", (name,)).fetchone():
                raise ConflictError("there is a study of that name already")
            drawn = []
            for review in sorted(set(reviews)):
                drawn += chance.sample(_ratable(sql, review, size), size)
            chance.shuffle(drawn)
            study = insert(sql, "INSERT INTO studies VALUES (NULL, ?, ?, ?)", name, seed, new_secret())
            sql.executemany(
                "INSERT INTO items VALUES (?, ?, ?)", [(study, *item) for item in enumerate(drawn)]
            )
        return study

    def summaries(self) -> list[dict[str, Any]]:
        with self._transaction() as sql:
            query = """
                SELECT id, name, key, (SELECT count(*) FROM items WHERE study = studies.id) AS questions,
                    (SELECT count(*) FROM raters WHERE study = studies.id AND finished) AS finished
                FROM studies ORDER BY id DESC"""
            return [dict(row) for row in sql.execute(query)]

    def key(self, study: int) -> str | None:
        """The secret in the raters' link."""
        with self._transaction() as sql:
            row = sql.execute("SELECT key FROM studies WHERE id = ?", (study,)).fetchone()
        return row["key"] if row else None

    def read(self, study: int) -> Study:
        with self._transaction() as sql:
            about = _study(sql, study)
            query = f"""
                SELECT position, reviews.id AS review, name, first_fields, images.fields
                FROM {_ITEMS} JOIN reviews ON pairs.review = reviews.id WHERE study = ? ORDER BY reviews.id"""
            items = sql.execute(query, (study,)).fetchall()
            raters = [
                Rater(rater["id"], rater["name"], bool(rater["finished"]), _ratings(sql, rater["id"]))
                for rater in sql.execute("SELECT * FROM raters WHERE study = ? ORDER BY id", (study,))
            ]
        names = list({item["review"]: item["name"] for item in items}.values())
        questions = {}
        for item in items:
            suffix = f" (review {item['review']})" if names.count(item["name"]) > 1 else ""
            questions[item["position"]] = Question(item["name"] + suffix, _as_written(item))
        return Study(about["name"], about["seed"], questions, raters)

    def sheet(self, study: int, rater: str) -> Sheet:
        whole = self.read(study)
        known = next((one for one in whole.raters if _folded(one.name) == _folded(rater)), None)
        given = known.ratings if known else {}
        records = sorted((position, question.record) for position, question in whole.questions.items())
        items = [
            Item(r.question, r.category, r.mark, r.image.blackout, given.get(position, {}))
            for position, r in records
        ]
        return Sheet(whole.name, bool(known and known.finished), items)

    def image_at(self, study: int, position: int) -> tuple[int, int]:
        """The ids of the review and the image that a question is about."""
        with self._transaction() as sql:
            query = f"SELECT images.review, images.id FROM {_ITEMS} WHERE study = ? AND position = ?"
            review, image = found(sql.execute(query, (study, position)), "question")
        return review, image

    def rate(self, study: int, rater: str, position: int, measure: str, rating: int) -> None:
        if measure not in MEASURES:
            raise DataError(f"measure: one of {', '.join(MEASURES)}")
        with self._transaction() as sql:
            found(
                sql.execute("SELECT 1 FROM items WHERE study = ? AND position = ?", (study, position)),
                "question",
            )
            sql.execute(
                "INSERT OR IGNORE INTO raters VALUES (NULL, ?, ?, ?, 0)", (study, rater, _folded(rater))
            )
            query = "SELECT * FROM raters WHERE study = ? AND folded_name = ?"
            known = sql.execute(query, (study, _folded(rater))).fetchone()
            if known["finished"]:
                raise ConflictError("these ratings have been handed in, and can no longer change")
            sql.execute(
                "INSERT OR REPLACE INTO ratings VALUES (?, ?, ?, ?)", (known["id"], position, measure, rating)
            )

    def finish(self, study: int, rater: str) -> None:
        left = sum(len(item.ratings) < len(MEASURES) for item in self.sheet(study, rater).items)
        if left:
            raise DataError(f"rate every question first; {left} left")
        with self._transaction() as sql:
            sql.execute(
                "UPDATE raters SET finished = 1 WHERE study = ? AND folded_name = ?", (study, _folded(rater))
            )

    def remove_rater(self, study: int, rater: int) -> None:
        with self._transaction() as sql:
            found(sql.execute("SELECT 1 FROM raters WHERE study = ? AND id = ?", (study, rater)), "rater")
            sql.execute("DELETE FROM raters WHERE id = ?", (rater,))

    def delete(self, study: int) -> None:
        with self._transaction() as sql:
            _study(sql, study)
            sql.execute("DELETE FROM studies WHERE id = ?", (study,))


def _ratable(sql: sqlite3.Connection, review: int, needed: int) -> list[int]:
    """The model's own questions, about pictures that are there and may be shared."""
    name = found(sql.execute("SELECT name FROM reviews WHERE id = ?", (review,)), "review")["name"]
    query = """
        SELECT pairs.id, first_fields, images.fields FROM pairs JOIN pictures USING (image)
        JOIN images ON images.id = pairs.image WHERE pairs.review = ? ORDER BY pairs.id"""
    records = {pair["id"]: _as_written(pair) for pair in sql.execute(query, (review,))}
    own = {pair: record.image for pair, record in records.items() if record.question_by == "model"}
    ratable = [pair for pair, image in own.items() if image.accepted or not image.may_identify]
    if len(ratable) < needed:
        left_out = {
            "that a person wrote": len(records) - len(own),
            "about flagged pictures that nobody has cleared": len(own) - len(ratable),
        }
        causes = "".join(f"; {count} {cause} cannot be rated" for cause, count in left_out.items() if count)
        raise DataError(f"{name} has {len(ratable)} questions with pictures, fewer than {needed}{causes}")
    return ratable


def _as_written(pair: sqlite3.Row) -> PairRecord:
    """From a pair's `first_fields` and its image's `fields`."""
    return rows.stored_record(pair["first_fields"], rows.stored_image(pair))


def _study(sql: sqlite3.Connection, study: int) -> sqlite3.Row:
    return found(sql.execute("SELECT * FROM studies WHERE id = ?", (study,)), "study")


def _ratings(sql: sqlite3.Connection, rater: int) -> dict[int, dict[str, int]]:
    given: dict[int, dict[str, int]] = {}
    for position, measure, rating in sql.execute(
        "SELECT position, measure, rating FROM ratings WHERE rater = ?", (rater,)
    ):
        given.setdefault(position, {})[measure] = rating
    return given


def _folded(name: str) -> str:
    """One person must not become two raters, who then agree perfectly, by typing a name differently."""
    return " ".join(name.casefold().split())
