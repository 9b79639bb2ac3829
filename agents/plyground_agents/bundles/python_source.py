"""Inspects a user's Python source without running it."""

import ast
import contextlib
import re
import sys
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path

from plyground_common.errors import SpecError
from plyground_common.text_files import read_source
from plyground_common.user_files import MAX_BYTES, files_under

_PARSED_BYTES = 2**19  # Parsing a table of numbers takes hundreds of times its size in memory.
_CHOOSE = rb"def\s+choose\s*\("


def refuse_notebook(path: Path) -> None:
    """Tell someone who named a notebook how to make an agent's file from it."""
    if path.suffix.lower() == ".ipynb":
        raise SpecError(
            f"{path} is a notebook. Put your agent and its imports in one cell whose first line "
            "is `%%writefile mine.py`, run that cell, and name mine.py instead."
        )


def has_choose(path: Path) -> bool:
    """Whether the file defines `choose`. A file with a syntax error is judged by its text."""
    with contextlib.suppress(OSError):
        if path.stat().st_size <= MAX_BYTES and re.search(_CHOOSE, path.read_bytes()):
            nodes = syntax_nodes(path)
            return not nodes or any(map(is_choose, nodes))
    return False


def declared_games(path: Path) -> tuple[str, ...]:
    """Read a literal `games = [...]` from a class that defines `choose`."""
    agents = [cls for cls in classes_in(path) if any(map(is_choose, cls.body))]
    for line in (line for cls in agents for line in cls.body):
        if isinstance(line, ast.Assign | ast.AnnAssign) and line.value:
            target = line.targets[0] if isinstance(line, ast.Assign) else line.target
            if last_name(target) == "games":
                with contextlib.suppress(ValueError, TypeError, RecursionError):
                    games = ast.literal_eval(line.value)
                    return (games,) if isinstance(games, str) else tuple(map(str, games))
    return ()


def classes_in(path: Path) -> list[ast.ClassDef]:
    return [node for node in syntax_nodes(path) if isinstance(node, ast.ClassDef)]


def is_choose(node: ast.AST) -> bool:
    return isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and node.name == "choose"


def last_name(node: ast.expr) -> str:
    """Return "Game" for each of `Game`, `games.Game` and `Game[Board]`."""
    named = node.value if isinstance(node, ast.Subscript) else node
    return str(getattr(named, "attr", None) or getattr(named, "id", ""))


def with_its_modules(entry: Path) -> set[Path]:
    """Return a file, with the modules and packages beside it that it imports, directly or not."""
    found, unread = {entry}, [entry]
    while unread:
        for name in imported_packages(unread.pop()) - sys.stdlib_module_names:
            module, package = entry.with_name(f"{name}.py"), entry.with_name(name)
            new = {module} if module.is_file() else set()
            if any(package.glob("*.py")):
                new |= set(files_under(package))
            unread += [path for path in new - found if path.suffix == ".py"]
            found |= new
    return found


def require_decodable(paths: Iterable[Path]) -> None:
    """Raise `SpecError` for the first Python file whose encoding Python cannot read."""
    for path in sorted(paths):
        if path.suffix.lower() == ".py":
            read_source(path)


def imported_packages(path: Path) -> set[str]:
    return {name.partition(".")[0] for name in imports(path)}


def imports(path: Path) -> Iterator[str]:
    """Yield the dotted names that a file imports. `from a import b` yields "a.b"."""
    for node in syntax_nodes(path):
        if isinstance(node, ast.Import | ast.ImportFrom):
            above = getattr(node, "module", None)
            yield from (f"{above}.{alias.name}" if above else alias.name for alias in node.names)


def syntax_nodes(path: Path) -> list[ast.AST]:
    """List the file's syntax nodes. A file that cannot be parsed has none."""
    failures = (SyntaxError, ValueError, RecursionError, MemoryError, OSError)
    with contextlib.suppress(*failures), warnings.catch_warnings(action="ignore"):
        if path.stat().st_size <= MAX_BYTES:
            source = path.read_bytes()
            if len(source) > _PARSED_BYTES:
                source = _outline(source)
            return list(ast.walk(ast.parse(source)))
    return []


def is_parsed_whole(path: Path) -> bool:
    return path.stat().st_size <= _PARSED_BYTES and bool(syntax_nodes(path))


def _outline(source: bytes) -> bytes:
    """Reduce a large file to its imports, and a stub of `choose` if it has one."""
    names = re.findall(rb"(?m)^[ \t]*(?:from|import) +([A-Za-z_]\w*(?:\.\w+)*)", source)
    lines = [b"import " + name for name in set(names)]
    if re.search(_CHOOSE, source):
        lines.append(b"def choose(): ...")
    return b"\n".join(lines)
