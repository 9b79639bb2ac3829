"""Lists the files in an untrusted folder, zip or tar."""

import contextlib
import os
import re
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, Any, NamedTuple

from plyground_common.errors import SpecError
from plyground_common.user_files import CLUTTER, MAX_FILES, is_clutter

MAX_FOLDER_DEPTH = 32

_ARCHIVE = re.compile(r"(.+?)\.(zip|tar|tgz|tar\.gz)", re.IGNORECASE | re.DOTALL)
_NAME_END = 200  # A longer name keeps this much of each end, and is still too long to be written.
_ZIP_ENCRYPTED_FLAG = 0x1
_ZIP_UTF8_FLAG = 0x800


class Member(NamedTuple):
    """A file in a folder or an archive."""

    parts: tuple[str, ...]  # Its path.
    open: Callable[[], Any] | None  # None for a link, which could lead anywhere.
    is_executable: bool = False
    is_clutter: bool = False  # A hidden file or folder, or a virtual environment. It is not opened.


def archive_stem(name: str) -> str | None:
    """The name without its suffix, or None if the name is not an archive's."""
    found = _ARCHIVE.fullmatch(name)
    return found[1] if found else None


def members_of_folder(folder: Path) -> Iterator[Member]:
    for parent, folders, names in os.walk(folder):
        paths = [Path(parent, name) for name in [*sorted(names), *sorted(folders)]]
        folders[:] = [name for name in sorted(folders) if not is_clutter(Path(parent, name))]
        for path in paths:
            name, mode = str(path.relative_to(folder)), path.lstat().st_mode
            if is_clutter(path):
                yield Member(split_path(name), None, is_clutter=True)
            elif not stat.S_ISDIR(mode):
                yield _member(name, partial(path.open, "rb"), mode, is_link=not stat.S_ISREG(mode))


def members_of_zip(archive: zipfile.ZipFile) -> list[Member]:
    def open_member(info: zipfile.ZipInfo) -> IO[bytes]:
        # With any other method, zipfile cannot limit how much one read unpacks.
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError("it is compressed by an unusual method")
        if info.flag_bits & _ZIP_ENCRYPTED_FLAG:
            raise ValueError("it has a password")
        return archive.open(info)

    members = []
    for info in archive.infolist():
        name, mode = info.filename, info.external_attr >> 16
        if not info.flag_bits & _ZIP_UTF8_FLAG:  # macOS writes UTF-8 without setting the flag.
            with contextlib.suppress(UnicodeError):
                name = name.encode("cp437").decode()
        if not name.endswith(("/", "\\")):
            members.append(_member(name, partial(open_member, info), mode, stat.S_ISLNK(mode)))
    return _with_clutter_marked(members)


def members_of_tar(archive: tarfile.TarFile) -> list[Member]:
    return _with_clutter_marked(
        _member(info.name, partial(archive.extractfile, info), info.mode, is_link=not info.isreg())
        for info in islice(archive, 10 * MAX_FILES)
        if not info.isdir()
    )


def read_start(member: Member, size: int) -> bytes:
    """Read up to `size` bytes of a file that a platform wrote."""
    name = "/".join(member.parts)
    if not member.open:
        raise SpecError(f"{name} is a link. Put the file itself there.")
    try:
        with member.open() as file:
            return bytes(file.read(size))
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError) as error:
        raise SpecError(f"Cannot read {name} ({error}). Download the export again.") from None


def without_clutter(members: Iterable[Member]) -> list[Member]:
    return [member for member in members if not member.is_clutter]


def split_path(name: str) -> tuple[str, ...]:
    """Split a path into printable parts. Some Windows programs separate them by backslashes."""
    printable = "".join(c if c.isprintable() else "_" for c in name)
    parts = [part for part in re.split(r"[/\\]", printable) if part not in ("", ".")]
    return tuple(map(_shortened, parts))


def _shortened(name: str) -> str:
    """An archive may hold a name of any length, which would be slow to match against patterns."""
    return f"{name[:_NAME_END]}…{name[-_NAME_END:]}" if len(name) > 2 * _NAME_END else name


def _member(name: str, open: Callable[[], Any], mode: int, is_link: bool) -> Member:
    return Member(split_path(name), None if is_link else open, bool(mode & stat.S_IXUSR))


def _with_clutter_marked(members: Iterable[Member]) -> list[Member]:
    """Replace all the members in a folder of clutter by one member that stands for the folder."""
    named = [member for member in members if member.parts]
    environments = {member.parts[:-1] for member in named if member.parts[-1] == "pyvenv.cfg"}
    kept, clutter = [], {}
    for member in named:
        for depth, part in enumerate(member.parts[: MAX_FOLDER_DEPTH + 1], 1):
            path = member.parts[:depth]
            if (part != ".." and CLUTTER.fullmatch(part)) or path in environments:
                clutter[path] = Member(path, None, is_clutter=True)
                break
        else:
            kept.append(member)
    return [*kept, *clutter.values()]
