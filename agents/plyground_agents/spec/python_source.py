"""What can be learned of a user's Python by reading it."""

import ast
import contextlib
import re
import sys
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path

from plyground_agents.spec.snapshots import MAX_BYTES, files_under
from plyground_common.text_files import read_source

_PARSED_BYTES = 2**19  # A table of numbers takes hundreds of times its size to parse.


def has_choose(path: Path) -> bool:
    return any(isinstance(node, ast.FunctionDef) and node.name == "choose" for node in _nodes(path))


def defines_game(path: Path) -> bool:
    """And no agent."""
    classes = [node for node in _nodes(path) if isinstance(node, ast.ClassDef)]
    bases = [base for cls in classes for base in cls.bases]
    return any(_last_name(base) == "Game" for base in bases) and not has_choose(path)


def declared_games(path: Path) -> tuple[str, ...]:
    """From a plain `games = [...]` in a class that has `choose`."""
    for node in _nodes(path):
        body = node.body if isinstance(node, ast.ClassDef) else []
        if not any(isinstance(line, ast.FunctionDef) and line.name == "choose" for line in body):
            continue
        for line in body:
            if isinstance(line, ast.Assign | ast.AnnAssign) and line.value:
                target = line.targets[0] if isinstance(line, ast.Assign) else line.target
                if _last_name(target) == "games":
                    with contextlib.suppress(ValueError, TypeError, RecursionError):
                        games = ast.literal_eval(line.value)
                        return (games,) if isinstance(games, str) else tuple(map(str, games))
    return ()


def _last_name(node: ast.expr) -> str:
    """Gives `Game` for each of `Game`, `games.Game` and `Game[Board]`."""
    named = node.value if isinstance(node, ast.Subscript) else node
    return str(getattr(named, "attr", None) or getattr(named, "id", ""))


def with_its_modules(entry: Path) -> set[Path]:
    """A file, and the modules and packages beside it that it imports, directly or not."""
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
    """Raises an error that says how to save the first Python file that Python cannot decode."""
    for path in sorted(paths):
        if path.suffix.lower() == ".py":
            read_source(path)


def imported_packages(path: Path) -> set[str]:
    return {name.partition(".")[0] for name in imports(path)}


def imports(path: Path) -> Iterator[str]:
    """Full names. What is taken from a module counts as a module in it."""
    for node in _nodes(path):
        if isinstance(node, ast.Import | ast.ImportFrom):
            above = getattr(node, "module", None)
            yield from (f"{above}.{alias.name}" if above else alias.name for alias in node.names)


def _nodes(path: Path) -> list[ast.AST]:
    """None if it cannot be parsed: running it will say why."""
    failures = (SyntaxError, ValueError, RecursionError, MemoryError, OSError)
    with contextlib.suppress(*failures), warnings.catch_warnings(action="ignore"):
        if path.stat().st_size <= MAX_BYTES:
            source = path.read_bytes()
            return list(ast.walk(ast.parse(_outline(source) if source[_PARSED_BYTES:] else source)))
    return []


def _outline(source: bytes) -> bytes:
    names = re.findall(rb"(?m)^[ \t]*(?:from|import) +([A-Za-z_]\w*(?:\.\w+)*)", source)
    lines = [b"import " + name for name in set(names)]
    return b"\n".join(lines + [b"def choose(): ..."] * (b"def choose(" in source))
