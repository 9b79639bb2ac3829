"""The ecosystems for which an adapter is shipped, and how to tell their agents by their source."""

import ast
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from plyground_agents.bundles.python_source import classes_in, imported_packages, syntax_nodes

_ADAPTERS = Path(__file__).parent.parent / "adapters" / "shipped"
_CONNECTX_FIELDS = ("board", "mark")


class Ecosystem(NamedTuple):
    name: str  # The word that names its adapter.
    description: str
    fits: Callable[[Path], bool]  # Whether a file seems to hold one of its agents.
    usual_names: tuple[str, ...] = ()  # Of an agent's file among others.

    @property
    def adapter(self) -> Path:
        return _ADAPTERS / f"{self.name}.py"


def ecosystem_of(path: Path) -> Ecosystem | None:
    return next((ecosystem for ecosystem in ECOSYSTEMS.values() if ecosystem.fits(path)), None)


def _statements(path: Path) -> list[ast.stmt]:
    """List the statements at the top level of a file."""
    modules = [node for node in syntax_nodes(path)[:1] if isinstance(node, ast.Module)]
    return [statement for module in modules for statement in module.body]


def _defines(path: Path, name: str) -> bool:
    return any(name in _names_set_by(statement) for statement in _statements(path))


def _names_set_by(statement: ast.stmt) -> list[str]:
    match statement:
        case ast.FunctionDef(name=name):
            return [name]
        case ast.Assign(targets=targets):
            return [target.id for target in targets if isinstance(target, ast.Name)]
    return []


def _is_bot(path: Path) -> bool:
    if imported_packages(path).isdisjoint({"pyspiel", "open_spiel"}):
        return False
    bases = [ast.unparse(base) for cls in classes_in(path) for base in cls.bases]
    return any(base.endswith("Bot") for base in bases) or _defines(path, "make_bot")


def _is_connectx(path: Path) -> bool:
    """Whether the last function takes an observation, by its name or by how it is read."""
    functions = [each for each in _statements(path) if isinstance(each, ast.FunctionDef)]
    if not functions or not functions[-1].args.args:
        return False
    first = functions[-1].args.args[0].arg
    reads = {f"{first}.{field}" for field in _CONNECTX_FIELDS}
    reads |= {f"{first}[{field!r}]" for field in _CONNECTX_FIELDS}
    fields = (n for n in ast.walk(functions[-1]) if isinstance(n, ast.Attribute | ast.Subscript))
    return first in ("obs", "observation") or not reads.isdisjoint(map(ast.unparse, fields))


# A policy's first argument is an observation too, so Kaggle's comes last.
ECOSYSTEMS = {
    ecosystem.name: ecosystem
    for ecosystem in [
        Ecosystem("openspiel", "an OpenSpiel bot", _is_bot),
        Ecosystem("pettingzoo", "a PettingZoo policy", lambda path: _defines(path, "policy")),
        Ecosystem("kaggle", "a Kaggle ConnectX agent", _is_connectx, ("main.py", "submission.py")),
    ]
}
