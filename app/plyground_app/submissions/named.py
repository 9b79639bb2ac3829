"""Reads an agent that a user named, which may be in a zip, and may be wrapped by an adapter."""

import re
from dataclasses import replace
from functools import partial
from pathlib import Path

from plyground_agents.bundles.adapter_files import read_adapter
from plyground_agents.bundles.entry_rules import EntryRules, entry_pattern
from plyground_agents.spec.kinds import AgentSpec, LocalSpec, lasting_folder
from plyground_agents.spec.parsing import (
    as_name,
    existing_path,
    parse_agent,
    parse_bundle,
    parse_file,
)
from plyground_app.events import notify
from plyground_app.submissions.archives import Member, archive_stem
from plyground_app.submissions.exports import Upload
from plyground_app.submissions.file_names import ParsedName
from plyground_app.submissions.finding import find_entry, importable
from plyground_app.submissions.unpacking import Unpacker
from plyground_common.errors import SpecError

_WITH_OPTIONS = re.compile(r"(?s)(.+?):((?:adapter|entry)=.*)")
_BEFORE_OPTION = re.compile(r",\s*(?=(?:adapter|entry)=)")


def read_agent(text: str, folder: Path = Path()) -> AgentSpec:
    """As `parse_agent`, and also `my.zip` and `PATH:adapter=FILE,entry=PATH`."""
    return parse_agent(text, folder, partial(_read_submission, folder))


def _read_submission(folder: Path, text: str) -> LocalSpec | None:
    """Return None if the text names neither an archive nor a path with options."""
    found = _WITH_OPTIONS.fullmatch(text)
    path = existing_path(folder, found[1] if found else text)
    if not path:
        if found and ":" not in found[1]:
            raise SpecError(f"There is no file or folder {folder / found[1]}.")
        return None
    stem = archive_stem(path.name) if path.is_file() else None
    if not (found or stem):
        return None
    rules = _rules_in(found[2], folder) if found else EntryRules()
    if path.is_file() and path.suffix == ".py":
        return parse_file(path).wrapped_by(rules.adapter)
    top = _unpacked(path) if stem else path.resolve()
    try:
        layout, _, notes = find_entry(top, rules)
        spec = parse_bundle(importable(layout) if stem else layout, rules.adapter)
    except SpecError as error:
        raise type(error)(f"{path}: {error}") from None
    for note in notes:
        notify(f"{path}: {note}")
    return replace(spec, name=as_name(stem or top.name))


def _rules_in(options: str, folder: Path) -> EntryRules:
    values = dict(option.split("=", 1) for option in _BEFORE_OPTION.split(options))
    rules = EntryRules(entry_pattern(values.get("entry", "")))
    if "adapter" not in values:
        return rules
    if not (path := existing_path(folder, values["adapter"])):
        raise SpecError(f"There is no adapter {folder / values['adapter']}.")
    return replace(rules, adapter=read_adapter(path))


def _unpacked(archive: Path) -> Path:
    folder = lasting_folder() / "unpacked"
    unpacker = Unpacker(folder, unpacks_inner=False)
    unpack_file(archive, unpacker)
    if unpacker.notes and not any(folder.iterdir()):
        raise SpecError(unpacker.notes[0])
    return folder


def unpack_file(file: Path, unpacker: Unpacker) -> None:
    member = Member((file.name,), lambda: file.open("rb"))
    unpacker.unpack([Upload(ParsedName("", member.parts), member)])
