"""Plays matches in this process, without a referee: for debugging or unit-testing an agent.

No limit is enforced, and any exception from an agent or from the rules reaches the caller.
"""

import random
import re
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from plyground_agents.agent import Agent, MatchInfo, Resign, Turn
from plyground_agents.asking import ending_for, moves_since, tell_ending, tell_moves
from plyground_agents.loading import load_from_root
from plyground_agents.seating import IN_ITS_CLASS, checked_max_seats, seats_refusal
from plyground_common.class_options import configured
from plyground_common.options import split_items
from plyground_games import FORFEIT, Game, IllegalMove, Move, Mover, SpecError, load_game
from plyground_games.game import split_words
from plyground_games.move_lists import plies_along
from plyground_games.untimed_match import UntimedMatch

Entrant = Agent | Callable[[], Agent] | str
_FILE = re.compile(r"([^=]+?\.py)(?::(.*))?")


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
    game: str | Game[Any],
    moves: str | Sequence[str] = "",
    *,
    seat: Mover | None = None,
    seed: int = 0,
    move_time: float = 10,
) -> Turn:
    """Return the turn that an agent would be given after some moves, such as "4 4 3".

    Where several seats move at once, give a move for each, in the order of the seats. If several
    are to move next, `seat` says whose turn to return. The default is the first of them.
    """
    match = UntimedMatch(load_game(game) if isinstance(game, str) else game)
    texts = _texts(match.game, moves)
    for ply in plies_along(match.game, texts):
        if match.outcome:
            break  # At the move limit.
        if ply.move is FORFEIT and match.game.traits.removes_forfeiters:
            match.resign(ply.mover)  # The match then plays that seat's forfeits itself.
        else:
            match.play(ply.move)
    if not match.movers:
        raise ValueError("After those moves, no seat is to move.")
    if len(match.moves) < len(texts):
        raise IllegalMove("Several seats move at once in the last turn, so give a move for each.")
    if seat is not None and seat not in match.movers:
        movers = ", ".join(mover.word for mover in match.movers)
        raise ValueError(f"After those moves, {seat!r} is not to move. To move: {movers}.")
    return next_turn(match, match.mover if seat is None else Mover(seat), seed, move_time)


def play_match(
    game: str | Game[Any],
    first: Entrant,
    second: Entrant,
    *more: Entrant,
    opening: str | Sequence[str] = "",
    seed: int | None = None,
    move_time: float = 10,
) -> PlayedMatch:
    """Play one match. An entrant is an agent, its class, "alphabeta:depth=3" or "mine.py:depth=3".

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
    agents = [agent_for(entrant, game) for entrant in entrants]
    rng = random.Random(seed)
    seeds = [rng.getrandbits(32) for _ in seats]
    names = tuple(type(agent).__name__ for agent in agents)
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
    told = [0] * len(seats)
    while not match.outcome:
        turn = next_turn(match, match.mover, seeds[match.mover], move_time, told[match.mover])
        told[turn.seat] = len(turn.history)
        try:
            tell_moves(agents[turn.seat], game, turn.new_moves)
            choice = agents[turn.seat].choose(turn)
        except Resign:
            match.resign(turn.seat)
        else:
            match.play_text(turn.text_of(choice))

    for seat in seats:
        visible = match.visible_moves[seat]
        new_moves = moves_since(told[seat], game, match.moves, visible)
        tell_ending(agents[seat], game, ending_for(match.outcome, seat, visible, new_moves))
    return PlayedMatch(
        winner=match.outcome.winner,
        reason=match.outcome.reason.value,
        utilities=match.outcome.utilities,
        places=match.outcome.places,
        moves=[move.text for move in match.moves],
        position=match.position,
        seed=seed,
    )


def next_turn(match: UntimedMatch, seat: Mover, seed: int, move_time: float, told: int = 0) -> Turn:
    """Make the turn of a seat that has already been told of `told` moves."""
    return Turn(
        game=match.game,
        seat=seat,
        number=match.turn_number,
        view=match.game.view(match.position, seat),
        state=match.state(),
        move_texts=list(match.moves_by_text(seat)),
        history=tuple(match.visible_moves[seat]),
        seed=seed,
        deadline=time.monotonic() + move_time,
        new_moves=moves_since(told, match.game, match.moves, match.visible_moves[seat]),
    )


def _texts(game: Game[Any], moves: str | Sequence[str]) -> list[str]:
    """Write moves as a match stores them."""
    if not isinstance(moves, str):
        return list(map(str, moves))
    if game.traits.removes_forfeiters and FORFEIT in split_words(moves):
        return split_words(moves)
    position, texts = game.start(), []
    for move in game.parse_moves(position, moves):
        texts += game.texts_of(position, move)
        position = position.play(move)
    return texts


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


def with_file_loaded(entrant: Entrant) -> Entrant:
    """Turn `FILE.py[:key=value,…]` into a factory of its agents. Return any other as it is."""
    file = _FILE.fullmatch(entrant) if isinstance(entrant, str) else None
    if not file:
        return entrant
    path = Path(file[1])
    if not path.is_file():
        raise SpecError(f"There is no file {path}.")
    options, adapter = split_items(path.stem, file[2] or ""), ""
    if "adapter" in options:
        from plyground_agents.bundles.adapter_files import adapter_path

        adapter = str(adapter_path(options.pop("adapter"), Path()).absolute())
    return configured(load_from_root(path.parent, path.name, adapter), options)


def agent_for(entrant: Entrant, game: Game[Any]) -> Agent:
    """Return the agent that an entrant stands for. Raise `SpecError` if it cannot play."""
    entrant = with_file_loaded(entrant)
    if isinstance(entrant, str):
        from plyground_agents.builtin import built_in  # Imported late: it may be blocked.

        if reason := (agent := built_in(entrant)).refusal(game):
            raise SpecError(f"{entrant} cannot play {game}: {reason}.")
        return agent
    made = entrant if isinstance(entrant, Agent) else entrant()
    max_seats = checked_max_seats(getattr(made, "max_seats", 2))
    if reason := seats_refusal(game, max_seats, IN_ITS_CLASS):
        raise SpecError(f"{type(made).__name__} cannot play {game}: {reason}.")
    return made
