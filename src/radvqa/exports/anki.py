"""An Anki deck: with the picture and the options on the front."""

import itertools
import json
import sqlite3
import time
import zipfile
import zlib
from contextlib import closing
from html import escape

import genanki

from radvqa.exports.cards import Card, cards_of, lines_html
from radvqa.exports.job import NOTICE, Job
from radvqa.exports.publishing import BLANK_SEAL

# Anki knows a note type by this number. With other fields it would be another type, and an import would
# not update the cards of an earlier export. So a history and an explanation go within these, styled in place.
_NOTE_TYPE_ID = 1_718_402_593
_NOTE = '<span style="display:block;margin:.6em 0;font-weight:normal;font-size:.85em">{}</span>'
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
    cards = cards_of(job)
    for position, card in enumerate(cards):
        # Anki ends a tag at a space, and nests tags at "::".
        labels = [f"{name}::{'-'.join(text.split())}" for name, text in card.labels.items()]
        tags = [card.record.category, *labels]
        # With the same guid, importing the deck again updates a card and keeps its review history.
        deck.add_note(genanki.Note(note_type, _fields(card), tags=tags, guid=card.record.id, due=position))

    # genanki's own write_to_file leaves a copy of the deck in the system's temporary folder.
    collection = job.pictures.folder / "collection.anki2"
    with closing(sqlite3.connect(collection)) as database:
        now = time.time()
        genanki.Package(deck).write_to_db(database.cursor(), now, itertools.count(int(now * 1000)))
        database.commit()
    media = dict(enumerate(sorted({name for card in cards for name in card.pictures})))
    with zipfile.ZipFile(job.out, "w") as package:
        package.comment = BLANK_SEAL.encode()
        package.write(collection, collection.name)
        package.writestr("media", json.dumps(media))
        for number, name in media.items():
            package.write(job.pictures.folder / name, str(number))


def _fields(card: Card) -> list[str]:
    record = card.record
    # A yes/no has no need of its options, nor has a choice that names them.
    named = record.form == "choice" and all(
        text.casefold() in record.question.casefold() for text in card.options
    )
    items = (
        ""
        if named or record.form == "yes/no"
        else "".join(f"<li>{escape(text)}</li>" for text in card.options)
    )
    return [
        (card.history and _NOTE.format(lines_html(card.history))) + escape(record.question),
        "".join(f'<img src="{name}">' for name in card.pictures),
        items and f"<ol>{items}</ol>",
        escape(record.answer or "") + (card.explanation and _NOTE.format(lines_html(card.explanation))),
        card.caveat,
    ]
