"""What a team sees of itself, and the admin's overview of all teams."""

from collections import defaultdict
from dataclasses import replace
from datetime import tzinfo
from typing import Any

from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session

from plyground_common.errors import Refusal
from plyground_server.queries.people import describe_person, describe_upload
from plyground_server.queries.standings import read_leaderboard
from plyground_server.queries.team_matches import latest_challenges
from plyground_server.records import UNFINISHED, UploadState
from plyground_server.results.rated import standing_of
from plyground_server.results.standings import Standing
from plyground_server.results.teams import (
    Course,
    PastPlace,
    Person,
    Team,
    TeamSummary,
    TeamVersion,
    Upload,
)
from plyground_server.store import agents, people, places, quotas, tournaments
from plyground_server.store.columns import now
from plyground_server.store.models import IS_LISTED, AgentRow, EntryRow, TournamentRow, VersionRow
from plyground_server.store.pseudonyms import shown_name
from plyground_server.store.ratings import stored_ratings
from plyground_server.store.team_models import PersonRow, TeamRow, UploadRow
from plyground_server.store.uploads import team_versions
from plyground_server.team_settings import TeamSettings

_PLACES_SHOWN = _VERSIONS_SHOWN = 200
_UPLOADS_SHOWN = 20
_FAILURES_SHOWN = 50


def read_places(session: Session, tournament_id: int) -> dict[int, int]:
    """The place of each rated version on the leaderboard, by the version's id."""
    return _places(read_leaderboard(session, tournament_id, may_lag=True).standings)


def read_team(session: Session, name: str, ladder_id: int, settings: TeamSettings) -> Team:
    """A `ladder_id` of 0 means the latest tournament, if there is one."""
    agent, zone = agents.find(session, name), settings.time_zone
    ladder = _find_ladder(session, ladder_id)
    ladder_id = ladder.id if ladder else 0
    shown = session.scalar(select(shown_name(session)).where(AgentRow.id == agent.id)) or name
    versions = _versions(session, agent, ladder, zone)
    board = read_leaderboard(session, ladder_id, may_lag=True).standings if ladder else []
    place_of = _places(board)
    field = [e.version for e in tournaments.entries(session, ladder_id) if not e.retired]
    field.sort(key=lambda version: place_of.get(version.id, len(place_of) + 1))
    uploads = select(UploadRow).filter_by(agent_id=agent.id).order_by(UploadRow.id.desc())
    quota = quotas.quota_of(session, agent, settings)
    place = next((place_of.get(v.version_id) for v in versions if v.is_current), None)
    return Team(
        name=name,
        shown_name=shown,
        is_withdrawn=agent.withdrawn,
        members=[describe_person(row) for row in people.members(session, agent)],
        quota=quota,
        tournament=ladder_id,
        game=ladder.game if ladder else "",
        place=place,
        opponents=[version.agent for version in field if version.agent != shown],
        trend=_trend(session, ladder_id, agent, place, zone),
        versions=versions,
        uploads=[
            describe_upload(session, row, zone)
            for row in session.scalars(uploads.limit(_UPLOADS_SHOWN)).all()
        ],
        challenges=latest_challenges(session, agent, zone),
        upload_refusal=_upload_refusal(session, name, settings),
        is_locked=agent.withdrawn or bool(quota.deadline and quota.deadline < now()),
        final=_latest_after(session, ladder_id, [version.version_id for version in versions]),
    )


def read_course(session: Session, ladder_id: int, settings: TeamSettings, secret: str) -> Course:
    """Only for the admin: it has real names, and the tokens that were issued with `secret`."""
    zone, ladder = settings.time_zone, _find_ladder(session, ladder_id)
    board = read_leaderboard(session, ladder.id, may_lag=True).standings if ladder else []
    place_of = {row.agent: row.place for row in board if row.score is not None and not row.retired}
    members = defaultdict[int | None, list[Person]](list)
    everyone = select(PersonRow).order_by(PersonRow.is_owner.desc(), PersonRow.id)
    for row in session.scalars(everyone):
        members[row.agent_id].append(describe_person(row, secret))

    def uploads(query: Select[UploadRow]) -> list[Upload]:
        return [describe_upload(session, row, zone) for row in session.scalars(query).all()]

    def by_team(ids: Select[Any]) -> dict[str, Upload]:
        found = uploads(select(UploadRow).where(UploadRow.id.in_(ids)))
        return {upload.team: replace(upload, report="") for upload in found}

    current = by_team(select(TeamRow.upload_id))
    latest = by_team(select(func.max(UploadRow.id)).group_by(UploadRow.agent_id))
    is_team = AgentRow.id.in_(select(PersonRow.agent_id).union(select(UploadRow.agent_id)))
    teams = [
        TeamSummary(
            agent.name,
            agent.withdrawn,
            members[agent.id],
            quotas.quota_of(session, agent, settings),
            place_of.get(agent.name),
            current.get(agent.name),
            latest.get(agent.name),
        )
        for agent in session.scalars(select(AgentRow).where(is_team)).all()
    ]
    failed = select(UploadRow).filter_by(state=UploadState.FAILED).order_by(UploadRow.id.desc())
    return Course(
        tournament=ladder.id if ladder else 0,
        teams=sorted(teams, key=lambda team: team.name.casefold()),
        without_team=members[None],
        queue=uploads(
            select(UploadRow).where(UploadRow.state.in_(UNFINISHED)).order_by(UploadRow.id)
        ),
        failures=uploads(failed.limit(_FAILURES_SHOWN)),
    )


def _find_ladder(session: Session, id: int) -> TournamentRow | None:
    has_any = session.scalar(select(TournamentRow.id).where(IS_LISTED).limit(1))
    return tournaments.find(session, id) if has_any else None


def _places(standings: list[Standing]) -> dict[int, int]:
    return {row.version_id: row.place for row in standings if row.score is not None}


def _trend(
    session: Session, ladder_id: int, agent: AgentRow, place: int | None, zone: tzinfo
) -> list[PastPlace]:
    """The stored places lag by some seconds, so the trend ends with the `place` that is shown."""
    rows = places.latest(session, ladder_id, agent.id, _PLACES_SHOWN)
    by_hour = {row.hour: row.place for row in rows}
    if rows and place and place != rows[-1].place:
        by_hour[places.this_hour()] = place
    return [PastPlace(hour.astimezone(zone), each) for hour, each in by_hour.items()]


def _latest_after(session: Session, ladder_id: int, version_ids: list[int]) -> int:
    query = select(func.max(TournamentRow.id)).join_from(EntryRow, TournamentRow)
    later = query.where(EntryRow.version_id.in_(version_ids), TournamentRow.id > ladder_id)
    return session.scalar(later.where(IS_LISTED)) or 0


def _versions(
    session: Session, agent: AgentRow, ladder: TournamentRow | None, zone: tzinfo
) -> list[TeamVersion]:
    """The team's versions, but for any whose upload was never entered."""
    entered = select(UploadRow).filter_by(agent_id=agent.id, state=UploadState.ENTERED)
    upload_of = {row.version_id: row for row in session.scalars(entered.order_by(UploadRow.id))}
    rows = session.scalars(select(VersionRow).where(VersionRow.id.in_(team_versions(agent)))).all()
    ids = [row.id for row in rows]
    entries = tournaments.entries(session, ladder.id, only=ids) if ladder else []
    active = {entry.version.id for entry in entries if not entry.retired}
    rated = stored_ratings(session, ladder).by_version if ladder else {}
    found = []
    for row in rows:
        version, upload = row.version(), upload_of.get(row.id)
        if version.is_local and not upload:
            continue
        standing = standing_of(version, rated.get(row.id))
        found.append(
            TeamVersion(
                version_id=row.id,
                version=row.label,
                upload_id=upload.id if upload else 0,
                created_at=(upload.created_at if upload else row.used_at).astimezone(zone),
                is_current=row.id in active,
                elo=None if standing.score is None else standing.elo,
                interval=standing.interval,
                wins=standing.wins,
                draws=standing.draws,
                losses=standing.losses,
            )
        )
    found.sort(key=lambda version: version.created_at, reverse=True)
    return [v for number, v in enumerate(found) if number < _VERSIONS_SHOWN or v.is_current]


def _upload_refusal(session: Session, team: str, settings: TeamSettings) -> str:
    try:
        quotas.check_upload(session, team, 1, settings)
    except Refusal as refusal:
        return str(refusal)
    return ""
