"""Makes one file to upload from a Python file, a folder or an archive."""

import contextlib
import re
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from plyground_agents.bundles import folders
from plyground_agents.bundles.folders import ENTRY, MANIFEST
from plyground_agents.bundles.python_source import has_choose, refuse_notebook, with_its_modules
from plyground_agents.bundles.snapshots import take_snapshot
from plyground_app.submissions.archives import archive_stem
from plyground_common.errors import OverLimit, SpecError
from plyground_common.user_files import Files, files_under, within_limits
from plyground_common.wording import size_in_words

_LONGEST_STEM = 40


class Package(NamedTuple):
    path: Path  # What the user named.
    files: Files  # What to zip. Empty if `path` is sent as it is.

    @property
    def file_name(self) -> str:
        if not self.files:
            return self.path.name
        stem = re.sub(r"[^\w-]", "_", self.path.resolve().stem)
        return f"{stem[:_LONGEST_STEM] or 'agent'}.zip"

    def content(self, most_bytes: int) -> bytes:
        if not self.files:
            self._check_size(self.path.stat().st_size, most_bytes)
            return self.path.read_bytes()
        archive = take_snapshot(self.files, b"").archive
        self._check_size(len(archive), most_bytes)
        return archive

    def _check_size(self, size: int, most_bytes: int) -> None:
        if size <= most_bytes:
            return
        problem = (
            f"{self.path} is too large: {size_in_words(size)} to send, where the limit on an "
            f"upload's size is {size_in_words(most_bytes)}."
        )
        if sizes := self._sizes_inside():
            largest = max(sizes, key=sizes.__getitem__)
            problem += f" Its largest file is {largest} ({size_in_words(sizes[largest])})."
        raise OverLimit(problem)

    def _sizes_inside(self) -> Mapping[str, int]:
        if self.files:
            return {name: path.stat().st_size for name, path in self.files.items()}
        with contextlib.suppress(zipfile.BadZipFile), zipfile.ZipFile(self.path) as archive:
            return {member.filename: member.file_size for member in archive.infolist()}
        return {}


def package_of(path: Path) -> Package:
    """Choose the files to send, and refuse whatever needs no server to be seen as wrong."""
    path = path.expanduser() if path.parts[:1] == ("~",) else path
    if path.is_dir():
        return Package(path, _files_of_folder(path))
    if not path.is_file():
        raise SpecError(f"There is no file or folder {path}.")
    if path.name == MANIFEST:
        return package_of(path.parent)
    if not path.stat().st_size:
        raise SpecError(f"{path} is empty.")
    if archive_stem(path.name):
        return Package(path, {})
    refuse_notebook(path)
    if path.suffix.lower() != ".py":
        raise SpecError(
            f"Submit a .py file, a folder, or a .zip or .tar.gz of a folder, not {path}. A program "
            f'in another language needs a folder with an {MANIFEST}, such as build = "make" and '
            'run = "stdio:./bot".'
        )
    files = within_limits(with_its_modules(path), path.parent, path)
    if len(files) == 1:
        return Package(path, {})
    _check_entry(path.parent, path, files)
    return Package(path, files)


def _files_of_folder(folder: Path) -> Files:
    files = within_limits(files_under(folder), folder, folder)
    python = [path for path in files.values() if path.suffix == ".py"]
    if python and not (folder / MANIFEST).is_file() and not any(map(has_choose, python)):
        return files  # The ladder may have an adapter, and only the server can tell.
    entry = folders.entry_file(folder)
    if entry.name == MANIFEST:  # Its program need not exist yet, since the server builds it.
        folders.manifest_command(folder)
        folders.build_command(folder)
    _check_entry(folder, entry, files)
    return files


def _check_entry(folder: Path, entry: Path, files: Files) -> None:
    """The server chooses the entry among all of an upload's files, and must choose this one."""
    try:
        choice = folders.choose_entry(folder, files.values(), ENTRY)
    except folders.AmbiguousEntry as error:
        raise SpecError(f"The server could not tell which file is to play. {error}") from None
    if not choice:
        raise SpecError(f"{entry} has no `choose` method. If it is the agent, name it {ENTRY}.")
    if choice.path != entry:
        raise SpecError(
            f"The server would play {choice.path}, which goes with {entry}, in its place. Rename "
            f"your files so that the one to play is the only {ENTRY}, with no {MANIFEST} below it."
        )
    if choice.alternatives and entry.name.lower() not in (ENTRY, MANIFEST):
        raise SpecError(
            f"The server could not tell whether {entry} or {choice.alternatives[0]} is to play. "
            f"Rename {entry.name} to {ENTRY}."
        )
