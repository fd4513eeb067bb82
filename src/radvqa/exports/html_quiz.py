"""A quiz in one HTML file, which works offline and can fetch nothing."""

from base64 import b64encode

from markupsafe import Markup

from radvqa.exports.cards import cards_of
from radvqa.exports.job import Job, fill
from radvqa.exports.publishing import BLANK_SEAL
from radvqa.pairs.image import digest

_TOPICS = {"modality": "technique", "organ": "body part", "abnormality": "diagnosis and findings"}


def write(job: Job) -> None:
    cards = cards_of(job)
    questions = [
        {
            "pictures": card.pictures,
            "history": card.history,
            "question": card.record.question,
            "options": card.options,
            "shuffle": card.record.form == "open",
            "answer": card.record.answer,
            "explanation": card.explanation,
            "caveat": card.caveat,
            "topic": _TOPICS.get(card.record.category, card.record.category),
            "part": card.record.image.part,
            "case": card.case,
            "follows": card.follows,
        }
        for card in cards
    ]
    pictures = (
        (name, Markup(b64encode((job.pictures.folder / name).read_bytes()).decode()))
        for name in sorted({name for card in cards for name in card.pictures})
    )
    fill(
        "quiz.html",
        job.out,
        title=job.title,
        questions=questions,
        pictures=pictures,
        key=digest(job.title, questions),  # under which the browser keeps a student's progress
        seal=Markup(BLANK_SEAL),
    )
