"""A connection that does nothing cannot keep its place."""

import asyncio
import contextlib
import select
import socket
import threading
from urllib.parse import urlsplit

import pytest
import uvicorn
from playwright.sync_api import expect

from plyground_server import http_connections, limits
from support.browser import fetch, pages_of
from support.terminal import wait_until

GET = b"GET / HTTP/1.1\r\nhost: localhost\r\n\r\n"
POST = b"POST / HTTP/1.1\r\nhost: localhost\r\ncontent-length: 999999\r\n\r\n"


@pytest.fixture
def served(monkeypatch):
    """A server of large answers, with room for four connections and a quick check on them."""
    monkeypatch.setattr(http_connections, "_CHECK_SECONDS", 0.02)

    async def app(scope, receive, send):
        while (await receive()).get("more_body"):
            pass
        if scope["path"] == "/slow":
            await asyncio.sleep(3 * limits.HTTP_WAIT_SECONDS)
        await send({"type": "http.response.start", "status": 200})
        await send({"type": "http.response.body", "body": b"x" * 2**24 * (scope["path"] == "/")})

    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(http_connections.http_config(app, 5, log_config=None))
        server.address = listener.getsockname()
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        yield server
        server.should_exit = server.force_exit = True
        thread.join()


@pytest.mark.parametrize(
    ("start", "trickle"),
    [(b"", b""), (GET[:20], b""), (GET[:20], b"a"), (POST, b"a"), (GET, b""), (GET * 9, b"")],
    ids=["silent", "half a request", "slow head", "slow body", "never reads", "pipelines"],
)
def test_it_is_dropped(served, monkeypatch, start, trickle):
    with socket.create_connection(served.address) as client:
        client.sendall(start)
        wait_until(lambda: served.server_state.connections)
        monkeypatch.setattr(limits, "HTTP_WAIT_SECONDS", 0.2)

        def is_dropped():
            with contextlib.suppress(OSError):
                client.sendall(trickle)
            return not served.server_state.connections

        wait_until(is_dropped)


def test_a_slow_answer_is_not_the_clients_fault(served, monkeypatch):
    monkeypatch.setattr(limits, "HTTP_WAIT_SECONDS", 0.5)
    assert fetch("http://{}:{}/slow".format(*served.address))[0] == 200


def test_a_visitor_takes_the_place_of_the_longest_silent(served, monkeypatch):
    monkeypatch.setattr(limits, "HTTP_WAIT_SECONDS", 3600)
    with contextlib.ExitStack() as stack:
        silent = [stack.enter_context(socket.create_connection(served.address)) for _ in range(9)]
        assert fetch("http://{}:{}/page".format(*served.address))[0] == 200
        wait_until(lambda: select.select(silent[:1], [], [], 0)[0])


@pytest.mark.slow
def test_the_pages_and_the_metrics_both_drop_a_silent_client(terminal):
    server = terminal.serve("--metrics-port", 0, web=True)
    urls = [server.wait_for(rf"{what} are at (\S+?)\.?\n")[1] for what in ("pages", "Metrics")]
    clients = [socket.create_connection(("127.0.0.1", urlsplit(url).port), 90) for url in urls]
    for client, url in zip(clients, urls, strict=True):
        with client, contextlib.suppress(ConnectionResetError):
            assert client.recv(1) == b""
        assert fetch(url.replace("localhost", "127.0.0.1"))[0] == 200


@pytest.mark.slow
def test_a_stream_of_events_ends_and_its_page_opens_another(terminal, page, monkeypatch):
    brief = "import plyground_web.limits as limits; limits.WATCH_SECONDS = 0.5"
    monkeypatch.setenv("PYTHONPATH", str(terminal.write("hook/sitecustomize.py", brief).parent))
    terminal.may_fork = False
    site, streams = pages_of(terminal.serve("-g", "coins", web=True)), []
    page.on("request", lambda sent: sent.url.endswith("/events") and streams.append(sent))
    page.goto(site)
    with page.expect_request(lambda _: len(streams) >= 3):
        pass
    expect(page.locator("#offline")).to_be_hidden()
    assert "event: renew" in fetch(f"{site}/api/events")[1]
