"""The database's tables, and the steps that bring an older file up to them. All run on SQLite 3.26."""

import secrets
import sqlite3

VERSION = 2

# `fields` are JSON, as in a pairs file of any format, and `first_fields` what they were before any change.
# `revision` is the id of the change that made them, or 0. A change that added its row has `old_fields` null.
_SCHEMA = """
CREATE TABLE reviews (
    id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, source_hash TEXT UNIQUE,
    carried INTEGER NOT NULL DEFAULT 0);
CREATE TABLE images (
    id INTEGER PRIMARY KEY AUTOINCREMENT, review INTEGER NOT NULL REFERENCES reviews ON DELETE CASCADE,
    key TEXT NOT NULL, sha256 TEXT NOT NULL, fields TEXT NOT NULL, revision INTEGER NOT NULL DEFAULT 0,
    UNIQUE (review, sha256, key));
CREATE INDEX images_by_key ON images (key);
CREATE TABLE pictures (image INTEGER PRIMARY KEY REFERENCES images ON DELETE CASCADE, png BLOB NOT NULL);
CREATE TABLE pairs (
    id INTEGER PRIMARY KEY AUTOINCREMENT, review INTEGER NOT NULL REFERENCES reviews ON DELETE CASCADE,
    image INTEGER NOT NULL REFERENCES images ON DELETE CASCADE, first_fields TEXT NOT NULL,
    fields TEXT NOT NULL, revision INTEGER NOT NULL DEFAULT 0);
CREATE INDEX pairs_by_review ON pairs (review);
CREATE INDEX pairs_by_image ON pairs (image);
CREATE TABLE changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT, review INTEGER NOT NULL REFERENCES reviews ON DELETE CASCADE,
    target_table TEXT NOT NULL, target INTEGER NOT NULL, old_fields TEXT NOT NULL,
    old_revision INTEGER NOT NULL);
CREATE TABLE studies (
    id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE, seed INTEGER NOT NULL, key TEXT);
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


_FROM_1 = """
ALTER TABLE reviews ADD COLUMN carried INTEGER NOT NULL DEFAULT 0;
ALTER TABLE studies ADD COLUMN key TEXT;
ALTER TABLE pairs RENAME COLUMN first_question TO first_fields;
UPDATE pairs SET first_fields = fields;
CREATE INDEX images_by_key ON images (key)
"""


def create(sql: sqlite3.Connection) -> None:
    _run(sql, _SCHEMA)


def upgrade_from_1(sql: sqlite3.Connection) -> None:
    _run(sql, _FROM_1)
    firsts = "SELECT old_fields, target FROM changes WHERE target_table = 'pairs' AND old_revision = 0"
    sql.executemany("UPDATE pairs SET first_fields = ? WHERE id = ?", sql.execute(firsts).fetchall())
    for (study,) in sql.execute("SELECT id FROM studies").fetchall():
        sql.execute("UPDATE studies SET key = ? WHERE id = ?", (new_secret(), study))


def new_secret() -> str:
    return secrets.token_hex(24)


def _run(sql: sqlite3.Connection, script: str) -> None:
    # executescript would commit first, and a failure would then leave half an upgrade.
    for statement in script.split(";"):
        sql.execute(statement)
