"""Describes this installation, so that another machine can install the same."""

import re
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

from plyground_app.wheel import build_wheel, wheel_name
from plyground_common.errors import SpecError


def write_requirements(source: Path, packages: Iterable[str]) -> None:
    """Write Plyground's wheel, and a requirements.txt for it and for more installed packages."""
    wanted = ["plyground", *packages]
    (source / wheel_name()).write_bytes(build_wheel())
    lines = ["--constraint constraints.txt", f"./{wheel_name()}"]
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
