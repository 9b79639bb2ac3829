"""Makes a wheel of this installation, for an autograder or for a server's visitors.

Plyground is in no package registry, and whoever takes its name there must not be installed. So its
wheel is made from the files that are running now.
"""

import base64
import functools
import hashlib
import importlib.util
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from plyground_app.marking.platforms.archives import Entry, zipped
from plyground_common.user_files import files_under

_PARTS = ("agents", "app", "cli", "common", "games", "sandbox", "server", "web")
_PACKAGES = ("plyground", *(f"plyground_{part}" for part in _PARTS))
# An editable installation lists no files, and its folders may also hold a database or a token.
_OWN_FILES = (
    *("*.py", "*.pyi", "*.proto", "py.typed"),
    *("autograding/run_autograder", "autograding/setup.sh", "models/shipped/*.json"),
    *("static/*.css", "static/*.js", "static/*.svg", "templates/*.html", "templates/*/*.html"),
    "feedback_files/page.*",
)
_WHEEL = "Wheel-Version: 1.0\nGenerator: plyground\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


@functools.cache
def wheel_name() -> str:
    return f"plyground-{metadata.version('plyground')}-py3-none-any.whl"


def build_wheel() -> bytes:
    installed = metadata.distribution("plyground")
    info = f"plyground-{installed.version}.dist-info"
    files = dict(_package_files())
    files[f"{info}/WHEEL"] = _WHEEL.encode()
    for name in ("METADATA", "entry_points.txt", "licenses/LICENSE"):
        if text := installed.read_text(name):
            files[f"{info}/{name}"] = text.encode()

    record = f"{info}/RECORD"
    rows = [f"{name},sha256={_digest(data)},{len(data)}\n" for name, data in files.items()]
    files[record] = "".join([*rows, f"{record},,\n"]).encode()
    return zipped(Entry(name, data, 0o644) for name, data in files.items())


def _package_files() -> Iterator[tuple[str, bytes]]:
    for package in filter(None, map(importlib.util.find_spec, _PACKAGES)):
        root = Path(str(package.origin)).parent
        real_root = Path(str(package.origin)).resolve().parent
        for path in files_under(root):
            if any(map(path.match, _OWN_FILES)) and path.resolve().is_relative_to(real_root):
                yield path.relative_to(root.parent).as_posix(), path.read_bytes()


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
