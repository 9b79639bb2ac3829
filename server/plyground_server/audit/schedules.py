"""Checks a tournament's matches against its schedule, and its chosen groups against their rules."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from plyground_common.wording import listed
from plyground_server.queries.tournaments import read_tournament
from plyground_server.records import ScheduleKind
from plyground_server.schedule.bracket import Bracket
from plyground_server.schedule.swiss_table import most_rounds
from plyground_server.store import chosen, tournaments
from plyground_server.store.chosen import StoredGroup
from plyground_server.store.models import MatchRow, TournamentRow


def check_schedule(session: Session, tournament: TournamentRow) -> Iterator[str]:
    described = read_tournament(session, tournament.id)
    missing = described.matches_scheduled - described.matches_played
    if described.schedule is not ScheduleKind.ROUND_ROBIN:
        audit = _ChosenGroups(session, tournament)
        yield from audit.check_matches()
        if described.schedule is ScheduleKind.SWISS:
            yield from audit.check_swiss()
        elif described.schedule is ScheduleKind.KNOCKOUT:
            yield from audit.check_knockout()
    if described.lacks_matches:
        yield f"it lacks {missing:,} of its matches, which `resume {tournament.id}` would play"


class _ChosenGroups:
    def __init__(self, session: Session, tournament: TournamentRow) -> None:
        self._session, self._tournament = session, tournament
        entries = tournaments.entries(session, tournament.id)
        self._versions = {entry.version.id: entry.version for entry in entries}
        self._retired = {entry.version.id for entry in entries if entry.retired}
        self._groups = chosen.stored_groups(session, tournament.id)

    def check_matches(self) -> Iterator[str]:
        seatings = set()
        for round, lineup, _ in self._groups:
            is_whole = len(set(lineup)) == len(lineup) in (1, self._tournament.seats)
            if not is_whole or not self._versions.keys() >= set(lineup):
                yield f"round {round} pairs {self._names(lineup)}, which cannot play a match"
            seatings |= {(round, lineup[turn:] + lineup[:turn]) for turn in range(len(lineup))}
        query = select(MatchRow.id, MatchRow.round, MatchRow.lineup).order_by(MatchRow.id)
        for id, round, lineup in self._session.execute(
            query.filter_by(tournament_id=self._tournament.id)
        ):
            if (round, lineup) not in seatings:
                names = self._names(lineup)
                yield f"match {id} is of {names}, who were not paired in round {round}"

    def check_swiss(self) -> Iterator[str]:
        by_round: Mapping[int, list[StoredGroup]] = defaultdict(list)
        for group in self._groups:
            by_round[group.round].append(group)
        seats, active = self._tournament.seats, self._versions.keys() - self._retired
        rounds = min(self._tournament.settings["rounds"], most_rounds(len(self._versions), seats))
        if sorted(by_round) != list(range(1, len(by_round) + 1))[:rounds]:
            yield f"its rounds are not the first of {rounds}"
        byes, met = Counter(dict.fromkeys(active, 0)), set()
        for round, groups in sorted(by_round.items()):
            times = Counter(id for group in groups for id in group.lineup)
            if wrong := [id for id in active | times.keys() if times[id] != 1]:
                yield f"round {round} does not have {self._names(sorted(wrong))} exactly once"
            for group in groups:
                if len(group.lineup) == seats == 2 and frozenset(group.lineup) in met:
                    yield f"round {round} is a rematch for {self._names(group.lineup)}"
                met.add(frozenset(group.lineup))
                byes.update(group.lineup if len(group.lineup) == 1 else ())
            if not self._retired and max(byes.values()) > min(byes.values()) + 1:
                yield f"round {round} gives an agent another bye before all have had as many"

    def check_knockout(self) -> Iterator[str]:
        row = self._tournament
        bracket = Bracket(
            tournaments.ids_by_seed(self._session, row.id), row.seats, row.settings["rounds"]
        )
        try:
            for fixture, outcome, _ in chosen.stored_results(self._session, row.id, self._versions):
                bracket.add_match(fixture.round, fixture.lineup, outcome.places)
        except (KeyError, ValueError):
            return  # The check of the matches names the record that cannot be read.
        bracket.settle(self._retired)
        due = {(round, frozenset(entrants)) for round, entrants in bracket.rotations()}
        for round, lineup, _ in self._groups:
            if (round, frozenset(lineup)) not in due:
                yield f"round {round} pairs {self._names(lineup)}, and the bracket does not"

    def _names(self, ids: Sequence[int]) -> str:
        return listed([v.agent if (v := self._versions.get(id)) else f"version {id}" for id in ids])
