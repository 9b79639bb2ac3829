"""Finds the data files that the code of a game's rules names.

Only those are stored, since agents can read the rules, and marks or submissions may lie nearby.
"""

import ast
import glob
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from plyground_common.user_files import files_under, is_clutter
from plyground_games.rulebooks.entries import defines_agent
from plyground_games.rulebooks.syntax import called_name

_PATH_FUNCTIONS = {"Path", "join", "joinpath", "with_name", "glob", "rglob", "listdir"}
_FILE = re.compile(r".{0,200}\.\w{1,12}")
_PATH = re.compile(r"(?=.*\w)[^\n\0]{1,200}")
_LOG = ".log"  # Code that names such a file writes it, which must not change the hash.
_START = re.compile(r"^(\*?/|\.\.?/)+")  # As in f"{HERE}/maps" or "../maps".


def named_data(nodes: list[ast.AST], folders: list[Path]) -> Iterator[Path]:
    """Yield the files that a module's strings name in any of `folders`."""
    patterns = _patterns_in(nodes)
    vague = {pattern for pattern in patterns if pattern.startswith("*")}
    named = list(_matches(patterns - vague, folders))
    # In `HERE / "maps" / f"{name}.json"`, the last part does not mean every file beside the code.
    if not any(map(Path.is_dir, named)):
        named += [path for path in _matches(vague, folders) if path.suffix != ".py"]
    for path in named:
        if path.is_dir():
            yield from (file for file in files_under(path) if file.suffix not in (".py", _LOG))
        elif (
            path.is_file()
            and path.suffix != _LOG
            and not (path.suffix == ".py" and defines_agent(path))
        ):
            yield path


def _patterns_in(nodes: list[ast.AST]) -> set[str]:
    """Collect the strings that may be paths. A plain word is one only if a path is built of it."""
    formats = [node for node in nodes if isinstance(node, ast.JoinedStr)]
    pieces = {piece for node in formats for piece in node.values}
    strings = {_pattern(node) for node in nodes if node not in pieces}
    paths = {text for text in strings if "/" in text or _FILE.fullmatch(text)}
    paths |= {_pattern(part) for node in nodes for part in _parts_of_path(node)}
    return set(filter(_PATH.fullmatch, (_START.sub("", text) for text in paths)))


def _matches(patterns: Iterable[str], folders: list[Path]) -> Iterator[Path]:
    for pattern in patterns:
        for folder in folders:
            # `Path.glob` raises for many strings that are not paths.
            for name in map(Path, glob.iglob(pattern, root_dir=folder)):  # noqa: PTH207
                steps = [folder / step for step in [name, *name.parents[:-1]]]
                if not any(map(is_clutter, steps)):  # A step of ".." counts as clutter.
                    yield folder / name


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
