"""OpenSpiel's games for two seats that take turns."""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

from plyground_common.errors import SpecError, require_extra, unknown
from plyground_games.adapters.openspiel_list import HIDDEN, OPEN, UNSOUND
from plyground_games.game import Game, IllegalMove
from plyground_games.seats import Mover
from plyground_games.traits import Traits

_ACCEPTED = OPEN | HIDDEN
_COLOURS = re.compile(r"\x1b\[[\d;]*m")
_SEPARATORS = re.compile(r"[\s,;\"'#{}]+")
_LONGEST_LABEL = 60


@dataclass(frozen=True)
class History:
    """A position, as the actions so far. A move is OpenSpiel's number for an action."""

    actions: tuple[int, ...]
    native: Any = field(compare=False, repr=False)  # OpenSpiel's state. Never mutate it.

    @cached_property
    def _legal(self) -> list[int]:
        return list(self.native.legal_actions())

    def mover(self) -> Mover:
        if self.native.is_terminal():
            return Mover.NOBODY
        return Mover.CHANCE if self.native.is_chance_node() else Mover(self.native.current_player())

    def moves(self) -> Sequence[int]:
        return tuple(self._legal)

    def play(self, action: int) -> "History":
        # OpenSpiel does not check: it accepts some illegal actions, and crashes on others.
        if action not in self._legal:
            raise IllegalMove(f"{action!r} is not a legal action.")
        return History((*self.actions, action), self.native.child(action))

    def utilities(self) -> tuple[float, float]:
        first, second = self.native.returns()
        return first, second


@dataclass(frozen=True)
class OpenSpiel(Game[History]):
    game: str = "tic_tac_toe"
    parameters: tuple[tuple[str, Any], ...] = ()

    name = "openspiel"
    summary = "A game of OpenSpiel's. A move is typed as its number."

    @staticmethod
    def named(text: str) -> "OpenSpiel":
        """Make the game for `NAME(key=value,…)`."""
        require_extra("OpenSpiel", "pyspiel", "open_spiel>=2.0.2,<3")
        if not (found := re.fullmatch(r"\s*(\w*)\s*(?:\((.*)\))?\s*", text)):
            raise SpecError(f"Write it like openspiel:go(board_size=7), not openspiel:{text}.")
        name, given = found[1], dict[str, object]()
        if name not in _ACCEPTED:
            raise _refusal(name)
        for item in filter(str.strip, (found[2] or "").split(",")):
            key, _, value = (part.strip() for part in item.partition("="))
            if key in given:
                raise SpecError(f"{name}'s parameter {key} is given twice.")
            given[key] = _parameter(name, key, value)
        defaults = _types()[name].parameter_specification
        changed = [(key, value) for key, value in given.items() if value != defaults[key]]
        return OpenSpiel(name, tuple(sorted(changed)))

    @property
    def title(self) -> str:
        given = ",".join(f"{key}={value}" for key, value in self.parameters)
        return f"{self.name}:{self.game}({given})".removesuffix("()")

    @property
    def native(self) -> Any:
        return _native(self)

    @cached_property
    def traits(self) -> Traits:
        native, kind = self.native, self.native.get_type()
        return Traits(
            max_moves=2 * native.max_game_length() + 100,  # OpenSpiel's count omits chance.
            chance=kind.chance_mode.name != "DETERMINISTIC",
            hidden_information=self.game in HIDDEN,
            zero_sum=kind.utility.name == "ZERO_SUM",
            min_utility=native.min_utility(),
            max_utility=native.max_utility(),
        )

    def start(self) -> History:
        return History((), self.native.new_initial_state())

    def chances(self, position: History) -> list[tuple[int, float]]:
        return sorted(position.native.chance_outcomes())

    def move_text(self, position: History, move: int) -> str:
        """Write the action's number and then OpenSpiel's label, which may not be unique."""
        words = _SEPARATORS.sub("_", _COLOURS.sub("", position.native.action_to_string(move)))
        label = words.removeprefix(f"{move}_-_").strip("_")[:_LONGEST_LABEL]
        return str(move) if label in ("", str(move)) else f"{move}:{label}"

    def parse_move(self, position: History, text: str) -> int:
        """Accept a move's full text, or its number alone."""
        number = text.partition(":")[0]
        is_legal = number.isdecimal() and len(number) < 10 and int(number) in position.moves()
        if is_legal and text in (number, self.move_text(position, int(number))):
            return int(number)
        return int(super().parse_move(position, text))

    def view(self, position: History, seat: Mover) -> str:
        if self.game in HIDDEN:  # Every other description of a state gives secrets away.
            return str(position.native.information_state_string(int(seat)))
        return _COLOURS.sub("", str(position.native)).strip("\n")

    def state(self, position: History) -> str:
        return "/" + "/".join(map(str, position.actions))

    def restore(self, state: str) -> History:
        actions, native = tuple(map(int, filter(None, state.split("/")))), self.start().native
        for action in actions:
            if action not in native.legal_actions():
                raise ValueError(f"A position is its actions, like /4/0, and {action} is illegal.")
            native.apply_action(action)
        return History(actions, native)

    def roll_out(self, position: History, rng: random.Random) -> tuple[tuple[float, float], int]:
        """Roll out on one mutable state, which is several times as fast as the default."""
        native, plies = position.native.clone(), 0
        while not native.is_terminal():
            if native.is_chance_node():
                actions, chances = zip(*native.chance_outcomes(), strict=True)
                native.apply_action(rng.choices(actions, chances)[0])
            else:
                actions = native.legal_actions()
                native.apply_action(actions[int(rng.random() * len(actions))])
            plies += 1
        return History((), native).utilities(), plies


@lru_cache(maxsize=64)
def _native(game: OpenSpiel) -> Any:
    import pyspiel

    return pyspiel.load_game(game.game, dict(game.parameters))


@lru_cache(maxsize=1)
def _types() -> dict[str, Any]:
    import pyspiel

    return {kind.short_name: kind for kind in pyspiel.registered_games()}


def _parameter(name: str, key: str, text: str) -> object:
    if key not in _ACCEPTED[name]:
        raise unknown(f"{name} parameter", key, _ACCEPTED[name])
    allowed = _ACCEPTED[name][key]
    for value in allowed:
        if text.lower() in (str(value).lower(), str(value).removesuffix(".0")):
            return value
    is_long = len(allowed) > 3
    choices = f"from {allowed[0]} to {allowed[-1]}" if is_long else " or ".join(map(str, allowed))
    raise SpecError(f"{key} must be {choices}, not {text!r}.")


def _refusal(name: str) -> SpecError:
    if not (kind := _types().get(name)):
        return unknown("OpenSpiel game", name, sorted(_ACCEPTED))
    reasons = [
        (name in UNSOUND, UNSOUND.get(name)),
        (not kind.min_num_players <= 2 <= kind.max_num_players, "it is not for two players"),
        (not kind.default_loadable, "it is built from another game, or from a file"),
        (kind.dynamics.name != "SEQUENTIAL", "its players do not take turns"),
        (kind.chance_mode.name == "SAMPLED_STOCHASTIC", "it rolls its own dice internally"),
        (kind.information.name != "PERFECT_INFORMATION", "it has not been tested for leaks"),
        (True, "it is not in Plyground's list of tested games"),
    ]
    reason = next(words for holds, words in reasons if holds)
    return SpecError(f"OpenSpiel's {name} cannot be refereed: {reason}.")
