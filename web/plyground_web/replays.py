"""A match as a page needs it: with the position after each move."""

import contextlib
from collections.abc import Collection, Iterable, Iterator
from dataclasses import asdict
from typing import Any

from plyground.v1 import match_pb2, results_pb2
from plyground_games import SEATS, Game, IllegalMove, Mover, Position, SpecError, Traits, load_game
from plyground_games.catalogue import GAMES
from plyground_server.summaries.records import match_record
from plyground_web import schemas

_SEATS = {match_pb2.SEAT_FIRST: "first", match_pb2.SEAT_SECOND: "second"}


def summary(match: match_pb2.Match, players: Collection[schemas.Player]) -> schemas.MatchSummary:
    def player(agent: str, version: str) -> schemas.Player:
        unrated = schemas.Player(id=0, name=agent, agent=agent, version=version)
        return next((p for p in players if (p.agent, p.version) == (agent, version)), unrated)

    seats = {
        "first": player(match.first, match.first_version),
        "second": player(match.second, match.second_version),
    }
    return schemas.MatchSummary(**match_record(match) | seats, plies=len(match.moves))


def live_summary(live: results_pb2.LiveMatch) -> schemas.LiveMatch:
    return schemas.LiveMatch(**dict(summary(live.match, [])))


def replay(
    match: match_pb2.Match,
    players: Collection[schemas.Player],
    clocks: schemas.Clocks,
    plies: int,
) -> schemas.Replay:
    """It has no frames where the rules here cannot follow it, or while its moves are hidden."""
    outcome, is_over = match.outcome, match.HasField("outcome")
    traits, parameters, frames = Traits(max_moves=0), {}, list[schemas.Frame]()
    with contextlib.suppress(SpecError, IllegalMove):
        game = load_game(match.game)
        traits, parameters = game.traits, asdict(game)
        if is_over or not traits.hidden_information:
            frames = list(_frames(game, (move.text for move in match.moves)))
    return schemas.Replay(
        **dict(summary(match, players)) | {"plies": plies},
        opening_plies=match.opening_plies,
        moves=list(map(_move, match.moves)),
        frames=frames,
        utilities=(outcome.first_utility, outcome.second_utility) if is_over else None,
        parameters=parameters,
        utility_range=(traits.min_utility, traits.max_utility),
        zero_sum=traits.zero_sum,
        clocks=clocks,
    )


def frame_of(game: Game[Any], position: Position) -> schemas.Frame:
    mover = position.mover().name.lower()
    if game.name in GAMES and hasattr(position, "rows"):
        return schemas.Frame(mover=mover, rows=position.rows())
    view = game.view(position, Mover.FIRST)
    if game.traits.hidden_information:
        view = "\n\n".join(f"{s.name.capitalize()}:\n{game.view(position, s)}" for s in SEATS)
    if game.name not in GAMES:  # Only those are drawn, and the rest could be long.
        return schemas.Frame(mover=mover, view=view)
    legal = list(game.moves_by_text(position))
    return schemas.Frame(mover=mover, state=game.state(position), view=view, legal=legal)


def _frames(game: Game[Any], moves: Iterable[str]) -> Iterator[schemas.Frame]:
    yield frame_of(game, position := game.start())
    for text in moves:
        yield frame_of(game, position := position.play(game.parse_move(position, text)))


def _move(move: match_pb2.PlayedMove) -> schemas.PlayedMove:
    return schemas.PlayedMove(
        text=move.text,
        seat=_SEATS.get(move.seat),
        seconds=move.seconds,
        value=move.report.value if move.report.HasField("value") else None,
        depth=move.report.depth,
        nodes=move.report.nodes,
    )
