"""Gradescope's export: folders such as `submission_123`, and a file that names their submitters."""

import re
from collections.abc import Collection, Mapping

from plyground_app.submissions.archives import Member, read_start
from plyground_app.submissions.file_names import ParsedName
from plyground_app.submissions.ids import unnamed_team_id

METADATA = "submission_metadata.yml"

_FOLDER = re.compile(r"submission_(\d+)")
_LARGEST_METADATA = 2**30  # It holds the autograder's output for every attempt.


def parse(names: Collection[str]) -> dict[str, ParsedName]:
    """Until the metadata is read, each folder's name stands for its student."""
    folders = filter(_FOLDER.fullmatch, names) if METADATA in names else []
    return {folder: _parsed(folder, {}) for folder in folders}


def read_submitters(tops: Mapping[str, Member]) -> dict[str, ParsedName]:
    if not parse(tops.keys()):
        return {}
    # It imports YAML and pydantic, which other exports do without.
    from plyground_app.submissions.naming.gradescope_metadata import submitters_in

    submitters = submitters_in(read_start(tops[METADATA], _LARGEST_METADATA), METADATA)
    folders = filter(_FOLDER.fullmatch, submitters)
    return {folder: _parsed(folder, submitters[folder]) for folder in folders}


def _parsed(folder: str, members: dict[str, str]) -> ParsedName:
    """`members` has each submitter's name, by id."""
    number = folder.removeprefix("submission_")
    parsed = ParsedName(folder, (), platform="gradescope", platform_id=number)
    if len(members) > 1:
        return parsed._replace(student=unnamed_team_id(members), members=tuple(members.items()))
    id, name = next(iter(members.items()), (folder, ""))
    return parsed._replace(student=id, name=name)
