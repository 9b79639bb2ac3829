"""Plays the seats of a match that are not the learner's."""

from collections.abc import Sequence
from typing import Any

from plyground_agents.agent import MatchInfo, Resign
from plyground_agents.asking import ending_for, moves_since, tell_ending, tell_moves
from plyground_agents.practice import Entrant, agent_for, next_turn
from plyground_games import Game, Mover
from plyground_games.untimed_match import UntimedMatch

_MOVE_TIME = 10  # What each turn is told, as in `play_match`. It is not enforced.


class Opponents:
    """A new instance of one agent for each other seat. Raises `SpecError` if it cannot play."""

    def __init__(self, game: Game[Any], entrant: Entrant, learner: Mover) -> None:
        self._game = game
        others = [seat for seat in game.traits.all_seats if seat is not learner]
        self._agents = {seat: agent_for(entrant, game) for seat in others}
        self._told = dict.fromkeys(others, 0)  # How many moves each has been told of.

    def start(self, seeds: Sequence[int], names: Sequence[str]) -> None:
        self._seeds = seeds
        for seat, agent in self._agents.items():
            info = MatchInfo(
                game=self._game,
                game_spec=self._game.spec,
                seat=seat,
                opponent=names[seat.next(len(names))],
                seed=seeds[seat],
                agents=names,
            )
            agent.start(info)

    def play(self, match: UntimedMatch) -> None:
        """Play until the learner is to move, or else to the end, and then tell each the result."""
        while (seat := match.mover) in self._agents:
            turn = next_turn(match, seat, self._seeds[seat], _MOVE_TIME, self._told[seat])
            self._told[seat] = len(turn.history)
            try:
                tell_moves(self._agents[seat], self._game, turn.new_moves)
                match.play_text(turn.text_of(self._agents[seat].choose(turn)))
            except Resign:
                match.resign(seat)
        if match.outcome:
            for seat, agent in self._agents.items():
                visible = match.visible_moves[seat]
                new_moves = moves_since(self._told[seat], self._game, match.moves, visible)
                tell_ending(agent, self._game, ending_for(match.outcome, seat, visible, new_moves))
