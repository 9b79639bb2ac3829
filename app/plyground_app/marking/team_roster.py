"""Joins a roster to the students that a hosted ladder knows, and refuses one that mixes them up."""

import contextlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from plyground_app.marking.roster import RosterTable, read_table
from plyground_app.submissions.ids import as_id, id_key
from plyground_common.errors import SpecError
from plyground_server.records import Submission


def read_class_roster(
    path: Path, ids: Collection[str], submissions: Iterable[Submission]
) -> dict[str, str]:
    """Return the names by id. The arguments are those of `read_class_table`."""
    return read_class_table(path, ids, submissions).names


def read_class_table(
    path: Path, ids: Collection[str], submissions: Iterable[Submission]
) -> RosterTable:
    """Like `read_table`. For a ladder's teams, it takes the column that the ladder took."""
    members = {id: name for each in submissions for id, name in each.members.items()}
    table = None
    if members:
        with contextlib.suppress(SpecError):
            table = read_table(path, ())
            known = {id_key(id): id for id in ids}
            listed = [s._replace(id=known.get(id_key(s.id), as_id(s.id))) for s in table.students]
            table = replace(table, students=listed)
    if not table or table.names.keys().isdisjoint(members):  # The ids may be in another column.
        table = read_table(path, ids)
    check_same_ids(path, table.names, members)
    return table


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
