"""Who may call the server, and with how much."""

import hmac
import ipaddress
import re

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from radvqa.server.refusals import refusal

MEGABYTE = 1_000_000
MAX_UPLOAD_BYTES = 256 * MEGABYTE
MAX_JSON_BYTES = 48 * MEGABYTE
UPLOAD_PATH = "/api/images"

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)
_RESPONSE_HEADERS = [
    (b"content-security-policy", _POLICY.encode()),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"no-referrer"),
    (b"cache-control", b"no-store"),  # keeps pictures out of the browser's disk cache
]


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class Guard:
    """Plain ASGI middleware: it refuses before a body is read, and costs no task switch."""

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app = app
        self._token = token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        limit = MAX_UPLOAD_BYTES if scope["path"] == UPLOAD_PATH else MAX_JSON_BYTES
        received = 0

        async def receive_within_limit() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limit:  # a chunked body states no length beforehand
                raise HTTPException(413, _too_large(limit))
            return message

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_RESPONSE_HEADERS]
            await send(message)

        handler = self._refusal(scope["path"], Headers(scope=scope), limit) or self._app
        await handler(scope, receive_within_limit, send_with_headers)

    def _refusal(self, path: str, headers: Headers, limit: int) -> Response | None:
        host = headers.get("host", "")
        # A hostile site can point its own name at 127.0.0.1. It cannot know a token, so one lifts this rule.
        if not self._token and not is_loopback(re.sub(r":\d+$", "", host).strip("[]")):
            return refusal(403, "the Host header must be localhost or a loopback address")
        if headers.get("origin") not in (None, f"http://{host}", f"https://{host}"):
            return refusal(403, "requests from another site's pages (the Origin header) are not allowed")
        if self._token and not _is_public(path):
            offered = headers.get("authorization", "").encode("latin-1")
            if not hmac.compare_digest(offered, f"Bearer {self._token}".encode()):
                return refusal(401, "this server needs its token, in the header Authorization: Bearer TOKEN")
        if int(headers.get("content-length", 0)) > limit:
            return refusal(413, _too_large(limit))
        return None


def _is_public(path: str) -> bool:
    """The page must load before it can ask for the token. It holds no data."""
    return path in ("/", "/health") or path.startswith("/static/")


def _too_large(limit: int) -> str:
    return f"the request is larger than this route's limit of {limit // MEGABYTE} MB"
