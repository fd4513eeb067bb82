"""Moodle XML: multiple-choice questions, and short-answer ones where there are no wrong options."""

from base64 import b64encode
from functools import lru_cache
from html import escape

from radvqa.exports.choices import with_choices
from radvqa.exports.job import Job, caveat
from radvqa.exports.publishing import BLANK_SEAL
from radvqa.pairs import PairRecord


def write(job: Job) -> None:
    # The format has no shared files: each question carries its own copy of its picture.
    encoded = lru_cache(1)(lambda name: b64encode((job.pictures.folder / name).read_bytes()).decode())
    # A slash in a category's name is written twice; one alone starts a subcategory.
    category = _text("$course$/top/" + job.title.replace("/", "//"))
    with job.out.open("w", encoding="utf-8", newline="") as file:
        file.write('<?xml version="1.0" encoding="UTF-8"?>\n<quiz>\n')
        file.write(f'<question type="category"><category>{category}</category></question>\n')
        for number, (record, options) in enumerate(with_choices(job.records), 1):
            picture = job.picture(record)
            file.write(_question(number, record, options, picture, encoded(picture)))
        file.write("</quiz>\n" + BLANK_SEAL)


def _question(number: int, record: PairRecord, options: tuple[str, ...], picture: str, encoded: str) -> str:
    page = (
        f'<p><img src="@@PLUGINFILE@@/{picture}" alt="Radiology image" style="max-width:100%"></p>'
        f"<p>{escape(record.question)}</p>"
    )
    if options:
        shuffle = "true" if record.form == "open" else "false"
        answers = f"<single>true</single><shuffleanswers>{shuffle}</shuffleanswers>\n"
        answers += "<answernumbering>abc</answernumbering>\n"
        for option in options:
            fraction = 100 if option == record.answer else 0
            answers += f'<answer fraction="{fraction}" format="html">{_text(escape(option))}</answer>\n'
    else:
        # In a short answer, a bare asterisk matches anything.
        literal = (record.answer or "").replace("*", r"\*")
        answers = f'<usecase>0</usecase>\n<answer fraction="100">{_text(literal)}</answer>\n'
    return (
        f'<question type="{"multichoice" if options else "shortanswer"}">\n'
        f"<name>{_text(f'{number:04} {record.question[:80]}')}</name>\n"
        f'<questiontext format="html">{_text(page)}\n'
        f'<file name="{picture}" path="/" encoding="base64">{encoded}</file></questiontext>\n'
        f'<generalfeedback format="html">{_text(caveat(record))}</generalfeedback>\n'
        f"<defaultgrade>1</defaultgrade>\n{answers}"
        f"<tags><tag>{_text(record.category)}</tag></tags>\n</question>\n"
    )


def _text(content: str) -> str:
    return f"<text>{escape(content, quote=False)}</text>"
