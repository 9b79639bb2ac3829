"""Writes one student's uploads to a folder, and unpacks their archives within limits."""

import contextlib
import errno
import gzip
import re
import tarfile
import tempfile
import zipfile
import zlib
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import IO, Any

from plyground_app.submissions import archives
from plyground_app.submissions.archives import Member, archive_stem
from plyground_app.submissions.exports import Upload
from plyground_app.submissions.file_names import original_name
from plyground_app.submissions.ids import natural_order
from plyground_common.files import draft_beside
from plyground_common.user_files import MAX_BYTES, MAX_FILES, TooLarge
from plyground_common.wording import brief, megabytes

_MOST_NOTES = 10
_MOST_NAMES_IN_A_NOTE = 100
MAX_NESTING = 3
MAX_UNPACKED = 2 * MAX_BYTES  # An archive counts, and so does what comes out of it.

_SOURCE_SUFFIXES = (".py", ".toml")
_DOCUMENT_SUFFIXES = (
    *(".pdf", ".doc", ".docx", ".odt", ".rtf", ".pages", ".ppt", ".pptx"),
    *(".avi", ".mkv", ".mov", ".mp4", ".webm"),
)
# Operating systems and Python make these files, so they are left out without a note.
_SYSTEM_FILE = re.compile(r"\.DS_Store|\._.*|__MACOSX|__pycache__|Thumbs\.db|desktop\.ini")
_READ_ERRORS = (
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error),
    *(EOFError, OSError, RuntimeError, ValueError),
)


def is_disk_full(error: Exception) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)


def is_document(name: str) -> bool:
    return name.lower().endswith(_DOCUMENT_SUFFIXES)


def writing_order(upload: Upload) -> tuple[bool, int, list[tuple[int, str]]]:
    """A later file replaces an earlier: so loose files follow archives, and copy 10 follows 2."""
    name = upload.parsed.path[-1] if upload.parsed.path else ""
    is_loose = not archive_stem(name)
    return is_loose, upload.parsed.upload_number, natural_order(name.partition(".")[0])


class Unpacker:
    """Fills one student's folder. It raises `TooLarge`, and makes a note of any other problem."""

    def __init__(self, folder: Path, *, is_built: bool = False, unpacks_inner: bool = True) -> None:
        """A folder that is built has been unpacked before, so its files are kept as they are."""
        self._is_built = is_built
        self._unpacks_inner = unpacks_inner  # Whether it unpacks an archive inside an archive.
        self.notes: list[str] = []
        self.left_out: list[str] = []  # The paths of documents and clutter.
        self._folder = folder
        self._bytes = self._files = 0
        folder.mkdir()

    def unpack(self, uploads: Iterable[Upload]) -> None:
        """Write the uploads in order, and undo the numbers that a platform added to their names."""
        data_files = []
        for parsed, member in uploads:
            path = parsed.path
            if not path:
                continue
            # Gradescope keeps a submission as it was uploaded, and its autograder runs it so.
            if parsed.platform not in ("", "gradescope") and len(path) == 1:
                if path[0].lower().endswith(_SOURCE_SUFFIXES):
                    path = (original_name(path[0]),)
                elif not archive_stem(path[0]):
                    data_files.append(path[0])
            self._add(member._replace(parts=path), nesting=0)
        _restore_data_file_names(data_files, self._folder)

    def all_notes(self) -> tuple[str, ...]:
        """The notes, with one on what was left out. A long list is shortened."""
        return _limit_notes([*_note_on_left_out(self.left_out), *self.notes])

    def _add(self, member: Member, nesting: int) -> None:
        name, path = member.parts[-1], "/".join(member.parts)
        if member.is_clutter or (is_document(name) and not self._is_built):
            if not _SYSTEM_FILE.fullmatch(name):
                self.left_out.append(path)
            return
        is_data = self._is_built or (nesting and not self._unpacks_inner)
        self._files += 1
        if self._files > MAX_FILES:
            raise TooLarge(f"The submission has over {MAX_FILES:,} files.")
        try:
            with _open_if_safe(member) as source:
                if archive_stem(name) and not is_data:
                    self._add_archive(source, member.parts, nesting + 1)
                else:
                    self._write(source, member)
        except _READ_ERRORS as error:
            if isinstance(error, TooLarge) or is_disk_full(error):
                raise
            cause = getattr(error, "strerror", None) or str(error)
            self.notes.append(f"{brief(path)} was left out: {brief(cause, 100)}.")

    def _add_archive(self, source: IO[bytes], parts: tuple[str, ...], nesting: int) -> None:
        if nesting > MAX_NESTING:
            raise ValueError(f"archives may be nested {MAX_NESTING} deep")
        name = parts[-1].lower()
        with tempfile.TemporaryFile() as copy, contextlib.ExitStack() as stack:
            is_gzipped = name.endswith("gz")
            self._copy(gzip.GzipFile(fileobj=source, mode="rb") if is_gzipped else source, copy)
            copy.seek(0)
            if name.endswith(".zip"):
                members = archives.members_of_zip(stack.enter_context(zipfile.ZipFile(copy)))
            else:
                tar = stack.enter_context(tarfile.open(fileobj=copy, mode="r:"))
                members = archives.members_of_tar(tar)
            for member in members:
                self._add(member._replace(parts=(*parts[:-1], *member.parts)), nesting)

    def _write(self, source: IO[bytes], member: Member) -> None:
        path = self._folder.joinpath(*member.parts)
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft_beside(path) as draft:
            with draft.open("wb") as target:
                self._copy(source, target)
            draft.chmod(0o700 if member.is_executable else 0o600)
            if path.is_file() and path.read_bytes() != draft.read_bytes():
                self.notes.append(
                    f"{'/'.join(member.parts)} was submitted twice. A copy outside an archive is "
                    "used if there is one, and otherwise the later copy."
                )
            draft.replace(path)

    def _copy(self, source: Any, target: IO[bytes]) -> None:
        """Count the bytes as they are read, since an archive's header may understate them."""
        while chunk := source.read(2**20):
            self._bytes += len(chunk)
            if self._bytes > MAX_UNPACKED:
                limit = megabytes(MAX_UNPACKED)
                raise TooLarge(f"The submission is too large: it unpacks to over {limit}.")
            target.write(chunk)


def _open_if_safe(member: Member) -> Any:
    if not member.open:
        raise ValueError("it is a link")
    if any(part == ".." or re.match(r"\w:", part) for part in member.parts):
        raise ValueError("its path leads out of its folder")
    if len(member.parts) > archives.MAX_FOLDER_DEPTH:
        raise ValueError("its folders are nested too deeply")
    return member.open()


def _restore_data_file_names(names: Collection[str], folder: Path) -> None:
    """Rename `book-1.json` to `book.json` if the student's code mentions only the latter."""
    sources = (path for path in folder.iterdir() if path.suffix.lower() in _SOURCE_SUFFIXES)
    code = b"".join(path.read_bytes() for path in sources if path.is_file())
    originals = Counter(map(original_name, names))  # `w-1.txt` and `w-2.txt` may both be needed.
    for name in names:
        original = original_name(name)
        if original.encode() in code and name.encode() not in code and originals[original] == 1:
            with contextlib.suppress(OSError):
                (folder / name).replace(folder / original)


def _note_on_left_out(names: list[str]) -> Iterator[str]:
    listed = [brief(name, 100) for name in names[:_MOST_NAMES_IN_A_NOTE]]
    if len(names) > len(listed):
        listed.append(f"and {len(names) - len(listed):,} more")
    if listed:
        yield f"Left out (documents, hidden files or virtual environments): {', '.join(listed)}."


def _limit_notes(notes: list[str]) -> tuple[str, ...]:
    """Keep the first notes and the last one, and say how many were between them."""
    if len(notes) <= _MOST_NOTES:
        return tuple(notes)
    omitted = f"{len(notes) - _MOST_NOTES:,} more notes are not shown."
    return (*notes[: _MOST_NOTES - 1], omitted, notes[-1])
