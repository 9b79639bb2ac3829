"""Freezes a ladder: closes it, lets it finish, and starts a final that is seeded from it."""

import time
from dataclasses import replace
from datetime import UTC, datetime

from plyground_app.administration.settings import FinalSettings
from plyground_app.administration.tournaments import steer
from plyground_app.events import notify, status
from plyground_app.tournaments.plan import tournament_settings
from plyground_common.errors import Refusal, unknown
from plyground_common.times import written_time
from plyground_common.wording import brief
from plyground_server.fields import check_field
from plyground_server.identity import normalized_name
from plyground_server.records import State
from plyground_server.results.teams import Course
from plyground_server.results.tournaments import Tournament
from plyground_server.rpc.team_client import TeamClient
from plyground_server.settings import Limits, TournamentSettings

_POLL_SECONDS = 0.5
_COMPARED = ["name", "schedule", "seeding", "top", "time_budget", "focus", "rank_by"]


def freeze(
    referee: TeamClient, ladder_id: int | None, final: FinalSettings, *, is_early: bool
) -> Tournament:
    """Return the final. Steps that are done already are skipped, so this may be run again.

    Closing cannot be undone, so all that can be checked is checked before it.
    """
    course = referee.course()
    ladder = _find_ladder(referee, ladder_id or course.tournament, was_named=bool(ladder_id))
    settings = _settings_of(final, ladder)
    if started := next((t for t in referee.tournaments() if _is_final(t, settings)), None):
        notify(f"Tournament {started.id} is that final already. For another, give a new --name.")
        return started
    if ladder.state is State.PAUSED:
        raise Refusal(
            f"Tournament {ladder.id} is paused, so it cannot play what it owes. First run "
            f"`plyground tournament resume {ladder.id}`."
        )
    is_hosted = ladder.open and ladder.id == course.tournament
    may_enter = [upload.team for upload in course.queue] if is_hosted else []
    expected = dict.fromkeys([*_finalists(course, ladder, final.agents), *may_enter])
    _check_finalists(settings, list(expected))
    if is_hosted and not is_early:
        _check_deadlines(course)

    if ladder.open:
        steer(referee, "close", ladder.id)
        notify(f"Closed tournament {ladder.id}. If this is interrupted, run it again.")
    ladder = _wait_until_over(referee, ladder.id)
    finalists = _finalists(referee.course(), ladder, final.agents)
    if others := [name for name in ladder.agents if name not in finalists]:
        notify(f"Left out of the final, since --agent does not name them: {_list(others)}.")
    _check_finalists(settings, list(finalists))
    return referee.create_tournament(settings, list(finalists.values()), [], final.seed)


def _find_ladder(referee: TeamClient, id: int, *, was_named: bool) -> Tournament:
    found = referee.tournament(id)
    # Without uploads the default is the latest tournament, which may be an earlier run's final.
    while found.seeding and not was_named:
        found = referee.tournament(found.seeding)
    return found


def _settings_of(final: FinalSettings, ladder: Tournament) -> TournamentSettings:
    given = {**final.given, **dict.fromkeys(["seeding", "name"], final.folder_of("name"))}
    final = replace(final, seeding=ladder.id, given=given)
    return tournament_settings(final.with_limits_of(ladder), ladder.game)


def _is_final(tournament: Tournament, settings: TournamentSettings) -> bool:
    names = [*_COMPARED, *Limits.declarations(), *settings.given.keys() & {"rounds"}]
    is_same = all(getattr(tournament, name) == getattr(settings, name) for name in names)
    return is_same and tournament.state is not State.CANCELLED


def _finalists(course: Course, ladder: Tournament, others: list[str]) -> dict[str, str]:
    """What to enter, by name. An upload is entered by its version, which nobody can change.

    Where no team has uploaded, the teams that connect take part.
    """
    in_ladder = [name for name in ladder.agents if name not in ladder.references]
    teams = [team for team in course.teams if team.name in in_ladder and not team.is_withdrawn]
    uploads = {t.name: f"{t.name}@{t.current.version}" for t in teams if t.current}
    finalists = uploads or {team.name: team.name for team in teams}
    for name in map(normalized_name, others):
        if name not in ladder.agents:
            raise unknown(f"agent of tournament {ladder.id}", name, ladder.agents)
        finalists.setdefault(name, name)
    return finalists


def _check_finalists(settings: TournamentSettings, names: list[str]) -> None:
    try:
        check_field(settings, names[: settings.top])
    except Refusal as refusal:
        raise Refusal(
            f"{refusal} The final is among the teams, and any others that --agent names."
        ) from None


def _check_deadlines(course: Course) -> None:
    deadlines = {t.name: t.quota.deadline for t in course.teams if not t.is_withdrawn}
    now = datetime.now(UTC)
    if to_come := {name: when for name, when in deadlines.items() if when and when > now}:
        raise Refusal(
            f"{_list(list(to_come))} may still upload, the last until "
            f"{written_time(max(to_come.values()))}. A closed ladder cannot be opened again. "
            "To close it now, add --early."
        )


def _wait_until_over(referee: TeamClient, id: int) -> Tournament:
    ladder = referee.tournament(id)
    if ladder.state.is_over:
        return ladder
    notify(
        f"The final starts once tournament {id} has played what it owes. To seed it from the "
        f"standings so far, run `plyground tournament cancel {id}`."
    )
    with status(lambda: f"Tournament {id}, {ladder.state}: {ladder.progress} matches.") as refresh:
        while not ladder.state.is_over:
            time.sleep(_POLL_SECONDS)
            ladder = referee.tournament(id)
            refresh()
    return ladder


def _list(names: list[str]) -> str:
    return brief(", ".join(names), 200)
