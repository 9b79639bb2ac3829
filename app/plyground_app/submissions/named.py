"""Reads an agent that a user named, which may be in a zip, and may have options or an adapter."""

import re
from dataclasses import replace
from functools import partial
from pathlib import Path

from plyground_agents.bundles.adapter_files import adapter_path, read_adapter
from plyground_agents.bundles.entry_rules import EntryRules, entry_pattern
from plyground_agents.spec.kinds import AgentSpec, LocalSpec, lasting_folder
from plyground_agents.spec.names import as_name, existing_path
from plyground_agents.spec.options import with_options
from plyground_agents.spec.parsing import (
    KINDS,
    is_stored_with_options,
    parse_agent,
    parse_bundle,
    parse_file,
    parse_path,
)
from plyground_app.events import notify
from plyground_app.submissions.archives import Member, archive_stem
from plyground_app.submissions.exports import Upload
from plyground_app.submissions.file_names import ParsedName
from plyground_app.submissions.finding import find_entry, importable
from plyground_app.submissions.unpacking import Unpacker
from plyground_common.errors import SpecError
from plyground_common.options import split_items

_WITH_OPTIONS = re.compile(r"(?s)(.+?):(\s*\w+\s*=.*)")
# The value of either is a path, which may hold commas.
_OWN_OPTION = re.compile(r"(?s)(?:^|,)\s*(adapter|entry)=(.*?)(?=,\s*\w+\s*=|\Z)")


def read_agent(text: str, folder: Path = Path()) -> AgentSpec:
    """As `parse_agent`, and also `my.zip` and `PATH:key=value,…`, as in `PATH:adapter=FILE`."""
    return parse_agent(text, folder, partial(_read_path, folder))


def _read_path(folder: Path, text: str) -> LocalSpec | None:
    """Return None if the text names neither an archive nor a path with options."""
    found = None if existing_path(folder, text) else _WITH_OPTIONS.fullmatch(text)
    file, options = found.groups() if found else (text, "")
    own = dict(_OWN_OPTION.findall(options))
    if found and not own and (file.partition(":")[0] in KINDS or is_stored_with_options(text)):
        return None
    path = existing_path(folder, file)
    if not path:
        if found and ":" not in file and (own or re.search(r"[./\\]", file)):
            raise SpecError(f"There is no file or folder {folder / file}.")
        return None
    stem = archive_stem(path.name) if path.is_file() else None
    if own or stem:
        spec = _read_submission(path, stem, _rules_in(own, folder))
    elif found and (path.is_dir() or path.suffix == ".py"):
        spec = parse_path(path)
    else:
        return None
    return with_options(spec, split_items(spec.name, _OWN_OPTION.sub("", options)))


def _read_submission(path: Path, stem: str | None, rules: EntryRules) -> LocalSpec:
    """`stem` is None unless the path is an archive."""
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


def _rules_in(values: dict[str, str], folder: Path) -> EntryRules:
    rules = EntryRules(entry_pattern(values.get("entry", "")))
    if "adapter" not in values:
        return rules
    return replace(rules, adapter=read_adapter(adapter_path(values["adapter"], folder)))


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
