"""Cookies, CSRF, rate limits, and the limits on uploads and downloads."""

import base64
import contextlib
import http.client
import itertools
import os
import socket
import subprocess
from urllib.parse import quote, urlsplit

import pytest
from playwright.sync_api import expect

from plyground_agents.transport.tokens import admin_token_path, read_secret
from plyground_web import limits
from support.browser import Session, fetch, pages_of
from support.ladder import Ladder, agent_source, needs_sandbox
from support.outside import need_program
from support.terminal import wait_until

pytestmark = needs_sandbox

BINARY = {"content_type": "application/octet-stream"}


@pytest.mark.slow
def test_a_session_is_guarded_and_lasts_until_its_token_is_replaced(terminal):
    ladder = Ladder(terminal, "--private", agents=(), web=True)
    site, team = pages_of(ladder.server), ladder.team("ours")
    session, other = Session(site, team.token), Session(site, team.token)
    name, value = session.cookie.split("=", 1)
    assert name == f"plyground-{urlsplit(site).port}"
    assert {"HttpOnly", "SameSite=lax"} <= set(session.set_cookie.split("; "))
    assert team.token.encode() not in value.encode() + base64.urlsafe_b64decode(value.strip('"'))
    assert fetch(site, authorization=f"Bearer {value}")[0] == 401
    for damaged in (value[:-9], "é", ""):
        assert session.fetch("/", cookie=f"{name}={damaged}")[0] == 401
    for path in ("/", "/my-agent", "/api/tournaments", "/no-such-page"):
        assert session.fetch(path)[2]["cache-control"] == "no-store"

    forgeries = [
        {"x_csrf_token": ""},
        {"x_csrf_token": other.csrf_token},
        {"origin": "http://127.0.0.1:1"},
        {"content_type": "text/plain"},
    ]
    for path in ("/api/invitation", "/api/sign-out", "/api/sign-in", "/api/uploads?name=a.py"):
        for forged in forgeries:
            assert session.fetch(path, {"code": team.token}, **forged)[0] == 403, (path, forged)
    assert fetch(f"{site}/api/sign-in", {"code": team.token}, origin="http://127.0.0.1:1")[0] == 403
    assert session.fetch("/api/invitation", {})[0] == 200

    ladder.server.stop()
    ladder.start("--web-port", urlsplit(site).port)
    assert session.fetch("/api/invitation", {})[0] == 200
    ladder.admin.replace_token(ladder.caller(team.token).caller().id)
    assert session.fetch("/api/invitation", {})[0] == 401
    wait_until(lambda: session.fetch("/api/tournaments")[0] == 401)
    assert "Max-Age=0" in session.fetch("/api/sign-out", {})[2]["set-cookie"]


@pytest.mark.slow
def test_guesses_are_limited_by_address_and_changes_by_person(terminal):
    ladder = Ladder(terminal, "--private", agents=(), web=True)
    site = pages_of(ladder.server)
    busy, calm = (Session(site, ladder.team(name).token) for name in ("busy", "calm"))
    wait_until(lambda: {busy.fetch("/api/invitation", {})[0] for _ in range(50)} >= {429})
    assert calm.fetch("/api/invitation", {})[0] == 200

    def guess(code, **headers):
        answers = [
            fetch(f"{site}/api/sign-in", {"code": f"token-{code}"}, **headers),
            fetch(f"{site}/api/teams", {"name": "new", "join_code": f"é{code}"}, **headers),
            fetch(f"{site}/api/join", {"invitation": f"invitation-{code}"}, **headers),
            fetch(f"{site}/api/tournaments", authorization=f"Bearer {code}", **headers),
        ]
        return [status for status, *_ in answers]

    wrong, codes = [401, 403, 404, 401], itertools.count()
    for _ in range(limits.FAILED_SIGN_INS_PER_MINUTE // len(wrong) + 1):
        assert guess("repeated") == wrong
    wait_until(lambda: [guess(next(codes)) for _ in range(8)][-1] == [429] * len(wrong))
    assert calm.fetch("/my-agent")[0] == 200
    assert guess("other", x_forwarded_for="192.0.2.1") == wrong  # As a proxy on this machine says.


@pytest.mark.slow
def test_a_large_file_outlasts_the_deadline_of_other_requests(terminal, monkeypatch):
    hurry = "import plyground_server.limits as limits; limits.HTTP_WAIT_SECONDS = 1"
    monkeypatch.setenv("PYTHONPATH", str(terminal.write("hook/sitecustomize.py", hurry).parent))
    terminal.may_fork = False
    ladder = Ladder(terminal, agents=(), web=True)
    site, team = pages_of(ladder.server), ladder.team("ours")
    session, address = Session(site, team.token), ("127.0.0.1", urlsplit(site).port)
    content, name = os.urandom(10 * 2**20), "\"a; b=é'.zip"
    headers = {"cookie": session.cookie, "x-csrf-token": session.csrf_token}

    def outlast_silent_connections():
        for _ in range(2):
            silent = socket.create_connection(address, 60)
            with silent, contextlib.suppress(ConnectionResetError):
                assert silent.recv(1) == b""

    def slowly():
        yield content[:1000]
        outlast_silent_connections()
        yield content[1000:]

    with contextlib.closing(http.client.HTTPConnection(*address, timeout=60)) as connection:
        sending = headers | {"content-type": "application/octet-stream"}
        connection.request("POST", f"/api/uploads?name={quote(name)}", slowly(), sending)
        assert connection.getresponse().read() == b'{"id":1}'
    with contextlib.closing(http.client.HTTPConnection(*address, timeout=60)) as connection:
        connection.request("GET", "/uploads/1/code", headers=headers)
        download = connection.getresponse()
        outlast_silent_connections()
        assert download.read() == content
    disposition = "attachment; filename*=UTF-8''%22a%3B%20b%3D%C3%A9%27.zip"
    assert download.headers["content-disposition"] == disposition
    assert download.headers["content-type"] == "application/octet-stream"
    assert download.headers["x-content-type-options"] == "nosniff"

    too_large = session.fetch("/api/uploads?name=a.zip", content + b"!", **BINARY)
    assert too_large[:2] == (429, '{"detail":"The limit is 10 MB for an upload."}')
    assert session.fetch("/api/challenges", {"opponent": "x" * limits.BODY_BYTES})[0] == 413
    source = agent_source().encode()
    assert session.fetch("/api/uploads?name=../a.py", source, **BINARY)[0] == 400
    assert len(team.team().uploads) == 1


@pytest.mark.slow
def test_under_tls_the_cookie_is_secure(terminal, open_page):
    making = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout key.pem -out cert.pem"
    command = [need_program("openssl"), *making.split()]
    subprocess.run(command, cwd=terminal.folder, check=True, capture_output=True)
    server = terminal.serve("--private", "--tls-cert", "cert.pem", "--tls-key", "key.pem", web=True)
    page = open_page(expected=[401], ignore_https_errors=True)
    page.goto(f"{pages_of(server)}/admin")
    page.get_by_label("Personal link or code").fill(read_secret(admin_token_path()))
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("Teams")
    (cookie,) = page.context.cookies()
    assert cookie["name"].startswith("__Host-")
    assert (cookie["secure"], cookie["httpOnly"], cookie["sameSite"]) == (True, True, "Lax")
