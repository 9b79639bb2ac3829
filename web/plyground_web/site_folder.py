"""The folder of a static copy. Only the files that its manifest lists are ever changed."""

import os
import re
from collections.abc import Set
from pathlib import Path

from plyground_common.errors import Refusal
from plyground_common.files import replacing

_MANIFEST = ".plyground-site"
_FILE_NAME = re.compile(r"^(?:static/)?[\w-]+\.\w+$", re.MULTILINE)


class SiteFolder:
    """Lists each file before writing it, so that an export that is killed can be run again."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._manifest = folder / _MANIFEST
        if folder.exists() and not folder.is_dir():
            raise Refusal(f"{folder} is a file. Name a folder for the site.")
        if not self._manifest.is_file() and any(folder.glob("[!.]*")):
            raise Refusal(f"{folder} holds other files. Name a new folder, or an earlier site's.")
        folder.mkdir(parents=True, exist_ok=True)
        self._manifest.touch()
        (folder / "static").mkdir(exist_ok=True)
        self._listed = set(_FILE_NAME.findall(self._manifest.read_text(encoding="utf-8")))

    def write(self, name: str, content: bytes) -> None:
        path = self._folder / name
        if name not in self._listed:
            if os.path.lexists(path):
                raise Refusal(f"The site needs {path}, which it did not write. Move that file.")
            with self._manifest.open("a", encoding="utf-8") as manifest:
                manifest.write(f"\n{name}")
            self._listed.add(name)
        path.write_bytes(content)

    def keep_only(self, names: Set[str]) -> None:
        """Remove the files that are left from earlier exports."""
        for name in self._listed - names:
            (self._folder / name).unlink(missing_ok=True)
        self._listed &= names
        with replacing(self._manifest) as draft:
            draft.write_text("\n".join(sorted(self._listed)), encoding="utf-8")
