"""Who may call which route."""

import hmac
import ipaddress
import re
from collections.abc import Callable
from dataclasses import dataclass

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException

# The page must load before it can ask for the token. It holds no data.
_PUBLIC = re.compile(r"/|/health|/static/.*")
_STATELESS = re.compile(
    r"/api/(ask|label|generate|explain|render|place|info|(images|samples)(/[^/]+)?)|/v1/.*|/openapi\.json"
)
_RATING = re.compile(r"/api/studies/([0-9]{1,18})/(sheet|pictures/[0-9]+|ratings|finish|results)")


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


@dataclass(frozen=True)
class Access:
    """`token` opens every route, and a study's key those that its raters need.

    With `open_asking`, the routes that touch nothing stored need neither from a caller on loopback.
    """

    token: str
    open_asking: bool
    key_of_study: Callable[[int], str | None]

    async def check(self, path: str, headers: Headers) -> None:
        host = headers.get("host", "")
        if headers.get("origin") not in (None, f"http://{host}", f"https://{host}"):
            raise HTTPException(403, "requests from another site's pages (the Origin header) are not allowed")
        if _PUBLIC.fullmatch(path) or _offers(headers, self.token):
            return
        rating = _RATING.fullmatch(path)
        if rating and _offers(headers, await run_in_threadpool(self.key_of_study, int(rating[1]))):
            return
        if not (self.open_asking and _STATELESS.fullmatch(path)):
            raise HTTPException(
                401, "this route needs the server's token, in the header Authorization: Bearer TOKEN"
            )
        # A hostile site can point its own name at 127.0.0.1. It cannot know a token, so one lifts this rule.
        if not is_loopback(re.sub(r":\d+$", "", host).strip("[]")):
            raise HTTPException(403, "the Host header must be localhost or a loopback address")


def _offers(headers: Headers, secret: str | None) -> bool:
    offered = headers.get("authorization", "").encode("latin-1")
    return bool(secret) and hmac.compare_digest(offered, f"Bearer {secret}".encode())
