"""Unpacks an upload, and finds its agent. This runs in the sandbox, as a program of its own.

`unpack FILE` writes the upload to a new folder. If that has a build command, then once that has
run, `describe ENTRY` finds the agent. Each writes its `Findings` to a file in the working folder.
`unpack` reads the `EntryRules` from a file there.
"""

import codecs
import json
import os
import pickle
import re
import sys
from dataclasses import asdict, dataclass, field
from pathlib import Path

from plyground_agents.bundles.entry_rules import EntryRules
from plyground_agents.bundles.folders import ENTRY, MANIFEST, build_command
from plyground_agents.bundles.packages import Layout
from plyground_agents.spec.kinds import CommandSpec, PythonSpec
from plyground_agents.spec.parsing import parse_bundle
from plyground_app.submissions.finding import find_entry, importable, withheld_imports
from plyground_app.submissions.named import unpack_file
from plyground_app.submissions.unpacking import Unpacker
from plyground_common.errors import SpecError
from plyground_common.user_files import files_under
from plyground_common.wording import printable

RULES, FINDINGS = "rules.pickle", "findings.json"
_FOLDER = "agent"
_SNIFFED_BYTES = 1024


@dataclass
class Findings:
    problem: str = ""  # Why the upload cannot be entered, if it cannot.
    notes: list[str] = field(default_factory=list)
    entry: Path = Path()
    build: str = ""  # A shell command that has yet to be run, in the entry's folder.
    agent: PythonSpec | CommandSpec | None = None
    withheld: list[str] = field(default_factory=list)  # Its imports that --unaided refuses.


def _unpack(file: Path, folder: Path, found: Findings) -> None:
    rules: EntryRules = pickle.loads(Path(RULES).read_bytes())  # The referee has just written it.
    unpacker = Unpacker(folder, unpacks_inner=False)
    try:
        unpack_file(file, unpacker)
        layout, has_several_agents, notes = find_entry(folder, rules)
        is_expected = rules.is_expected(layout.entry.relative_to(folder)) or rules.adapter
        if has_several_agents and not is_expected and layout.entry.name != MANIFEST:
            raise SpecError(f"The upload holds several agents. Rename the one to play to {ENTRY}.")
        unpacker.notes += notes
    finally:
        found.notes = list(unpacker.all_notes())
    found.entry = layout.entry
    _restore_scripts(layout.folder)
    found.build = build_command(layout.folder) if layout.entry.name == MANIFEST else ""
    if found.build:
        _backdate_binaries(layout.folder)
    else:
        _describe(layout, found)


def _restore_scripts(folder: Path) -> None:
    """Windows saves a script with line endings that a shell misreads, and zips it with no mode."""
    for path in files_under(folder):
        content = path.read_bytes().removeprefix(codecs.BOM_UTF8)
        is_script = content.startswith(b"#!") or path.suffix == ".sh"
        if is_script and b"\0" not in content:
            path.write_bytes(content.replace(b"\r\n", b"\n"))
            path.chmod(0o700)


def _backdate_binaries(folder: Path) -> None:
    """Give binary files an old date, so that `make` rebuilds what the author's machine built."""
    for path in files_under(folder):
        with path.open("rb") as file:
            if b"\0" in file.read(_SNIFFED_BYTES):
                os.utime(path, (0, 0))


def _describe(layout: Layout, found: Findings) -> None:
    agent = parse_bundle(importable(layout))
    assert isinstance(agent, PythonSpec | CommandSpec)
    if isinstance(agent, CommandSpec):
        _check_kept(agent)
    if odd := [name for name in agent.files if not name.isprintable()]:
        raise SpecError(f"The build made a file whose name is not plain text: {odd[0]!a}.")
    found.agent, found.withheld = agent, withheld_imports(agent)


def _check_kept(agent: CommandSpec) -> None:
    for word in agent.words:
        name = os.path.normpath(word)
        is_hidden = re.search(r"(^|/)\.\w", name) and not name.startswith(("/", ".."))
        if is_hidden and os.path.lexists(agent.folder / name):
            raise SpecError(f"{word} is hidden, so it is not kept. Build it under another name.")


def main(step: str, path: str) -> None:
    folder, found = Path.cwd() / _FOLDER, Findings()
    try:
        if step == "unpack":
            _unpack(Path(path), folder, found)
        else:
            _describe(Layout(Path(path), Path(path).parent), found)
    except SpecError as error:
        found.problem = str(error).replace(f"{folder}/", "").replace(str(folder), "The upload")
        found.problem = printable(found.problem)
    Path(FINDINGS).write_text(json.dumps(asdict(found), default=str))


if __name__ == "__main__":
    main(*sys.argv[1:])
