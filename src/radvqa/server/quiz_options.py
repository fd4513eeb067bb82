"""The wrong options that a quiz would offer for one pair of a review."""

from radvqa.exports.choices import with_choices
from radvqa.known import asks_diagnosis
from radvqa.pairs import Status
from radvqa.server.reviews import Reviews
from radvqa.server.rows import Row, record_of


def wrong_options(reviews: Reviews, review_id: int, pair: Row, image: Row) -> list[str]:
    record = record_of({**pair.fields, "image": image.fields})
    records = [record]
    # Only a diagnosis borrows from other pairs, and reading them all is slow.
    if record.answer and not record.options and asks_diagnosis(record.question):
        review = reviews.read(review_id)
        records = [
            record if row.id == pair.id else record_of(review.line(row))
            for row in review.pairs
            if row.id == pair.id
            or (row.fields["status"] == Status.ACCEPTED and asks_diagnosis(row.fields["question"]))
        ]
    options = next(options for other, options in with_choices(records) if other is record)
    return [option for option in options if option != record.answer]
