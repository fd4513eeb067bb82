"""How large and how slow a request's body may be."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager

from starlette.exceptions import HTTPException
from starlette.types import Message, Receive

from radvqa.server.uploads import Uploads

MEGABYTE = 1_000_000
MAX_UPLOAD_BYTES = 256 * MEGABYTE
MAX_JSON_BYTES = 48 * MEGABYTE
STALL_SECONDS = 20
UPLOAD_PATH = "/api/images"


@contextmanager
def within_limits(receive: Receive, path: str, length: int, uploads: Uploads) -> Iterator[Receive]:
    """`length` is the stated one. Until the block ends, the body counts against the uploads' memory."""
    limit = MAX_UPLOAD_BYTES if path == UPLOAD_PATH else MAX_JSON_BYTES
    received, complete = 0, False

    def check_size(size: int) -> None:
        if size > limit:
            raise HTTPException(
                413, f"the request is larger than this route's limit of {limit // MEGABYTE} MB"
            )

    async def limited() -> Message:
        nonlocal received, complete
        if complete:  # a response is listening for the client to leave
            return await receive()
        try:
            async with asyncio.timeout(STALL_SECONDS):
                message = await receive()
        except TimeoutError:
            cause = f"nothing more of the request came for {STALL_SECONDS} seconds"
            raise HTTPException(408, cause, {"Connection": "close"}) from None
        if message["type"] == "http.disconnect":
            raise HTTPException(400, "the request was cut short")
        size = len(message.get("body", b""))
        check_size(received + size)  # a chunked body states no length beforehand
        if not uploads.reserve(size):
            raise HTTPException(503, "too much is being uploaded at once; try again", {"Retry-After": "5"})
        received += size
        complete = not message.get("more_body")
        return message

    check_size(length)
    try:
        yield limited
    finally:
        uploads.release(received)
