"""Tells the files of one agent from those of a class."""

import contextlib
import tempfile
from pathlib import Path

from plyground_agents.bundles.entry_rules import EntryRules
from plyground_agents.bundles.folders import MANIFEST, holds_one_agent
from plyground_agents.bundles.packages import INIT
from plyground_app.submissions.archives import Member, archive_stem

_MOST_MODULES = 100
_LONGEST_MODULE = 2**19


def is_one_agent(members: list[Member], rules: EntryRules, *, is_zip: bool) -> bool:
    if rules.is_single:
        return True
    all_files = [Path(*member.parts) for member in members]
    files = rules.without_rules(all_files)
    entries = [file for file in files if file.name == MANIFEST or rules.is_expected(file)]
    is_package = Path(INIT) in files
    # In a class's folder, one student may have used the usual name.
    if (is_zip or rules.adapter) and (is_package or {len(e.parts) for e in entries} == {1}):
        return True
    rules_tops = {file.parts[0] for file in all_files} - {file.parts[0] for file in files}
    if _has_one_package(files, entries, rules, has_rules=is_zip and bool(rules_tops)):
        return True
    return (is_zip or is_package) and _is_one_program(members)


def _has_one_package(
    files: list[Path], entries: list[Path], rules: EntryRules, *, has_rules: bool
) -> bool:
    """Whether the expected package is at the top, and what is beside it is no class.

    A student may keep one old copy of their agent, and a class's folder may hold the starter code.
    """
    tops = {file.parts[0] for file in files}
    packages = {e.parts[0] for e in entries if len(e.parts) > 1 and rules.starts_at_top(e)}
    others = {entry.parts[0] for entry in entries} - packages | set(filter(archive_stem, tops))
    # Where any name fits, only a copy of the rules shows that several packages are one student's.
    return len(others) <= 1 and (len(packages) == 1 or bool(packages and has_rules))


def _is_one_program(members: list[Member]) -> bool:
    """Whether one Python file at the top is an agent, and the other code is its modules."""
    modules = [m for m in members if m.parts[-1].endswith(".py") and len(m.parts) <= 2]
    has_archives = any(archive_stem(member.parts[-1]) for member in members)
    has_top_module = any(len(module.parts) == 1 for module in modules)
    if has_archives or not has_top_module or not 1 < len(modules) <= _MOST_MODULES:
        return False
    # A member that cannot be read is reported later, when it is unpacked.
    with tempfile.TemporaryDirectory() as folder, contextlib.suppress(Exception):
        for module in modules:
            path = Path(folder, *module.parts)
            if not module.open or not path.resolve().is_relative_to(Path(folder).resolve()):
                return False
            path.parent.mkdir(exist_ok=True)
            with module.open() as source:
                path.write_bytes(source.read(_LONGEST_MODULE))
        return holds_one_agent(Path(folder))
    return False
