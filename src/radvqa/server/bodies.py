"""What the bodies of requests have in common."""

import binascii
from typing import Annotated, Literal, Self

from fastapi import Path
from pydantic import BaseModel, ConfigDict, Field, StringConstraints, model_validator

from radvqa.errors import ImageError
from radvqa.images import Scan, Window, read_image
from radvqa.server.uploads import Uploads

MAX_GENERATED = 20
_SQLITE_INTEGERS = 2**63

Name = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=300, pattern=r"^\P{Cc}*$")
]
Number = Annotated[int, Field(ge=0, lt=_SQLITE_INTEGERS)]
Id = Annotated[int, Path(ge=0, lt=_SQLITE_INTEGERS)]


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

    def scan(self, uploads: Uploads) -> Scan:
        content = decode_image(self.image or "") if self.image_id is None else uploads.get(self.image_id)
        return read_image(content, slice=self.slice, axis=self.axis, window=self.window)


def decode_image(text: str) -> bytes:
    encoded = text.partition(",")[2] if text.startswith("data:") else text
    try:
        # The base64 command wraps its lines.
        return binascii.a2b_base64(encoded.replace("\n", "").replace("\r", ""), strict_mode=True)
    except ValueError:
        raise ImageError(
            "the image must be base64 or a base64 data URL; this server fetches no URL and opens no path"
        ) from None
