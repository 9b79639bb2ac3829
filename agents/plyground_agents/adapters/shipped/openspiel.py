"""Plays a `pyspiel.Bot`, and calls it as OpenSpiel's `evaluate_bots` does."""

from collections.abc import Sequence

from plyground_agents.adapters.actions import move_for
from plyground_agents.adapters.spiel.bots import bot_maker, make_bot
from plyground_agents.adapters.spiel.equivalents import equivalent_of
from plyground_agents.adapters.spiel.seat_state import SeatState
from plyground_agents.agent import Agent, Ending, MatchInfo, Turn
from plyground_agents.loading import import_submission

maker = bot_maker(import_submission())


class SpielBot(Agent):
    games = ("connect4", "openspiel", "othello", "tictactoe")
    max_seats = 8

    def start(self, match: MatchInfo) -> None:
        self._game, self._action_of = equivalent_of(match.game)
        self._bot = make_bot(maker, self._game.native, int(match.seat), match.seed)
        self._state = self._game.native.new_initial_state()
        self._applied = 0  # How many of the match's moves `_state` has had.
        self._chosen_at: int | None = None  # The place in the match of the bot's latest move.

    def choose(self, turn: Turn) -> str:
        if self._game.traits.hidden_information:
            state = SeatState(self._game, turn)
        else:
            self._catch_up(turn.history)
            self._chosen_at = self._applied
            state = self._state.clone()
        legal = {self._action_of(text): text for text in turn.move_texts}
        return move_for(self._bot.step(state), legal)

    def end(self, ending: Ending) -> None:
        if not self._game.traits.hidden_information:
            self._catch_up(ending.history)

    def _catch_up(self, history: Sequence[str]) -> None:
        """Apply the new moves, and tell the bot of each that it did not choose."""
        state = self._state
        while self._applied < len(history):
            count = state.num_players() if state.is_simultaneous_node() else 1
            actions = list(map(self._action_of, history[self._applied : self._applied + count]))
            if state.is_simultaneous_node():
                self._bot.inform_actions(state.clone(), actions)
                state.apply_actions(actions)
            else:
                if self._applied != self._chosen_at:
                    self._bot.inform_action(state.clone(), state.current_player(), *actions)
                state.apply_action(*actions)
            self._applied += count
