"""Translates between the server's records and the protocol's messages."""

import contextlib
import math
from dataclasses import asdict

from plyground.v1 import match_pb2, results_pb2, tournaments_pb2
from plyground_games import Mover, SpecError, load_game
from plyground_games.catalogue import GAMES, game_names
from plyground_games.outcomes import Outcome, PlayedMove, Reason, Result, SearchReport
from plyground_server.records import State
from plyground_server.settings import TournamentSettings

SEATS = {
    Mover.FIRST: match_pb2.SEAT_FIRST,
    Mover.SECOND: match_pb2.SEAT_SECOND,
    Mover.CHANCE: match_pb2.SEAT_UNSPECIFIED,
}
RESULTS = {result: match_pb2.Result.Value(f"RESULT_{result.name}") for result in Result}
REASONS = {reason: match_pb2.Reason.Value(f"REASON_{reason.name}") for reason in Reason}
STATES = {s: tournaments_pb2.TournamentState.Value(f"TOURNAMENT_STATE_{s.name}") for s in State}


def outcome_message(outcome: Outcome) -> match_pb2.Outcome:
    return match_pb2.Outcome(
        result=RESULTS[outcome.result],
        reason=REASONS[outcome.reason],
        first_utility=outcome.utilities[Mover.FIRST],
        second_utility=outcome.utilities[Mover.SECOND],
        detail=outcome.detail,
    )


def move_message(move: PlayedMove) -> match_pb2.PlayedMove:
    report = match_pb2.SearchReport(**move.report._asdict()) if move.report else None
    return match_pb2.PlayedMove(
        text=move.text, seat=SEATS[move.mover], seconds=move.seconds, report=report
    )


def read_report(report: match_pb2.SearchReport) -> SearchReport:
    # JSON has no infinity or NaN, so such a value counts as not reported.
    is_usable = report.HasField("value") and math.isfinite(report.value)
    return SearchReport(
        report.value if is_usable else None, report.depth, report.nodes, report.cut_short
    )


def time_control_message(settings: TournamentSettings) -> match_pb2.TimeControl:
    return match_pb2.TimeControl(
        move_seconds=settings.move_time or 0,
        match_seconds=settings.match_time or 0,
        increment_seconds=settings.increment,
    )


def limits_message(settings: TournamentSettings) -> match_pb2.Limits:
    return match_pb2.Limits(cpu_seconds=settings.cpu_time or 0, memory_bytes=settings.memory)


def settings_message(settings: TournamentSettings) -> tournaments_pb2.TournamentSettings:
    return tournaments_pb2.TournamentSettings(
        name=settings.name,
        game=settings.game,
        rounds=settings.rounds,
        opening_plies=settings.opening_plies,
        time_control=time_control_message(settings),
        startup_seconds=settings.startup_time,
        open=settings.open,
        limits=limits_message(settings),
    )


def read_settings(message: tournaments_pb2.TournamentSettings) -> TournamentSettings:
    return TournamentSettings.of(
        name=message.name,
        game=message.game,
        rounds=message.rounds if message.HasField("rounds") else None,
        opening_plies=message.opening_plies if message.HasField("opening_plies") else None,
        move_time=message.time_control.move_seconds or None,
        match_time=message.time_control.match_seconds or None,
        increment=message.time_control.increment_seconds,
        startup_time=message.startup_seconds if message.HasField("startup_seconds") else None,
        open=message.open,
        openings=list(message.openings),
        cpu_time=message.limits.cpu_seconds or None,
        memory=message.limits.memory_bytes or None,
    )


def games_message() -> results_pb2.ListGamesResponse:
    games = [cls() for cls in GAMES.values()]
    for name in sorted(set(game_names()) - set(GAMES)):
        with contextlib.suppress(SpecError):
            games.append(load_game(name))
    described = [
        results_pb2.Game(
            name=game.name,
            summary=game.summary,
            parameters={key: str(value) for key, value in asdict(game).items()},
            opening_plies=game.opening_plies,
            **asdict(game.traits),
        )
        for game in games
    ]
    return results_pb2.ListGamesResponse(games=sorted(described, key=lambda game: game.name))
