"""The cards of a quiz, which every quiz format shows in its own way."""

from dataclasses import dataclass
from html import escape

from radvqa.exports.choices import with_choices
from radvqa.exports.job import Job
from radvqa.known import asks_diagnosis
from radvqa.pairs import PairRecord, Status


@dataclass(frozen=True)
class Card:
    """The first pair of a case gives the question and its options; each pair gives a picture.

    Cards of one `case` number show the same patient. One that `follows` could give the diagnosis away, so it
    must come after the others of its case.
    """

    record: PairRecord
    options: tuple[str, ...]
    pictures: tuple[str, ...]
    history: str
    explanation: str
    caveat: str
    case: int
    follows: bool

    @property
    def labels(self) -> dict[str, str]:
        image = self.record.image
        return {name: text for name, text in (("part", image.part), ("modality", image.modality)) if text}


def cards_of(job: Job) -> list[Card]:
    """In the pairs' order, but for those that must follow."""
    named = {record.image.key: record.case for record in job.records if record.case}
    together: dict[object, list[tuple[PairRecord, tuple[str, ...]]]] = {}
    for record, options in with_choices(job.records):
        asked = (record.case, record.question, (record.answer or "").casefold())
        together.setdefault(asked if record.case and not record.mark else record.id, []).append(
            (record, options)
        )

    cases: dict[str, list[Card]] = {}
    numbers: dict[str, int] = {}
    order = []
    for members in together.values():
        (first, options), records = members[0], [record for record, _ in members]
        case = named.get(first.image.key, first.image.key)
        unchecked = any(record.status is not Status.ACCEPTED for record in records)
        card = Card(
            first,
            options,
            tuple(dict.fromkeys(map(job.picture, records))),
            _joined([record.history for record in records]),
            _joined([record.explanation for record in records]),
            "A model gave this answer, and nobody has checked it." if unchecked else "",
            numbers.setdefault(case, len(numbers)),
            first.category == "abnormality" and not asks_diagnosis(first.question),
        )
        cases.setdefault(case, []).append(card)
        order.append(case)
    queues = {case: iter(sorted(cards, key=lambda card: card.follows)) for case, cards in cases.items()}
    return [next(queues[case]) for case in order]


def lines_html(text: str) -> str:
    return escape(text).replace("\n", "<br>")


def _joined(notes: list[str | None]) -> str:
    return "\n".join(dict.fromkeys(line for note in notes if note for line in note.splitlines()))
