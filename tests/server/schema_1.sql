-- A database of schema 1, with made-up content. Never edit it: every release must open it.
PRAGMA application_id = 1920364897;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT, review INTEGER NOT NULL REFERENCES reviews ON DELETE CASCADE,
    target_table TEXT NOT NULL, target INTEGER NOT NULL, old_fields TEXT NOT NULL,
    old_revision INTEGER NOT NULL);
INSERT INTO "changes" VALUES(1,1,'pairs',2,'{"format_version": 1, "id": "q9760d82528efcf8f", "question": "What is wrong?", "answer": null, "status": "needs-person", "answered_by": null, "category": "abnormality", "form": "open", "options": [], "distractors": ["PET", "X-ray"], "model": "fake-fingerprint", "model_answer": {"text": null, "guess": "cyst", "confidence": 0.3, "alternatives": [{"text": "abscess", "confidence": 0.2}], "reason": "The model is not sure enough.", "cause": "unsure", "source": "pixels"}}',0);
INSERT INTO "changes" VALUES(2,1,'images',1,'{"path": "grey.png", "sha256": "3a3ffb320f8c7d5ccc9afbba7a7e578c181eb5d7a2c8a272edd61cf732646baa", "slice": null, "axis": null, "window": null, "may_identify": false, "accepted": false, "blackout": []}',0);
CREATE TABLE images (
    id INTEGER PRIMARY KEY AUTOINCREMENT, review INTEGER NOT NULL REFERENCES reviews ON DELETE CASCADE,
    key TEXT NOT NULL, sha256 TEXT NOT NULL, fields TEXT NOT NULL, revision INTEGER NOT NULL DEFAULT 0,
    UNIQUE (review, sha256, key));
INSERT INTO "images" VALUES(1,1,'54d62ad79baae125','3a3ffb320f8c7d5ccc9afbba7a7e578c181eb5d7a2c8a272edd61cf732646baa','{"path": "grey.png", "sha256": "3a3ffb320f8c7d5ccc9afbba7a7e578c181eb5d7a2c8a272edd61cf732646baa", "slice": null, "axis": null, "window": null, "may_identify": false, "accepted": true, "blackout": [[0.0, 0.0, 1.0, 0.5]]}',2);
CREATE TABLE items (
    study INTEGER NOT NULL REFERENCES studies ON DELETE CASCADE, position INTEGER NOT NULL,
    pair INTEGER NOT NULL REFERENCES pairs, PRIMARY KEY (study, position));
INSERT INTO "items" VALUES(1,0,2);
CREATE TABLE pairs (
    id INTEGER PRIMARY KEY AUTOINCREMENT, review INTEGER NOT NULL REFERENCES reviews ON DELETE CASCADE,
    image INTEGER NOT NULL REFERENCES images ON DELETE CASCADE, first_question TEXT NOT NULL,
    fields TEXT NOT NULL, revision INTEGER NOT NULL DEFAULT 0);
INSERT INTO "pairs" VALUES(1,1,1,'How bright is it?','{"format_version": 1, "id": "q7801c781b778bcaf", "question": "How bright is it?", "answer": "grey 80", "status": "confident", "answered_by": "model", "category": "other", "form": "open", "options": [], "distractors": ["PET", "X-ray"], "model": "fake-fingerprint", "model_answer": {"text": "grey 80", "guess": "grey 80", "confidence": 0.95, "alternatives": [{"text": "black", "confidence": 0.03}], "reason": null, "cause": null, "source": "pixels"}}',0);
INSERT INTO "pairs" VALUES(2,1,1,'What is wrong?','{"format_version": 1, "id": "q9760d82528efcf8f", "question": "What is wrong?", "answer": "nothing", "status": "accepted", "answered_by": "person", "category": "abnormality", "form": "open", "options": [], "distractors": [], "model": "fake-fingerprint", "model_answer": {"text": null, "guess": "cyst", "confidence": 0.3, "alternatives": [{"text": "abscess", "confidence": 0.2}], "reason": "The model is not sure enough.", "cause": "unsure", "source": "pixels"}}',1);
CREATE TABLE pictures (image INTEGER PRIMARY KEY REFERENCES images ON DELETE CASCADE, png BLOB NOT NULL);
INSERT INTO "pictures" VALUES(1,X'89504E470D0A1A0A0000000D49484452000000200000002008000000005611252800000021494441547801630C60C00F98F04B33308C2A8084D068388C8603725E191EE90100D1DF009064F34C530000000049454E44AE426082');
CREATE TABLE raters (
    id INTEGER PRIMARY KEY AUTOINCREMENT, study INTEGER NOT NULL REFERENCES studies ON DELETE CASCADE,
    name TEXT NOT NULL, folded_name TEXT NOT NULL, finished INTEGER NOT NULL DEFAULT 0,
    UNIQUE (study, folded_name));
INSERT INTO "raters" VALUES(1,1,'test rater','test rater',1);
CREATE TABLE ratings (
    rater INTEGER NOT NULL REFERENCES raters ON DELETE CASCADE, position INTEGER NOT NULL,
    measure TEXT NOT NULL, rating INTEGER NOT NULL CHECK (rating BETWEEN 1 AND 3),
    PRIMARY KEY (rater, position, measure));
INSERT INTO "ratings" VALUES(1,0,'relevancy',1);
INSERT INTO "ratings" VALUES(1,0,'grammaticality',2);
INSERT INTO "ratings" VALUES(1,0,'fluency',3);
CREATE TABLE reviews (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, source_hash TEXT UNIQUE);
INSERT INTO "reviews" VALUES(1,'Cases',NULL);
CREATE TABLE studies (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE, seed INTEGER NOT NULL);
INSERT INTO "studies" VALUES(1,'Pilot',0);
CREATE INDEX pairs_by_review ON pairs (review);
CREATE INDEX pairs_by_image ON pairs (image);
CREATE INDEX items_by_pair ON items (pair);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('reviews',1);
INSERT INTO "sqlite_sequence" VALUES('images',1);
INSERT INTO "sqlite_sequence" VALUES('pairs',2);
INSERT INTO "sqlite_sequence" VALUES('changes',2);
INSERT INTO "sqlite_sequence" VALUES('studies',1);
INSERT INTO "sqlite_sequence" VALUES('raters',3);
COMMIT;
