"""Converts leaderboards, tournaments and games to the protocol's messages, and back."""

from functools import lru_cache
from typing import Any

from plyground.v1 import match_pb2, results_pb2, tournaments_pb2
from plyground_server.records import RankBy, ScheduleKind, State
from plyground_server.results.cross_tables import CrossTable
from plyground_server.results.games import GameDescription
from plyground_server.results.leaderboards import Leaderboard
from plyground_server.results.standings import Bound, Standing, seat_records
from plyground_server.results.tournaments import Tournament
from plyground_server.rpc.match_messages import message_of, values_of
from plyground_server.schedule.ties import Tie
from plyground_server.settings import TournamentSettings

_STATES = {s: tournaments_pb2.TournamentState.Value(f"TOURNAMENT_STATE_{s.name}") for s in State}
_BOUNDS: dict[Bound | None, results_pb2.Bound.ValueType] = {
    "at_least": results_pb2.BOUND_AT_LEAST,
    "at_most": results_pb2.BOUND_AT_MOST,
    None: results_pb2.BOUND_UNSPECIFIED,
}
_RANKINGS = {each: match_pb2.RankBy.Value(f"RANK_BY_{each.name}") for each in RankBy}
_SCHEDULES = {each: match_pb2.Schedule.Value(f"SCHEDULE_{each.name}") for each in ScheduleKind}
_SCHEDULES_BY_NUMBER = {number: each for each, number in _SCHEDULES.items()}
RANKINGS_BY_NUMBER = {number: each for each, number in _RANKINGS.items()}
# Every match announces these. The messages are shared, so they are copied and never changed.
_time_control = lru_cache(maxsize=64)(match_pb2.TimeControl)
_limits = lru_cache(maxsize=64)(match_pb2.Limits)
_OF_SCHEDULE = ("time_budget", "focus", "seeding", "top")
_STATES_BY_NUMBER = {number: state for state, number in _STATES.items()}
_BOUNDS_BY_NUMBER = {number: bound for bound, number in _BOUNDS.items()}


def rank_by_number(rank_by: RankBy | None) -> match_pb2.RankBy.ValueType:
    return _RANKINGS[rank_by] if rank_by else match_pb2.RANK_BY_UNSPECIFIED


def leaderboard_message(board: Leaderboard) -> results_pb2.GetLeaderboardResponse:
    rows, names = board.standings, [row.name for row in board.standings]
    return message_of(
        results_pb2.GetLeaderboardResponse,
        board,
        tournament_id=board.tournament,
        standings=map(_standing_message, rows),
        circle=map(names.index, board.circle),
        rank_by=_RANKINGS[board.rank_by],
        schedule=_SCHEDULES[board.schedule],
        stages=[
            results_pb2.Stage(ties=[message_of(results_pb2.Tie, tie) for tie in ties])
            for ties in board.stages
        ],
    )


def leaderboard_from(message: results_pb2.GetLeaderboardResponse) -> Leaderboard:
    return Leaderboard.from_rows(
        list(map(_standing_fields, message.standings)),
        tournament=message.tournament_id or None,
        rank_by=RANKINGS_BY_NUMBER.get(message.rank_by, RankBy.ELO),
        seat_advantages=message.seat_advantages or [message.first_move_advantage, 0],
        game=message.game,
        matches=message.matches,
        distinct_matches=message.distinct_matches,
        circle=message.circle,
        schedule=_SCHEDULES_BY_NUMBER.get(message.schedule, ScheduleKind.ROUND_ROBIN),
        by_lower_end=message.by_lower_end,
        stages=[list(map(_tie_from, stage.ties)) for stage in message.stages],
    )


def _standing_message(row: Standing) -> results_pb2.Standing:
    by_seat = [message_of(results_pb2.SeatRecord, record) for record in row.by_seat]
    return message_of(results_pb2.Standing, row, bound=_BOUNDS[row.bound], by_seat=by_seat)


def _standing_fields(row: results_pb2.Standing) -> dict[str, Any]:
    by_seat = seat_records((record.wins, record.draws, record.losses) for record in row.by_seat)
    return values_of(row) | {"bound": _BOUNDS_BY_NUMBER.get(row.bound), "by_seat": by_seat}


def _tie_from(tie: results_pb2.Tie) -> Tie:
    return Tie(list(tie.version_ids), list(tie.points), **values_of(tie, "version_ids", "points"))


def cross_table_message(table: CrossTable) -> results_pb2.GetCrossTableResponse:
    message = results_pb2.GetCrossTableResponse()
    for row, tallies in zip(table.standings, table.tallies, strict=True):
        cells = message.rows.add(agent=row.agent, version=row.version).cells
        for opponent, tally in sorted(tallies.items()):
            wins, draws, losses, *_ = tally
            utility = None if row.mean_utility is None else tally.mean_utility
            cells.add(
                opponent=opponent, wins=wins, draws=draws, losses=losses, mean_utility=utility
            )
    return message


def game_from(message: results_pb2.Game) -> GameDescription:
    parameters = dict(sorted(message.parameters.items()))
    return GameDescription(parameters=parameters, **values_of(message, "parameters"))


def tournament_message(tournament: Tournament) -> tournaments_pb2.Tournament:
    settings, state = settings_message(tournament), _STATES[tournament.state]
    settings.open = tournament.created_open
    return message_of(tournaments_pb2.Tournament, tournament, settings=settings, state=state)


def tournament_from(message: tournaments_pb2.Tournament) -> Tournament:
    state, is_created_open = _STATES_BY_NUMBER[message.state], message.settings.open
    return Tournament(
        state=state,
        open=is_created_open and not message.closed and not state.is_over,
        created_open=is_created_open,
        agents=list(message.agents),
        references=list(message.references),
        **values_of(message, "settings", "state", "agents", "references"),
        **_settings_values(message.settings),
    )


def time_control_message(settings: TournamentSettings | Tournament) -> match_pb2.TimeControl:
    return _time_control(
        move_seconds=settings.move_time or 0,
        match_seconds=settings.match_time or 0,
        increment_seconds=settings.increment,
    )


def limits_message(settings: TournamentSettings | Tournament) -> match_pb2.Limits:
    return _limits(cpu_seconds=settings.cpu_time or 0, memory_bytes=settings.memory)


def settings_message(
    settings: TournamentSettings | Tournament,
) -> tournaments_pb2.TournamentSettings:
    """The message has no openings, so that no agent can prepare for them."""
    return tournaments_pb2.TournamentSettings(
        name=settings.name,
        game=settings.game,
        rounds=settings.rounds,
        opening_plies=settings.opening_plies,
        time_control=time_control_message(settings),
        startup_seconds=settings.startup_time,
        open=settings.open,
        limits=limits_message(settings),
        rank_by=rank_by_number(settings.rank_by),
        schedule=_SCHEDULES[settings.schedule],
        **{name: getattr(settings, name) for name in _OF_SCHEDULE},
    )


def settings_from(message: tournaments_pb2.TournamentSettings) -> TournamentSettings:
    values = _settings_values(message)
    return TournamentSettings.of(**values, open=message.open, openings=list(message.openings))


def _settings_values(message: tournaments_pb2.TournamentSettings) -> dict[str, Any]:
    """The settings by their names in Python, with None for each that the message leaves out."""
    given = values_of(message)
    return {
        "name": message.name,
        "game": message.game,
        "rounds": given["rounds"],
        "opening_plies": given["opening_plies"],
        "move_time": message.time_control.move_seconds or None,
        "match_time": message.time_control.match_seconds or None,
        "increment": message.time_control.increment_seconds,
        "startup_time": given["startup_seconds"],
        "cpu_time": message.limits.cpu_seconds or None,
        "memory": message.limits.memory_bytes or None,
        "rank_by": RANKINGS_BY_NUMBER.get(message.rank_by),
        "schedule": _SCHEDULES_BY_NUMBER.get(message.schedule, ScheduleKind.ROUND_ROBIN),
        **{name: given[name] for name in _OF_SCHEDULE},
    }
