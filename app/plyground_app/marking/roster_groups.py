"""Finds the teams in a roster that a platform made for a group assignment.

A column called Group in any other roster is not read, since it may hold tutorial groups.
"""

from collections import defaultdict
from collections.abc import Collection

from plyground_app.inputs.table_files import plain_heading
from plyground_app.marking.roster import Listed, RosterTable
from plyground_app.submissions.ids import name_words, team_key
from plyground_app.submissions.partners import Team

# Moodle translates its heading. In another language, the export's names show which column it is.
GROUP_HEADINGS = (
    *("groupname", "teamname", "team", "group", "gruppe", "groupe", "grupo", "gruppo", "groep"),
    *("grupa", "grupp", "skupina", "группы", "группа"),
)


def roster_teams(table: RosterTable, exported: Collection[str]) -> list[Team]:
    """`exported` are the names in Moodle's export, which may be those of groups."""
    column = _group_column(table, exported)
    if column is None:
        return []
    groups = defaultdict[str, list[Listed]](list)
    for student in table.students:
        groups[student.row.cell(column)].append(student)
    return [
        Team(name, {s.id: s.name for s in listed}, table.place_of(listed[0]), has_one_upload=True)
        for name, listed in groups.items()
        if name
    ]


def _group_column(table: RosterTable, exported: Collection[str]) -> int | None:
    layout = table.layout
    headings = list(map(plain_heading, layout.header.cells)) if layout.header else []
    if "canvasgroupid" in headings and "groupname" in headings:
        return headings.index("groupname")
    if not exported:
        return None
    keys = set(map(team_key, exported))

    def count_exported(column: int) -> int:
        pairs = [(s.row.cell(column), s.name) for s in table.students]
        pairs = [(group, name) for group, name in pairs if name_words(group)]  # Not "-", for none.
        if len(dict(pairs)) == len(pairs):  # Nobody shares a value, so these are people's names.
            return 0
        folders = {text for group, name in pairs for text in (group, f"{group}-{name}")}
        return len(keys.intersection(map(team_key, folders)))

    columns = [
        c for c in range(len(headings)) if c not in (layout.id_column.index, *layout.name_columns)
    ]
    best = max(columns, key=count_exported, default=None)
    if best is not None and 2 * count_exported(best) > len(keys):
        return best
    headed = (column for column in columns if headings[column] in GROUP_HEADINGS)
    return next(headed, None) if layout.id_column.has_prefix else None
