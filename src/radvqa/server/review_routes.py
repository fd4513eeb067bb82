"""The routes behind the Review page."""

import json
from typing import Any

from fastapi import APIRouter, Response
from pydantic import Field

from radvqa.pairs import Box, Status
from radvqa.server.bodies import MAX_GENERATED, Body, Id, Name, Number
from radvqa.server.exporting import download
from radvqa.server.intake import generate_into, open_uploaded_pairs, supply_upload
from radvqa.server.reviews import Review, Reviews, Row
from radvqa.server.served import ServedModel
from radvqa.server.uploads import Uploads


class NewReview(Body):
    name: Name
    pairs: str | None = Field(
        None, description="The text of a pairs file. Without it the review starts empty."
    )


class UploadedFile(Body):
    image_id: str
    name: Name


class FileToAskAbout(UploadedFile):
    n: int = Field(5, ge=1, le=MAX_GENERATED)


class Revision(Body):
    revision: Number


class Decision(Revision):
    status: Status
    question: str | None = None
    answer: str | None = None


class ImageDecision(Revision):
    accepted: bool
    blackout: list[Box] = Field(max_length=100)


def review_routes(reviews: Reviews, model: ServedModel, uploads: Uploads) -> APIRouter:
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
        return {"added": supply_upload(reviews, review, uploads.get(file.image_id), file.name)}

    @router.post("/{review}/generate")
    def generate_pairs(review: Id, file: FileToAskAbout) -> dict[str, int]:
        return {"added": generate_into(reviews, review, model, uploads.get(file.image_id), file.name, file.n)}

    @router.get("/{review}/images/{image}", response_class=Response)
    def review_picture(review: Id, image: Id) -> Response:
        return Response(reviews.picture(review, image), media_type="image/png")

    @router.put("/{review}/images/{image}")
    def decide_image(review: Id, image: Id, decision: ImageDecision) -> Row:
        return reviews.decide_image(review, image, decision.revision, decision.accepted, decision.blackout)

    @router.put("/{review}/pairs/{pair}")
    def decide_pair(review: Id, pair: Id, decision: Decision) -> Row:
        return reviews.decide(
            review, pair, decision.revision, decision.status, decision.question, decision.answer
        )

    @router.post("/{review}/undo")
    def undo(review: Id, change: Revision) -> Row:
        return reviews.undo(review, change.revision)

    @router.get("/{review}/export/{format}", response_class=Response)
    def export_review(review: Id, format: str) -> Response:
        """The header Radvqa-Report says, as a JSON list of lines, what was written and what was left out."""
        file = download(reviews, review, format)
        headers = {
            "Content-Disposition": f'attachment; filename="{file.name}"',
            "Radvqa-Report": json.dumps(file.report),
        }
        return Response(file.content, media_type="application/octet-stream", headers=headers)

    return router


def _sureness(pair: Row) -> tuple[bool, float]:
    """By what the model said, not by the reviewer's decision, so that the order holds from day to day."""
    said = pair.fields["model_answer"]
    return (said["text"] is not None, said["confidence"]) if said else (False, 0.0)
