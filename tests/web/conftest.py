import contextlib
import os
import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from support.browser import AWKWARD, pages_of
from support.outside import need_program
from support.terminal import Terminal

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser(request):
    """Chromium, unless the test is marked `in_both_browsers`.

    It lasts for one module, since Playwright keeps an event loop running in this thread.
    """
    with sync_playwright() as playwright:
        if getattr(request, "param", "chromium") == "firefox":
            program = shutil.which("firefox-esr") or need_program("firefox")
            # Playwright loses track of a page that Back takes from Firefox's memory.
            preferences = {"browser.sessionhistory.max_total_viewers": 0}
            launched = playwright.firefox.launch(
                channel="moz-firefox", executable_path=program, firefox_user_prefs=preferences
            )
        else:
            # The shell is the same browser without its windows, which take most of the time.
            program = shutil.which("chromium-headless-shell") or need_program("chromium")
            launched = playwright.chromium.launch(executable_path=program)
        yield launched
        launched.close()


@pytest.fixture
def open_page(browser, terminal):
    """Opens a page with cookies of its own, in a browser context with the given options.

    Any error in the console, any alert and any request to another host fails the test, except a
    response whose status is `expected`, or a failed connection if the page `loses_server`.
    A question is answered with yes.
    It asks for the terminal so as to close before that stops a server which it is watching.
    """
    faults = []

    def answer(dialog):
        if dialog.type != "confirm":
            faults.append(dialog.message)
        dialog.accept()

    def open_one(expected=(), loses_server=False, **options):
        def note(line):
            is_expected = any(f"a status of {status} " in line.text for status in expected)
            is_expected |= loses_server and bool(re.search("net::ERR_|connection", line.text))
            if line.type == "error" and not is_expected:
                faults.append(line.text)

        opened = contexts.enter_context(browser.new_context(**options)).new_page()
        opened.set_default_timeout(60_000)
        opened.on("console", note)
        opened.on("pageerror", lambda error: faults.append(str(error)))
        opened.on("dialog", answer)
        ours = ("http://127.0.0.1:", "https://127.0.0.1:", "file:", "data:", "blob:")
        opened.on("request", lambda sent: sent.url.startswith(ours) or faults.append(sent.url))
        return opened

    with contextlib.ExitStack() as contexts:
        yield open_one
    assert not faults


@pytest.fixture
def page(open_page):
    return open_page()


@pytest.fixture(scope="session")
def played(tmp_path_factory):
    """A database with one tournament of tic-tac-toe, in which one agent always crashes."""
    with (
        pytest.MonkeyPatch.context() as patch,
        contextlib.closing(Terminal(tmp_path_factory.mktemp("played"))) as terminal,
    ):
        patch.setitem(os.environ, "PLYGROUND_CONFIG", str(terminal.folder / "config"))
        terminal.write_agent("crasher.py", "print('PRIVATE' + ' WORDS'); raise KeyError('secret')")
        terminal.write(
            "field.toml",
            f"""
            game = "tictactoe"
            rounds = 3
            seed = "a private seed"
            agents = ["alphabeta", "greedy", "crasher.py", '''{AWKWARD}=random''']
            """,
        )
        terminal.run("run", "field.toml")
        return terminal.folder / "plyground.db"


@pytest.fixture
def results(terminal, played):
    """The terminal, with a copy of that database."""
    shutil.copy(played, terminal.folder)
    return terminal


@pytest.fixture(scope="module")
def site(played, tmp_path_factory):
    """The URL of a referee's pages, with that database."""
    with (
        pytest.MonkeyPatch.context() as patch,
        contextlib.closing(Terminal(tmp_path_factory.mktemp("site"))) as terminal,
    ):
        patch.setitem(os.environ, "PLYGROUND_CONFIG", str(terminal.folder / "config"))
        shutil.copy(played, terminal.folder)
        yield pages_of(terminal.serve(web=True))
