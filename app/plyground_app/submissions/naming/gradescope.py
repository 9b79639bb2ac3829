"""Gradescope's export: folders such as `submission_123`, and a file that names their submitters."""

import re
from collections.abc import Collection, Mapping

import yaml
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from plyground_app.submissions.archives import Member, read_start
from plyground_app.submissions.file_names import ParsedName
from plyground_app.submissions.ids import as_id, unnamed_team_id
from plyground_common.errors import SpecError

METADATA = "submission_metadata.yml"

_FOLDER = re.compile(r"submission_(\d+)")
_LARGEST_METADATA = 2**30  # It holds the autograder's output for every attempt.


class _Submitter(BaseModel):
    """The keys are Ruby's symbols, which begin with a colon."""

    name: str = Field("", alias=":name")
    sid: str = Field("", alias=":sid")
    email: str = Field("", alias=":email")


class _Record(BaseModel):
    submitters: list[_Submitter] = Field([], alias=":submitters")


_RECORDS = TypeAdapter(dict[str, _Record])


def parse(names: Collection[str]) -> dict[str, ParsedName]:
    """Until the metadata is read, each folder's name stands for its student."""
    folders = filter(_FOLDER.fullmatch, names) if METADATA in names else []
    return {folder: _parsed(folder, []) for folder in folders}


def read_submitters(tops: Mapping[str, Member]) -> dict[str, ParsedName]:
    if not parse(tops.keys()):
        return {}
    try:
        # This loader builds only texts, lists and dicts, so an id such as 0123 stays as it is.
        document = yaml.load(read_start(tops[METADATA], _LARGEST_METADATA), yaml.CBaseLoader)
        records = _RECORDS.validate_python(document)
    except (yaml.YAMLError, ValidationError):
        raise SpecError(f"{METADATA} is damaged. Export the submissions again.") from None
    folders = filter(_FOLDER.fullmatch, records)
    return {folder: _parsed(folder, records[folder].submitters) for folder in folders}


def _parsed(folder: str, submitters: list[_Submitter]) -> ParsedName:
    """A student's id is their SID, or their address if they have none."""
    number = folder.removeprefix("submission_")
    parsed = ParsedName(folder, (), platform="gradescope", platform_id=number)
    members = {as_id(each.sid or each.email or each.name): each.name for each in submitters}
    if len(members) > 1:
        return parsed._replace(student=unnamed_team_id(members), members=tuple(members.items()))
    id, name = next(iter(members.items()), (folder, ""))
    return parsed._replace(student=id, name=name)
