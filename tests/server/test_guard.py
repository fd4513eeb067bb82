import http.client
import socket

import pytest

from radvqa.server import guard
from radvqa.server.app import listen

TOKEN = "a-token-for-this-test"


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
def test_the_host_must_be_loopback(client, host, status):
    assert client.get("/api/reviews", headers={"Host": host}).status_code == status


def test_only_the_page_itself_may_call_from_a_browser(client):
    def create(origin):
        return client.post("/api/reviews", json={"name": "x"}, headers={"Origin": origin}).status_code

    assert [create(origin) for origin in ("https://example.test", "null", "http://127.0.0.1:1")] == [403] * 3
    assert client.get("/api/reviews").json() == []
    assert create(str(client.base_url)) == 200


def test_a_token_guards_all_but_the_page_and_the_health_check(serve, fake):
    client = serve(fake, TOKEN)
    signed = {"Authorization": f"Bearer {TOKEN}", "Host": "radiology.example.test"}
    for route, methods in client.get("/openapi.json", headers=signed).json()["paths"].items():
        for method in methods:
            assert client.request(method, route).status_code == (200 if route == "/health" else 401), route
    assert client.get("/v1/models", headers={"Authorization": f"Bearer {TOKEN}x"}).status_code == 401
    assert client.get("/").status_code == client.get("/static/main.js").status_code == 200


@pytest.mark.parametrize(("route", "limit"), [("/api/ask", "48 MB"), ("/api/images", "256 MB")])
def test_a_body_past_the_limit_is_refused_before_it_is_sent(client, route, limit):
    connection = http.client.HTTPConnection("127.0.0.1", client.base_url.port, timeout=30)
    connection.request("POST", route, headers={"Content-Length": str(10**9)})
    response = connection.getresponse()
    assert response.status == 413
    assert limit in response.read().decode()
    connection.close()


@pytest.mark.parametrize("route", ["/api/ask", "/api/images"])
def test_a_chunked_body_is_held_to_the_limit(client, monkeypatch, route):
    monkeypatch.setattr(guard, "MAX_JSON_BYTES", 1000)
    monkeypatch.setattr(guard, "MAX_UPLOAD_BYTES", 1000)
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
