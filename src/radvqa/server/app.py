"""Put the routes, the page and the guard together, and run them."""

import asyncio
import mimetypes
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

import uvicorn
from anyio.to_thread import current_default_thread_limiter
from fastapi import FastAPI
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

from radvqa.server.chat_routes import chat_routes
from radvqa.server.database import Database
from radvqa.server.guard import Guard
from radvqa.server.model_routes import model_routes
from radvqa.server.refusals import explain_refusals
from radvqa.server.review_routes import review_routes
from radvqa.server.reviews import Reviews
from radvqa.server.served import ServedModel
from radvqa.server.studies import Studies
from radvqa.server.study_routes import study_routes
from radvqa.server.uploads import Uploads

_STATIC = Path(__file__).parent / "static"
# Each thread may hold a decoded image, so this bounds memory however many clients there are.
_WORKER_THREADS = 4
_SWEEP_SECONDS = 10


def create_app(model: Any, database: Database, token: str | None = None) -> FastAPI:
    """Without a `token`, the app serves only requests that are addressed to loopback."""
    served, uploads = ServedModel(model), Uploads()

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

    app.include_router(model_routes(served, uploads))
    app.include_router(chat_routes(served))
    app.include_router(review_routes(Reviews(database), served, uploads))
    app.include_router(study_routes(Studies(database)))
    # Windows may have .js registered as text/plain, which browsers refuse for a module.
    mimetypes.add_type("text/javascript", ".js")
    app.mount("/static", StaticFiles(directory=_STATIC))
    app.add_middleware(Guard, token=token)
    explain_refusals(app)
    return app


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    listener = socket.create_server((host, port), family=family)
    # asyncio turns Nagle's algorithm off only for a socket that names its protocol. Left on, it holds
    # each reply's body back for 40 ms.
    return socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP, listener.detach())


def http_server(app: FastAPI) -> uvicorn.Server:
    """It keeps no access log. Start it with `.run([listener])`."""
    config = uvicorn.Config(
        app, access_log=False, log_level="warning", ws="none", proxy_headers=False, timeout_keep_alive=75
    )
    return uvicorn.Server(config)
