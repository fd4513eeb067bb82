"""The routes behind the Review page."""

import json
from dataclasses import dataclass
from typing import Any

from fastapi import APIRouter, Response
from pydantic import Field

from radvqa.pairs import Box, ImageRef, PairRecord, Status, person_record
from radvqa.protocols import VqaModel
from radvqa.server.bodies import Body, Fraction, Generating, Id, Name, Number, attachment
from radvqa.server.exporting import download
from radvqa.server.intake import generated_lines, open_uploaded_pairs, supply_upload
from radvqa.server.pictures import Pictures
from radvqa.server.quiz_options import wrong_options
from radvqa.server.reviews import Review, Reviews
from radvqa.server.rows import Row
from radvqa.server.uploads import Uploads

_MAX_BOXES = 1000


class NewReview(Body):
    name: Name
    pairs: str | None = Field(
        None, description="The text of a pairs file. Without it the review starts empty."
    )


class UploadedFile(Body):
    image_id: str
    name: Name


class FileToAskAbout(UploadedFile, Generating):
    pass


class Revision(Body):
    revision: Number


class Edits(Body):
    """A field that is left out stays as it is. An empty one is cleared."""

    question: str | None = None
    answer: str | None = None
    wrong_options: list[str] | None = Field(None, max_length=20)
    mark: tuple[Fraction, Fraction] | tuple[()] | None = None
    history: str | None = None
    explanation: str | None = None

    def applied_to(self, record: PairRecord, status: Status) -> PairRecord:
        return record.reviewed(status, **self.model_dump(include=set(Edits.model_fields)))


class Decision(Revision, Edits):
    status: Status


class NewPair(Edits):
    image: Number
    question: str
    answer: str

    def about(self, image: ImageRef) -> PairRecord:
        record = person_record(image, self.question, self.answer, self.mark or None)
        return self.applied_to(record, Status.ACCEPTED)


class ImageDecision(Revision):
    accepted: bool
    blackout: list[Box] = Field(max_length=_MAX_BOXES)
    text_boxes: list[Box] | None = Field(None, max_length=_MAX_BOXES, description="Those that stay black.")


@dataclass(frozen=True)
class Card:
    """A pair as a quiz would show it. Its image has been searched for text."""

    pair: Row
    image: Row
    wrong_options: list[str]


def review_routes(reviews: Reviews, pictures: Pictures, model: VqaModel, uploads: Uploads) -> APIRouter:
    router = APIRouter(prefix="/api/reviews", tags=["review"])

    @router.get("")
    def list_reviews() -> list[dict[str, Any]]:
        return reviews.summaries()

    @router.post("")
    def start_review(new: NewReview) -> dict[str, int]:
        if new.pairs is None:
            return {"id": reviews.create(new.name)}
        return {"id": open_uploaded_pairs(reviews, new.name, new.pairs)}

    @router.get("/{review}")
    def read_review(review: Id) -> Review:
        """The pairs come least sure first."""
        whole = reviews.read(review)
        whole.pairs.sort(key=_sureness)
        return whole

    @router.delete("/{review}", status_code=204)
    def delete_review(review: Id) -> None:
        reviews.delete(review)

    @router.post("/{review}/images")
    def supply_image(review: Id, file: UploadedFile) -> dict[str, int]:
        """Give a review one of the files that its pairs are about."""
        return {"added": supply_upload(pictures, review, uploads.get(file.image_id), file.name)}

    @router.post("/{review}/generate")
    def generate_pairs(review: Id, file: FileToAskAbout) -> dict[str, int]:
        content = uploads.get(file.image_id)
        added = reviews.add_image(review, generated_lines(model, content, file.name, file))
        supply_upload(pictures, review, content, file.name)
        return {"added": added}

    @router.get("/{review}/images/{image}", response_class=Response)
    def review_picture(review: Id, image: Id) -> Response:
        return Response(pictures.png(review, image), media_type="image/png")

    @router.put("/{review}/images/{image}")
    def decide_image(review: Id, image: Id, decision: ImageDecision) -> Row:
        return reviews.decide_image(
            review, image, decision.revision, decision.accepted, decision.blackout, decision.text_boxes
        )

    @router.post("/{review}/pairs")
    def add_pair(review: Id, new: NewPair) -> Row:
        """Add a question of your own, accepted."""
        return reviews.add_pair(review, new.image, new.about)

    @router.get("/{review}/pairs/{pair}")
    def read_card(review: Id, pair: Id) -> Card:
        row, image = reviews.pair(review, pair)
        searched = pictures.searched(review, image)
        return Card(row, searched, wrong_options(reviews, review, row, searched))

    @router.put("/{review}/pairs/{pair}")
    def decide_pair(review: Id, pair: Id, decision: Decision) -> Row:
        return reviews.decide(
            review, pair, decision.revision, lambda record: decision.applied_to(record, decision.status)
        )

    @router.post("/{review}/undo")
    def undo(review: Id, change: Revision) -> Row | None:
        """Gives null if the change had added the pair."""
        return reviews.undo(review, change.revision)

    @router.get("/{review}/export/{format}", response_class=Response)
    def export_review(review: Id, format: str) -> Response:
        """The header Radvqa-Report says, as a JSON list of lines, what was written and what was left out."""
        file = download(reviews, pictures, review, format)
        response = attachment(file.name, file.content)
        response.headers["Radvqa-Report"] = json.dumps(file.report)
        return response

    return router


def _sureness(pair: Row) -> tuple[bool, float]:
    """By what the model said, not by the reviewer's decision, so that the order holds from day to day."""
    said = pair.fields["model_answer"]
    return (said["text"] is not None, said["confidence"]) if said else (False, 0.0)
