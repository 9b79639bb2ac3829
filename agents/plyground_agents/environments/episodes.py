"""A match in the terms of reinforcement learning, which every kind of environment drives."""

import random
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium import spaces

from plyground_agents.adapters.actions import as_action
from plyground_agents.adapters.encodings import encoding_of
from plyground_agents.adapters.encodings.encoding import Encoding, Observation
from plyground_agents.asking import ending_for
from plyground_common.errors import unknown
from plyground_games import Game, Mover, load_game
from plyground_games.catalogue import is_reserved, load_game_file
from plyground_games.outcomes import Departure, Reason
from plyground_games.untimed_match import UntimedMatch

GameName = str | Path | Game[Any]
RENDER_MODES = ["ansi"]


def encoding_for(game: GameName) -> Encoding:
    """Take a game, its spec, or the file or folder of its rules, with any `:key=value`."""
    if isinstance(game, Game):
        return encoding_of(game)
    name, _, options = str(game).partition(":")
    is_folder = bool(name) and Path(name).is_dir() and not is_reserved(name)
    if is_folder or name.endswith(".py"):
        return encoding_of(load_game_file(Path(name), options))
    return encoding_of(load_game(str(game)))


def checked_render_mode(mode: str | None) -> str | None:
    if mode is not None and mode not in RENDER_MODES:
        raise unknown("render_mode", mode, RENDER_MODES)
    return mode


def spaces_of(encoding: Encoding) -> tuple[spaces.Space[Any], spaces.Space[Any]]:
    """Make a new observation space and a new action space. Each has a generator of its own."""
    example, largest = encoding.example, float(np.finfo(np.float32).max)
    low, high = (0.0, 1.0) if example.dtype == np.int8 else (-largest, largest)
    boxes: dict[str, spaces.Space[Any]] = {
        "observation": spaces.Box(low, high, example.shape, example.dtype.type),
        "action_mask": spaces.Box(0, 1, (encoding.action_count,), np.int8),
    }
    return spaces.Dict(boxes), spaces.Discrete(encoding.action_count)


class Episode:
    def __init__(self, encoding: Encoding, seed: int) -> None:
        self._encoding = encoding
        self._dice = random.Random(seed)
        self._legal: dict[Mover, dict[int, str]] = {}  # Of `_legal_turn`.
        self._legal_turn = 0
        self.match = UntimedMatch(encoding.game, self._next_roll, forfeit_seed=seed)

    @property
    def is_over(self) -> bool:
        return self.match.outcome is not None

    def observe(self, seat: Mover) -> Observation:
        return self._encoding.observe(self.match.position, seat, self._legal_actions(seat))

    def reward(self, seat: Mover) -> float:
        """Return the seat's utility once the match is over, and 0 until then."""
        return float(self.match.outcome.utilities[seat]) if self.match.outcome else 0.0

    def info(self, seat: Mover) -> dict[str, Any]:
        """Return the seat's result and its reason once the match is over."""
        if not (outcome := self.match.outcome):
            return {}
        ending = ending_for(outcome, seat, ())
        return {"result": ending.result, "reason": ending.reason}

    def act(self, answer: Any) -> None:
        """Play an action for `match.mover`. As in a refereed match, an illegal one forfeits."""
        match, action = self.match, as_action(answer)
        if self.is_over:
            raise ValueError("The match is over. Call reset().")
        if action is None:
            raise TypeError(f"An action is a whole number, not {answer!r}.")
        legal = self._legal_actions(match.mover)
        if action in legal:
            match.play_text(legal[action])
        else:
            match.leave({match.mover: Departure(Reason.ILLEGAL_MOVE, f"{action} is illegal.")})

    def view(self, seat: Mover) -> str:
        return self.match.game.view(self.match.position, seat)

    def _legal_actions(self, seat: Mover) -> dict[int, str]:
        match = self.match
        if seat not in match.movers:
            return {}
        if self._legal_turn != match.turn_number:
            self._legal, self._legal_turn = {}, match.turn_number
        if seat not in self._legal:
            texts = match.moves_by_text(seat) if match.game.lists_moves else {}
            self._legal[seat] = self._encoding.legal_actions(match.position, texts)
        return self._legal[seat]

    def _next_roll(self, handovers: int) -> random.Random:
        return self._dice
