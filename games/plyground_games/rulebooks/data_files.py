"""Finds the data files that the code of a game's rules names.

Only those are stored, since agents can read the rules, and marks or submissions may lie nearby.
"""

import ast
import glob
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from plyground_common.user_files import files_under, is_clutter

_PATH_FUNCTIONS = {"Path", "join", "joinpath", "with_name", "glob", "rglob", "listdir"}
_FILE = re.compile(r"[^\n\0]{0,200}\.\w{1,12}")
_PATH = re.compile(r"(?=.*\w)[^\n\0]{1,200}")


def named_data(nodes: list[ast.AST], folders: Iterable[Path]) -> Iterator[Path]:
    """Yield what a module's strings name in `folders`, which are its own and those above it."""
    pieces = {
        id(piece) for node in nodes if isinstance(node, ast.JoinedStr) for piece in node.values
    }
    strings = {_pattern(node) for node in nodes if id(node) not in pieces}
    # A plain word names a folder only where it builds a path, or any "submissions" would name one.
    in_paths = {_pattern(part) for node in nodes for part in _parts_of_path(node)}
    patterns = {text for text in strings if _FILE.fullmatch(text) or "/" in text} | in_paths
    patterns = {re.sub(r"^(\*?/|\.\.?/)+", "", text) for text in patterns}
    for folder in folders:
        for pattern in filter(_PATH.fullmatch, patterns):
            for name in glob.iglob(pattern, root_dir=folder):  # noqa: PTH207  # Path's can raise.
                yield from _data_at(folder, Path(name))


def _data_at(folder: Path, name: Path) -> Iterator[Path]:
    if any(is_clutter(folder / step) for step in [name, *name.parents[:-1]]) or ".." in name.parts:
        return
    path = folder / name
    files = files_under(path) if path.is_dir() else filter(Path.is_file, [path])
    yield from (file for file in files if file.suffix != ".py")


def _pattern(node: ast.AST) -> str:
    """Return a string as a pattern, with a star for each part that is formatted into it."""
    if isinstance(node, ast.JoinedStr):
        return "".join(_pattern(piece) or "*" for piece in node.values)
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return re.sub(r"\{\w*\}|%\d*[ds]", "*", node.value)
    return ""


def _parts_of_path(node: ast.AST) -> list[ast.expr]:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Div):
        return [node.right]
    if isinstance(node, ast.Call) and called_name(node) in _PATH_FUNCTIONS:
        return node.args
    return []


def called_name(call: ast.Call) -> str:
    return str(getattr(call.func, "attr", None) or getattr(call.func, "id", ""))
