"""The fixed encoding of one game: a number for each move, and an array for what a seat sees."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plyground_agents.agent import Turn
from plyground_games import Game, IllegalMove, Mover, SpecError

Array = NDArray[Any]
Observation = dict[str, Array]  # Its keys are "observation" and "action_mask".
# Takes a position, or with hidden information a view, and the seat. Returns nested numbers.
Encoder = Callable[[Any, Mover], Any]


class Encoding:
    def __init__(
        self,
        game: Game[Any],
        moves: Iterable[object],  # Every move of any seat, or its text, in the order of actions.
        encode: Encoder,
        first_name: int = 0,  # The number in the first seat's name.
    ) -> None:
        self.game = game
        self.agent_names = [f"player_{first_name + seat}" for seat in game.traits.all_seats]
        self._actions = {text: action for action, text in enumerate(dict.fromkeys(map(str, moves)))}
        self._encode = encode

    @property
    def action_count(self) -> int:
        return len(self._actions)

    @cached_property
    def example(self) -> Array:
        """An array with the shape and type of every observation: int8 for bits, or else float32."""
        array = self._numbers(self._array_at(self.game.start(), Mover.FIRST))
        return array.astype(np.int8 if array.dtype == bool else np.float32)

    def read_turn(self, turn: Turn) -> tuple[Observation, dict[int, str]]:
        """Return an agent's observation, and the text of each of its legal actions."""
        is_hidden = self.game.traits.hidden_information
        position = None if is_hidden else turn.position
        legal = self.legal_actions(position, turn.move_texts)
        array = self._encode(turn.view if is_hidden else position, turn.seat)
        return self._observation(array, legal), legal

    def observe(self, position: Any, seat: Mover, legal: Mapping[int, str]) -> Observation:
        """Return what `read_turn` gives the seat in this position."""
        return self._observation(self._array_at(position, seat), legal)

    def legal_actions(self, position: Any, texts: Iterable[str]) -> dict[int, str]:
        """Number the legal moves' texts. A game that lists none judges each of its moves."""
        if not self.game.lists_moves:
            texts = [text for text in self._actions if self._is_legal(position, text)]
        return {self._action_of(text): text for text in texts}

    def _action_of(self, text: str) -> int:
        if text not in self._actions:
            raise SpecError(f"The legal move {text!r} is missing from all_moves() of {self.game}.")
        return self._actions[text]

    def _is_legal(self, position: Any, text: str) -> bool:
        try:
            self.game.parse_move(position, text)
        except IllegalMove:
            return False
        return True

    def _array_at(self, position: Any, seat: Mover) -> Any:
        is_hidden = self.game.traits.hidden_information
        return self._encode(self.game.view(position, seat) if is_hidden else position, seat)

    def _observation(self, values: Any, legal: Mapping[int, str]) -> Observation:
        array, example = self._numbers(values), self.example
        if array.shape != example.shape or (example.dtype == np.int8 and array.dtype != bool):
            raise SpecError(
                f"Every observation of {self.game} must be like the first, which is "
                f"{'bools' if example.dtype == np.int8 else 'numbers'} of shape {example.shape}. "
                f"This one is {array.dtype} of shape {array.shape}. See `{hook_of(self.game)}`."
            )
        mask = np.zeros(self.action_count, np.int8)
        mask[list(legal)] = 1
        return {"observation": array.astype(example.dtype, order="C"), "action_mask": mask}

    def _numbers(self, values: Any) -> Array:
        try:
            array = np.asarray(values)
        except ValueError:  # Its rows differ in length.
            array = np.empty(0)
        if array.dtype.kind not in "biuf" or not array.ndim or not array.size:
            raise SpecError(
                f"`{hook_of(self.game)}` of {self.game} must return a list of numbers, or lists "
                "of them that have one length."
            )
        return array


def hook_of(game: Game[Any]) -> str:
    """Return the signature of the method with which a game encodes what a seat sees."""
    is_hidden = game.traits.hidden_information
    return "encode_view(self, view, seat)" if is_hidden else "encode_position(self, position, seat)"


def one_hot(place: int, length: int) -> Array:
    return np.asarray(np.arange(length) == place)
