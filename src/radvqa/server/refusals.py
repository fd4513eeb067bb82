"""Every refusal as one line of JSON, in the shape that OpenAI's clients read."""

from collections.abc import Mapping

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from radvqa.errors import RadvqaError
from radvqa.server.errors import ConflictError, NotFoundError

_STATUSES: dict[type[RadvqaError], int] = {NotFoundError: 404, ConflictError: 409}


def refusal(status: int, message: str, headers: Mapping[str, str] | None = None) -> JSONResponse:
    return JSONResponse({"error": {"message": message, "type": "invalid_request_error"}}, status, headers)


def explain_refusals(app: FastAPI) -> None:
    @app.exception_handler(RadvqaError)
    async def ours(_: Request, error: RadvqaError) -> JSONResponse:
        return refusal(_STATUSES.get(type(error), 400), str(error))

    @app.exception_handler(HTTPException)
    async def http(_: Request, error: HTTPException) -> JSONResponse:
        return refusal(error.status_code, error.detail, error.headers)

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> JSONResponse:
        # FastAPI's own reply repeats the input, which here is a whole image.
        first = error.errors()[0]
        if isinstance(error.body, bytes):
            return refusal(415, "send JSON, with the header Content-Type: application/json")
        if first["type"] == "json_invalid":
            return refusal(400, f"the body is not JSON: {first['ctx']['error']}")
        field = ".".join(str(part) for part in first["loc"][1:]) or "body"
        return refusal(400, f"{field}: {first['msg'].removeprefix('Value error, ')}")
