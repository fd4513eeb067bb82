"""Ask, label and generate, and the pictures that the page shows."""

import base64
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import APIRouter, Request, Response
from pydantic import Field, StringConstraints

from radvqa.errors import ImageError
from radvqa.images import WINDOWS, Header, View
from radvqa.images.encoding import encode_png
from radvqa.model.overlay import draw_evidence
from radvqa.results import MAX_QUESTION_CHARACTERS, Answer, Labels, Pair
from radvqa.samples import samples
from radvqa.server.bodies import MAX_GENERATED, ImageRequest
from radvqa.server.errors import NotFoundError
from radvqa.server.exporting import download_formats
from radvqa.server.guard import MAX_UPLOAD_BYTES, UPLOAD_PATH
from radvqa.server.served import ServedModel
from radvqa.server.uploads import Uploads

_RAW_BODY = {"requestBody": {"required": True, "content": {"application/octet-stream": {}}}}
_PNG: dict[int | str, dict[str, Any]] = {200: {"content": {"image/png": {}}}}


class QuestionRequest(ImageRequest):
    question: Annotated[
        str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_QUESTION_CHARACTERS)
    ]


class AskRequest(QuestionRequest):
    style: str | None = Field(None, description="A dataset whose wording to use; /api/info lists them.")


class GenerateRequest(ImageRequest):
    n: int = Field(5, ge=1, le=MAX_GENERATED)
    category: str | None = None
    seed: int = Field(0, ge=0, lt=2**32)


@dataclass(frozen=True)
class Rendering:
    """`picture` is a PNG in base64."""

    picture: str
    header: Header
    view: View
    may_identify: bool


def model_routes(model: ServedModel, uploads: Uploads) -> APIRouter:
    router = APIRouter(tags=["model"])

    @router.post("/api/ask")
    def ask(request: AskRequest) -> Answer:
        """Answer a question. A declined answer is a result, not an error: `text` is null."""
        return model.ask(request.scan(uploads), request.question, request.style)

    @router.post("/api/label", response_model=Labels)
    def label(request: ImageRequest) -> Any:
        """Modality, plane, region and organ, from the pixels alone."""
        return model.method("label")(request.scan(uploads))

    @router.post("/api/generate", response_model=list[Pair])
    def generate(request: GenerateRequest) -> Any:
        """Write up to `n` questions, with answers."""
        return model.method("generate")(request.scan(uploads), request.n, request.category, request.seed)

    @router.post("/api/explain", response_class=Response, responses=_PNG)
    def explain(request: QuestionRequest) -> Response:
        """The picture, with the evidence for the answer drawn over it."""
        scan = request.scan(uploads)
        grid = model.method("explain")(scan, request.question)
        return Response(encode_png(draw_evidence(scan.picture, grid)), media_type="image/png")

    @router.post("/api/render")
    def render(request: ImageRequest) -> Rendering:
        """The picture that the model would be given, and the slices and windows on offer."""
        scan = request.scan(uploads)
        picture = base64.b64encode(encode_png(scan.picture)).decode()
        return Rendering(picture, scan.header, scan.view, scan.may_identify)

    # A raw body, since Starlette writes large multipart uploads to temporary files.
    @router.post(UPLOAD_PATH, openapi_extra=_RAW_BODY)
    async def upload(request: Request) -> dict[str, str]:
        """Hold a file in memory for ten minutes after its last use."""
        if request.headers.get("content-type", "").startswith("multipart/"):
            raise ImageError("send the file itself as the body (curl --data-binary), not a form")
        content = await request.body()
        if not content:
            raise ImageError("the file is empty")
        return {"image_id": uploads.add(content)}

    @router.delete(UPLOAD_PATH + "/{image_id}", status_code=204)
    async def forget(image_id: str) -> None:
        uploads.forget(image_id)

    @router.get("/api/samples/{name}", response_class=Response)
    def sample(name: str) -> Response:
        for known in samples():
            if known.name == name:
                return Response(known.path.read_bytes(), media_type="application/dicom")
        raise NotFoundError("no such sample")

    @router.get("/api/info")
    def info() -> dict[str, Any]:
        """What this server's model can do, and what there is to choose from."""
        return {
            "model": model.fingerprint,
            "abilities": model.abilities,
            "styles": model.styles,
            "windows": WINDOWS,
            "samples": {sample.name: sample.title for sample in samples()},
            "formats": download_formats(),
            "max_upload_bytes": MAX_UPLOAD_BYTES,
            "max_question_characters": MAX_QUESTION_CHARACTERS,
        }

    return router
