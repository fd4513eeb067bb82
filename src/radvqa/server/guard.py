"""What every request passes before its route, and every response after it."""

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from radvqa.server.access import Access
from radvqa.server.receiving import within_limits
from radvqa.server.refusals import refusal
from radvqa.server.uploads import Uploads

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


class Guard:
    """Plain ASGI middleware: it refuses before a body is read, and costs no task switch."""

    def __init__(self, app: ASGIApp, access: Access, uploads: Uploads) -> None:
        self._app = app
        self._access = access
        self._uploads = uploads

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_RESPONSE_HEADERS]
            await send(message)

        path, headers = scope["path"], Headers(scope=scope)
        try:
            await self._access.check(path, headers)
            with within_limits(
                receive, path, int(headers.get("content-length", 0)), self._uploads
            ) as limited:
                await self._app(scope, limited, send_with_headers)
        except HTTPException as error:
            await refusal(error.status_code, error.detail)(scope, receive, send_with_headers)
