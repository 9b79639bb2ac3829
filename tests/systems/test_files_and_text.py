"""Folders without links, the ANSI code page, and the registry's media types."""

import asyncio
import errno
import io
import mimetypes
import os
import sys
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from plyground_agents.transport.tokens import keep_secret
from plyground_app.browsing.backend import Backend
from plyground_app.hosting.pages_config import WebConfig
from plyground_cli.app import main
from plyground_common.errors import SpecError
from plyground_sandbox.pins import pin
from plyground_server.identity import Program
from plyground_server.launch.machine import Launch
from plyground_server.launch.workspace import Workspace
from plyground_web.app import make_app
from plyground_web.rendering import STATIC


@pytest.fixture
def no_links(monkeypatch):
    def refuse(*_, **__):
        raise PermissionError(errno.EPERM, os.strerror(errno.EPERM))

    monkeypatch.setattr(os, "link", refuse)
    monkeypatch.setattr(os, "symlink", refuse)


def test_those_who_start_together_agree_on_a_secret_without_hard_links(tmp_path, no_links):
    path, together = tmp_path / "new/secret", threading.Barrier(4)

    def keep(_):
        together.wait()
        return keep_secret(path)

    with ThreadPoolExecutor(together.parties) as threads:
        assert set(threads.map(keep, range(together.parties))) == {path.read_text().strip()}
    assert path.stat().st_mode & 0o777 == 0o600
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.skipif(sys.platform == "win32", reason="It needs a symbolic link.")
def test_a_link_to_a_secret_that_is_out_of_reach_is_not_replaced(tmp_path):
    (link := tmp_path / "admin-token").symlink_to(tmp_path / "unmounted/admin-token")
    with pytest.raises(SpecError, match="admin-token"):
        keep_secret(link)
    assert link.is_symlink()


def test_a_script_finds_the_files_that_it_uses_without_symbolic_links(terminal, no_links):
    used = [terminal.write(f"mine/{name}", name) for name in ("helper.py", "books/first.txt")]
    with zipfile.ZipFile(snapshot := io.BytesIO(), "w") as archive:
        archive.writestr("bot.py", "import helper")
    program = Program((), snapshot.getvalue(), origin=str(used[0].parent), pinned=pin(used))
    folder = Workspace(Launch(program), terminal.folder / "workspace").bundle
    assert (folder / "helper.py").read_text() == "helper.py"
    assert (folder / "books/first.txt").read_text() == "books/first.txt"


@pytest.mark.parametrize(
    ("format", "chosen"), [("csv", ""), ("table", ""), ("markdown", ""), ("csv", "cp1252")]
)
def test_piped_output_is_utf8_unless_the_user_chose(terminal, monkeypatch, format, chosen):
    results = terminal.write("results.csv", "first,second,result\nZoë,李,1-0\n李,Zoë,1-0\n")
    monkeypatch.setenv("PYTHONIOENCODING", chosen)
    monkeypatch.setattr(sys, "argv", ["plyground", "rate", str(results), "--format", format])
    for name in ("stdout", "stderr"):
        monkeypatch.setattr(sys, name, io.TextIOWrapper(io.BytesIO(), "cp1252"))
    with pytest.raises(SystemExit, match="0"):
        main()
    sys.stdout.flush()
    printed = sys.stdout.buffer.getvalue().decode(chosen or "utf-8")
    assert "Zoë" in printed
    assert (r"\u674e" if chosen else "李") in printed


def test_static_files_have_their_types_whatever_the_registry_says(monkeypatch):
    examples = {path.suffix: path for path in STATIC.rglob("*.*")}
    mimetypes.init()
    for suffix in examples:
        monkeypatch.setitem(mimetypes.types_map, suffix, "text/plain")
    app = make_app(Backend(None, WebConfig("")))
    (files,) = [route.app for route in app.routes if getattr(route, "path", "") == "/static"]

    def type_of(path):
        request = {"type": "http", "method": "GET", "headers": []}
        return asyncio.run(files.get_response(str(path.relative_to(STATIC)), request)).media_type

    assert {suffix: type_of(path) for suffix, path in examples.items()} == {
        ".css": "text/css",
        ".js": "text/javascript",
        ".svg": "image/svg+xml",
    }


def test_a_used_file_is_never_copied_to_outside_the_workspace(terminal, no_links):
    book = terminal.write("book.txt", "")
    by_the_root = terminal.folder.joinpath(*[".."] * len(book.parts), *book.parts[1:])
    zipfile.ZipFile(snapshot := io.BytesIO(), "w").close()
    program = Program((), snapshot.getvalue(), origin=str(book.parent), pinned=pin([by_the_root]))
    folder = Workspace(Launch(program), terminal.folder / "workspace").bundle
    assert set(terminal.folder.rglob("book.txt")) == {book, folder / "book.txt"}
