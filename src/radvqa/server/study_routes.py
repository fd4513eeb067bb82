"""The routes behind the Rate page."""

from typing import Any

from fastapi import APIRouter, Response
from pydantic import Field

from radvqa.metrics.agreement import MEASURES, TOP_RATING
from radvqa.server.bodies import Body, Id, Name, Number, attachment
from radvqa.server.errors import ConflictError
from radvqa.server.pictures import Pictures
from radvqa.server.studies import Sheet, Studies
from radvqa.server.study_results import Results, TableName, as_csv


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


def study_routes(studies: Studies, pictures: Pictures) -> APIRouter:
    router = APIRouter(prefix="/api/studies", tags=["rate"])

    @router.get("")
    def list_studies() -> list[dict[str, Any]]:
        return studies.summaries()

    @router.post("")
    def start_study(new: NewStudy) -> dict[str, int]:
        return {"id": studies.create(new.name, new.reviews, new.size, new.seed)}

    @router.get("/{study}")
    def read_study(study: Id) -> dict[str, Any]:
        """For whoever runs the study: the results so far, each rater's progress, and the raters' key."""
        whole = studies.read(study)
        raters = [
            {
                "id": rater.id,
                "name": rater.name,
                "finished": rater.finished,
                "rated": sum(len(given) == len(MEASURES) for given in rater.ratings.values()),
            }
            for rater in whole.raters
        ]
        questions = len(whole.questions)
        return {
            "key": studies.key(study),
            "questions": questions,
            "raters": raters,
            "results": whole.results(),
        }

    @router.get("/{study}/csv/{table}", response_class=Response)
    def study_table(study: Id, table: TableName) -> Response:
        return attachment(f"{table}.csv", as_csv([studies.read(study)], table))

    @router.delete("/{study}/raters/{rater}", status_code=204)
    def remove_rater(study: Id, rater: Id) -> None:
        """With their ratings."""
        studies.remove_rater(study, rater)

    @router.delete("/{study}", status_code=204)
    def delete_study(study: Id) -> None:
        studies.delete(study)

    # The rater's name goes in a body, so that it stays out of a proxy's log.
    @router.post("/{study}/sheet")
    def read_sheet(study: Id, who: Rater) -> Sheet:
        return studies.sheet(study, who.rater)

    @router.get("/{study}/pictures/{position}", response_class=Response)
    def study_picture(study: Id, position: Id) -> Response:
        return Response(pictures.for_raters(*studies.image_at(study, position)), media_type="image/png")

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
        return studies.read(study).results()

    return router
