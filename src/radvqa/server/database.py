"""The SQLite file that holds reviews and ratings."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from platformdirs import user_data_path

from radvqa.errors import DataError
from radvqa.server import schema
from radvqa.server.errors import NotFoundError

_APPLICATION_ID = int.from_bytes(b"rvqa")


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
            self._create_or_upgrade(sql)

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

    def _create_or_upgrade(self, sql: sqlite3.Connection) -> None:
        version = sql.execute("PRAGMA user_version").fetchone()[0]
        if sql.execute("SELECT 1 FROM sqlite_master").fetchone() is None:
            schema.create(sql)
            sql.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
        elif sql.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
            raise DataError(f"{self.path}: a database of some other program")
        elif version > schema.VERSION:
            raise DataError(f"{self.path}: made by a newer radvqa (schema {version}); upgrade")
        elif version == 1:
            schema.upgrade_from_1(sql)
        if version != schema.VERSION:
            sql.execute(f"PRAGMA user_version = {schema.VERSION}")


def insert(sql: sqlite3.Connection, statement: str, *values: object) -> int:
    """Returns the new row's id."""
    return sql.execute(statement, values).lastrowid or 0


def found(cursor: sqlite3.Cursor, what: str) -> sqlite3.Row:
    row: sqlite3.Row | None = cursor.fetchone()
    if row is None:
        raise NotFoundError(f"no such {what}")
    return row
