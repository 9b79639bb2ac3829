"""Reads folders and archives that nobody has looked at, and unpacks them within limits."""

import contextlib
import errno
import gzip
import os
import re
import stat
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, Any, NamedTuple

from plyground_agents.spec.snapshots import CLUTTER, MAX_BYTES, MAX_FILES, TooLarge, is_clutter
from plyground_common.wording import brief, megabytes

MAX_NESTING = 3
MAX_UNPACKED = 2 * MAX_BYTES  # An archive counts, and so does what comes out of it.

_ARCHIVE = re.compile(r"(.+?)\.(zip|tar|tgz|tar\.gz)", re.IGNORECASE | re.DOTALL)
_DOCUMENTS = (
    *(".pdf", ".doc", ".docx", ".odt", ".rtf", ".pages", ".ppt", ".pptx"),
    *(".avi", ".mkv", ".mov", ".mp4", ".webm"),
)
# What systems and Python leave in a folder unasked. Nobody misses it.
_LITTER = re.compile(r"\.DS_Store|\._.*|__MACOSX|__pycache__|Thumbs\.db|desktop\.ini")
_MOST_FOLDERS = 32
_NAME_END = 200  # A longer name keeps this much of each end. That is still too long for a file.
_UTF8_FLAG = 0x800
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError, ValueError, RuntimeError)


class Item(NamedTuple):
    """A file."""

    parts: tuple[str, ...]
    open: Callable[[], Any] | None  # None for a link, which could lead anywhere.
    is_executable: bool = False
    is_clutter: bool = False  # A hidden file or folder, or a virtual environment. It is not opened.


def archive_stem(name: str) -> str | None:
    found = _ARCHIVE.fullmatch(name)
    return found[1] if found else None


def items_in_folder(folder: Path) -> Iterator[Item]:
    for parent, folders, names in os.walk(folder):
        paths = [Path(parent, name) for name in [*sorted(names), *sorted(folders)]]
        folders[:] = [name for name in sorted(folders) if not is_clutter(Path(parent, name))]
        for path in paths:
            parts, mode = _parts(str(path.relative_to(folder))), path.lstat().st_mode
            if is_clutter(path):
                yield Item(parts, None, is_clutter=True)
            elif not stat.S_ISDIR(mode):
                yield _item(parts, partial(path.open, "rb"), mode, is_link=not stat.S_ISREG(mode))


def items_in_zip(archive: zipfile.ZipFile) -> list[Item]:
    def open_member(member: zipfile.ZipInfo) -> IO[bytes]:
        # Python puts no bound on what one read of the other kinds may yield.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError("it is not compressed in the usual way")
        if member.flag_bits & 1:
            raise ValueError("it has a password")
        return archive.open(member)

    items = []
    for member in archive.infolist():
        name, mode = member.filename, member.external_attr >> 16
        if not member.flag_bits & _UTF8_FLAG:  # macOS writes UTF-8 without saying so.
            with contextlib.suppress(UnicodeError):
                name = name.encode("cp437").decode()
        if not name.endswith(("/", "\\")):
            items += [_item(_parts(name), partial(open_member, member), mode, stat.S_ISLNK(mode))]
    return _with_clutter_marked(items)


class Unpacker:
    """Fills one student's folder. It raises `TooLarge`, and notes all else that goes wrong."""

    def __init__(self, folder: Path) -> None:
        self.notes: list[str] = []
        self.left_out: list[str] = []  # Documents and clutter.
        self._folder = folder
        self._bytes = self._files = 0
        folder.mkdir()

    def add(self, item: Item, nesting: int = 0) -> None:
        name = item.parts[-1]
        if item.is_clutter or name.lower().endswith(_DOCUMENTS):
            if not _LITTER.fullmatch(name):
                self.left_out.append("/".join(item.parts))
            return
        self._files += 1
        if self._files > MAX_FILES:
            raise TooLarge(f"It has over {MAX_FILES:,} files.")
        try:
            with _open_if_safe(item) as source:
                if archive_stem(name):
                    self._unpack(source, item.parts, nesting + 1)
                else:
                    self._write(source, item)
        except TooLarge:
            raise
        except (*_DAMAGE, OSError) as error:
            if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
                raise
            cause = getattr(error, "strerror", None) or str(error)
            self.notes.append(f"{brief('/'.join(item.parts))} was left out: {brief(cause, 100)}.")

    def _write(self, source: IO[bytes], item: Item) -> None:
        path = self._folder.joinpath(*item.parts)
        path.parent.mkdir(parents=True, exist_ok=True)
        with (draft := self._folder / ".draft").open("wb") as target:
            self._copy(source, target)
        draft.chmod(0o700 if item.is_executable else 0o600)
        if path.is_file() and path.read_bytes() != draft.read_bytes():
            self.notes.append(
                f"{'/'.join(item.parts)} came twice: the later counts, or the unzipped one."
            )
        draft.replace(path)

    def _unpack(self, source: IO[bytes], parts: tuple[str, ...], nesting: int) -> None:
        if nesting > MAX_NESTING:
            raise ValueError(f"archives may be nested {MAX_NESTING} deep")
        with tempfile.TemporaryFile() as whole, contextlib.ExitStack() as stack:
            is_gzipped = parts[-1].lower().endswith("gz")
            self._copy(gzip.GzipFile(fileobj=source, mode="rb") if is_gzipped else source, whole)
            whole.seek(0)
            if parts[-1].lower().endswith(".zip"):
                items = items_in_zip(stack.enter_context(zipfile.ZipFile(whole)))
            else:
                items = _items_in_tar(stack.enter_context(tarfile.open(fileobj=whole, mode="r:")))
            for item in items:
                self.add(item._replace(parts=(*parts[:-1], *item.parts)), nesting)

    def _copy(self, source: Any, target: IO[bytes]) -> None:
        """By what comes out, since a header may lie."""
        while chunk := source.read(2**20):
            self._bytes += len(chunk)
            if self._bytes > MAX_UNPACKED:
                raise TooLarge(f"It is too large: it unpacks to over {megabytes(MAX_UNPACKED)}.")
            target.write(chunk)


def _open_if_safe(item: Item) -> Any:
    if not item.open:
        raise ValueError("it is a link")
    if any(part == ".." or re.match(r"\w:", part) for part in item.parts):
        raise ValueError("its path leads out of its folder")
    if len(item.parts) > _MOST_FOLDERS:
        raise ValueError("it lies too deep")
    return item.open()


def _items_in_tar(archive: tarfile.TarFile) -> list[Item]:
    return _with_clutter_marked(
        _item(_parts(m.name), partial(archive.extractfile, m), m.mode, is_link=not m.isreg())
        for m in islice(archive, 10 * MAX_FILES)
        if not m.isdir()
    )


def _item(parts: tuple[str, ...], open: Callable[[], Any], mode: int, is_link: bool) -> Item:
    return Item(parts, None if is_link else open, bool(mode & stat.S_IXUSR))


def _parts(name: str) -> tuple[str, ...]:
    """Some Windows programs write a backslash between them."""
    printable = "".join(c if c.isprintable() else "_" for c in name)
    parts = [part for part in re.split(r"[/\\]", printable) if part not in ("", ".")]
    return tuple(map(_shortened, parts))


def _shortened(name: str) -> str:
    """An archive may hold a name of any length, on which the patterns for names would be slow."""
    return f"{name[:_NAME_END]}…{name[-_NAME_END:]}" if len(name) > 2 * _NAME_END else name


def _with_clutter_marked(items: Iterable[Item]) -> list[Item]:
    """A whole folder of clutter becomes one item."""
    named = [item for item in items if item.parts]
    environments = {item.parts[:-1] for item in named if item.parts[-1] == "pyvenv.cfg"}
    kept, clutter = [], {}
    for item in named:
        for depth, part in enumerate(item.parts[: _MOST_FOLDERS + 1], 1):
            if (part != ".." and CLUTTER.fullmatch(part)) or item.parts[:depth] in environments:
                clutter[item.parts[:depth]] = Item(item.parts[:depth], None, is_clutter=True)
                break
        else:
            kept.append(item)
    return [*kept, *clutter.values()]


def without_clutter(items: Iterable[Item]) -> list[Item]:
    return [item for item in items if not item.is_clutter]
