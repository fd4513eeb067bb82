"""Rating studies: the human evaluation of Sarrouti et al. (2020), section 4.2.2."""

import json
import random
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from radvqa.errors import DataError
from radvqa.metrics.agreement import MEASURES, agreement, score
from radvqa.server.database import Database, found, insert
from radvqa.server.errors import ConflictError

_ITEMS = "items JOIN pairs ON pair = pairs.id JOIN images ON pairs.image = images.id"


@dataclass(frozen=True)
class Item:
    """All that a rater learns of a question: neither its source nor anyone else's ratings."""

    question: str
    category: str
    blackout: list[list[float]]
    ratings: dict[str, int]


@dataclass(frozen=True)
class Sheet:
    study: str
    finished: bool
    items: list[Item]


@dataclass(frozen=True)
class SourceResult:
    """One row of the paper's Table 3 (`scores`, `score`) and of its Table 4 (`agreement`)."""

    source: str
    questions: int
    scores: dict[str, float]
    score: float
    agreement: dict[str, float | None]


@dataclass(frozen=True)
class Results:
    """Only `raters`, who have handed in, are counted."""

    study: str
    seed: int
    raters: list[str]
    unfinished: list[str]
    sources: list[SourceResult]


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
                source = found(sql.execute("SELECT name FROM reviews WHERE id = ?", (review,)), "review")[
                    "name"
                ]
                query = "SELECT id FROM pairs JOIN pictures USING (image) WHERE review = ? ORDER BY id"
                pairs = [row["id"] for row in sql.execute(query, (review,))]
                if len(pairs) < size:
                    raise DataError(f"{source} has {len(pairs)} questions with pictures, fewer than {size}")
                drawn += chance.sample(pairs, size)
            chance.shuffle(drawn)
            study = insert(sql, "INSERT INTO studies VALUES (NULL, ?, ?)", name, seed)
            sql.executemany(
                "INSERT INTO items VALUES (?, ?, ?)", [(study, *item) for item in enumerate(drawn)]
            )
        return study

    def summaries(self) -> list[dict[str, Any]]:
        with self._transaction() as sql:
            query = """
                SELECT id, name, (SELECT count(*) FROM items WHERE study = studies.id) AS questions,
                    (SELECT count(*) FROM raters WHERE study = studies.id AND finished) AS finished
                FROM studies ORDER BY id DESC"""
            return [dict(row) for row in sql.execute(query)]

    def sheet(self, study: int, rater: str) -> Sheet:
        with self._transaction() as sql:
            name = _study(sql, study)["name"]
            known = _rater(sql, study, rater)
            given = _ratings(sql, known["id"]) if known else {}
            query = f"""
                SELECT position, first_question, json_extract(pairs.fields, '$.category') AS category,
                    json_extract(images.fields, '$.blackout') AS blackout
                FROM {_ITEMS} WHERE study = ? ORDER BY position"""
            items = [
                Item(question, category, json.loads(blackout), given.get(position, {}))
                for position, question, category, blackout in sql.execute(query, (study,))
            ]
        return Sheet(name, bool(known and known["finished"]), items)

    def picture(self, study: int, position: int) -> bytes:
        with self._transaction() as sql:
            query = f"""
                SELECT png FROM {_ITEMS} JOIN pictures ON pictures.image = images.id
                WHERE study = ? AND position = ?"""
            return bytes(found(sql.execute(query, (study, position)), "question")["png"])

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
            known = _rater(sql, study, rater)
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

    def results(self, study: int) -> Results:
        with self._transaction() as sql:
            about = _study(sql, study)
            raters = sql.execute("SELECT * FROM raters WHERE study = ? ORDER BY id", (study,)).fetchall()
            sheets = [_ratings(sql, rater["id"]) for rater in raters if rater["finished"]]
            query = """
                SELECT review, name, position FROM items JOIN pairs ON pair = pairs.id
                JOIN reviews ON review = reviews.id WHERE study = ? ORDER BY review"""
            positions: dict[tuple[int, str], list[int]] = {}
            for review, name, position in sql.execute(query, (study,)):
                positions.setdefault((review, name), []).append(position)
        names = [name for _, name in positions]
        return Results(
            about["name"],
            about["seed"],
            [rater["name"] for rater in raters if rater["finished"]],
            [rater["name"] for rater in raters if not rater["finished"]],
            [
                _source_result(name if names.count(name) == 1 else f"{name} (review {review})", drawn, sheets)
                for (review, name), drawn in positions.items()
                if sheets
            ],
        )

    def delete(self, study: int) -> None:
        with self._transaction() as sql:
            _study(sql, study)
            sql.execute("DELETE FROM studies WHERE id = ?", (study,))


def _source_result(
    source: str, positions: list[int], sheets: list[dict[int, dict[str, int]]]
) -> SourceResult:
    by_measure = {
        measure: [[sheet[position][measure] for position in positions] for sheet in sheets]
        for measure in MEASURES
    }
    scores = {measure: score(raters) for measure, raters in by_measure.items()}
    agreements = {measure: agreement(raters) for measure, raters in by_measure.items()}
    return SourceResult(source, len(positions), scores, fmean(scores.values()), agreements)


def _study(sql: sqlite3.Connection, study: int) -> sqlite3.Row:
    return found(sql.execute("SELECT * FROM studies WHERE id = ?", (study,)), "study")


def _rater(sql: sqlite3.Connection, study: int, name: str) -> Any:
    return sql.execute(
        "SELECT * FROM raters WHERE study = ? AND folded_name = ?", (study, _folded(name))
    ).fetchone()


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
