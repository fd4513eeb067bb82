-- A finished journal of format 1.
PRAGMA journal_mode = WAL;
PRAGMA application_id = 1920364897;
PRAGMA user_version = 1;
CREATE TABLE notes (name TEXT PRIMARY KEY, value TEXT);
CREATE TABLE files (
    path BLOB PRIMARY KEY, shown BLOB, stamp TEXT, listing INT,
    surveyed INT DEFAULT 0, series BLOB, unit BLOB, position REAL, instance REAL
) WITHOUT ROWID;
CREATE TABLE rows (path BLOB UNIQUE, unit BLOB, value TEXT, error TEXT);
CREATE INDEX files_by_unit ON files (unit);
CREATE INDEX rows_by_unit ON rows (unit);
CREATE TRIGGER file_gone AFTER DELETE ON files BEGIN DELETE FROM rows WHERE unit = old.unit; END;
INSERT INTO notes VALUES ('finished', 'true');
INSERT INTO files VALUES (X'2F61', X'61', '1 2 3', 1, 1, NULL, X'2F61', NULL, NULL);
INSERT INTO rows VALUES (X'2F61', X'2F61', '{"modality": "MRI"}', NULL);
