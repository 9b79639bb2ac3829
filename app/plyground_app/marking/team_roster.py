"""Joins a roster to the students that a hosted ladder knows, and refuses one that mixes them up."""

import contextlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from plyground_app.marking.roster import read_roster, with_submitted_ids
from plyground_app.submissions.ids import as_id
from plyground_common.errors import SpecError
from plyground_server.records import Submission


def read_class_roster(
    path: Path, ids: Collection[str], submissions: Iterable[Submission]
) -> dict[str, str]:
    """Like `read_roster`. For a ladder's teams, it takes the column that the ladder took."""
    members = {id: name for each in submissions for id, name in each.members.items()}
    roster: dict[str, str] = {}
    if members:
        with contextlib.suppress(SpecError):
            by_heading = {as_id(id): name for id, name in read_roster(path, ()).items()}
            roster = with_submitted_ids(by_heading, ids)
    if roster.keys().isdisjoint(members):  # It may be another file, with the ids elsewhere.
        roster = read_roster(path, ids)
    check_same_ids(path, roster, members)
    return roster


def check_same_ids(path: Path, roster: Mapping[str, str], known: Mapping[str, str]) -> None:
    """Refuse a roster in which a `known` student has another id. Both give names by id."""
    new_ids = defaultdict(list)
    for id, name in roster.items():
        if name != known.get(id):
            new_ids[name].append(id)
    for id, name in known.items():
        if name and id in roster and roster[id] != name and new_ids[name]:
            raise SpecError(
                f"In {path}, {name} has the id {new_ids[name][0]}, and {id} is {roster[id]}. On "
                f"the ladder, {id} is {name}. Use the roster that the ladder began with: Moodle "
                "numbers its participants anew in each assignment."
            )
