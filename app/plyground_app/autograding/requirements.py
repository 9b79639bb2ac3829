"""Describes this installation, so that another machine can install the same.

Plyground is in no package registry, and whoever takes its name there must not be installed. So its
wheel is made from the files that are running now.
"""

import base64
import hashlib
import importlib.util
import re
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

from plyground_app.marking.platforms.archives import Entry, zipped
from plyground_common.errors import SpecError
from plyground_common.user_files import files_under

_PARTS = ("agents", "app", "cli", "common", "games", "sandbox", "server", "web")
_PACKAGES = ("plyground", *(f"plyground_{part}" for part in _PARTS))
_WHEEL = "Wheel-Version: 1.0\nGenerator: plyground\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def write_requirements(source: Path, packages: Iterable[str]) -> None:
    """Write Plyground's wheel, and a requirements.txt for it and for more installed packages."""
    wanted = ["plyground", *packages]
    lines = ["--constraint constraints.txt", f"./{_write_wheel(source)}"]
    lines += sorted(set(map(_installed_name, wanted)) - {"plyground"})
    (source / "requirements.txt").write_text("\n".join(lines) + "\n", encoding="utf-8")
    pins = [f"{name}=={version}\n" for name, version in sorted(_versions(wanted).items())]
    (source / "constraints.txt").write_text("".join(pins), encoding="utf-8")


def _installed_name(name: str) -> str:
    try:
        return metadata.distribution(name).name
    except (metadata.PackageNotFoundError, ValueError):
        raise SpecError(
            f"No package {name!r} is installed here. The autograder takes each package at the "
            "version that you have, so install it first, and give the name that pip knows."
        ) from None


def _versions(names: Iterable[str]) -> dict[str, str]:
    """Return the installed versions of these packages, and of all that they depend on."""
    versions, unread = dict[str, str](), list(names)
    while unread:
        for found in metadata.distributions(name=unread.pop()):
            if found.name not in versions:
                versions[found.name] = found.version.partition("+")[0]  # No registry has a "+cpu".
                needs = (line for line in found.requires or [] if "extra ==" not in line)
                unread += [re.split(r"[^\w.-]", line)[0] for line in needs]
    del versions["plyground"]
    return versions


def _write_wheel(folder: Path) -> str:
    """Return the name of the new file."""
    installed = metadata.distribution("plyground")
    stem = f"plyground-{installed.version}"
    files = {f"{stem}.dist-info/WHEEL": _WHEEL.encode()}
    for name in ("METADATA", "entry_points.txt"):
        files[f"{stem}.dist-info/{name}"] = str(installed.read_text(name)).encode()
    for package in filter(None, map(importlib.util.find_spec, _PACKAGES)):
        root = Path(str(package.origin)).parent
        for path in files_under(root):
            files[path.relative_to(root.parent).as_posix()] = path.read_bytes()

    record = f"{stem}.dist-info/RECORD"
    rows = [f"{name},sha256={_digest(data)},{len(data)}\n" for name, data in files.items()]
    files[record] = "".join([*rows, f"{record},,\n"]).encode()
    wheel = folder / f"{stem}-py3-none-any.whl"
    wheel.write_bytes(zipped(Entry(name, data, 0o644) for name, data in files.items()))
    return wheel.name


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
