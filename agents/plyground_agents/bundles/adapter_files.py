"""Reads an adapter: an instructor's Agent class, which wraps code with another interface."""

import ast
import hashlib
import io
import os
import re
import zipfile
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from plyground_agents.bundles.declared_seats import declared_max_seats
from plyground_agents.bundles.ecosystems import ECOSYSTEMS, Ecosystem
from plyground_agents.bundles.packages import is_library
from plyground_agents.bundles.python_source import declared_games, has_choose, imports, last_name
from plyground_common.text_files import read_source
from plyground_games import SpecError

# An agent's hidden files are never stored, so no file of a student's can take this place.
STORED_PATH = ".plyground/adapter.py"
_LABEL_MARK = "+adapter-"


@dataclass(frozen=True)
class Adapter:
    path: Path
    source: bytes
    games: tuple[str, ...]
    declared_max_seats: int | None
    # The dotted names that it imports from a submission. Empty if it calls `import_submission`.
    imports: tuple[str, ...]
    finds_any_name: bool  # Whether it calls `import_submission`.
    attributes: tuple[str, ...]  # Each NAME in `import_submission().NAME`.

    @property
    def modules(self) -> list[str]:
        """The top-level modules that it imports from a submission."""
        return list(dict.fromkeys(name.partition(".")[0] for name in self.imports))

    @property
    def ecosystem(self) -> Ecosystem | None:
        """The ecosystem whose shipped adapter this is, or is a copy of."""
        return next((e for e in ECOSYSTEMS.values() if e.adapter.read_bytes() == self.source), None)

    @property
    def label(self) -> str:
        """What it adds to a version's label. The hash of the student's code stays as it was."""
        return _LABEL_MARK + hashlib.sha256(self.source).hexdigest()[:8]

    def added_to(self, snapshot: bytes) -> bytes:
        packed = io.BytesIO(snapshot)
        with zipfile.ZipFile(packed, "a") as archive:
            archive.writestr(zipfile.ZipInfo(STORED_PATH), self.source)
        return packed.getvalue()


def adapter_in(label: str) -> str:
    """Return the part of a version's label that an adapter added. Empty if it has none."""
    found = re.search(rf"{re.escape(_LABEL_MARK)}\w+", label)
    return found[0] if found else ""


def stored_adapter(snapshot: bytes) -> bytes | None:
    """Return the source of the adapter that a snapshot holds, if it holds one."""
    with zipfile.ZipFile(io.BytesIO(snapshot)) as archive:
        return archive.read(STORED_PATH) if STORED_PATH in archive.namelist() else None


def adapter_path(text: str, folder: Path) -> Path:
    """Find the adapter that a user named: a shipped one by its word, or else a file."""
    if text in ECOSYSTEMS:
        return ECOSYSTEMS[text].adapter
    path = folder / os.path.expanduser(text)  # noqa: PTH111  # Path's raises for "~typo".
    if not os.path.exists(path):  # noqa: PTH110  # Path's raises for a long name.
        raise SpecError(
            f"There is no adapter {path}. Name a file, or one of {', '.join(ECOSYSTEMS)}."
        )
    return path


def read_adapter(path: Path, rules_modules: Collection[str] = ()) -> Adapter:
    """Read the file without running it. `rules_modules` are imported from the game's rules."""
    nodes = list(ast.walk(_parse(path)))
    if not has_choose(path):
        raise SpecError(
            f"The adapter {path} needs a subclass of Agent, with a method `choose(self, turn)`."
        )
    if any(isinstance(node, ast.ImportFrom) and node.level for node in nodes):
        raise SpecError(
            f"The adapter {path} has a relative import. Import a submission's code by its name, "
            "as in `from agent import Agent as Student`."
        )
    own = [
        name
        for name in imports(path)
        if not (is_library(top := name.partition(".")[0]) or top in rules_modules)
    ]
    finds_any_name = any(map(_calls_import_submission, nodes))
    attributes = [
        node.attr
        for node in nodes
        if isinstance(node, ast.Attribute) and _calls_import_submission(node.value)
    ]
    return Adapter(
        path,
        path.read_bytes(),
        declared_games(path),
        declared_max_seats(path),
        imports=() if finds_any_name else tuple(own),
        finds_any_name=finds_any_name,
        attributes=tuple(attributes),
    )


def _parse(path: Path) -> ast.Module:
    try:
        return ast.parse(read_source(path))
    except SyntaxError as error:
        raise SpecError(f"The adapter {path}, line {error.lineno}: {error.msg}.") from None


def _calls_import_submission(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and last_name(node.func) == "import_submission"
