"""A model behind an OpenAI-compatible address. Nothing goes anywhere else: no proxy, and no redirect."""

import base64
import hashlib
import ipaddress
import json
import threading
from contextlib import suppress
from functools import lru_cache
from typing import Any
from urllib.parse import urlsplit

import urllib3

from radvqa.caching import cache_folder
from radvqa.errors import ImageError, ModelError
from radvqa.images import ImageSource, Scan, as_scan
from radvqa.images.encoding import encode_png
from radvqa.manifest import Manifest
from radvqa.network import LONGEST_WAIT, PASSING_STATUSES, user_agent
from radvqa.protocols import REMOTE, Ability, VqaModel
from radvqa.results import Answer, Cause
from radvqa.tables import tidy

INSTRUCTION = "Answer the question using a single word or phrase."
MAX_SIDE = 2048
RETRY = urllib3.Retry(
    total=5,
    backoff_factor=1,
    status_forcelist=PASSING_STATUSES,
    allowed_methods=None,
    raise_on_status=False,
    retry_after_max=LONGEST_WAIT,
)
_TIMEOUT = urllib3.Timeout(connect=10, read=300)


class Replies:
    """The replies of a run that has not finished, by a hash of each request, so that it can go on."""

    def __init__(self, run: str) -> None:
        self._path = cache_folder("replies") / f"{_hash(run.encode(errors='replace'))}.jsonl"
        self._lock = threading.Lock()
        self._known: dict[str, Answer] = {}
        for line in self._path.read_bytes().splitlines() if self._path.exists() else ():
            with suppress(ValueError):  # The line that was being written when the run stopped.
                request, fields = json.loads(line)
                self._known[request] = Answer.from_dict(fields)
        self.resumed = len(self._known)

    def get(self, request: bytes) -> Answer | None:
        return self._known.get(_hash(request))

    def add(self, request: bytes, answer: Answer) -> None:
        with self._lock, self._path.open("a", encoding="ascii") as file:
            file.write("\n" + json.dumps([_hash(request), answer.to_dict()]))
            self._known[_hash(request)] = answer

    def discard(self) -> None:
        """The same address may serve other weights tomorrow, so no reply outlives its run."""
        self._path.unlink(missing_ok=True)
        self._known, self.resumed = {}, 0


class RemoteModel(VqaModel):
    """Its answers have no confidence. Without a `name`, it takes the one model that the address lists.

    `dataset` is the name of what it will be asked: an interrupted run goes on under it.
    """

    abilities = frozenset({Ability.ASK, Ability.ASK_WITHHELD})

    def __init__(
        self,
        address: str,
        name: str | None = None,
        *,
        dataset: str = "",
        key: str | None = None,
        instruction: str = INSTRUCTION,
        max_tokens: int | None = None,
        concurrency: int = 4,
        send_flagged: bool = False,
    ) -> None:
        self._address, is_local = _base_address(address)
        self.concurrency, self._send_flagged = concurrency, send_flagged or is_local
        self._key, self._instruction = (key or "").strip(), instruction
        if not (self._key.isascii() and self._key.isprintable()):
            raise ModelError("the API key holds a character that no key has")
        headers = {"User-Agent": user_agent(), "Content-Type": "application/json"}
        if self._key:
            headers["Authorization"] = f"Bearer {self._key}"
        self._pool = urllib3.PoolManager(maxsize=concurrency, block=True, headers=headers, timeout=_TIMEOUT)
        self.name = name or self._only_name(dataset)
        self._options = {"model": self.name, "temperature": 0} | (
            {"max_tokens": max_tokens} if max_tokens else {}
        )
        settings = {"address": self._address, "instruction": instruction, **self._options}
        self.manifest = Manifest(format_version=1, kind=REMOTE, settings=settings, trained_on={}, files={})
        self.replies = Replies(f"{self.manifest.fingerprint} {dataset}")

    def ask(
        self,
        image: ImageSource,
        question: str,
        *,
        style: str | None = None,
        at: tuple[float, float] | None = None,
    ) -> Answer:
        """Only pixels are sent: no header, and no file name."""
        if at is not None:
            self.require(Ability.POINT)
        scan = as_scan(image)
        if scan.may_identify and not self._send_flagged:
            raise ImageError(
                "a name may be burned into this image, so it was not sent to another machine; "
                "look at it, and add --send-flagged to go on"
            )
        return self._chat(question, {"type": "image_url", "image_url": {"url": _data_url(scan)}})

    def ask_withheld(self, question: str, *, style: str | None = None) -> Answer:
        return self._chat(question)

    def _chat(self, question: str, *images: dict[str, Any]) -> Answer:
        content = [*images, {"type": "text", "text": f"{question}\n{self._instruction}".strip()}]
        request = json.dumps({**self._options, "messages": [{"role": "user", "content": content}]}).encode()
        if known := self.replies.get(request):
            return known
        reply = self._request("chat/completions", request)
        try:
            said = reply["choices"][0]["message"].get("content") or ""
            text = tidy(said if isinstance(said, str) else " ".join(part.get("text", "") for part in said))
            # `radvqa serve` says beside its guess whether it would have declined.
            cause = (reply.get("radvqa") or {}).get("cause")
            answer = Answer(None if cause else text or None, text, 0.0, cause=cause and Cause(cause))
        except (LookupError, TypeError, AttributeError, ValueError):
            raise ModelError(f"{self._address}: its reply is not a chat completion") from None
        self.replies.add(request, answer)
        return answer

    def _only_name(self, dataset: str) -> str:
        try:
            names = [str(card["id"]) for card in self._request("models")["data"]]
        except (LookupError, TypeError):
            names = []
        # `radvqa serve` lists one model under several names. These score as it does without a server.
        own = [name for name in (f"radvqa-guess-{dataset}", "radvqa-guess") if name in names]
        if not own and len(names) != 1:
            listed = ", ".join(names)[:200] or "none"
            raise ModelError(f"{self._address}: choose a model with --model-name; it lists {listed}")
        return (own or names)[0]

    def _request(self, route: str, body: bytes | None = None) -> Any:
        url = f"{self._address}/{route}"
        try:
            reply = self._pool.request(
                "POST" if body else "GET", url, body=body, retries=RETRY, redirect=False
            )
        except urllib3.exceptions.HTTPError as error:
            cause = error.reason if isinstance(error, urllib3.exceptions.MaxRetryError) else error
            raise ModelError(f"{url}: no reply ({cause}); run the command again to go on") from None
        if reply.status != 200:
            said = reply.data[:2000].decode(errors="replace")
            said = said.replace(self._key, "[key]") if self._key else said
            advice = {401: "put its key in RADVQA_API_KEY", 404: "check the address, and give --model-name"}
            raise ModelError(
                f"{url}: status {reply.status}, {tidy(said)[:200]!r}; "
                + advice.get(reply.status, "run the command again to go on")
            )
        try:
            return reply.json()
        except (ValueError, RecursionError):
            raise ModelError(f"{url}: its reply is not JSON; the address usually ends in /v1") from None


def _base_address(address: str) -> tuple[str, bool]:
    """The address up to its /v1, and whether it is this machine's."""
    try:
        parts = urlsplit(address)
        is_plain = parts.hostname and parts.port != 0 and not ("@" in parts.netloc or parts.query)
    except ValueError:
        is_plain = False
    if not is_plain:
        raise ModelError("an address is like http://127.0.0.1:8000/v1; a key goes in RADVQA_API_KEY")
    path = parts.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
    try:
        is_local = ipaddress.ip_address(parts.hostname or "").is_loopback
    except ValueError:
        is_local = parts.hostname == "localhost"
    return f"{parts.scheme}://{parts.netloc}{path}", is_local


@lru_cache(maxsize=16)
def _data_url(scan: Scan) -> str:
    picture = scan.picture.copy()
    picture.info.clear()
    picture.thumbnail((MAX_SIDE, MAX_SIDE))
    return "data:image/png;base64," + base64.b64encode(encode_png(picture)).decode()


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]
