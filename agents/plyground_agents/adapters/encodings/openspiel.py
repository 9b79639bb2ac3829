"""Encodes an `openspiel:` game with OpenSpiel's own tensors and action numbers."""

from functools import partial
from typing import Any

import numpy as np

from plyground_agents.adapters.encodings.derived import one_hot_encoder
from plyground_agents.adapters.encodings.encoding import Encoder, Encoding
from plyground_agents.adapters.spiel.equivalents import action_in
from plyground_agents.adapters.spiel.tensors import information_tensor
from plyground_games import Mover
from plyground_games.adapters.openspiel import History, OpenSpiel


class _SpielEncoding(Encoding):
    def __init__(self, game: OpenSpiel, encode: Encoder) -> None:
        super().__init__(game, range(game.native.num_distinct_actions()), encode)

    def _action_of(self, text: str) -> int:
        return action_in(text)


class _InformationEncoding(_SpielEncoding):
    """An agent computes its tensor from its view. An environment asks OpenSpiel, at any time."""

    def _array_at(self, position: History, seat: Mover) -> Any:
        return position.native.information_state_tensor(int(seat))


def openspiel_encoding(game: OpenSpiel) -> Encoding:
    if not game.traits.hidden_information:
        return _SpielEncoding(game, _observation_tensor)
    if game.native.get_type().provides_information_state_tensor:
        return _InformationEncoding(game, partial(information_tensor, game))
    return _SpielEncoding(game, one_hot_encoder(game))


def _observation_tensor(position: History, seat: Mover) -> Any:
    shape = position.native.get_game().observation_tensor_shape()
    return np.reshape(position.native.observation_tensor(int(seat)), shape)
