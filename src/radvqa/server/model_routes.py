"""Ask, label and generate, and the pictures that the page shows."""

import base64
import io
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any

from fastapi import APIRouter, Request, Response
from pydantic import Field, StringConstraints

from radvqa.errors import ImageError
from radvqa.images import WINDOWS, Header, View
from radvqa.images.encoding import encode_png
from radvqa.model.overlay import draw_evidence
from radvqa.protocols import Ability, VqaModel
from radvqa.results import MAX_QUESTION_CHARACTERS, Answer, Labels, Pair
from radvqa.samples import Sample, samples
from radvqa.server.bodies import Fraction, Generating, ImageRequest, checked_style
from radvqa.server.errors import NotFoundError
from radvqa.server.exporting import download_formats
from radvqa.server.receiving import MAX_UPLOAD_BYTES, UPLOAD_PATH
from radvqa.server.series import Place, place_of
from radvqa.server.uploads import Uploads

_SERVED = (Ability.ASK, Ability.LABEL, Ability.GENERATE, Ability.EXPLAIN, Ability.POINT)
_RAW_BODY = {"requestBody": {"required": True, "content": {"application/octet-stream": {}}}}
_PNG: dict[int | str, dict[str, Any]] = {200: {"content": {"image/png": {}}}}


class QuestionRequest(ImageRequest):
    question: Annotated[
        str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_QUESTION_CHARACTERS)
    ]


class AskRequest(QuestionRequest):
    style: str | None = Field(None, description="A dataset whose wording to use; /api/info lists them.")
    at: tuple[Fraction, Fraction] | None = Field(
        None, description="The point that the question is about: x and y, as fractions from the top left."
    )


class GenerateRequest(ImageRequest, Generating):
    pass


@dataclass(frozen=True)
class Rendering:
    """`picture` is a PNG in base64."""

    picture: str
    header: Header
    view: View
    may_identify: bool


def model_routes(model: VqaModel, uploads: Uploads, keep_text: bool) -> APIRouter:
    router = APIRouter(tags=["model"])

    @router.post("/api/ask")
    def ask(request: AskRequest) -> Answer:
        """Answer a question. A declined answer is a result, not an error: `text` is null."""
        style = checked_style(model, request.style)
        return model.ask(request.scan(uploads), request.question, style=style, at=request.at)

    @router.post("/api/label")
    def label(request: ImageRequest) -> Labels:
        """How the picture was taken and what is in it, from the pixels alone."""
        return model.label(request.scan(uploads))

    @router.post("/api/generate")
    def generate(request: GenerateRequest) -> list[Pair]:
        """Write up to `n` questions, with answers."""
        return request.pairs(model, request.scan(uploads))

    @router.post("/api/explain", response_class=Response, responses=_PNG)
    def explain(request: QuestionRequest) -> Response:
        """The picture, with the evidence for the answer drawn over it."""
        scan = request.scan(uploads)
        grid = model.explain(scan, request.question)
        return Response(encode_png(draw_evidence(scan.picture, grid)), media_type="image/png")

    @router.post("/api/render")
    def render(request: ImageRequest) -> Rendering:
        """The picture that the model would be given, and the slices and windows on offer."""
        scan = request.scan(uploads)
        picture = base64.b64encode(encode_png(scan.picture)).decode()
        return Rendering(picture, scan.header, scan.view, scan.may_identify)

    @router.post("/api/place")
    def place(request: ImageRequest) -> Place | None:
        """Where a file belongs among others, or null if it is no image."""
        return place_of(request.content(uploads))

    # A raw body, since Starlette writes large multipart uploads to temporary files.
    @router.post(UPLOAD_PATH, openapi_extra=_RAW_BODY)
    async def upload(request: Request) -> dict[str, str]:
        """Hold a file in memory for ten minutes after its last use."""
        if request.headers.get("content-type", "").startswith("multipart/"):
            raise ImageError("send the file itself as the body (curl --data-binary), not a form")
        content = io.BytesIO()  # request.body() would hold the file twice
        async for chunk in request.stream():
            content.write(chunk)
        if not content.tell():
            raise ImageError("the file is empty")
        return {"image_id": uploads.add(content.getvalue())}

    @router.delete(UPLOAD_PATH + "/{image_id}", status_code=204)
    async def forget(image_id: str) -> None:
        uploads.forget(image_id)

    @router.get("/api/samples/{name}", response_class=Response)
    def sample(name: str) -> Response:
        for known in samples():
            if known.name == name:
                return Response(known.path.read_bytes(), media_type="application/dicom")
        raise NotFoundError("no such sample")

    @cache
    def handled_samples() -> dict[str, str]:
        return {sample.name: sample.title for sample in samples() if _handles(model, sample)}

    @router.get("/api/info")
    def info() -> dict[str, Any]:
        """What this server's model can do, and what there is to choose from."""
        return {
            "model": model.manifest.fingerprint,
            "abilities": [ability for ability in _SERVED if ability in model.abilities],
            "calibrated": model.calibrated,
            "styles": model.styles,
            "windows": WINDOWS,
            "samples": handled_samples(),
            "keep_text": keep_text,
            "formats": download_formats(),
            "max_upload_bytes": MAX_UPLOAD_BYTES,
            "max_question_characters": MAX_QUESTION_CHARACTERS,
        }

    return router


def _handles(model: VqaModel, sample: Sample) -> bool:
    """Whether the model can say what a sample is and what it is of. One that cannot label gets them all."""
    if Ability.LABEL not in model.abilities:
        return True
    labels = model.label(sample.path)
    return bool(labels.modality.text and (labels.region.text or (labels.part and labels.part.text)))
