"""Moodle XML: multiple-choice questions, and short-answer ones where there are no wrong options."""

from base64 import b64encode
from functools import lru_cache
from html import escape

from radvqa.exports.cards import Card, cards_of, lines_html
from radvqa.exports.job import Job
from radvqa.exports.publishing import BLANK_SEAL


def write(job: Job) -> None:
    # The format has no shared files: each question carries its own copy of its picture.
    encoded = lru_cache(1)(lambda name: b64encode((job.pictures.folder / name).read_bytes()).decode())
    # A slash in a category's name is written twice; one alone starts a subcategory.
    category = _text("$course$/top/" + job.title.replace("/", "//"))
    with job.out.open("w", encoding="utf-8", newline="") as file:
        file.write('<?xml version="1.0" encoding="UTF-8"?>\n<quiz>\n')
        file.write(f'<question type="category"><category>{category}</category></question>\n')
        for number, card in enumerate(cards_of(job), 1):
            file.write(_question(number, card, {name: encoded(name) for name in card.pictures}))
        file.write("</quiz>\n" + BLANK_SEAL)


def _question(number: int, card: Card, pictures: dict[str, str]) -> str:
    record, options = card.record, card.options
    page = "".join(
        f'<p><img src="@@PLUGINFILE@@/{name}" alt="Radiology image" style="max-width:100%"></p>'
        for name in pictures
    )
    page += _paragraphs(card.history, record.question)
    feedback = _paragraphs(card.explanation, card.caveat)
    files = "".join(
        f'<file name="{name}" path="/" encoding="base64">{data}</file>' for name, data in pictures.items()
    )
    tags = "".join(f"<tag>{_text(tag)}</tag>" for tag in (record.category, *card.labels.values()))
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
        f"{files}</questiontext>\n"
        f'<generalfeedback format="html">{_text(feedback)}</generalfeedback>\n'
        f"<defaultgrade>1</defaultgrade>\n{answers}"
        f"<tags>{tags}</tags>\n</question>\n"
    )


def _paragraphs(*texts: str) -> str:
    return "".join(f"<p>{lines_html(text)}</p>" for text in texts if text)


def _text(content: str) -> str:
    return f"<text>{escape(content, quote=False)}</text>"
