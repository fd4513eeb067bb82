"""Put the routes, the page and the guard together, and run them."""

import asyncio
import mimetypes
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path

import uvicorn
from anyio.to_thread import current_default_thread_limiter
from fastapi import FastAPI
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

from radvqa.protocols import VqaModel
from radvqa.server.access import Access
from radvqa.server.chat_routes import chat_routes
from radvqa.server.database import Database
from radvqa.server.guard import Guard
from radvqa.server.model_routes import model_routes
from radvqa.server.pictures import Pictures
from radvqa.server.refusals import explain_refusals
from radvqa.server.review_routes import review_routes
from radvqa.server.reviews import Reviews
from radvqa.server.studies import Studies
from radvqa.server.study_routes import study_routes
from radvqa.server.uploads import Uploads

_STATIC = Path(__file__).parent / "static"
# Each thread may hold a decoded image, so this bounds memory however many clients there are.
_WORKER_THREADS = 4
_SWEEP_SECONDS = 10
_GRACE_SECONDS = 2


def create_app(
    model: VqaModel, database: Database, token: str, *, open_asking: bool = False, keep_text: bool = False
) -> FastAPI:
    """`open_asking` is as in `Access`. With `keep_text`, text in the pixels is not blacked out."""
    uploads, reviews = Uploads(), Reviews(database)
    pictures = Pictures(database, keep_text)
    studies = Studies(database)

    async def sweep() -> None:
        while True:
            await asyncio.sleep(_SWEEP_SECONDS)
            uploads.expire()

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        current_default_thread_limiter().total_tokens = _WORKER_THREADS
        sweeper = asyncio.create_task(sweep())
        yield
        sweeper.cancel()

    app = FastAPI(
        title="radvqa",
        summary="Answers and writes questions about radiology images. Not for diagnosis.",
        version=version("radvqa"),
        lifespan=lifespan,
        # FastAPI's docs pages load scripts from a CDN, and its telemetry can be switched on from outside.
        docs_url=None,
        redoc_url=None,
        telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
    )

    @app.get("/health")
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    @app.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(_STATIC / "index.html")

    app.include_router(model_routes(model, uploads, keep_text))
    app.include_router(chat_routes(model))
    app.include_router(review_routes(reviews, pictures, model, uploads))
    app.include_router(study_routes(studies, pictures))
    # Windows may have .js registered as text/plain, which browsers refuse for a module.
    mimetypes.add_type("text/javascript", ".js")
    app.mount("/static", StaticFiles(directory=_STATIC))
    app.add_middleware(Guard, access=Access(token, open_asking, studies.key), uploads=uploads)
    explain_refusals(app)
    return app


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    listener = socket.create_server((host, port), family=family)
    # asyncio turns Nagle's algorithm off only for a socket that names its protocol. Left on, it holds
    # each reply's body back for 40 ms.
    return socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP, listener.detach())


class _Server(uvicorn.Server):
    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        # uvicorn would wait for a stalled client for ever. Its own time limit ends each with a traceback.
        asyncio.get_running_loop().call_later(_GRACE_SECONDS, self._hang_up)
        await super().shutdown(sockets)

    def _hang_up(self) -> None:
        for connection in list(self.server_state.connections):
            connection.transport.abort()


def http_server(app: FastAPI) -> uvicorn.Server:
    """It keeps no access log. Start it with `.run([listener])`."""
    config = uvicorn.Config(
        app, access_log=False, log_level="warning", ws="none", proxy_headers=False, timeout_keep_alive=75
    )
    return _Server(config)
