"""Reads the file in which Gradescope names the submitters of each folder."""

import yaml
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from plyground_app.submissions.ids import as_id
from plyground_common.errors import SpecError


class _Submitter(BaseModel):
    """The keys are Ruby's symbols, which begin with a colon."""

    name: str = Field("", alias=":name")
    sid: str = Field("", alias=":sid")
    email: str = Field("", alias=":email")


class _Record(BaseModel):
    submitters: list[_Submitter] = Field([], alias=":submitters")


_RECORDS = TypeAdapter(dict[str, _Record])


def submitters_in(content: bytes, file: str) -> dict[str, dict[str, str]]:
    """Return the names of each folder's submitters, by their ids."""
    try:
        # This loader builds only texts, lists and dicts, so an id such as 0123 stays as it is.
        records = _RECORDS.validate_python(yaml.load(content, yaml.CBaseLoader))
    except (yaml.YAMLError, ValidationError):
        raise SpecError(f"{file} is damaged. Export the submissions again.") from None
    return {folder: _names_by_id(record.submitters) for folder, record in records.items()}


def _names_by_id(submitters: list[_Submitter]) -> dict[str, str]:
    """A student's id is their SID, or their address if they have none."""
    return {as_id(each.sid or each.email or each.name): each.name for each in submitters}
