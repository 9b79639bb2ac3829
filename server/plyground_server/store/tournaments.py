"""Tournaments, their fields and their schedules in the database."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import ColumnElement, func, select, update
from sqlalchemy.orm import Session

from plyground_common.errors import NotFound, OverLimit
from plyground_games import load_game
from plyground_server import limits
from plyground_server.identity import Version
from plyground_server.records import ChosenGroup, Fixture, Progress, ScheduleKind, State
from plyground_server.schedule.seeds import Seed, Seeding
from plyground_server.settings import TournamentSettings
from plyground_server.store import chosen
from plyground_server.store.agents import find as find_agent
from plyground_server.store.models import (
    IS_LISTED,
    AgentRow,
    EntryRow,
    MatchRow,
    SeatRow,
    TournamentRow,
    VersionRow,
)
from plyground_server.store.pseudonyms import is_hidden, shown_label, shown_name
from plyground_server.store.rules import store_rules


class Entry(NamedTuple):
    version: Version
    retired: bool
    is_reference: bool
    has_pseudonym: bool  # Whether this session shows a pseudonym in place of the agent's name.


@dataclass(frozen=True)
class SavedTournament:
    """All that a referee needs to go on with a tournament."""

    id: int
    settings: TournamentSettings
    seed: Seed
    state: State
    closed: bool
    progress: Progress
    challenger: str = ""  # For a challenge: the agent that asked for it.


def find(session: Session, tournament_id: int) -> TournamentRow:
    """Find a tournament. Id 0 means the latest, which is a comparison only if all of them are."""
    row = session.get(TournamentRow, tournament_id or _default_id(session))
    if row is None:
        raise NotFound(f"There is no tournament {tournament_id}. The latest is {last_id(session)}.")
    return row


def last_id(session: Session) -> int:
    """The id of the tournament or comparison that was created last."""
    id: int | None = session.scalar(select(func.max(TournamentRow.id)).where(IS_LISTED))
    if id is None:
        raise NotFound("There is no tournament yet.")
    return id


def _default_id(session: Session) -> int:
    query = select(TournamentRow.id, TournamentRow.settings).where(IS_LISTED)
    query = query.order_by(TournamentRow.id.desc())
    with session.execute(query.execution_options(yield_per=20)) as rows:
        latest = next((id for id, settings in rows if not settings.get("test")), None)
    return latest or last_id(session)


def seed_of(row: TournamentRow) -> Seed:
    return Seed(row.seed, Seeding(row.seeding))


def entries(
    session: Session, *tournament_ids: int, only: Collection[int] | None = None
) -> list[Entry]:
    """The entries of some tournaments, oldest version first. `only` picks versions by id."""
    version = (
        VersionRow.id,
        shown_name(session),
        shown_label(session),
        VersionRow.games,
        VersionRow.has_fixed_budget,
        VersionRow.max_seats,
    )
    query = select(*version, EntryRow.retired, EntryRow.is_reference, is_hidden(session))
    query = query.select_from(EntryRow)
    query = query.join(VersionRow).join(AgentRow).where(EntryRow.tournament_id.in_(tournament_ids))
    if only is not None:
        query = query.where(EntryRow.version_id.in_(only))
    rows = session.execute(query.order_by(VersionRow.id))
    return [
        Entry(Version(id, name, label, tuple(games), has_fixed_budget, max_seats), *flags)
        for id, name, label, games, has_fixed_budget, max_seats, *flags in rows
    ]


def create(
    session: Session,
    settings: TournamentSettings,
    seed: Seed,
    agents: Sequence[Version],
    references: Sequence[Version] = (),
    challenger: str = "",
) -> SavedTournament:
    traits = load_game(settings.game).traits
    row = TournamentRow(
        game=settings.game,
        settings=settings.to_stored(),
        seats=traits.seats,
        has_margins=traits.has_margins,
        seed=seed.secret,
        seeding=seed.seeding,
        state=State.RUNNING,
        challenger_id=find_agent(session, challenger).id if challenger else None,
    )
    store_rules(session, settings.game)
    session.add(row)
    session.flush()
    field = [*agents, *references]
    session.add_all(
        EntryRow(tournament_id=row.id, version_id=v.id, is_reference=v in references, seed=number)
        for number, v in enumerate(field, 1)
    )
    progress = Progress(field, references=set(references))
    return SavedTournament(row.id, settings, seed, State.RUNNING, False, progress, challenger)


def check_room(session: Session, tournament_id: int, version: Version) -> None:
    others = select(func.count()).where(
        EntryRow.tournament_id == tournament_id, EntryRow.version_id != version.id
    )
    if (session.scalar(others) or 0) >= limits.VERSIONS_PER_TOURNAMENT:
        raise OverLimit(
            f"Tournament {tournament_id} is full, at {limits.VERSIONS_PER_TOURNAMENT:,} versions."
        )


def enter(session: Session, tournament_id: int, version: Version) -> tuple[bool, list[Fixture]]:
    """Enter a version. Return whether it is a reference, and any fixtures that it has played."""
    find(session, tournament_id).revision += 1
    if entry := session.get(EntryRow, (tournament_id, version.id)):
        entry.retired = False
        return entry.is_reference, _played(session, tournament_id, version)
    # A reference's new version takes its place.
    roles = select(EntryRow.is_reference).filter_by(tournament_id=tournament_id)
    own = roles.join(VersionRow).join(AgentRow).where(AgentRow.name == version.agent)
    is_reference = set(session.scalars(own)) == {True}
    session.add(
        EntryRow(tournament_id=tournament_id, version_id=version.id, is_reference=is_reference)
    )
    return is_reference, []


def replace_field(
    session: Session, tournament_id: int, agents: Sequence[Version], references: Sequence[Version]
) -> None:
    """Replace the field of a tournament that is not in play. Other versions retire."""
    find(session, tournament_id).revision += 1
    session.execute(update(EntryRow).filter_by(tournament_id=tournament_id).values(retired=True))
    for version in (*agents, *references):
        key = {"tournament_id": tournament_id, "version_id": version.id}
        session.merge(EntryRow(**key, retired=False, is_reference=version in references))


def retire(session: Session, tournament_id: int, version: Version) -> None:
    find(session, tournament_id).revision += 1
    session.get_one(EntryRow, (tournament_id, version.id)).retired = True


def set_state(session: Session, tournament_id: int, state: State, closed: bool) -> None:
    row = find(session, tournament_id)
    row.state, row.closed = state, closed
    if row.rated_revision == row.revision:  # No rating depends on the state, so they stay current.
        row.rated_revision += 1
    row.revision += 1


def unfinished_ids(session: Session) -> Sequence[int]:
    is_unfinished = TournamentRow.state.in_([State.RUNNING, State.PAUSED])
    return sorted(session.scalars(select(TournamentRow.id).where(is_unfinished)))


def is_alike(row: TournamentRow, settings: TournamentSettings, seed: bytes | None) -> bool:
    """Whether a tournament has these settings and this seed. None matches any seed."""
    stored = TournamentSettings.from_stored(row.settings)
    return not differing_settings(stored, settings) and seed in (None, row.seed)


def differing_settings(stored: TournamentSettings, asked: TournamentSettings) -> list[str]:
    """Name the settings that differ. Unless a ranking is asked for, the stored one will do."""
    ignored = {"rank_by"} - asked.given.keys()
    values = asked.values()
    return [
        key for key, value in stored.values().items() if value != values[key] and key not in ignored
    ]


def find_finished(
    session: Session,
    settings: TournamentSettings,
    seed: bytes | None,
    field: Sequence[Version],
    states: Collection[State] = (State.FINISHED,),
) -> int | None:
    """Find a finished tournament with these settings, seed and (unless it was open) field."""
    listed = select(TournamentRow).filter_by(game=settings.game).where(IS_LISTED)
    for row in session.scalars(listed.where(TournamentRow.state.in_(states))):
        if not is_alike(row, settings, seed):
            continue
        if settings.open or set(_field(session, row.id)) == set(field):
            return row.id
    return None


def load(session: Session, tournament_id: int) -> SavedTournament:
    row = find(session, tournament_id)
    settings = TournamentSettings.of(**row.settings)
    everyone = entries(session, row.id)
    versions = {entry.version.id: entry.version for entry in everyone}
    is_chosen = settings.schedule is not ScheduleKind.ROUND_ROBIN
    needs_results = is_chosen or settings.test
    progress = Progress(
        entrants=[versions[id] for id in ids_by_seed(session, row.id)],
        retired={entry.version for entry in everyone if entry.retired},
        references={entry.version for entry in everyone if entry.is_reference},
        played=[] if is_chosen else _played(session, row.id),
        results=list(chosen.stored_results(session, row.id, versions)) if needs_results else [],
        chosen=[
            ChosenGroup(round, tuple(versions[id] for id in lineup), seconds)
            for round, lineup, seconds in chosen.stored_groups(session, row.id)
        ],
    )
    challenger = session.get_one(AgentRow, row.challenger_id).name if row.challenger_id else ""
    state = State(row.state)
    return SavedTournament(row.id, settings, seed_of(row), state, row.closed, progress, challenger)


def ids_by_seed(session: Session, tournament_id: int) -> list[int]:
    """The ids of a tournament's versions: the first field in its order, and then latecomers."""
    query = select(EntryRow.version_id).filter_by(tournament_id=tournament_id)
    order = (EntryRow.seed.is_(None), EntryRow.seed, EntryRow.version_id)
    return list(session.scalars(query.order_by(*order)))


def has_seated(version_ids: Collection[int]) -> ColumnElement[bool]:
    """The condition that a match had one of these versions in a seat."""
    return MatchRow.seats.any(SeatRow.version_id.in_(version_ids))


def _field(session: Session, tournament_id: int) -> list[Version]:
    return [e.version for e in entries(session, tournament_id) if not e.retired]


def _played(session: Session, tournament_id: int, by: Version | None = None) -> list[Fixture]:
    """The fixtures that active versions have played: all of them, or those played `by` one."""
    field = {version.id: version for version in _field(session, tournament_id)}
    query = select(MatchRow.round, MatchRow.lineup).filter_by(tournament_id=tournament_id)
    if by:
        query = query.where(has_seated([by.id]))
    return [
        Fixture(round, tuple(field[id] for id in lineup))
        for round, lineup in session.execute(query)
        if all(id in field for id in lineup)
    ]
