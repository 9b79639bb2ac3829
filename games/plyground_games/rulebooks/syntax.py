"""Reads what a module of a game's rules imports, without running it."""

import ast
import contextlib
import re
import warnings
from collections.abc import Iterator
from pathlib import Path

from plyground_common.text_files import read_source


def nodes_of(path: Path) -> list[ast.AST]:
    """List the syntax nodes of a module. A syntax error is left for the import to report."""
    with contextlib.suppress(SyntaxError, RecursionError), warnings.catch_warnings(action="ignore"):
        module = ast.parse(read_source(path))
        for line in module.body:
            # Such a block never runs here, and it may try out the rules on a model solution.
            if isinstance(line, ast.If) and ast.unparse(line.test) == "__name__ == '__main__'":
                line.body = []
        return list(ast.walk(module))
    return []


def imports_in(nodes: list[ast.AST]) -> Iterator[tuple[int, str]]:
    """Yield the number of leading dots and the name of each import, wherever it is made."""
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from ((0, alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ((node.level, f"{node.module or ''}.{alias.name}") for alias in node.names)
        elif isinstance(node, ast.Call) and called_name(node) in ("import_module", "__import__"):
            name = getattr(node.args[0], "value", None) if node.args else None
            if isinstance(name, str) and re.fullmatch(r"[\w.]{1,200}", name):
                yield len(name) - len(name.lstrip(".")), name


def uses_own_path(nodes: list[ast.AST]) -> bool:
    return any(isinstance(node, ast.Name) and node.id == "__file__" for node in nodes)


def called_name(call: ast.Call) -> str:
    """Return "join" for both `join(…)` and `os.path.join(…)`."""
    return str(getattr(call.func, "attr", None) or getattr(call.func, "id", ""))
