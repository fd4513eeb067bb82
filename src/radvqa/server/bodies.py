"""What the bodies of requests and responses have in common."""

import binascii
from typing import Annotated, Literal, Self

from fastapi import Path, Response
from pydantic import BaseModel, ConfigDict, Field, StringConstraints, model_validator

from radvqa.errors import ImageError, QuestionError
from radvqa.images import Scan, Window, read_image
from radvqa.protocols import VqaModel
from radvqa.results import Pair
from radvqa.server.uploads import Uploads

MAX_GENERATED = 20
_SQLITE_INTEGERS = 2**63

Name = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=300, pattern=r"^\P{Cc}*$")
]
Number = Annotated[int, Field(ge=0, lt=_SQLITE_INTEGERS)]
Id = Annotated[int, Path(ge=0, lt=_SQLITE_INTEGERS)]
Fraction = Annotated[float, Field(ge=0, le=1)]


class Body(BaseModel):
    """A misspelt field is refused: ignoring it would answer about another slice than the one meant."""

    model_config = ConfigDict(extra="forbid")


class ImageRequest(Body):
    image: str | None = Field(None, description="The file, as base64 or a base64 data URL.")
    image_id: str | None = Field(None, description="From POST /api/images, in place of `image`.")
    slice: int | None = Field(None, description="From 0. The middle one unless given.")
    axis: Literal["axial", "coronal", "sagittal"] | None = Field(None, description="For a NIfTI volume.")
    window: Window | None = Field(None, description="A preset's name, or [centre, width].")

    @model_validator(mode="after")
    def _has_one_image(self) -> Self:
        if (self.image is None) == (self.image_id is None):
            raise ValueError("give either image or image_id")
        return self

    def content(self, uploads: Uploads) -> bytes:
        return decode_image(self.image or "") if self.image_id is None else uploads.get(self.image_id)

    def scan(self, uploads: Uploads) -> Scan:
        return read_image(self.content(uploads), slice=self.slice, axis=self.axis, window=self.window)


class Generating(Body):
    n: int = Field(5, ge=1, le=MAX_GENERATED)
    category: str | None = None
    level: Literal["basic", "advanced"] | None = None
    seed: int = Field(0, ge=0, lt=2**32)

    def pairs(self, model: VqaModel, scan: Scan) -> list[Pair]:
        return model.generate(scan, self.n, self.category, self.seed, level=self.level)


def attachment(name: str, content: bytes) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(content, media_type="application/octet-stream", headers=headers)


def checked_style(model: VqaModel, style: str | None) -> str | None:
    if style not in (None, *model.styles):
        raise QuestionError(f"style: this model has {', '.join(model.styles) or 'none'}")
    return style


def decode_image(text: str) -> bytes:
    encoded = text.partition(",")[2] if text.startswith("data:") else text
    try:
        # The base64 command wraps its lines.
        return binascii.a2b_base64(encoded.replace("\n", "").replace("\r", ""), strict_mode=True)
    except ValueError:
        raise ImageError(
            "the image must be base64 or a base64 data URL; this server fetches no URL and opens no path"
        ) from None
