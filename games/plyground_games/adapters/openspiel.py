"""OpenSpiel's games, behind the interface of a `Game`."""

import operator
import random
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

from plyground_common.errors import SpecError, require_extra, unknown
from plyground_games.adapters.go import describe_score
from plyground_games.adapters.openspiel_list import HIDDEN, OPEN, UNSOUND
from plyground_games.adapters.openspiel_pictures import PICTURES
from plyground_games.game import Game, IllegalMove
from plyground_games.pictures.picture import Picture
from plyground_games.position import movers_of
from plyground_games.seats import ALL_SEATS, MAX_SEATS, Mover
from plyground_games.traits import Traits

_ACCEPTED = OPEN | HIDDEN
_COLOURS = re.compile(r"\x1b\[[\d;]*m")
_SEPARATORS = re.compile(r"[\s,;\"'#{}]+")
_LONGEST_LABEL = 60
_MOVERS = {-1: Mover.CHANCE, -2: Mover.SEVERAL, **dict(enumerate(ALL_SEATS))}  # By player number.


@dataclass(frozen=True)
class History:
    """A position, as the actions so far. A move is OpenSpiel's number for an action."""

    actions: tuple[int, ...]  # Where all seats move at once, there is an action for each.
    native: Any = field(compare=False, repr=False)  # OpenSpiel's state. Never mutate it.

    @cached_property
    def _legal(self) -> list[int]:
        # Where all seats move at once, OpenSpiel would list every combination of their actions.
        return [] if self.native.is_simultaneous_node() else list(self.native.legal_actions())

    def mover(self) -> Mover:
        player = self.native.current_player()
        return Mover.NOBODY if self.native.is_terminal() else _MOVERS[player]

    def movers(self) -> Sequence[Mover]:
        return ALL_SEATS[: self.native.num_players()]

    def moves(self) -> Sequence[int]:
        return tuple(self._legal)

    def moves_of(self, seat: Mover) -> Sequence[int]:
        return tuple(self.native.legal_actions(int(seat)))

    def play(self, move: int | tuple[int, ...]) -> "History":
        actions, native = move if isinstance(move, tuple) else (move,), self.native.clone()
        _apply(native, actions)
        return History(self.actions + actions, native)

    def utilities(self) -> tuple[float, ...]:
        return tuple(self.native.returns())


def _legal_actions(native: Any) -> list[list[int]]:
    """List the legal actions of each of those that move now."""
    if native.is_simultaneous_node():
        return [native.legal_actions(player) for player in range(native.num_players())]
    return [native.legal_actions()]


def _apply(native: Any, actions: Sequence[int]) -> None:
    """Check a turn's actions, since OpenSpiel accepts some illegal ones and crashes on others."""
    legal = _legal_actions(native)
    if len(actions) != len(legal) or not all(map(operator.contains, legal, actions)):
        raise IllegalMove(f"{'/'.join(map(repr, actions))} is illegal.")
    if native.is_simultaneous_node():
        native.apply_actions(list(actions))
    else:
        native.apply_action(actions[0])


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
        given = dict(self.parameters)
        has_fixed_order = "points_order" in given  # Then goofspiel deals no card by chance.
        return Traits(
            max_moves=2 * native.max_game_length() + 100,  # OpenSpiel's count omits chance.
            seats=native.num_players(),
            simultaneous=kind.dynamics.name == "SIMULTANEOUS",
            chance=kind.chance_mode.name != "DETERMINISTIC" and not has_fixed_order,
            hidden_information=self.game in HIDDEN or given.get("imp_info", False),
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
        if position.native.is_simultaneous_node():  # Every seat has the same label, but for this.
            words = position.native.action_to_string(0, move).removeprefix("[P0]")
        else:
            words = position.native.action_to_string(move)
        words = _SEPARATORS.sub("_", _COLOURS.sub("", words))
        label = words.removeprefix(f"{move}_-_").strip("_")[:_LONGEST_LABEL]
        return str(move) if label in ("", str(move)) else f"{move}:{label}"

    def parse_move(self, position: History, text: str) -> int:
        return self.parse_move_of(position, position.mover(), text)

    def parse_move_of(self, position: History, seat: Mover, text: str) -> int:
        """Accept a move's full text, or its number alone."""
        number = text.partition(":")[0]
        legal = position.moves_of(seat) if seat in movers_of(position) else position.moves()
        is_legal = number.isdecimal() and len(number) < 10 and int(number) in legal
        if is_legal and text in (number, self.move_text(position, int(number))):
            return int(number)
        if position.mover() is Mover.SEVERAL and seat.is_seat:
            return int(super().parse_move_of(position, seat, text))
        return int(super().parse_move(position, text))

    def view(self, position: History, seat: Mover) -> str:
        if not self.traits.hidden_information:
            board = _COLOURS.sub("", str(position.native)).strip("\n")
            has_score = self.game == "go" and position.native.is_terminal()
            return f"{board}\n\n{describe_score(position.native)}" if has_score else board
        # Every other description of a state gives secrets away.
        known = str(position.native.information_state_string(int(seat)))
        # The tricks of hearts are headed by compass points, and OpenSpiel omits the seat's own.
        return f"You are {'NESW'[seat]}.\n{known}" if self.game == "hearts" else known

    def picture(self, position: History) -> Picture | None:
        return PICTURES[self.game](position.native) if self.game in PICTURES else None

    def cells_of(self, position: History, move: int, seat: Mover) -> list[str]:
        """OpenSpiel's label for a move of Go or Hex ends with the cell's name."""
        return str(position.native.action_to_string(move)).split()[-1:]

    def state(self, position: History) -> str:
        return "/" + "/".join(map(str, position.actions))

    def restore(self, state: str) -> History:
        actions, native = tuple(map(int, filter(None, state.split("/")))), self.start().native
        done = 0
        while done < len(actions):
            count = self.traits.seats if native.is_simultaneous_node() else 1
            try:
                _apply(native, actions[done : done + count])
            except IllegalMove as error:
                raise ValueError(f"A position is its actions, like /4/0, and {error}") from None
            done += count
        return History(actions, native)

    def roll_out(self, position: History, rng: random.Random) -> tuple[tuple[float, ...], int]:
        """Roll out on one mutable state, which is several times as fast as the default."""
        native, plies, is_simultaneous = position.native.clone(), 0, self.traits.simultaneous
        while not native.is_terminal():
            if native.is_chance_node():
                actions, chances = zip(*native.chance_outcomes(), strict=True)
                native.apply_action(rng.choices(actions, chances)[0])
            elif is_simultaneous:
                native.apply_actions([rng.choices(legal)[0] for legal in _legal_actions(native)])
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
    is_long = not isinstance(allowed, tuple)
    choices = f"from {allowed[0]} to {allowed[-1]}" if is_long else " or ".join(map(str, allowed))
    raise SpecError(f"{key} must be {choices}, not {text!r}.")


def _refusal(name: str) -> SpecError:
    if not (kind := _types().get(name)):
        return unknown("OpenSpiel game", name, sorted(_ACCEPTED))
    reasons = [
        (name in UNSOUND, UNSOUND.get(name)),
        (kind.max_num_players < 2, f"it is not for 2 to {MAX_SEATS} players"),
        (not kind.default_loadable, "it is built from another game, or from a file"),
        (kind.chance_mode.name == "SAMPLED_STOCHASTIC", "it rolls its own dice internally"),
        (kind.information.name != "PERFECT_INFORMATION", "it has not been tested for leaks"),
        (True, "it is not in Plyground's list of tested games"),
    ]
    reason = next(words for holds, words in reasons if holds)
    return SpecError(f"OpenSpiel's {name} cannot be refereed: {reason}.")
