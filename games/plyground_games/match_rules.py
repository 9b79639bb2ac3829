"""Applies a game's rules to one refereed match. A `Match` runs the rules only through this.

A `Request` goes in and a `Ruling` comes out. Both can be pickled, so the rules may run in another
process than the match.
"""

import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from types import FrameType
from typing import Any, NamedTuple

from plyground_games.faults import RulesFault, place_of, raised
from plyground_games.game import Game
from plyground_games.judged import RefusedMove
from plyground_games.outcomes import Departure, Outcome, PlayedMove, Void
from plyground_games.position import Move
from plyground_games.seats import MAX_SEATS, Mover
from plyground_games.untimed_match import Dice, UntimedMatch


class RulesInterrupted(BaseException):
    """Raised by a signal handler in rules that hang. `except Exception` does not catch it."""


@dataclass(slots=True)
class Prompt:
    """A request to a seat for a move."""

    seat: Mover
    number: int  # The turn's number, which the reply repeats.
    view: str
    state: str
    legal: Sequence[str]  # Empty if the game lists no moves.
    is_drawn_on_time: bool = False  # Whether the seat draws if its clock runs out.
    extension: float = 0.0  # Of the seat's deadline.


class Wants(NamedTuple):
    """What a seat's prompts are to hold. Writing these takes longer than playing a move."""

    view: bool = True
    state: bool = True  # A game that lists no moves gives it anyway.


@dataclass(slots=True)
class Request:
    """What the seats have done since the last ruling. The first request starts the match."""

    answers: Mapping[Mover, PlayedMove]
    departures: Mapping[Mover, Departure]  # All of them so far.
    wants: Sequence[Wants] = (Wants(),) * MAX_SEATS  # By seat.


class Refused(NamedTuple):
    """A move that a game with no list of moves has found illegal."""

    move: PlayedMove
    why: str


@dataclass(slots=True)
class Ruling:
    result: list[Prompt] | Outcome | Void | Refused
    new_moves: Sequence[PlayedMove] = ()
    newly_visible: Sequence[Sequence[str]] = ()  # For each seat, if the game hides information.
    opening_plies: int = 0


class MatchRules:
    def __init__(
        self,
        game: Game[Any],
        opening: Callable[[], list[Move]] = list,  # Called late, since it runs the rules too.
        dice: Dice | None = None,  # None for a game without chance.
        forfeit_seed: int = 0,  # Of the random moves that are played for seats that have left.
    ) -> None:
        self._game = game
        self._opening = opening
        self._dice = dice
        self._forfeit_seed = forfeit_seed
        self._untimed: UntimedMatch | None = None
        self._legal: dict[Mover, Mapping[str, Move]] = {}
        self._moves_reported = 0
        traits = game.traits
        self._hides_information, self._has_two_seats = traits.hidden_information, traits.seats == 2

    @property
    def position(self) -> Any:
        return self._untimed.position if self._untimed else self._game.start()

    def rule(self, request: Request) -> Ruling:
        """An error in the rules is no agent's fault, so it gives a `RulesFault`."""
        result: list[Prompt] | Outcome | RulesFault | Refused
        try:
            result = self._advance(request)
        except (Exception, SystemExit, RulesInterrupted) as error:
            what_they_did = str(error) if isinstance(error, RulesInterrupted) else raised(error)
            place = place_of(error, self._game)
            result = RulesFault(f"The rules of {self._game} {what_they_did}{place}.")
        if not (untimed := self._untimed):
            return Ruling(result)
        new_moves = untimed.moves[self._moves_reported :]
        self._moves_reported += len(new_moves)
        newly_visible: Sequence[list[str]] = ()
        if self._hides_information:
            newly_visible = untimed.visible_moves
            untimed.visible_moves = [[] for _ in newly_visible]
        return Ruling(result, new_moves, newly_visible, untimed.opening_plies)

    def _advance(self, request: Request) -> list[Prompt] | Outcome | Refused:
        if not (untimed := self._untimed):
            untimed = self._untimed = UntimedMatch(
                self._game,
                self._dice,
                self._opening(),
                absent=request.departures,
                forfeit_seed=self._forfeit_seed,
            )
        if len(request.departures) > len(untimed.departures):
            untimed.leave(request.departures)
        for _ in request.answers:
            if untimed.outcome:
                break
            answer = request.answers[untimed.mover]
            if self._game.lists_moves:
                untimed.play(self._legal[answer.mover][answer.text], answer)
            elif refused := self._judge(untimed, answer):
                return refused
        return untimed.outcome or self._prompts(untimed, request.wants)

    def _judge(self, untimed: UntimedMatch, answer: PlayedMove) -> Refused | None:
        """Play an answer in a game that lists no moves, and record it in the game's spelling."""
        try:
            text = self._game.parse_move(untimed.position, answer.text)
        except RefusedMove as error:
            return Refused(answer, error.why)
        untimed.play(text, answer._replace(text=text))
        return None

    def _prompts(self, untimed: UntimedMatch, wants: Sequence[Wants]) -> list[Prompt]:
        if not untimed.movers:
            raise ValueError("chance is to move, but the game's traits say that it has none")
        game, position, prompts = self._game, untimed.position, []
        is_two_in_turns = self._has_two_seats and not untimed.is_simultaneous
        for seat in untimed.movers:
            legal = self._legal[seat] = untimed.moves_by_text(seat)
            if not legal and game.lists_moves:
                raise ValueError("a seat is to move, but has no legal move")
            wants_view, wants_state = wants[seat]
            state = untimed.state() if wants_state or not legal else ""
            view = game.view(position, seat) if wants_view else ""
            is_drawn = is_two_in_turns and bool(game.is_drawn_on_time(position, seat))
            prompts.append(Prompt(seat, untimed.turn_number, view, state, list(legal), is_drawn))
        return prompts


def is_running_rules(frame: FrameType | None) -> bool:
    """True if `frame` is inside a call to the rules, where `RulesInterrupted` may be raised."""
    callers = traceback.walk_stack(frame) if frame else ()
    return any(caller.f_code is MatchRules._advance.__code__ for caller, _ in callers)
