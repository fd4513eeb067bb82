"""The part of OpenAI's API that evaluation harnesses call."""

import json
import secrets
import time
from typing import Any

from fastapi import APIRouter, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field

from radvqa.errors import QuestionError
from radvqa.images import read_image
from radvqa.protocols import VqaModel
from radvqa.results import MAX_QUESTION_CHARACTERS, Answer
from radvqa.server.bodies import checked_style, decode_image
from radvqa.server.errors import NotFoundError
from radvqa.server.options import choose_option
from radvqa.server.prompts import parse_prompt

# VLMEvalKit reads these very words as a refusal, and does not search them for an option's letter.
DECLINED = "Cannot determine the answer:"
_NO_IMAGE = "Hello. Send one radiology image with a question about it. My answers are not for diagnosis."


class ImageUrl(BaseModel):
    url: str


class Part(BaseModel):
    type: str
    text: str = ""
    image_url: ImageUrl | str | None = None


class ChatMessage(BaseModel):
    role: str
    content: str | list[Part] | None = None

    def text(self) -> str:
        if isinstance(self.content, list):
            return "\n".join(part.text for part in self.content if part.type == "text")
        return self.content or ""

    def images(self) -> list[str]:
        urls = [part.image_url for part in self.content] if isinstance(self.content, list) else []
        return [url if isinstance(url, str) else url.url for url in urls if url is not None]


class StreamOptions(BaseModel):
    include_usage: bool | None = None


class ChatRequest(BaseModel):
    """Other fields, such as temperature and max_tokens, are accepted and have no effect."""

    model: str
    messages: list[ChatMessage] = Field(min_length=1, max_length=1000)
    n: int | None = Field(None, ge=1, le=128)
    stream: bool | None = None
    stream_options: StreamOptions | None = None
    style: str | None = Field(None, description="A dataset whose wording to use.")


def chat_routes(model: VqaModel) -> APIRouter:
    router = APIRouter(prefix="/v1", tags=["OpenAI"])
    # Name, then whether it always guesses and whose wording it uses.
    variants = {
        "-".join(filter(None, ("radvqa", "guess" if guesses else None, style))): (guesses, style)
        for style in (None, *model.styles)
        for guesses in (False, True)
    }

    def variant(name: str) -> tuple[bool, str | None]:
        if name not in variants:
            raise NotFoundError(f"no such model; use one of {', '.join(variants)}")
        return variants[name]

    @router.get("/models")
    async def list_models() -> dict[str, Any]:
        return {"object": "list", "data": [_card(name) for name in variants]}

    @router.get("/models/{name}")
    async def retrieve_model(name: str) -> dict[str, Any]:
        variant(name)
        return _card(name)

    @router.post("/chat/completions")
    def chat(request: ChatRequest) -> Response:
        """Answer the last user message, about the latest image in the conversation."""
        guesses, style = variant(request.model)
        said = [message for message in request.messages if message.role == "user"]
        if not said:
            raise QuestionError("messages: none has the role user")
        images = next((message.images() for message in reversed(said) if message.images()), [])
        if len(images) != 1:
            return _reply(request, f"{DECLINED} send one image at a time" if images else _NO_IMAGE, None)
        answer = _answer(model, images[0], said[-1].text(), request.style or style)
        text = answer.text or (guesses and answer.guess) or f"{DECLINED} {answer.reason}"
        return _reply(request, text, answer)

    return router


def _answer(model: VqaModel, image: str, text: str, style: str | None) -> Answer:
    prompt = parse_prompt(text)
    if not 0 < len(prompt.question) <= MAX_QUESTION_CHARACTERS:
        raise QuestionError(
            f"the last user message needs a question of 1 to {MAX_QUESTION_CHARACTERS} characters"
        )
    scan = read_image(decode_image(image))
    if prompt.options:
        return choose_option(model.ask(scan, prompt.question), prompt)
    return model.ask(scan, prompt.question, style=checked_style(model, style))


def _card(name: str) -> dict[str, Any]:
    return {"id": name, "object": "model", "created": 0, "owned_by": "radvqa"}


def _reply(request: ChatRequest, text: str, answer: Answer | None) -> Response:
    common = {"id": f"chatcmpl-{secrets.token_hex(12)}", "created": int(time.time()), "model": request.model}
    message = {"role": "assistant", "content": text}
    details = {"radvqa": answer and answer.to_dict()}
    usage = {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0}  # nothing here is a token

    def choices(**fields: Any) -> list[dict[str, Any]]:
        return [{"index": index, **fields} for index in range(request.n or 1)]

    if not request.stream:
        whole = {"choices": choices(message=message, finish_reason="stop"), "usage": usage}
        return JSONResponse({**common, "object": "chat.completion", **whole, **details})
    chunks: list[dict[str, Any]] = [
        {"choices": choices(delta=message, finish_reason=None), **details},
        {"choices": choices(delta={}, finish_reason="stop")},
    ]
    if request.stream_options and request.stream_options.include_usage:
        chunks.append({"choices": [], "usage": usage})
    events = [json.dumps({**common, "object": "chat.completion.chunk", **chunk}) for chunk in chunks]
    return Response(
        "".join(f"data: {event}\n\n" for event in [*events, "[DONE]"]), media_type="text/event-stream"
    )
