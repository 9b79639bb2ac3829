"""What an OpenSpiel bot is given in place of a state, in a game with hidden information."""

from functools import cached_property
from typing import Any, NoReturn, Self

import pyspiel

from plyground_agents.adapters.spiel.equivalents import action_in
from plyground_agents.adapters.spiel.stand_ins import stand_in
from plyground_agents.adapters.spiel.tensors import information_tensor
from plyground_agents.agent import Turn
from plyground_games.adapters.openspiel import OpenSpiel


class HiddenFromSeat(AttributeError):
    """A bot asked a state for something that its seat is not told."""


class SeatState:
    """The methods of a `pyspiel.State` that can be answered from one seat's turn."""

    def __init__(self, game: OpenSpiel, turn: Turn) -> None:
        self._game = game
        self._seat = int(turn.seat)
        self._view = turn.view.removeprefix(f"You are {'NESW'[turn.seat % 4]}.\n")  # In hearts.
        self._texts = {action_in(text): text for text in turn.move_texts}

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("_") or not hasattr(pyspiel.State, name):
            raise AttributeError(f"A state has no attribute {name!r}.")
        raise self._unavailable(f"{name}()")

    def __str__(self) -> str:
        return self._view

    def clone(self) -> Self:
        return self  # It never changes.

    def get_game(self) -> Any:
        return self._game.native

    def num_players(self) -> int:
        return self._game.traits.seats

    def num_distinct_actions(self) -> int:
        return int(self._game.native.num_distinct_actions())

    def current_player(self) -> int:
        return int(pyspiel.PlayerId.SIMULTANEOUS) if self.is_simultaneous_node() else self._seat

    def is_simultaneous_node(self) -> bool:
        return self._game.traits.simultaneous

    def is_player_node(self) -> bool:
        return not self.is_simultaneous_node()

    def is_chance_node(self) -> bool:
        return False

    def is_terminal(self) -> bool:
        return False

    def legal_actions(self, player: int | None = None) -> list[int]:
        self._require_own("legal_actions", player)
        return sorted(self._texts)

    def legal_actions_mask(self, player: int | None = None) -> list[int]:
        self._require_own("legal_actions_mask", player)
        return [int(action in self._texts) for action in range(self.num_distinct_actions())]

    def action_to_string(self, *player_and_action: int) -> str:
        *player, action = player_and_action
        state = self._game.native.new_initial_state()
        while state.is_chance_node():  # Before the deal, a game may name only chance's actions.
            state.apply_action(state.legal_actions()[0])
        return str(state.action_to_string(*(player or [self._seat]), action))

    def information_state_string(self, player: int | None = None) -> str:
        self._require_own("information_state_string", player)
        return self._view

    def information_state_tensor(self, player: int | None = None) -> list[float]:
        self._require_own("information_state_tensor", player)
        return information_tensor(self._game, self._view, self._seat)

    def observation_string(self, player: int | None = None) -> Any:
        return self._ask_stand_in("observation_string", player)

    def observation_tensor(self, player: int | None = None) -> Any:
        return self._ask_stand_in("observation_tensor", player)

    def resample_from_infostate(self, player: int, sampler: Any) -> Any:
        """Return a whole state, in which the other seats' secrets are drawn anew."""
        return self._ask_stand_in("resample_from_infostate", player, sampler)

    @cached_property
    def _stand_in(self) -> Any:
        return stand_in(self._game, self._view, self._seat)

    def _ask_stand_in(self, method: str, player: int | None, *more: Any) -> Any:
        self._require_own(method, player)
        if self._stand_in is None:
            raise self._unavailable(f"{method}()")
        return getattr(self._stand_in, method)(self._seat, *more)

    def _require_own(self, method: str, player: int | None) -> None:
        if player not in (None, self._seat):
            raise self._unavailable(f"{method}({player})")

    def _unavailable(self, call: str) -> HiddenFromSeat:
        return HiddenFromSeat(
            f"state.{call} is not available: {self._game} has hidden information, so player "
            f"{self._seat} gets only its own information state and legal actions."
        )
