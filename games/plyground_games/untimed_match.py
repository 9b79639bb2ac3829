"""The one match loop: the opening, the dice, the move limit, what each seat saw, and the outcome.

The referee adds clocks and forfeits to it in `match`. Code that plays in process drives it:

    match = UntimedMatch(game, dice=lambda _: rng)
    while not match.outcome:
        match.play(rng.choice(match.position.moves()))
"""

import math
import random
from collections.abc import Callable, Iterable
from typing import Any

from plyground_games.game import SEATS, Game, Move, Mover, draw_chance
from plyground_games.outcomes import Outcome, PlayedMove, Reason, Result, SearchReport

# Gives the generator for the next roll, from how often the turn has passed between the seats.
Dice = Callable[[int], random.Random]

_NOBODY = Mover.NOBODY  # Looking up an enum's member is slow, and this is tested at every move.


class UntimedMatch:
    """A match without clocks. Any exception from the rules reaches the caller.

    With `dice`, chance moves by itself, so a seat is to move until there is an `outcome`.
    Without, the caller plays chance's moves too. With `keeps_moves=False`, no move's text is
    computed, and `moves` and `visible_moves` stay empty.
    """

    def __init__(
        self,
        game: Game[Any],
        dice: Dice | None = None,
        opening: Iterable[Move] = (),
        *,
        keeps_moves: bool = True,
    ) -> None:
        self.game = game
        self.position = game.start()
        self.mover: Mover = self.position.mover()  # NOBODY once there is an outcome.
        self.turn_number = 1  # Counts both seats' turns, from the end of the opening.
        self.plies = 0  # Counts every move, the opening's and chance's too.
        self.moves: list[PlayedMove] = []
        self.visible_moves: tuple[list[str], list[str]] = ([], [])  # For each seat.
        self.outcome: Outcome | None = None

        self._traits = game.traits
        self._dice = dice
        self._keeps_moves = keeps_moves
        self._last_seat: Mover | None = None
        self._handovers = 0  # How often the turn has passed between the seats.
        for move in opening:
            self._apply(move)
        self.opening_plies = self.plies
        self._advance()

    def play(self, move: Move, record: PlayedMove | None = None) -> None:
        """Play a legal move, unchecked. `record` is its entry in `moves`, if the caller has one."""
        if self.mover in SEATS:
            self.turn_number += 1
        self._apply(move, record)
        self._advance()

    def play_text(self, text: str, report: SearchReport | None = None) -> None:
        """Play the move that `text` names, or raise `IllegalMove` and change nothing."""
        move = self.game.parse_move(self.position, text)
        played = PlayedMove(self.game.move_text(self.position, move), self.mover, 0.0, report)
        self.play(move, played)

    def resign(self, seat: Mover) -> None:
        """End the match as a loss for `seat`, unless it is over already."""
        if not self.outcome:
            detail = f"The {seat.name.lower()} seat resigned."
            self._end(Outcome.lost_by([seat], Reason.RESIGNED, self._traits, detail))

    def view(self) -> str:
        """Draw the position as the seat to move sees it."""
        return self.game.view(self.position, self.mover)

    def state(self) -> str:
        """Return the position as an agent is sent it: empty in a game with hidden information."""
        return "" if self._traits.hidden_information else self.game.state(self.position)

    def _apply(self, move: Move, record: PlayedMove | None = None) -> None:
        game, position = self.game, self.position
        if self._keeps_moves:
            record = record or PlayedMove(game.move_text(position, move), self.mover)
            self.moves.append(record)
            for seat in SEATS:
                if not self._traits.hidden_information or game.shows_move(position, move, seat):
                    self.visible_moves[seat].append(record.text)
        self.position = position.play(move)
        self.mover = self.position.mover()
        self.plies += 1

    def _advance(self) -> None:
        """Roll the dice until a seat is to move or the match is over."""
        while self.mover is not _NOBODY:
            if self.plies >= self._traits.max_moves:
                self._end(Outcome.drawn(Reason.MOVE_LIMIT, self._traits))
                return
            if self.mover in SEATS:
                if self._last_seat is not None and self._last_seat is not self.mover:
                    self._handovers += 1
                self._last_seat = self.mover
                return
            if self._dice is None:
                return
            self._apply(draw_chance(self.game, self.position, self._dice(self._handovers)))
        self._end(_outcome_by_the_rules(self.position.utilities()))

    def _end(self, outcome: Outcome) -> None:
        self.outcome, self.mover = outcome, Mover.NOBODY


def _outcome_by_the_rules(utilities: tuple[float, float]) -> Outcome:
    first, second = map(float, utilities)
    if not math.isfinite(first + second):
        raise ValueError(f"the utilities are {first} and {second}")
    if first == second:
        return Outcome(Result.DRAW, Reason.RULES, (first, second))
    result = Result.FIRST_WINS if first > second else Result.SECOND_WINS
    return Outcome(result, Reason.RULES, (first, second))
