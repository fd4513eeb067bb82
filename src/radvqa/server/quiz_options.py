"""The wrong options that a quiz would offer for one pair of a review."""

from radvqa.exports.choices import with_choices
from radvqa.pairs import Status
from radvqa.server.reviews import Reviews
from radvqa.server.rows import Row, record_of


def wrong_options(reviews: Reviews, review_id: int, pair: Row, image: Row) -> list[str]:
    record = record_of({**pair.fields, "image": image.fields})
    others = []
    # Only a diagnosis borrows from other pairs, and reading them all is slow.
    if record.answer and record.form == "open" and record.category in ("abnormality", "other"):
        review = reviews.read(review_id)
        accepted = (
            row for row in review.pairs if row.fields["status"] == Status.ACCEPTED and row.id != pair.id
        )
        others = [
            record_of(review.line(row)) for row in accepted if row.fields["category"] == record.category
        ]
    _, options = next(with_choices([record, *others]))
    return [option for option in options if option != record.answer]
