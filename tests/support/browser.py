"""Chromium, and plain requests, for the pages."""

import json
import re
import urllib.error
import urllib.request

AWKWARD = "</script><script>alert(1)</script>\"'&{{7*7}}../名"


def pages_of(started):
    return started.wait_for(r" at (https?://\S+)")[1].replace("localhost", "127.0.0.1")


def fetch(url, body=None, **headers):
    """The status, the text and the headers. With a body, it is a POST, of JSON or of bytes."""
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
    request = urllib.request.Request(url, data, {"content-type": "application/json"} | headers)
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        response = opener.open(request, timeout=120)
    except urllib.error.HTTPError as error:
        response = error
    with response:
        return response.status, response.read().decode(errors="replace"), response.headers


def api(url, body=None, status=200):
    got, text, _ = fetch(url, body)
    assert got == status, text
    return json.loads(text)


def links_in(html):
    return [link.replace("&amp;", "&") for link in re.findall(r'(?:href|src)="([^"#]+)"', html)]


def is_wider_than_its_window(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")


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
