"""Checks a database against the rules, the seeds and itself."""

import json
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

from sqlalchemy import Text, cast, func, select
from sqlalchemy.orm import Session

from plyground_games import SEATS, Mover, load_game
from plyground_games.clock import Clock
from plyground_games.match import Match
from plyground_games.outcomes import Outcome, PlayedMove, Reason, Result, Void
from plyground_server.queries.tournaments import read_tournament
from plyground_server.ratings.elo import Rating, Ratings, fit_ratings
from plyground_server.ratings.evidence import evidence_of
from plyground_server.records import Fixture, State, fingerprint
from plyground_server.schedule.seeds import TournamentSeeds
from plyground_server.settings import TournamentSettings
from plyground_server.store import totals, tournaments
from plyground_server.store.models import MatchRow, PairingRow, TournamentRow
from plyground_server.store.ratings import field_of, stored_ratings

_BY_PLAY = (Reason.RULES, Reason.MOVE_LIMIT)
_LOSERS = {
    Result.FIRST_WINS: [Mover.SECOND],
    Result.SECOND_WINS: [Mover.FIRST],
    Result.BOTH_FORFEIT: list(SEATS),
}


def check_matches(session: Session, tournament: TournamentRow) -> Iterator[tuple[int, str]]:
    """Yield each match's id with what is wrong with the match, or with an empty string."""
    settings = TournamentSettings.of(**tournament.settings)
    game = load_game(settings.game)
    entries = tournaments.entries(session, tournament.id)
    field = {entry.version.id: entry.version for entry in entries}
    references = {entry.version for entry in entries if entry.is_reference}
    seeds = TournamentSeeds(tournaments.seed_of(tournament), game, settings, references)
    columns = [
        column for column in MatchRow.__table__.c if column.name not in ("moves", "ended_at")
    ]
    query = select(*columns, cast(MatchRow.moves, Text).label("moves")).order_by(MatchRow.id)
    query = query.where(MatchRow.tournament_id == tournament.id)
    for row in session.execute(query.execution_options(yield_per=1000)):
        try:
            fixture = Fixture(row.round, field[row.first_id], field[row.second_id])
            moves = [PlayedMove(text, Mover(mover)) for text, mover, *_ in json.loads(row.moves)]
            utilities = (row.first_utility, row.second_utility)
            stored = Outcome(Result(row.result), Reason(row.reason), utilities)
        except (KeyError, TypeError, ValueError) as error:
            yield row.id, f"its record cannot be read ({error})"
            continue
        match = _unclocked(seeds, fixture)
        if moves or stored.reason in _BY_PLAY:  # Otherwise it was forfeited before it began.
            _ready(match)
        problem = _check_moves(match, moves) or _check_ending(match, stored)
        if not problem and fingerprint(game.spec, fixture, stored.result, moves) != row.fingerprint:
            problem = "its players, moves or result were changed after it was stored"
        yield row.id, problem


def check_ratings(session: Session, tournament: TournamentRow) -> Iterator[str]:
    """Yield each way in which the stored totals and ratings disagree with the matches."""
    field = field_of(session, [tournament.id])
    in_tournament = MatchRow.tournament_id == tournament.id
    readable = totals.played_matches(session, in_tournament, MatchRow.result.in_(list(Result)))
    played = [
        (round, first, second, result)
        for round, first, second, result in readable
        if first in field and second in field
    ]
    counted, repeats = totals.count_pairs(played), totals.count_repeats(session, in_tournament)
    if len(played) != tournament.matches_played:
        yield f"it counts {tournament.matches_played:,} matches, and holds {len(played):,}"
    stored = totals.stored_totals(session, PairingRow.tournament_id == tournament.id)
    differing = {(pair.one, pair.other) for pair in (counted - stored) + (stored - counted)}
    stored_repeats = totals.stored_repeats(session, [tournament.id])
    differing |= set((repeats - stored_repeats) + (stored_repeats - repeats))
    for one, other in sorted(differing):
        yield f"the totals of {field.get(one)} and {field.get(other)} do not fit their matches"
    utilities = totals.stored_utilities(session, [tournament.id])
    for id, earned in _utilities(session, tournament).items():
        if id in field and not math.isclose(earned, utilities[id], abs_tol=1e-6):
            yield f"{field[id]}'s utility is stored as {utilities[id]:g}, and should be {earned:g}"

    # Ratings that are behind the matches are never shown without being fitted again.
    if tournament.rated_revision == tournament.revision:
        met = {(pair.one, pair.other) for pair in counted}
        repeats = Counter({pairing: n for pairing, n in repeats.items() if pairing in met})
        refitted = fit_ratings(field, evidence_of(list(field), counted, repeats))
        yield from _differences(stored_ratings(session, tournament), refitted, field)


def check_schedule(session: Session, tournament: TournamentRow) -> Iterator[str]:
    described = read_tournament(session, tournament.id)
    missing = described.matches_scheduled - described.matches_played
    if tournament.state == State.FINISHED and not described.created_open and missing > 0:
        yield f"it lacks {missing:,} of its matches, which `resume {tournament.id}` would play"


def _differences(stored: Ratings, refitted: Ratings, names: dict[int, str]) -> Iterator[str]:
    for id, rating in refitted.by_version.items():
        was = _describe(stored.by_version[id]) if id in stored.by_version else "nothing"
        if id not in stored.by_version or not _are_close(stored.by_version[id], rating):
            yield f"{names[id]} is stored as {was}, and its matches give {_describe(rating)}"
    advantage_error = abs(stored.first_move_advantage - refitted.first_move_advantage)
    for what, is_same in [
        ("ranking", list(stored.by_version) == list(refitted.by_version)),
        ("first-move advantage", advantage_error < 0.01),
        ("count of distinct matches", stored.distinct_matches == refitted.distinct_matches),
        ("circle", stored.circle == refitted.circle),
    ]:
        if not is_same:
            yield f"its stored {what} is not what its matches give"


def _unclocked(seeds: TournamentSeeds, fixture: Fixture) -> Match:
    opening = partial(seeds.opening, fixture.round)
    no_clock = Clock(math.inf, math.inf, 0)
    return Match(seeds.game, opening, seeds.dice(fixture), no_clock, math.inf, now=lambda: 0.0)


def _ready(match: Match) -> None:
    for seat in SEATS:
        match.ready(seat)


def _check_moves(match: Match, moves: Sequence[PlayedMove]) -> str:
    """Play the seats' stored moves again. The opening and the dice come from the seed."""
    for ply, move in enumerate(moves):
        if ply == len(match.moves):
            if not (prompt := match.prompt):
                break
            if move.text not in prompt.legal:
                return f"move {ply + 1}, {move.text!r}, is not legal"
            match.reply(prompt.seat, prompt.number, move.text, None, 0.0)
        if ply < len(match.moves):
            due = match.moves[ply]
            if (due.text, due.mover) != (move.text, move.mover):
                return f"move {ply + 1} is stored as {_move(move)}, and should be {_move(due)}"
    if isinstance(match.ending, Void):
        return match.ending.cause
    if len(match.moves) != len(moves):
        return f"it has {len(moves)} moves, and by the rules {len(match.moves)}"
    return ""


def _check_ending(match: Match, stored: Outcome) -> str:
    if (stored.result, stored.reason) == (Result.DRAW, Reason.TIMEOUT):
        _ready(match)
        match.expire()
    elif stored.reason not in _BY_PLAY:
        # A loss by timeout stands in any position, since it may have been for CPU time.
        for seat in _LOSERS.get(stored.result, []):
            match.forfeit(seat, stored.reason, "")
        _ready(match)
    true_end = match.ending
    if not isinstance(true_end, Outcome):
        return f"it is stored as {_ending(stored)}, but the game was not over"
    if _ending(true_end) != _ending(stored):
        return f"it is stored as {_ending(stored)}, and the rules give {_ending(true_end)}"
    return ""


def _utilities(session: Session, tournament: TournamentRow) -> dict[int, float]:
    earned: dict[int, float] = {}
    rated = (MatchRow.tournament_id == tournament.id, MatchRow.result != Result.BOTH_FORFEIT)
    for seat, utility in [
        (MatchRow.first_id, MatchRow.first_utility),
        (MatchRow.second_id, MatchRow.second_utility),
    ]:
        sums = select(seat, func.sum(utility)).where(*rated).group_by(seat)
        for id, total in session.execute(sums):
            earned[id] = earned.get(id, 0) + total
    return earned


def _move(move: PlayedMove) -> str:
    return f"{move.text!r} by {move.mover.name.lower()}"


def _ending(outcome: Outcome) -> str:
    first, second = outcome.utilities
    return f"{outcome.result} ({outcome.reason}; utilities {first:.12g}, {second:.12g})"


def _figures(rating: Rating) -> tuple[float, ...]:
    los = 100 * (rating.superiority or 0)
    return (rating.elo, rating.low, rating.high, los, *rating.record, rating.group, rating.tier)


def _are_close(one: Rating, other: Rating) -> bool:
    return all(abs(a - b) < 0.01 for a, b in zip(_figures(one), _figures(other), strict=True))


def _describe(rating: Rating) -> str:
    return "{:.1f} Elo ({:.1f} to {:.1f}, LOS {:.0f}%) from {}-{}-{}".format(*_figures(rating))
