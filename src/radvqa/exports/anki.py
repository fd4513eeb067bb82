"""An Anki deck: a card a pair, with the picture and the options on the front."""

import itertools
import json
import sqlite3
import time
import zipfile
import zlib
from contextlib import closing
from html import escape

import genanki

from radvqa.exports.choices import with_choices
from radvqa.exports.job import NOTICE, Job, caveat
from radvqa.exports.publishing import BLANK_SEAL

# Anki knows a note type by this number. It must change if the fields do.
_NOTE_TYPE_ID = 1_718_402_593
_CSS = """
.card { font: 20px/1.4 system-ui, sans-serif; text-align: center; }
img { max-width: 100%; max-height: 60vh; }
ol { display: inline-block; text-align: left; list-style: upper-alpha; margin: 0; }
small { opacity: .7; }
"""


def write(job: Job) -> None:
    note_type = genanki.Model(
        _NOTE_TYPE_ID,
        "radvqa",
        fields=[{"name": name} for name in ("Question", "Picture", "Options", "Answer", "Caveat")],
        templates=[
            {
                "name": "Question",
                "qfmt": "{{Picture}}<p>{{Question}}</p>{{Options}}",
                "afmt": '{{FrontSide}}<hr id="answer"><p><b>{{Answer}}</b></p><small>{{Caveat}}</small>',
            }
        ],
        css=_CSS,
    )
    deck = genanki.Deck((1 << 32) + zlib.crc32(job.title.encode()), job.title, NOTICE)
    for position, (record, options) in enumerate(with_choices(job.records)):
        # The question itself names the options of a yes/no or a choice.
        items = "".join(f"<li>{escape(option)}</li>" for option in options if record.form == "open")
        fields = [
            escape(record.question),
            f'<img src="{job.picture(record)}">',
            items and f"<ol>{items}</ol>",
            escape(record.answer or ""),
            caveat(record),
        ]
        # With the same guid, importing the deck again updates a card and keeps its review history.
        deck.add_note(genanki.Note(note_type, fields, tags=[record.category], guid=record.id, due=position))

    # genanki's own write_to_file leaves a copy of the deck in the system's temporary folder.
    collection = job.pictures.folder / "collection.anki2"
    with closing(sqlite3.connect(collection)) as database:
        now = time.time()
        genanki.Package(deck).write_to_db(database.cursor(), now, itertools.count(int(now * 1000)))
        database.commit()
    media = dict(enumerate(sorted(job.pictures.names.values())))
    with zipfile.ZipFile(job.out, "w") as package:
        package.comment = BLANK_SEAL.encode()
        package.write(collection, collection.name)
        package.writestr("media", json.dumps(media))
        for number, name in media.items():
            package.write(job.pictures.folder / name, str(number))
