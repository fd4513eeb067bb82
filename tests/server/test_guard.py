import http.client
import re
import socket

import pytest

from radvqa.server import receiving
from radvqa.server.app import listen
from radvqa.server.errors import NotFoundError
from radvqa.server.uploads import Uploads


def routes(client):
    paths = client.get("/openapi.json").json()["paths"]
    return [(method, re.sub(r"{\w+}", "1", path)) for path, methods in paths.items() for method in methods]


def stalled_upload(client, sent):
    connection = http.client.HTTPConnection("127.0.0.1", client.base_url.port, timeout=30)
    connection.request(
        "POST", "/api/images", b"x" * sent, {**client.headers, "Content-Length": str(sent + 1)}
    )
    return connection


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:8000", 200),
        ("[::1]:8000", 200),
        ("127.0.0.1", 200),
        ("127.0.0.1.example.test", 403),
        ("", 403),
    ],
)
def test_without_the_token_the_host_must_be_loopback(serve, fake, stranger, host, status):
    client = stranger(serve(fake, open_asking=True))
    assert client.get("/v1/models", headers={"Host": host}).status_code == status


def test_only_the_page_itself_may_call_from_a_browser(client):
    def create(origin):
        return client.post("/api/reviews", json={"name": "x"}, headers={"Origin": origin}).status_code

    assert [create(origin) for origin in ("https://example.test", "null", "http://127.0.0.1:1")] == [403] * 3
    assert client.get("/api/reviews").json() == []
    assert create(str(client.base_url)) == 200


def test_a_token_guards_all_but_the_page_and_the_health_check(client, stranger):
    unsigned = stranger(client)
    for method, route in routes(client):
        assert unsigned.request(method, route).status_code == (200 if route == "/health" else 401), route
    assert client.get("/api/reviews", headers={"Host": "radiology.example.test"}).status_code == 200
    wrong = {"Authorization": client.headers["Authorization"] + "x"}
    assert client.get("/v1/models", headers=wrong).status_code == 401
    assert unsigned.get("/").status_code == unsigned.get("/static/main.js").status_code == 200


@pytest.mark.parametrize("secret", [None, "any key, as OpenAI's clients send"])
def test_open_asking_leaves_everything_stored_guarded(serve, fake, stranger, secret):
    client = serve(fake, open_asking=True)
    other = stranger(client, secret)
    for method, route in routes(client):
        stored = route.startswith(("/api/reviews", "/api/studies"))
        assert (other.request(method, route).status_code == 401) == stored, route


def test_a_studys_key_can_only_rate_that_study(client, stranger, new_review):
    new_review(10)
    for name in ("One", "Two"):
        client.post("/api/studies", json={"name": name, "reviews": [1], "size": 1})
    rater = stranger(client, client.get("/api/studies/1").json()["key"])
    opened = {route for method, route in routes(client) if rater.request(method, route).status_code != 401}
    allowed = ("sheet", "pictures/1", "ratings", "finish", "results")
    assert opened == {"/health", *(f"/api/studies/1/{route}" for route in allowed)}
    assert rater.get("/api/studies/1/pictures/0").status_code == 200
    assert rater.get("/api/studies/2/pictures/0").status_code == 401
    assert stranger(client, "None").get("/api/studies/3/pictures/0").status_code == 401


def test_bodies_that_are_arriving_count_against_the_uploads_memory():
    uploads = Uploads(capacity=100)
    held = uploads.add(b"x" * 50)
    assert uploads.reserve(40)
    assert uploads.get(held)
    assert uploads.reserve(40)
    with pytest.raises(NotFoundError):
        uploads.get(held)
    assert not uploads.reserve(40)
    uploads.release(80)
    assert uploads.reserve(100)


def test_stalled_uploads_are_bounded_and_dropped(serve, fake, monkeypatch, capfd):
    monkeypatch.setattr("radvqa.server.app.Uploads", lambda: Uploads(capacity=1000))
    monkeypatch.setattr(receiving, "STALL_SECONDS", 1)
    client = serve(fake)
    stalled_upload(client, 10).close()
    connections = [stalled_upload(client, 600) for _ in range(2)]
    assert sorted(connection.getresponse().status for connection in connections) == [408, 503]
    assert client.post("/api/images", content=b"x" * 900).status_code == 200
    assert capfd.readouterr().err == ""
    for connection in connections:
        connection.close()


@pytest.mark.parametrize(("route", "limit"), [("/api/ask", "48 MB"), ("/api/images", "256 MB")])
def test_a_body_past_the_limit_is_refused_before_it_is_sent(client, route, limit):
    connection = http.client.HTTPConnection("127.0.0.1", client.base_url.port, timeout=30)
    connection.request("POST", route, headers={**client.headers, "Content-Length": str(10**9)})
    response = connection.getresponse()
    assert response.status == 413
    assert limit in response.read().decode()
    connection.close()


@pytest.mark.parametrize("route", ["/api/ask", "/api/images"])
def test_a_chunked_body_is_held_to_the_limit(client, monkeypatch, route):
    monkeypatch.setattr(receiving, "MAX_JSON_BYTES", 1000)
    monkeypatch.setattr(receiving, "MAX_UPLOAD_BYTES", 1000)
    assert client.post(route, content=iter([b" " * 600] * 2)).status_code == 413


def test_the_page_may_load_only_its_own_files(client):
    headers = client.get("/").headers
    assert "default-src 'none'" in headers["content-security-policy"]
    assert "unsafe" not in headers["content-security-policy"]
    assert headers["cache-control"] == "no-store"


def test_the_socket_is_one_for_which_asyncio_turns_nagle_off():
    with listen("127.0.0.1", 0) as listener, socket.create_connection(listener.getsockname()):
        connection, _ = listener.accept()
        with connection:
            assert connection.proto == socket.IPPROTO_TCP
