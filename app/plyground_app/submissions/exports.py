"""Opens an export, and groups its files by student."""

import contextlib
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from plyground_agents.bundles.entry_rules import EntryRules
from plyground_app.events import warn
from plyground_app.submissions.archives import (
    Member,
    members_of_folder,
    members_of_zip,
    without_clutter,
)
from plyground_app.submissions.file_names import (
    CLASS_INDEX,
    ParsedName,
    parse_plain_name,
)
from plyground_app.submissions.ids import as_id
from plyground_app.submissions.naming import parse_platform_names, read_platform_names
from plyground_app.submissions.naming.gradescope import METADATA
from plyground_app.submissions.single import is_one_agent
from plyground_common.errors import SpecError
from plyground_common.user_files import is_clutter


class Upload(NamedTuple):
    """One file that a student handed in."""

    parsed: ParsedName
    member: Member


@contextlib.contextmanager
def open_export(export: Path, rules: EntryRules) -> Iterator[list[Member]]:
    """Yield the export's files, without any folders that only wrap them."""
    itself = [Member((export.name,), lambda: export.open("rb"))]
    if export.is_dir():
        members = list(members_of_folder(export))
        files = [export.joinpath(*member.parts) for member in without_clutter(members)]
        if len(files) == 1 and _is_platform_zip(files[0]):
            with open_export(files[0], rules) as inner:
                yield inner
        else:
            yield _unwrap_folder(export, members, rules)
    elif export.is_file() and export.suffix.lower() == ".py":
        yield itself
    else:
        with _open_zip(export) as archive:
            members = _unwrap_zip(export, members_of_zip(archive), rules)
            # One student's zip that was taken out of an export is read as it would be there.
            is_one_student = {member.parts[0] for member in members} == {export.stem}
            yield itself if is_one_student and _platform_names(itself) else members


def group_by_student(
    export: Path, members: list[Member]
) -> tuple[dict[str, list[Upload]], list[str]]:
    """Return the uploads by student id, and the names of the files that belong to no student."""
    uploads: defaultdict[str, list[Upload]] = defaultdict(list)
    tops = {member.parts[0]: member for member in without_clutter(members)}
    platform_names, skipped = read_platform_names(tops), []
    for member in members:
        top, *below = member.parts
        if member.is_clutter and not below:
            continue
        parsed = platform_names.get(top)
        if parsed is None:
            parsed = parse_plain_name(member.parts)
        elif parsed.path is not None:
            parsed = parsed._replace(path=(*parsed.path, *below))
        if parsed:
            uploads[parsed.student].append(Upload(parsed, member))
        elif top != METADATA:
            skipped.append("/".join(member.parts))
    is_one_student = {member.parts[0] for member in members} == {export.resolve().name}
    empty = [] if is_one_student else _empty_folders(export)
    for name in [*empty, *(platform_names.keys() - tops.keys())]:  # Their students are listed too.
        parsed = platform_names.get(name) or parse_platform_names([name]).get(name)
        parsed = parsed or ParsedName(as_id(name), None)
        uploads[parsed.student].append(Upload(parsed._replace(path=None), Member((name,), None)))
    if not uploads:
        raise SpecError(f"{export} holds no submission: no Python file, folder or archive.")
    for id, own in uploads.items():
        _refuse_shared_id(id, own)
    return uploads, skipped


def _refuse_shared_id(id: str, uploads: list[Upload]) -> None:
    """Gradescope lets two students have one SID, but their files must not be mixed."""
    folders = {each.member.parts[0] for each in uploads if each.parsed.platform == "gradescope"}
    if len(folders) > 1:
        raise SpecError(
            f"The submitters of {' and '.join(sorted(folders))} have the same id, {id}. Correct it "
            "in Gradescope's roster, and export the submissions again."
        )


def _open_zip(path: Path) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(path)
    except OSError as error:
        raise SpecError(f"Cannot read {path}: {error.strerror}.") from None
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        raise SpecError(f"{path} is not a folder or a whole zip. Download it again.") from None


def _is_platform_zip(path: Path) -> bool:
    with contextlib.suppress(SpecError), _open_zip(path) as archive:
        members = _unwrap_platform_export(members_of_zip(archive))
        is_from_ladder = any(member.parts == (CLASS_INDEX,) for member in members)
        return path.suffix.lower() == ".zip" and (is_from_ladder or bool(_platform_names(members)))
    return False


def _platform_names(members: list[Member]) -> dict[str, ParsedName]:
    return parse_platform_names({member.parts[0] for member in without_clutter(members)})


def _unwrap_zip(export: Path, members: list[Member], rules: EntryRules) -> list[Member]:
    """A zip may be a platform's export, a class's folder, or one student's own submission."""
    members = _unwrap_platform_export(members)
    if _platform_names(members):
        return members
    if _is_one_agent(members, rules, is_zip=True):
        return _in_folder(export.stem, members)
    inside = _inside_only_folder(members)
    if not (inside and _is_one_agent(inside, rules, is_zip=True)):
        return inside or members
    folder = without_clutter(members)[0].parts[0]
    if folder != export.stem:
        warn(
            f"{export} is taken as the submission of {export.stem}. If its folder {folder} is "
            "named after the student, unzip it and give the folder that then holds it."
        )
    return _in_folder(export.stem, members)


def _unwrap_folder(export: Path, members: list[Member], rules: EntryRules) -> list[Member]:
    members = _unwrap_platform_export(members)
    if _platform_names(members) or not _is_one_agent(members, rules, is_zip=False):
        return members
    return _in_folder(export.resolve().name, members)


def _is_one_agent(members: list[Member], rules: EntryRules, *, is_zip: bool) -> bool:
    is_from_ladder = any(member.parts == (CLASS_INDEX,) for member in members)
    return not is_from_ladder and is_one_agent(without_clutter(members), rules, is_zip=is_zip)


def _in_folder(name: str, members: list[Member]) -> list[Member]:
    return [member._replace(parts=(name, *member.parts)) for member in members]


def _unwrap_platform_export(members: list[Member]) -> list[Member]:
    """Remove the folders around files that a platform named. Other members stay as they are."""
    inner = members
    while inner and not _platform_names(inner):
        inner = _inside_only_folder(inner)
    return inner or members


def _inside_only_folder(members: list[Member]) -> list[Member]:
    """The members of the one folder at the top. Empty unless every file is in that folder."""
    files = without_clutter(members)
    tops = {file.parts[0] for file in files}
    if len(tops) != 1 or any(len(file.parts) == 1 for file in files):
        return []
    inside = (member for member in members if member.parts[0] in tops and len(member.parts) > 1)
    return [member._replace(parts=member.parts[1:]) for member in inside]


def _empty_folders(export: Path) -> list[str]:
    paths = export.iterdir() if export.is_dir() else []
    folders = (path for path in paths if path.is_dir() and not is_clutter(path))
    return [path.name for path in folders if not without_clutter(members_of_folder(path))]
