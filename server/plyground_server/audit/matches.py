"""Replays stored matches through the rules, with the openings and dice of their seeds."""

import json
import math
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from typing import Any

from sqlalchemy import Text, cast, select
from sqlalchemy.orm import Session

from plyground_games import Mover, load_game
from plyground_games.clock import Clock
from plyground_games.match import Match
from plyground_games.outcomes import Outcome, PlayedMove, Reason, Result, SeatOutcome, Void
from plyground_server.records import Fixture, fingerprint
from plyground_server.schedule.seeds import TournamentSeeds
from plyground_server.settings import TournamentSettings
from plyground_server.store import tournaments
from plyground_server.store.columns import moves_from_stored
from plyground_server.store.models import MatchRow, SeatRow, TournamentRow

_MATCH_COLUMNS = ("id", "round", "lineup", "members", "result", "reason", "fingerprint")


def check_matches(session: Session, tournament: TournamentRow) -> Iterator[tuple[int, str]]:
    """Yield each match's id with what is wrong with the match, or with an empty string."""
    settings = TournamentSettings.of(**tournament.settings)
    game = load_game(settings.game)
    entries = tournaments.entries(session, tournament.id)
    field = {entry.version.id: entry.version for entry in entries}
    references = {entry.version for entry in entries if entry.is_reference}
    seeds = TournamentSeeds(tournaments.seed_of(tournament), game, settings, references)
    for id, seats in _stored_matches(session, tournament.id):
        row = seats[0]
        try:
            fixture = Fixture(row.round, tuple(field[seat.version_id] for seat in seats))
            moves = moves_from_stored(json.loads(row.moves))
            stored = Outcome(tuple(map(_seat_outcome, seats)))
            summary = (Result(row.result), Reason(row.reason))
            if len(seats) != tournament.seats:
                raise ValueError(f"it has {len(seats)} seats")
        except (KeyError, TypeError, ValueError) as error:
            yield id, f"its record cannot be read ({error})"
            continue
        if problem := replay(_unclocked(seeds, fixture), moves, stored):
            yield id, problem
        elif summary != (stored.result, stored.reason):
            summed_up = f"{row.result} ({row.reason})"
            yield id, f"it is stored as {summed_up}, and the rules give {_ending(stored)}"
        elif (row.fingerprint, row.lineup, row.members) != (
            fingerprint(game.spec, fixture, stored, moves),
            fixture.lineup,
            tuple(sorted(fixture.lineup)),
        ):
            yield id, "its players, moves or result were changed after it was stored"
        else:
            yield id, ""


def replay(match: Match, moves: Sequence[PlayedMove], stored: Outcome) -> str:
    """Play the seats' stored moves and forfeits again. Return what disagrees, if anything does."""
    _forfeit(match, stored)
    for seat in list(match.deadlines):
        match.ready(seat)
    checked = 0
    while True:
        if problem := _first_difference(moves, match.moves, checked):
            return problem
        checked = len(match.moves)
        _forfeit(match, stored)
        if len(match.moves) > checked:
            continue  # Moves were played for a seat that left.
        if match.ending or checked >= len(moves):
            break
        if problem := _answer(match, moves, checked):
            return problem
    _finish(match, stored)
    return _difference_at_end(match, moves, stored)


def _difference_at_end(match: Match, moves: Sequence[PlayedMove], stored: Outcome) -> str:
    if isinstance(match.ending, Void):
        return match.ending.cause
    if len(match.moves) != len(moves):
        return f"it has {len(moves)} moves, and by the rules {len(match.moves)}"
    if not match.ending:
        return f"it is stored as {_ending(stored)}, but the game was not over"
    if _ending(match.ending) != _ending(stored):
        return f"it is stored as {_ending(stored)}, and the rules give {_ending(match.ending)}"
    is_same = [seat[1:] for seat in match.ending.seats] == [seat[1:] for seat in stored.seats]
    return "" if is_same else "its seats' records do not fit its moves"


def _stored_matches(session: Session, tournament_id: int) -> Iterator[tuple[int, list[Any]]]:
    """Yield each match's id, and a row for each seat. Moves are text, which may not be JSON."""
    columns = [getattr(MatchRow, name) for name in _MATCH_COLUMNS]
    query = select(*columns, cast(MatchRow.moves, Text).label("moves"))
    query = query.add_columns(SeatRow.version_id, SeatRow.utility, SeatRow.place, SeatRow.left_at)
    query = query.add_columns(SeatRow.reason.label("own_reason")).outerjoin_from(MatchRow, SeatRow)
    query = query.where(MatchRow.tournament_id == tournament_id).order_by(MatchRow.id, SeatRow.seat)
    for id, rows in groupby(
        session.execute(query.execution_options(yield_per=1000)), attrgetter("id")
    ):
        yield id, list(rows)


def _seat_outcome(row: Any) -> SeatOutcome:
    return SeatOutcome(float(row.utility), row.place, Reason(row.own_reason), row.left_at)


def _unclocked(seeds: TournamentSeeds, fixture: Fixture) -> Match:
    return Match(
        seeds.game,
        seeds.rules_for(fixture),
        Clock(math.inf, math.inf, 0),
        startup_seconds=math.inf,
        now=lambda: 0.0,
    )


def _forfeit(match: Match, stored: Outcome) -> None:
    """Take out the seats that left at this ply. Those to move go last, since play then goes on.

    A loss by timeout stands in any position, since it may have been for CPU time.
    """
    leaving = [Mover(i) for i, seat in enumerate(stored.seats) if seat.left_at == len(match.moves)]
    for seat in sorted(leaving, key=match.prompts.__contains__):
        match.forfeit(seat, stored.seats[seat].reason, "")


def _answer(match: Match, moves: Sequence[PlayedMove], ply: int) -> str:
    """Answer this turn's prompts with the stored moves that begin at `ply`."""
    upcoming = range(ply, min(len(moves), ply + len(match.clocks)))
    for seat, prompt in list(match.prompts.items()):
        own = next((index for index in upcoming if moves[index].mover is seat), ply)
        match.reply(seat, prompt.number, moves[own].text, None, 0.0)
        if seat in match.departures:
            return f"move {own + 1}, {moves[own].text!r}, is not legal"
    return ""


def _finish(match: Match, stored: Outcome) -> None:
    """Make the ending that no stored move shows."""
    for seat, prompt in list(match.prompts.items()):
        if stored.seats[seat].reason is Reason.TIMEOUT and stored.result is Result.DRAW:
            match.expire(seat)
        elif len(match.departures) == len(stored.seats) - 1:
            # The last seat was asked at once with the others. Its answer was never played.
            match.reply(seat, prompt.number, prompt.legal[0], None, 0.0)


def _first_difference(stored: Sequence[PlayedMove], due: Sequence[PlayedMove], start: int) -> str:
    for ply in range(start, min(len(stored), len(due))):
        if stored[ply][:2] != due[ply][:2]:
            return (
                f"move {ply + 1} is stored as {_move(stored[ply])}, and should be {_move(due[ply])}"
            )
    return ""


def _move(move: PlayedMove) -> str:
    return f"{move.text!r} by {move.mover.word}"


def _ending(outcome: Outcome) -> str:
    places = outcome.places
    is_possible = len(places) == 2 and set(places) <= {1, 2}
    result = outcome.result if is_possible else f"places {', '.join(map(str, places))}"
    utilities = ", ".join(f"{utility:.12g}" for utility in outcome.utilities)
    return f"{result} ({outcome.reason}; utilities {utilities})"
