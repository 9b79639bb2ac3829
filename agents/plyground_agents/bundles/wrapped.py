"""Finds the code that an adapter wraps, among whatever else a submission holds."""

import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

from plyground_agents.bundles.adapter_files import Adapter
from plyground_agents.bundles.entry_rules import EntryRules
from plyground_agents.bundles.folders import ambiguous, listed_paths, not_imported
from plyground_agents.bundles.packages import INIT, Layout, own_name
from plyground_common.user_files import files_under
from plyground_games import SpecError

_UNNAMED_PACKAGE = "submission"


def find_wrapped(top: Path, rules: EntryRules) -> tuple[Layout, list[Path]]:
    """Return where the code is, and the entry files of any deeper copies that might be meant.

    The root that holds the most of the adapter's imports is chosen, and then the shallowest.
    """
    adapter = rules.adapter
    assert adapter is not None
    files = rules.without_rules(sorted(path.relative_to(top) for path in files_under(top)))
    if not files:
        raise SpecError("The submission holds only a copy of the game's rules.")
    if package := _name_as_package(top, files, rules, adapter):
        return Layout(top / _entry_within(rules), top, package), []
    entries = _entries(top, files, rules, adapter)
    if not entries:
        wanted = " or ".join(rules.patterns).replace(f"*/{INIT}", "package")
        raise SpecError(
            f"The submission holds no {wanted}, which the adapter needs. "
            f"It has {listed_paths(sorted(files, key=lambda path: path.suffix != '.py'))}."
        )

    roots = {entry: _root_of(entry, rules, adapter) for entry in entries}
    imports_held = Counter(roots.values() if adapter.modules else ())
    if adapter.modules:
        roots = _one_entry_each(roots, adapter)
    ranks = {entry: (-imports_held[root], len(root.parts)) for entry, root in roots.items()}
    entry = min(ranks, key=ranks.__getitem__)
    others = [other for other in roots if not other.is_relative_to(_home_of(entry))]
    # Where any name fits, a deeper package of another name is no mere copy.
    rivals = [
        other
        for other in others
        if ranks[other] == ranks[entry]
        or (not adapter.modules and _home_of(other).name != _home_of(entry).name)
    ]
    if rivals:
        raise ambiguous(
            [entry, *rivals], "Remove all but the one to play, or name it with --entry."
        )
    # A part of another package, such as a referee's own `agent`, is no copy.
    copies = [top / other for other in others if roots[other] / INIT not in files]
    return Layout(top / entry, top / roots[entry]), copies


def _entries(top: Path, files: list[Path], rules: EntryRules, adapter: Adapter) -> list[Path]:
    expected = list(filter(rules.is_expected, files))
    if rules.entry:
        return expected
    if adapter.modules:
        # Python imports `agent/program.py` as `agent.program` even if there is no `__init__.py`.
        dotted = [name.split(".")[:2] for name in adapter.imports if "." in name]
        bare = [replace(rules, entry=f"{package}/{module}.py") for package, module in dotted]
        return expected or [file for file in files if any(r.is_expected(file) for r in bare)]
    packages = {path.parent for path in expected}
    modules = filter(replace(rules, entry="*.py").is_expected, files)
    lone_modules = [path for path in modules if packages.isdisjoint(path.parents)]
    if ecosystem := adapter.ecosystem:
        agents = not_imported([top / path for path in lone_modules if ecosystem.fits(top / path)])
        usual = [path for path in agents if path.name in ecosystem.usual_names]
        if agents:
            return [path.relative_to(top) for path in usual or agents]
    for candidates in (expected, lone_modules):
        fitting = [path for path in candidates if _words_in(top / path) >= set(adapter.attributes)]
        if fitting:
            return fitting
    return expected


def _words_in(path: Path) -> set[str]:
    return set(re.findall(r"\w+", path.read_text(encoding="utf-8", errors="replace")))


def _root_of(entry: Path, rules: EntryRules, adapter: Adapter) -> Path:
    """The folder from which the adapter's import reaches the entry."""
    home = _home_of(entry)
    if home.stem in adapter.modules:
        return home.parent
    for folder in home.parents:
        if folder.name in adapter.modules:
            return folder.parent
    depth = len(Path(rules.entry).parts)
    return entry.parents[depth - 1] if depth > 1 else home.parent


def _home_of(entry: Path) -> Path:
    """The folder of a package, or the file of any other module."""
    return entry.parent if entry.name == INIT else entry


def _one_entry_each(roots: dict[Path, Path], adapter: Adapter) -> dict[Path, Path]:
    """Keep the adapter's first import from each root. As in Python, a package hides a file."""
    places = {name: place for place, name in enumerate(adapter.modules)}
    in_order = sorted(roots, key=lambda e: (places.get(_home_of(e).stem, 0), e.name != INIT))
    first: dict[Path, Path] = {}
    for entry in in_order:
        first.setdefault(roots[entry], entry)
    return {entry: root for root, entry in first.items()}


def _name_as_package(top: Path, files: list[Path], rules: EntryRules, adapter: Adapter) -> str:
    """The name to give `top`, if it holds a package's contents with no folder. Otherwise empty."""
    if Path(INIT) not in files:
        return ""
    named_by_entry = [name for name in Path(rules.entry).parent.parts[-1:] if name.isidentifier()]
    names = (
        named_by_entry or _modules_it_may_be(top, adapter) or [own_name(top) or _UNNAMED_PACKAGE]
    )
    name = top.name if top.name in names else names[0]
    if _entry_within(rules) not in files:
        return ""
    if any(path.match(f"{name}/*.py") for path in files):
        return ""
    # An editor may leave an empty `__init__.py` beside the code that is meant.
    is_empty = not (top / INIT).read_bytes().strip()
    return "" if is_empty and any(map(rules.is_expected, files)) else name


def _modules_it_may_be(package: Path, adapter: Adapter) -> list[str]:
    """The adapter's modules, beginning with those whose imported names the package has."""
    held = _words_in(package / INIT) | {path.stem for path in package.iterdir()}
    imported = (name.split(".") for name in adapter.imports)
    return [first for first, *rest in imported if held.intersection(rest[:1])] + adapter.modules


def _entry_within(rules: EntryRules) -> Path:
    return Path(Path(rules.entry).name or INIT)
