"""A Swiss tournament's rounds and a knockout's bracket, with the standings that they give."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy.orm import Session

from plyground_server.records import ScheduleKind
from plyground_server.schedule.bracket import Bracket
from plyground_server.schedule.swiss_table import SwissTable
from plyground_server.schedule.ties import Tie
from plyground_server.store import chosen, tournaments
from plyground_server.store.models import TournamentRow
from plyground_server.store.tournaments import Entry


class Stages(NamedTuple):
    ties: list[list[Tie]]
    fields: dict[int, dict[str, Any]]  # For each version's standing, by the version's id.


def read_stages(session: Session, row: TournamentRow, entries: Sequence[Entry]) -> Stages:
    """Both parts are empty for any other schedule."""
    kind = ScheduleKind(row.settings["schedule"])
    if not kind.has_stages:
        return Stages([], {})
    versions = {entry.version.id: entry.version for entry in entries}
    retired = {entry.version.id for entry in entries if entry.retired}
    seeds = tournaments.ids_by_seed(session, row.id)
    scorer: SwissTable | Bracket
    if kind is ScheduleKind.SWISS:
        scorer = SwissTable(row.seats)
        for group in chosen.stored_groups(session, row.id):
            scorer.add_group(group.round, group.lineup)
    else:
        scorer = Bracket(seeds, row.seats, row.settings["rounds"])
    for fixture, outcome, _ in chosen.stored_results(session, row.id, versions):
        scorer.add_match(fixture.round, fixture.lineup, outcome.places)

    if isinstance(scorer, SwissTable):
        rows = scorer.rows(retired)
        return Stages(scorer.stages(retired), {id: rows[id]._asdict() for id in seeds})
    scorer.settle(retired)
    stages, reached = scorer.stages(), dict[int, int]()
    for number, ties in enumerate(stages, 1):
        for tie in ties:
            for id in tie.version_ids:
                reached.setdefault(id, number)
            # A withdrawn agent goes on only by a tie that it played and won.
            if tie.winner not in retired or tie.note not in ("walkover", "bye"):
                reached[tie.winner] = number + 1
    return Stages(stages, {id: {"seed": n, "stage": reached[id]} for n, id in enumerate(seeds, 1)})
