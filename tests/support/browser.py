"""Browsers, and plain requests, for the pages."""

import base64
import json
import re
import urllib.error
import urllib.request
from pathlib import Path

import pytest

from support.outside import ROOT, lack

AWKWARD = "</script><script>alert(1)</script>\"'&{{7*7}}../名"
LAPTOP, PHONE = {"width": 1280, "height": 800}, {"width": 390, "height": 844}

in_both_browsers = pytest.mark.parametrize(
    "browser", ["chromium", pytest.param("firefox", marks=pytest.mark.slow)], indirect=True
)

_CATCH_NEXT_FILE = """() => {
    const reader = new FileReader();
    window.caughtFile = null;
    URL.createObjectURL = (file) => reader.readAsDataURL(file);
    HTMLAnchorElement.prototype.click = function () {
        reader.onload = () => (window.caughtFile = [this.download, reader.result]);
    };
}"""


def pages_of(started):
    return started.wait_for(r" at (https?://\S+)")[1].replace("localhost", "127.0.0.1")


def open_url(request):
    """Open a URL or a request directly, whatever proxy the environment names."""
    return urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=120)


def fetch(url, body=None, **headers):
    """The status, the text and the headers. With a body, it is a POST, of JSON or of bytes."""
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
    request = urllib.request.Request(url, data, {"content-type": "application/json"} | headers)
    try:
        response = open_url(request)
    except urllib.error.HTTPError as error:
        response = error
    with response:
        return response.status, response.read().decode(errors="replace"), response.headers


def download(url):
    with open_url(url) as file:
        return file.read()


def api(url, body=None, status=200):
    got, text, _ = fetch(url, body)
    assert got == status, text
    return json.loads(text)


def links_in(html):
    return [link.replace("&amp;", "&") for link in re.findall(r'(?:href|src)="([^"#]+)"', html)]


def is_wider_than_its_window(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")


def a_loss_to_alphabeta(site):
    matches = api(f"{site}/api/tournaments/1/matches")["items"]
    wanted = ("alphabeta", AWKWARD, "1-0")
    return next(m for m in matches if (m["first_name"], m["second_name"], m["result"]) == wanted)


def on_board(page, selector):
    """The parts of the board that are shown at the current move."""
    return page.locator(f'#board svg > g:not([display="none"]) {selector}')


def barriers_in(page):
    """What axe-core finds serious or critical, as the rule and the elements that break it."""
    script = ROOT / "tests/web/node_modules/axe-core/axe.min.js"
    if not script.exists():
        lack("axe-core is not installed: npm install --prefix tests/web")
    page.evaluate(f"() => {{ {script.read_text(encoding='utf-8')} }}")
    found = page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
    serious = [each for each in found if each["impact"] in ("serious", "critical")]
    return {each["id"]: [node["html"][:200] for node in each["nodes"][:5]] for each in serious}


def barriers_at(page, url):
    """What is wrong with a page on a laptop and on a phone, in the light theme and the dark."""
    found = {}
    page.goto(url)
    for screen, theme in [(LAPTOP, "light"), (PHONE, "dark")]:
        page.set_viewport_size(screen)
        page.evaluate("theme => document.documentElement.dataset.theme = theme", theme)
        found |= barriers_in(page)
        if is_wider_than_its_window(page):
            found["too wide"] = screen
    return found


def saved(page, button_name):
    """Click a button that saves a picture. Return the file's name and its bytes."""
    button = page.get_by_role("button", name=button_name)
    if page.context.browser.browser_type.name == "firefox":
        # Firefox saves the file, but Playwright does not report that. So the link is read instead.
        page.evaluate(_CATCH_NEXT_FILE)
        button.click()
        name, url = page.wait_for_function("() => window.caughtFile").json_value()
        return name, base64.b64decode(url.partition(",")[2])
    with page.expect_download() as download:
        button.click()
    return download.value.suggested_filename, Path(download.value.path()).read_bytes()


class Session:
    """Makes requests as the pages' scripts do, once it has signed in with a code."""

    def __init__(self, site, code):
        status, text, headers = fetch(f"{site}/api/sign-in", {"code": code})
        assert status == 200, text
        self.site, self.set_cookie = site, headers["set-cookie"]
        self.cookie = self.set_cookie.partition(";")[0]
        form = fetch(f"{site}/sign-in", cookie=self.cookie)[1]
        self.csrf_token = re.search(r'name="csrf-token" content="(.*?)"', form)[1]

    def fetch(self, path, body=None, **headers):
        usual = {"cookie": self.cookie, "x_csrf_token": self.csrf_token}
        return fetch(self.site + path, body, **usual | headers)
