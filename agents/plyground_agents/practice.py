"""Plays matches in this process, without a referee: for debugging or unit-testing an agent.

No limit is enforced, and any exception from an agent or from the rules reaches the caller.
"""

import random
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from plyground_agents.agent import Agent, Ending, MatchInfo, Resign, Turn
from plyground_games import Game, Move, Mover, SpecError, load_game
from plyground_games.outcomes import Outcome
from plyground_games.untimed_match import UntimedMatch

Entrant = Agent | Callable[[], Agent] | str


@dataclass(frozen=True, kw_only=True)
class PlayedMatch:
    winner: Mover | None  # None unless one seat is alone in first place.
    reason: str
    utilities: tuple[float, ...]
    places: tuple[int, ...]
    moves: list[str]
    position: Any
    seed: int = 0  # Pass this to `play_match` to repeat the match.


def turn_after(
    game: str | Game[Any], moves: str | Sequence[str] = "", *, seed: int = 0, move_time: float = 10
) -> Turn:
    """Return the turn that an agent would be given after some moves, such as "4 4 3"."""
    match = UntimedMatch(load_game(game) if isinstance(game, str) else game)
    for move in _parse_moves(match.game, moves):
        if match.outcome:
            break  # At the move limit.
        match.play(move)
    if not match.movers:
        raise ValueError("After those moves, no seat is to move.")
    return _next_turn(match, seed, move_time)


def play_match(
    game: str | Game[Any],
    first: Entrant,
    second: Entrant,
    *more: Entrant,
    opening: str | Sequence[str] = "",
    seed: int | None = None,
    move_time: float = 10,
) -> PlayedMatch:
    """Play one match. An entrant is an agent, its class, or a name such as "alphabeta:depth=3".

    Each turn is told that it has `move_time` seconds. An illegal move raises `IllegalMove`.
    With no seed, each call draws a new one from the `random` module.
    """
    game = load_game(game) if isinstance(game, str) else game
    seed = random.getrandbits(32) if seed is None else seed
    opening_moves = list(_parse_moves(game, opening))
    seats, entrants = game.traits.all_seats, (first, second, *more)
    if len(entrants) != len(seats):
        raise SpecError(
            f"{game} has {len(seats)} seats, so give as many agents, not {len(entrants)}."
        )
    agents = [_agent(entrant, game) for entrant in entrants]
    rng = random.Random(seed)
    seeds = [rng.getrandbits(32) for _ in seats]
    names = [type(agent).__name__ for agent in agents]
    for seat in seats:
        info = MatchInfo(
            game=game,
            game_spec=game.spec,
            seat=seat,
            opponent=names[seat.next(len(seats))],
            seed=seeds[seat],
            agents=names,
        )
        agents[seat].start(info)

    match = UntimedMatch(game, lambda _: rng, opening_moves, forfeit_seed=seed)
    while not match.outcome:
        turn = _next_turn(match, seeds[match.mover], move_time)
        try:
            choice = agents[turn.seat].choose(turn)
        except Resign:
            match.resign(turn.seat)
        else:
            match.play_text(turn.text_of(choice))

    for seat in seats:
        agents[seat].end(ending_for(match.outcome, seat, match.visible_moves[seat]))
    return PlayedMatch(
        winner=match.outcome.winner,
        reason=match.outcome.reason.value,
        utilities=match.outcome.utilities,
        places=match.outcome.places,
        moves=[move.text for move in match.moves],
        position=match.position,
        seed=seed,
    )


def _next_turn(match: UntimedMatch, seed: int, move_time: float) -> Turn:
    return Turn(
        game=match.game,
        seat=match.mover,
        number=match.turn_number,
        view=match.view(),
        state=match.state(),
        move_texts=list(match.moves_by_text(match.mover)),
        history=tuple(match.visible_moves[match.mover]),
        seed=seed,
        deadline=time.monotonic() + move_time,
    )


def _parse_moves(game: Game[Any], moves: str | Sequence[str]) -> Iterator[Move]:
    position = game.start()
    if isinstance(moves, str):
        yield from game.parse_moves(position, moves)
        return
    texts = map(str, moves)
    for text in texts:
        move = game.read_move(position, text, texts)
        yield move
        position = position.play(move)


def ending_for(outcome: Outcome, seat: Mover, history: Sequence[str]) -> Ending:
    return Ending(
        result=outcome.ending_for(seat),
        reason=outcome.reason.value,
        utility=outcome.seats[seat].utility,
        place=outcome.seats[seat].place,
        history=tuple(history),
    )


def _agent(entrant: Entrant, game: Game[Any]) -> Agent:
    if isinstance(entrant, str):
        from plyground_agents.builtin import built_in  # Imported late: it may be blocked.

        if reason := (agent := built_in(entrant)).refusal(game):
            raise SpecError(f"{entrant} cannot play {game}: {reason}.")
        return agent
    return entrant if isinstance(entrant, Agent) else entrant()
