"""Finds the submissions whose code is the same but for file names, comments and spacing."""

import hashlib
import io
import re
import zipfile
from collections import Counter, defaultdict
from collections.abc import Mapping, Set
from dataclasses import replace
from pathlib import PurePosixPath

from sqlalchemy.orm import Session

from plyground_agents.bundles.adapter_files import STORED_PATH
from plyground_app.marking.grade_sheet import GradeSheet
from plyground_app.submissions.ids import natural_order
from plyground_server.queries.marks import MarkedTournament
from plyground_server.store import agents
from plyground_server.store.rules import stored_rules

Digests = frozenset[bytes]

# A string is matched and kept, so that nothing inside it is taken for a comment. A missing end
# is allowed for, so that no text is scanned twice.
_STRING = rb""""(?:\\.|[^"\\\n])*+"?|'(?:\\.|[^'\\\n])*+'?"""
_LONG_STRING = rb"""\"{3}.*?(?:"{3}|\Z)|'{3}.*?(?:'{3}|\Z)"""
_DOCSTRING = rb"^[ \t]*+(?:%b)" % _LONG_STRING
_PYTHON = re.compile(rb"(?sm)#[^\n]*|%b|(%b|%b)" % (_DOCSTRING, _LONG_STRING, _STRING))
_LIKE_C = re.compile(rb"(?s)//[^\n]*|/\*.*?(?:\*/|\Z)|(%b)" % _STRING)
_LIKE_C_SUFFIXES = (".c", ".cc", ".cpp", ".cs", ".go", ".h", ".hpp", ".java", ".js", ".kt", ".rs")
_COMMENTS = {".py": _PYTHON} | dict.fromkeys(_LIKE_C_SUFFIXES, _LIKE_C)
_IMPORT = re.compile(rb"(?m)^[ \t]*+(?:from|import) .*")
_WORD = re.compile(rb"\w+")

# A file was handed out by the course if this many different submissions have it, and this share.
_LEAST_HOLDERS = 3
_LEAST_SHARE = 0.1


def with_same_code(session: Session, marked: MarkedTournament, sheet: GradeSheet) -> GradeSheet:
    """Number each group of submissions that have the same code. A team is one submission."""
    rules = [each for each in stored_rules(session) if each.hash in marked.tournament.game]
    given = {STORED_PATH} | {path for each in rules for path in each.files if "/" in path}
    stored = {name: version for name, version in marked.agents.items() if version.is_local}
    programs = ((name, agents.load_program(session, version)) for name, version in stored.items())
    digests = {name: digests_of(p.snapshot, given) for name, p in programs if p.is_submission}
    numbers = {name: n for n, group in enumerate(same_code_groups(digests), 1) for name in group}
    marks = [replace(mark, same_code=numbers.get(mark.submission_id)) for mark in sheet.marks]
    return replace(sheet, marks=marks)


def same_code_groups(digests: Mapping[str, Digests]) -> list[list[str]]:
    """Group the names by their own files. Files that many of them have are not their own."""
    different = set(digests.values())
    holders = Counter(digest for files in different for digest in files)
    least = max(_LEAST_HOLDERS, _LEAST_SHARE * len(different))
    common = {digest for digest, times in holders.items() if times >= least}
    groups = defaultdict(list)
    for name in sorted(digests, key=natural_order):
        groups[digests[name] - common or digests[name]].append(name)
    return [names for files, names in groups.items() if files and len(names) > 1]


def digests_of(snapshot: bytes, given: Set[str]) -> Digests:
    """Hash a stored agent's source files, or all of its files if it has no source.

    The paths in `given` are left out. They are the adapter's, and those of the rules' packages.
    """
    with zipfile.ZipFile(io.BytesIO(snapshot)) as archive:
        paths = {name: PurePosixPath(name) for name in archive.namelist() if name not in given}
        modules = {path.stem.encode() for path in paths.values()}
        texts = [
            _essence(archive.read(name), comments, modules)
            for name, path in paths.items()
            if (comments := _COMMENTS.get(path.suffix.lower()))
        ]
        texts = texts or [archive.read(name) for name in paths]
    return frozenset(hashlib.sha256(text).digest() for text in texts if text)


def _essence(source: bytes, comments: re.Pattern[bytes], modules: Set[bytes]) -> bytes:
    """Take out comments, spacing, and the names of the submission's `modules` that it imports."""
    source = source.removeprefix(b"\xef\xbb\xbf").replace(b"\r", b"\n")
    source = comments.sub(rb"\1", source)
    imported = modules & set(_WORD.findall(b" ".join(_IMPORT.findall(source))))
    if imported:
        source = _WORD.sub(lambda word: b"" if word[0] in imported else word[0], source)
    return b"".join(source.split())
