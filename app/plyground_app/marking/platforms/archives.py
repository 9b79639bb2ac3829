"""Packs the zips that the platforms take."""

import io
import stat
import time
import zipfile
from collections.abc import Iterable
from typing import BinaryIO, NamedTuple


class Entry(NamedTuple):
    name: str
    content: bytes
    mode: int = 0o600


def write_zip(file: BinaryIO, entries: Iterable[Entry]) -> None:
    with zipfile.ZipFile(file, "w") as archive:
        for name, content, mode in entries:
            member = zipfile.ZipInfo(name, time.localtime()[:6])
            member.create_system = 3  # Unix, or the mode would be ignored in a zip from Windows.
            member.external_attr = (stat.S_IFREG | mode) << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)


def zipped(entries: Iterable[Entry]) -> bytes:
    file = io.BytesIO()
    write_zip(file, entries)
    return file.getvalue()
