"""Finds an agent's class and its bases in its Python source, without running it."""

import ast
from collections.abc import Sequence
from pathlib import Path

from plyground_agents.bundles.python_source import (
    classes_in,
    is_choose,
    last_name,
    with_its_modules,
)

# Each class with its bases, in the order in which Python searches them.
_Lineages = dict[ast.ClassDef, list[ast.ClassDef]]


def agent_lineages(entry: Path) -> list[list[ast.ClassDef]]:
    """Return each class that may be the agent, followed by its bases in the agent's own files."""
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
    return [lineages[cls] for cls in agents if cls not in bases]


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
