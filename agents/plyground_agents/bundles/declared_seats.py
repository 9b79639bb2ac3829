"""Reads an agent's `max_seats` from its Python source, without running it."""

import ast
import re
from collections.abc import Sequence
from pathlib import Path

from plyground_agents.bundles.lineages import agent_lineages
from plyground_agents.bundles.python_source import is_parsed_whole, last_name, syntax_nodes
from plyground_games.seats import MAX_SEATS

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
    values = list(map(_value, agent_lineages(entry)))
    return values + [ast.unparse(node) for node in syntax_nodes(entry) if _sets_it_outside(node)]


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
