"""The routes behind the Rate page."""

from typing import Any

from fastapi import APIRouter, Response
from pydantic import Field

from radvqa.metrics.agreement import TOP_RATING
from radvqa.server.bodies import Body, Id, Name, Number
from radvqa.server.errors import ConflictError
from radvqa.server.studies import Results, Sheet, Studies


class NewStudy(Body):
    name: Name
    reviews: list[Number] = Field(min_length=1, max_length=20)
    size: int = Field(20, ge=1, le=1000, description="Questions from each review.")
    seed: Number = 0


class Rater(Body):
    rater: Name


class Rating(Rater):
    position: Number
    measure: str
    rating: int = Field(ge=1, le=TOP_RATING)


def study_routes(studies: Studies) -> APIRouter:
    router = APIRouter(prefix="/api/studies", tags=["rate"])

    @router.get("")
    def list_studies() -> list[dict[str, Any]]:
        return studies.summaries()

    @router.post("")
    def start_study(new: NewStudy) -> dict[str, int]:
        return {"id": studies.create(new.name, new.reviews, new.size, new.seed)}

    @router.delete("/{study}", status_code=204)
    def delete_study(study: Id) -> None:
        studies.delete(study)

    # The rater's name goes in a body, so that it stays out of a proxy's log.
    @router.post("/{study}/sheet")
    def read_sheet(study: Id, who: Rater) -> Sheet:
        return studies.sheet(study, who.rater)

    @router.get("/{study}/pictures/{position}", response_class=Response)
    def study_picture(study: Id, position: Id) -> Response:
        return Response(studies.picture(study, position), media_type="image/png")

    @router.put("/{study}/ratings", status_code=204)
    def rate(study: Id, rating: Rating) -> None:
        studies.rate(study, rating.rater, rating.position, rating.measure, rating.rating)

    @router.post("/{study}/finish", status_code=204)
    def finish(study: Id, who: Rater) -> None:
        """Hand in a complete set of ratings, for good."""
        studies.finish(study, who.rater)

    @router.post("/{study}/results")
    def results(study: Id, who: Rater) -> Results:
        if not studies.sheet(study, who.rater).finished:
            raise ConflictError("the results are shown only to a rater who has handed in")
        return studies.results(study)

    return router
