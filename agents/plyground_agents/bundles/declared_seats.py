"""Reads an agent's `max_seats` from its Python source, without running it."""

import ast
import re
from collections.abc import Sequence
from pathlib import Path

from plyground_agents.bundles.python_source import (
    classes_in,
    is_choose,
    is_parsed_whole,
    last_name,
    syntax_nodes,
    with_its_modules,
)
from plyground_games.seats import MAX_SEATS

# Each class with its bases, in the order in which Python searches them.
_Lineages = dict[ast.ClassDef, list[ast.ClassDef]]

_NAME = "max_seats"
_LINE = rb"(?m)^[ \t]+max_seats\b[^=\n]*=([^#\n]*)"
_NUMBERS = {str(number): number for number in range(2, MAX_SEATS + 1)}


def declared_max_seats(entry: Path) -> int | None:
    """Return the value that the agent's class sets, or inherits from a class in the agent's files.

    Return None if the value is computed, or is no number of seats.
    """
    try:
        values = _values_in_classes(entry) if is_parsed_whole(entry) else _values_in_text(entry)
    except (OSError, RecursionError):
        return None
    if not set(values) <= _NUMBERS.keys():
        return None
    return min(map(_NUMBERS.__getitem__, values), default=2)


def _values_in_text(entry: Path) -> list[str]:
    """Judge a file that is very large, or has a syntax error, by its lines."""
    return [text.decode("latin-1").strip() for text in re.findall(_LINE, entry.read_bytes())]


def _values_in_classes(entry: Path) -> list[str]:
    """Return the source of the value in each class that may be the agent."""
    own = classes_in(entry)
    modules = sorted(path for path in with_its_modules(entry) - {entry} if path.suffix == ".py")
    classes = own + [cls for path in modules for cls in classes_in(path)]
    lineages: _Lineages = {}
    for cls in classes:
        _add_lineage(cls, classes, lineages)
    agents = [cls for cls in classes if _is_agent(lineages[cls])]
    # As in loading, prefer the file's own class to an imported one, and a subclass to its base.
    agents = [cls for cls in agents if cls in own] or agents
    bases = {base for cls in agents for base in lineages[cls][1:]}
    values = [_value(lineages[cls]) for cls in agents if cls not in bases]
    return values + [ast.unparse(node) for node in syntax_nodes(entry) if _sets_it_outside(node)]


def _add_lineage(cls: ast.ClassDef, classes: Sequence[ast.ClassDef], lineages: _Lineages) -> None:
    if cls in lineages:
        return
    lineages[cls] = [cls]
    for name in map(last_name, cls.bases):
        if base := next((c for c in classes if c.name == name and c is not cls), None):
            _add_lineage(base, classes, lineages)
            inherited = dict.fromkeys(lineages[base])
            lineages[cls] = [*(each for each in lineages[cls] if each not in inherited), *inherited]


def _is_agent(lineage: Sequence[ast.ClassDef]) -> bool:
    bases = [last_name(base) for cls in lineage for base in cls.bases]
    has_choose = any(is_choose(line) for cls in lineage for line in cls.body)
    return any(name.endswith("Agent") for name in bases) or bool(bases and has_choose)


def _value(lineage: Sequence[ast.ClassDef]) -> str:
    """Return the source of the nearest class's value, or of the statement that computes it."""
    for line in (line for cls in lineage for line in reversed(cls.body)):
        if isinstance(line, ast.FunctionDef):
            if line.name == _NAME:
                return ast.unparse(line)
        elif any(isinstance(node, ast.Name) and _sets_it(node) for node in ast.walk(line)):
            value = line.value if isinstance(line, ast.Assign | ast.AnnAssign) else None
            return ast.unparse(value or line)
    return "2"


def _sets_it(node: ast.Name | ast.Attribute) -> bool:
    return last_name(node) == _NAME and isinstance(node.ctx, ast.Store)


def _sets_it_outside(node: ast.AST) -> bool:
    """Whether the node is the target of a statement like `Mine.max_seats = 4`."""
    return isinstance(node, ast.Attribute) and _sets_it(node) and last_name(node.value) != "self"
