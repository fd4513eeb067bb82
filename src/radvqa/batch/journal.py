"""The journal: an SQLite file beside the output that holds the listing and every finished row.

A file belongs to a *unit*: itself, or its series. A unit's rows are written in one transaction and are
dropped whenever its files change, so a unit is finished exactly when it has rows.

The SQL is that of SQLite 3.24, since Python uses the system's library, and RHEL 8 has 3.26.
"""

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from radvqa.batch.job import Cells, Unit
from radvqa.batch.listing import ListedFile
from radvqa.batch.survey import POSITION_DECIMALS, Place
from radvqa.errors import DataError

FORMAT_VERSION = 2
_APPLICATION_ID = int.from_bytes(b"rvqa")
_PAGE = 1000

# Paths are blobs, since a file's name need not be valid text.
_SCHEMA = f"""
BEGIN;
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE IF NOT EXISTS notes (name TEXT PRIMARY KEY, value TEXT);
DROP TABLE IF EXISTS files;
DROP TABLE IF EXISTS rows;
CREATE TABLE files (
    path BLOB PRIMARY KEY, shown BLOB, stamp TEXT, listing INT,
    surveyed INT DEFAULT 0, series BLOB, unit BLOB, position REAL, instance REAL,
    series_key TEXT, may_identify INT DEFAULT 0, repeats INT DEFAULT 1
) WITHOUT ROWID;
CREATE TABLE rows (path BLOB UNIQUE, unit BLOB, value TEXT, error TEXT);
CREATE INDEX files_by_unit ON files (unit);
CREATE INDEX rows_by_unit ON rows (unit);
CREATE TRIGGER file_gone AFTER DELETE ON files BEGIN DELETE FROM rows WHERE unit = old.unit; END;
CREATE TRIGGER file_moved AFTER UPDATE OF unit ON files
    BEGIN DELETE FROM rows WHERE unit IN (old.unit, new.unit); END;
CREATE TRIGGER file_changed AFTER UPDATE OF stamp ON files WHEN old.stamp != new.stamp
    BEGIN UPDATE files SET surveyed = 0, unit = NULL WHERE path = new.path; END;
COMMIT;
"""
_LIST = """
INSERT INTO files (path, shown, stamp, listing) VALUES (?, ?, ?, ?) ON CONFLICT (path) DO UPDATE SET
    shown = CASE WHEN listing = excluded.listing THEN min(shown, excluded.shown) ELSE excluded.shown END,
    stamp = excluded.stamp, listing = excluded.listing
"""
_UNFINISHED = "FROM files WHERE unit > ? AND NOT EXISTS (SELECT 1 FROM rows WHERE rows.unit = files.unit)"

_IN_ORDER = "ORDER BY position, instance, path"
_REPEATS = (
    f"max(max(repeats), coalesce(count(position) / count(DISTINCT round(position, {POSITION_DECIMALS})), 1))"
)


class Result(NamedTuple):
    """A finished row. It has a `value` or an `error`."""

    path: str
    shown: str
    value: Cells | None
    error: str | None
    series_key: str | None
    may_identify: bool


class Journal:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._db = database
        self._listing = 0
        self._has_tags = False

    def note(self, name: str) -> Any:
        found = self._db.execute("SELECT value FROM notes WHERE name = ?", [name]).fetchone()
        return found and json.loads(found[0])

    def set_note(self, name: str, value: Any) -> None:
        with self._db:
            self._db.execute("REPLACE INTO notes VALUES (?, ?)", [name, json.dumps(value)])

    def is_outdated(self) -> bool:
        """The notes and the counts of rows read the same in every version. For more, `forget_files`."""
        return self._number("PRAGMA user_version") < FORMAT_VERSION

    def forget_files(self) -> None:
        self._db.executescript(_SCHEMA)

    def list_files(self, files: Iterable[ListedFile]) -> int:
        """Keep the work done on unchanged files, and on missing ones. Failed files get another try."""
        self._listing = listing = self._number("SELECT coalesce(max(listing), 0) + 1 FROM files")
        with self._db as db:
            rows = ((os.fsencode(f.path), os.fsencode(f.shown), f.stamp, listing) for f in files)
            count = db.executemany(_LIST, rows).rowcount
            if count:
                failed = "SELECT path FROM rows WHERE error IS NOT NULL"
                db.execute(f"UPDATE files SET surveyed = 0, unit = NULL WHERE path IN ({failed})")
                db.execute("DELETE FROM files WHERE listing < ? AND unit IS NULL", [listing])
        return count

    def count_unsurveyed(self) -> int:
        return self._number("SELECT count(*) FROM files WHERE NOT surveyed")

    def unsurveyed(self) -> Iterator[Unit]:
        return self._each_file("SELECT path FROM files WHERE path > ? AND NOT surveyed ORDER BY path")

    def save_survey(self, units: list[Unit]) -> None:
        """Each value is a `Place`. A stray is left with no unit."""
        columns = ", ".join(f"{name} = :{name}" for name in Place._fields if name != "stray")
        with self._db as db:
            for unit in units:
                place: Place = unit.value or Place()
                key = None if place.stray else place.series or unit.key
                db.execute(
                    f"UPDATE files SET surveyed = 1, unit = :unit, {columns} WHERE path = :path",
                    {**place._asdict(), "unit": key, "path": unit.key},
                )
                self._save_errors(unit)

    def unlistable(self) -> Iterator[str]:
        """Broken links, and the folders and zip files that could not be listed."""
        return self._paths("stamp = '' AND listing = ?", self._listing)

    def missing(self) -> Iterator[str]:
        """The images of earlier runs that this listing lacks, but for those that moved with the output."""
        where = "listing < ? AND shown NOT IN (SELECT shown FROM files WHERE listing = ?)"
        return self._paths(where, self._listing, self._listing)

    def has_image_under(self, folder: Path) -> bool:
        start = os.fsencode(os.path.join(folder, ""))  # noqa: PTH118
        after = start[:-1] + bytes([start[-1] + 1])
        where = "path > ? AND path < ? AND listing = ? AND unit NOT NULL"
        return bool(
            self._number(f"SELECT EXISTS (SELECT 1 FROM files WHERE {where})", start, after, self._listing)
        )

    def drop_missing(self) -> int:
        count = sum(1 for _ in self.missing())
        with self._db as db:
            db.execute("DELETE FROM files WHERE listing < ?", [self._listing])
        return count

    def images(self) -> Iterator[str]:
        return self._paths("unit NOT NULL")

    def set_apart(self, paths: Iterable[Path]) -> None:
        """Give these files rows of their own, and put any others back into their series."""
        apart = set(map(os.fsencode, paths))
        with self._db as db:
            before = {path for (path,) in db.execute("SELECT path FROM files WHERE unit != series")}
            db.executemany("UPDATE files SET unit = series WHERE path = ?", zip(before - apart))
            db.executemany("UPDATE files SET unit = path WHERE path = ? AND unit = series", zip(apart))

    def count_unfinished(self) -> int:
        return self._number(f"SELECT count(DISTINCT unit) {_UNFINISHED}", b"")

    def unfinished(self) -> Iterator[Unit]:
        for key in self._pages(f"SELECT DISTINCT unit {_UNFINISHED} ORDER BY unit"):
            series_key, may_identify, repeats = self._db.execute(
                f"SELECT min(series_key), max(may_identify), {_REPEATS} FROM files WHERE unit = ?", [key]
            ).fetchone()
            paths = list(self._paths(f"unit = ? {_IN_ORDER}", key))
            yield Unit(key, paths, series_key, bool(may_identify), repeats)

    def save_results(self, units: list[Unit]) -> None:
        with self._db as db:
            for unit in units:
                self._save_errors(unit)
                if unit.paths:
                    row = os.fsencode(unit.middle), unit.key, json.dumps(unit.value)
                    db.execute("INSERT INTO rows (path, unit, value) VALUES (?, ?, ?)", row)

    def results(self, only_errors: bool = False) -> Iterator[Result]:
        """In the order of their paths, whatever the order in which they were finished."""
        where = "WHERE error IS NOT NULL" if only_errors else ""
        query = f"""SELECT path, shown, value, error, series_key, may_identify
            FROM rows JOIN files USING (path) {where} ORDER BY rows.path"""
        for path, shown, value, error, series_key, may_identify in self._db.execute(query):
            cells = value and json.loads(value)
            yield Result(os.fsdecode(path), _readable(shown), cells, error, series_key, bool(may_identify))

    def files_of(self, result: Result) -> list[str]:
        """The files that a row stands for, in spatial order."""
        if result.error:
            return [result.shown]
        query = f"""SELECT shown FROM files WHERE unit = (SELECT unit FROM rows WHERE path = ?) AND NOT EXISTS
            (SELECT 1 FROM rows WHERE rows.path = files.path AND error NOT NULL) {_IN_ORDER}"""
        return [_readable(shown) for (shown,) in self._db.execute(query, [os.fsencode(result.path)])]

    def result_files(self) -> Iterator[Unit]:
        """The file that each row with a value names."""
        return self._each_file("SELECT path FROM rows WHERE path > ? AND error IS NULL ORDER BY path")

    def save_tags(self, units: list[Unit]) -> None:
        """Tags can be identifiers, so they last only as long as the run."""
        with self._db as db:
            db.execute("CREATE TEMP TABLE IF NOT EXISTS tags (path BLOB PRIMARY KEY, value TEXT)")
            db.executemany(
                "INSERT INTO tags VALUES (?, ?)", [(u.key, json.dumps(u.value)) for u in units if u.value]
            )
        self._has_tags = True

    def tags(self, path: str) -> Cells:
        query = "SELECT value FROM tags WHERE path = ?"
        found = self._has_tags and self._db.execute(query, [os.fsencode(path)]).fetchone()
        return json.loads(found[0]) if found else {}

    def count_results(self) -> tuple[int, int]:
        """How many rows have a value, and how many an error."""
        values, errors = self._db.execute("SELECT count(value), count(error) FROM rows").fetchone()
        return values, errors

    def count_files(self) -> int:
        return self._number("SELECT count(*) FROM files")

    def count_strays(self) -> int:
        return self._number("SELECT count(*) FROM files WHERE unit IS NULL")

    def strays(self, most: int) -> list[str]:
        found = self._db.execute("SELECT shown FROM files WHERE unit IS NULL ORDER BY path LIMIT ?", [most])
        return [_readable(shown) for (shown,) in found]

    def _save_errors(self, unit: Unit) -> None:
        rows = [(os.fsencode(path), unit.key, error) for path, error in unit.errors.items()]
        self._db.executemany("INSERT INTO rows (path, unit, error) VALUES (?, ?, ?)", rows)

    def _each_file(self, query: str) -> Iterator[Unit]:
        return (Unit(path, [os.fsdecode(path)]) for path in self._pages(query))

    def _paths(self, where: str, *values: object) -> Iterator[str]:
        return (
            os.fsdecode(path) for (path,) in self._db.execute(f"SELECT path FROM files WHERE {where}", values)
        )

    def _pages(self, query: str) -> Iterator[bytes]:
        """A cursor left open while we write would stop SQLite from ever emptying its log."""
        last = b""
        while page := self._db.execute(f"{query} LIMIT {_PAGE}", [last]).fetchall():
            yield from (key for (key,) in page)
            last = page[-1][0]

    def _number(self, query: str, *values: object) -> int:
        return int(self._db.execute(query, values).fetchone()[0])


@contextmanager
def open_journal(path: Path | None) -> Iterator[Journal]:
    """The lock lasts until the journal is closed or the process dies. With no path, it is a temporary one."""
    try:
        with closing(sqlite3.connect(path or "", timeout=0)) as db:
            # Besides the lock, this lets the write-ahead log work on a network file system.
            db.execute("PRAGMA locking_mode = EXCLUSIVE")
            db.execute("BEGIN EXCLUSIVE")
            names = ("application_id", "user_version", "schema_version")
            owner, version, schema = (db.execute(f"PRAGMA {name}").fetchone()[0] for name in names)
            db.rollback()
            if (owner or schema) and owner != _APPLICATION_ID:
                raise DataError(f"{path} is not a radvqa journal; move it, or choose another --out")
            if version > FORMAT_VERSION:
                raise DataError(f"{path} was made by a newer radvqa; upgrade, or choose another --out")
            if not schema:
                db.executescript(_SCHEMA)
            db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")
            yield Journal(db)
    except sqlite3.DatabaseError as error:
        raise DataError(f"{path or 'the temporary journal'}: {_explain(error)}") from None


def _explain(error: sqlite3.DatabaseError) -> str:
    match getattr(error, "sqlite_errorcode", 0) & 0xFF:
        case sqlite3.SQLITE_BUSY:
            return "another run is writing this output"
        case sqlite3.SQLITE_FULL | sqlite3.SQLITE_IOERR:
            return f"{error}; free some space, and the same command resumes"
        case sqlite3.SQLITE_NOTADB | sqlite3.SQLITE_CORRUPT:
            return "damaged, or not a radvqa journal; move it, or choose another --out"
        case _:
            return str(error)


def _readable(name: bytes) -> str:
    return name.decode("utf-8", "backslashreplace")
