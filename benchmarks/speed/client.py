"""A client of a `radvqa serve` that this benchmark starts on 127.0.0.1."""

import base64
import json
import secrets
from contextlib import closing, contextmanager
from http.client import HTTPConnection, HTTPException

from benchmarks import http_load

_LARGEST_INLINE_BYTES = 5_000_000
_TOKEN = secrets.token_hex()


@contextmanager
def client_of(model):
    with http_load.serving(model and str(model), _TOKEN) as (_, port):
        yield Client(port)


class Client:
    """Connects for each request, since the server drops a connection that has been idle for seconds."""

    def __init__(self, port):
        self._port = port

    def send(self, method, route, body=None, kind="application/octet-stream"):
        with closing(HTTPConnection("127.0.0.1", self._port)) as connection:
            headers = {"Authorization": f"Bearer {_TOKEN}", **({"Content-Type": kind} if body else {})}
            connection.request(method, route, body, headers)
            response = connection.getresponse()
            reply = response.read()
        if response.status >= 300:
            raise HTTPException(f"{route}: {response.status}: {reply!r}")
        return reply

    def post(self, route, **fields):
        return json.loads(self.send("POST", route, json.dumps(fields).encode(), "application/json"))

    def upload(self, path):
        return json.loads(self.send("POST", "/api/images", path.read_bytes()))["image_id"]

    def post_image(self, route, source, **fields):
        if source.path.stat().st_size <= _LARGEST_INLINE_BYTES:
            image = {"image": base64.b64encode(source.path.read_bytes()).decode()}
        else:
            image = {"image_id": self.upload(source.path)}
        return self.post(route, slice=source.slice, **image, **fields)
