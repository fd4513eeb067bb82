"""A quiz in one HTML file, which works offline and can fetch nothing."""

from base64 import b64encode

from markupsafe import Markup

from radvqa.exports.choices import with_choices
from radvqa.exports.job import Job, caveat, fill
from radvqa.exports.publishing import BLANK_SEAL


def write(job: Job) -> None:
    questions = [
        {
            "picture": job.picture(record),
            "question": record.question,
            "options": options,
            "answer": record.answer,
            "caveat": caveat(record),
        }
        for record, options in with_choices(job.records)
    ]
    pictures = (
        (name, Markup(b64encode((job.pictures.folder / name).read_bytes()).decode()))
        for name in sorted(job.pictures.names.values())
    )
    fill(
        "quiz.html", job.out, title=job.title, questions=questions, pictures=pictures, seal=Markup(BLANK_SEAL)
    )
