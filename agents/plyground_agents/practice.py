"""Plays in this process, with no referee: for a debugger, or a unit test of one's own agent.

No limit is enforced, and whatever an agent raises comes through.
"""

import random
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from plyground_agents.agent import Agent, Ending, MatchInfo, Resign, Turn
from plyground_games import SEATS, Game, Move, Mover, SpecError, load_game
from plyground_games.game import draw_chance
from plyground_games.typed_positions import typed_moves

if TYPE_CHECKING:
    from plyground.v1.match_pb2 import SearchReport

Entrant = Agent | Callable[[], Agent] | str


@dataclass(frozen=True, kw_only=True)
class PlayedMatch:
    winner: Mover | None  # None for a draw.
    reason: str
    utilities: tuple[float, float]
    moves: list[str]
    position: Any
    seed: int = 0  # Given to `play_match`, it repeats the match.


def turn_after(
    game: str | Game[Any], moves: str | Sequence[str] = "", *, seed: int = 0, move_time: float = 10
) -> Turn:
    """The turn that an agent would be given after some moves, such as "4 4 3"."""
    line = _Line(game, moves)
    if line.position.mover() not in SEATS:
        raise ValueError("After those moves, no seat is to move.")
    return line.turn(seed, move_time)


def play_match(
    game: str | Game[Any],
    first: Entrant,
    second: Entrant,
    *,
    opening: str | Sequence[str] = "",
    seed: int | None = None,
    move_time: float = 10,
) -> PlayedMatch:
    """Each entrant is an agent, its class, or a built-in one such as "alphabeta:depth=3".

    Each turn is told that it has `move_time` seconds. An illegal move raises `IllegalMove`.
    With no seed, each call draws a new one from the `random` module.
    """
    seed = random.getrandbits(32) if seed is None else seed
    line, dice = _Line(game, opening), random.Random(seed)
    agents = [_agent(first, line.game), _agent(second, line.game)]
    seeds = [dice.getrandbits(32) for _ in SEATS]
    for seat in SEATS:
        opponent = type(agents[seat.other]).__name__
        agents[seat].start(
            MatchInfo(
                game=line.game,
                game_spec=line.game.spec,
                seat=seat,
                opponent=opponent,
                seed=seeds[seat],
            )
        )

    reason, utilities = _play_out(line, agents, seeds, dice, move_time)
    winner = None if utilities[0] == utilities[1] else SEATS[utilities[1] > utilities[0]]
    for seat in SEATS:
        result: Literal["won", "drawn", "lost"]
        result = "drawn" if winner is None else "won" if seat is winner else "lost"
        agents[seat].end(
            Ending(
                result=result,
                reason=reason,
                utility=utilities[seat],
                history=tuple(line.seen[seat]),
            )
        )
    return PlayedMatch(
        winner=winner,
        reason=reason,
        utilities=utilities,
        moves=line.moves,
        position=line.position,
        seed=seed,
    )


def answer(
    agent: Agent, game: Game[Any], moves: list[str], seed: int
) -> tuple[str, "SearchReport | None"]:
    """Its move in a match against a person."""
    from plyground_agents.transport.player import report_message

    turn = turn_after(game, moves, seed=seed + len(moves), move_time=60)
    move = turn.text_of(agent.choose(turn))
    return move, report_message(turn.report) if turn.report else None


class _Line:
    """A position, and the moves that led to it."""

    def __init__(self, game: str | Game[Any], moves: str | Sequence[str]) -> None:
        self.game = load_game(game) if isinstance(game, str) else game
        self.position = self.game.start()
        self.moves: list[str] = []
        self.seen: tuple[list[str], list[str]] = ([], [])
        self._turns = 0
        if isinstance(moves, str):
            for move in typed_moves(self.game, self.position, moves):
                self.play(move)
        else:
            for text in moves:
                self.play(self.game.parse_move(self.position, str(text)))

    def play(self, move: Move) -> None:
        self.moves.append(self.game.move_text(self.position, move))
        for seat in SEATS:
            if self.game.shows_move(self.position, move, seat):
                self.seen[seat].append(self.moves[-1])
        self.position = self.position.play(move)

    def turn(self, seed: int, seconds: float) -> Turn:
        game, position, seat = self.game, self.position, self.position.mover()
        self._turns += 1
        return Turn(
            game=game,
            seat=seat,
            number=self._turns,
            view=game.view(position, seat),
            state="" if game.traits.hidden_information else game.state(position),
            move_texts=[game.move_text(position, move) for move in position.moves()],
            history=tuple(self.seen[seat]),
            seed=seed,
            deadline=time.monotonic() + seconds,
        )


def _play_out(
    line: _Line, agents: list[Agent], seeds: list[int], dice: random.Random, seconds: float
) -> tuple[str, tuple[float, float]]:
    game = line.game
    low, high = game.traits.min_utility, game.traits.max_utility
    while (mover := line.position.mover()) is not Mover.NOBODY:
        if len(line.moves) >= game.traits.max_moves:
            return "move_limit", ((low + high) / 2, (low + high) / 2)
        if mover is Mover.CHANCE:
            line.play(draw_chance(game, line.position, dice))
            continue
        turn = line.turn(seeds[mover], seconds)
        try:
            text = turn.text_of(agents[mover].choose(turn))
        except Resign:
            return "resigned", (low, high) if mover is Mover.FIRST else (high, low)
        line.play(game.parse_move(line.position, text))
    return "rules", line.position.utilities()


def _agent(entrant: Entrant, game: Game[Any]) -> Agent:
    if isinstance(entrant, str):
        from plyground_agents.builtin import built_in  # It may be withheld.

        if reason := (agent := built_in(entrant)).refusal(game):
            raise SpecError(f"{entrant} cannot play {game}: {reason}.")
        return agent
    return entrant if isinstance(entrant, Agent) else entrant()
