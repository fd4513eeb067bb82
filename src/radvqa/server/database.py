"""The SQLite file that holds reviews and ratings."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from platformdirs import user_data_path

from radvqa.errors import DataError
from radvqa.server.errors import NotFoundError

SCHEMA_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"rvqa")

# `fields` are JSON, as in a pairs file. `revision` is the id of the change that made them, or 0.
_SCHEMA = """
CREATE TABLE reviews (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, source_hash TEXT UNIQUE);
CREATE TABLE images (
    id INTEGER PRIMARY KEY AUTOINCREMENT, review INTEGER NOT NULL REFERENCES reviews ON DELETE CASCADE,
    key TEXT NOT NULL, sha256 TEXT NOT NULL, fields TEXT NOT NULL, revision INTEGER NOT NULL DEFAULT 0,
    UNIQUE (review, sha256, key));
CREATE TABLE pictures (image INTEGER PRIMARY KEY REFERENCES images ON DELETE CASCADE, png BLOB NOT NULL);
CREATE TABLE pairs (
    id INTEGER PRIMARY KEY AUTOINCREMENT, review INTEGER NOT NULL REFERENCES reviews ON DELETE CASCADE,
    image INTEGER NOT NULL REFERENCES images ON DELETE CASCADE, first_question TEXT NOT NULL,
    fields TEXT NOT NULL, revision INTEGER NOT NULL DEFAULT 0);
CREATE INDEX pairs_by_review ON pairs (review);
CREATE INDEX pairs_by_image ON pairs (image);
CREATE TABLE changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT, review INTEGER NOT NULL REFERENCES reviews ON DELETE CASCADE,
    target_table TEXT NOT NULL, target INTEGER NOT NULL, old_fields TEXT NOT NULL,
    old_revision INTEGER NOT NULL);
CREATE TABLE studies (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE, seed INTEGER NOT NULL);
CREATE TABLE items (
    study INTEGER NOT NULL REFERENCES studies ON DELETE CASCADE, position INTEGER NOT NULL,
    pair INTEGER NOT NULL REFERENCES pairs, PRIMARY KEY (study, position));
CREATE INDEX items_by_pair ON items (pair);
CREATE TABLE raters (
    id INTEGER PRIMARY KEY AUTOINCREMENT, study INTEGER NOT NULL REFERENCES studies ON DELETE CASCADE,
    name TEXT NOT NULL, folded_name TEXT NOT NULL, finished INTEGER NOT NULL DEFAULT 0,
    UNIQUE (study, folded_name));
CREATE TABLE ratings (
    rater INTEGER NOT NULL REFERENCES raters ON DELETE CASCADE, position INTEGER NOT NULL,
    measure TEXT NOT NULL, rating INTEGER NOT NULL CHECK (rating BETWEEN 1 AND 3),
    PRIMARY KEY (rater, position, measure))
"""


def default_path() -> Path:
    return user_data_path("radvqa", appauthor=False) / "reviews.sqlite"


class Database:
    """Any number of threads and processes may share the file: each transaction has its own connection."""

    def __init__(self, path: Path) -> None:
        self.path = path
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(mode=0o600)  # it will hold pictures of patients
        with self.transaction() as sql:
            self._create_or_check(sql)

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """All or nothing, and on the disk by the time that the block ends."""
        try:
            with closing(sqlite3.connect(self.path, timeout=30, isolation_level=None)) as sql:
                sql.row_factory = sqlite3.Row
                sql.executescript(
                    "PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON;"
                )
                sql.execute("BEGIN IMMEDIATE")
                yield sql
                sql.commit()
        except sqlite3.DatabaseError as error:
            raise DataError(f"{self.path}: {error}") from None

    def _create_or_check(self, sql: sqlite3.Connection) -> None:
        if sql.execute("SELECT 1 FROM sqlite_master").fetchone() is None:
            for statement in _SCHEMA.split(";"):
                sql.execute(statement)
            sql.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
            sql.execute(f"PRAGMA user_version = {SCHEMA_VERSION}")
        if sql.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
            raise DataError(f"{self.path}: a database of some other program")
        version = sql.execute("PRAGMA user_version").fetchone()[0]
        if version > SCHEMA_VERSION:
            raise DataError(f"{self.path}: made by a newer radvqa (schema {version}); upgrade")


def insert(sql: sqlite3.Connection, statement: str, *values: object) -> int:
    """Returns the new row's id."""
    return sql.execute(statement, values).lastrowid or 0


def found(cursor: sqlite3.Cursor, what: str) -> sqlite3.Row:
    row: sqlite3.Row | None = cursor.fetchone()
    if row is None:
        raise NotFoundError(f"no such {what}")
    return row
