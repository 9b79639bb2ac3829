"""The one match loop: the opening, the dice, the move limit, what each seat saw, and the outcome.

The referee adds clocks to it in `match`. Code that plays in process drives it:

    match = UntimedMatch(game, dice=lambda _: rng)
    while not match.outcome:
        match.play(rng.choice(match.legal_moves()))

Where several seats move at once, `mover` is each of them in turn. Their moves are held back until
all are in, so nothing that a seat is given depends on another's.
"""

import random
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any

from plyground_games.game import Game, draw_chance
from plyground_games.outcomes import Departure, Outcome, PlayedMove, Reason, SearchReport
from plyground_games.position import FORFEIT, Move, moves_of
from plyground_games.seats import Mover
from plyground_games.traits import Traits

# Gives the generator for the next roll, from how often the turn has passed between the seats.
Dice = Callable[[int], random.Random]

# Looking up an enum's member is slow, and these are tested at every move.
_CHANCE, _NOBODY, _SEVERAL = Mover.CHANCE, Mover.NOBODY, Mover.SEVERAL
_usual_outcome = lru_cache(maxsize=256)(Outcome.of)  # Most matches end in one of a few ways.


def empty_histories(traits: Traits) -> Sequence[list[str]]:
    """Return a list for the moves that each seat sees. If nothing is hidden, all share one list."""
    if traits.hidden_information:
        return [[] for _ in range(traits.seats)]
    return [[]] * traits.seats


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
        absent: Mapping[Mover, Departure] | None = None,  # Seats that left before the start.
        forfeit_seed: int = 0,  # Of the random moves that are played for seats that have left.
    ) -> None:
        self.game = game
        self._traits = traits = game.traits
        self.position = game.start()
        self.mover = _NOBODY  # The first of `movers`, or CHANCE. NOBODY once there is an outcome.
        self.movers: Sequence[Mover] = ()  # The seats that have yet to move in this turn.
        self.turn_number = 1  # Counts all seats' turns, from the end of the opening.
        self.plies = 0  # Counts the opening's and chance's moves too. Moves at once count as one.
        self.moves: list[PlayedMove] = []
        self.visible_moves = empty_histories(traits)
        self.departures = dict(absent or {})
        self.outcome: Outcome | None = None

        self._dice = dice
        self._keeps_moves = keeps_moves
        self._forfeit_seed = forfeit_seed
        self._turn: Mover = self.position.mover()  # Unlike `mover`, this may be SEVERAL.
        self._held: dict[Mover, tuple[Move, PlayedMove | None]] = {}  # Moves that are made at once.
        self._last_turn: Mover | None = None
        self._handovers = -1  # How often the turn has passed on. The first turn makes it 0.
        for move in opening:
            self._apply(move)
        self.opening_plies = len(self.moves)
        self._advance()

    @property
    def is_simultaneous(self) -> bool:
        """Whether several seats move at once in this turn."""
        return self._turn is _SEVERAL

    def legal_moves(self) -> Sequence[Move]:
        """Return the legal moves of `mover`."""
        return moves_of(self.position, self.mover)

    def moves_by_text(self, seat: Mover) -> Mapping[str, Move]:
        """Return the legal moves of one of `movers`, each keyed by its text."""
        if self._turn is _SEVERAL:
            return self.game.moves_by_text_of(self.position, seat)
        return self.game.moves_by_text(self.position)

    def play(self, move: Move, record: PlayedMove | None = None) -> None:
        """Play a legal move for `mover`, unchecked. `record` is its entry in `moves`, if known."""
        if self._turn is _SEVERAL:
            self._held[self.mover] = (move, record)
        else:
            if self._turn is not _CHANCE:
                self.turn_number += 1
            self._apply(move, record)
        self._advance()

    def play_text(self, text: str, report: SearchReport | None = None) -> None:
        """Play the move that `text` names, or raise `IllegalMove` and change nothing."""
        move = self.game.parse_move_of(self.position, self.mover, text)
        played = PlayedMove(self.game.move_text(self.position, move), self.mover, 0.0, report)
        self.play(move, played)

    def leave(self, departures: Mapping[Mover, Departure]) -> None:
        """Place these seats last, unless the match is over. It goes on while two seats remain."""
        if self.outcome:
            return
        for seat, departure in departures.items():
            self.departures.setdefault(seat, departure._replace(ply=len(self.moves)))
            self._held.pop(seat, None)
        self._advance()

    def resign(self, seat: Mover) -> None:
        self.leave({seat: Departure(Reason.RESIGNED, f"The {seat.word} seat resigned.")})

    def view(self) -> str:
        """Draw the position as `mover` sees it."""
        return self.game.view(self.position, self.mover)

    def state(self) -> str:
        """Return the position as an agent is sent it: empty in a game with hidden information."""
        return "" if self._traits.hidden_information else self.game.state(self.position)

    def _advance(self) -> None:
        """Play for chance and for seats that have left, until a seat is to move or all is over."""
        traits, departures = self._traits, self.departures
        if departures and traits.seats - len(departures) < 2:
            return self._end(Outcome.by_default(traits, departures))
        while (turn := self._turn) is not _NOBODY:
            if self.plies >= traits.max_moves:
                draws = [traits.draw_utility] * traits.seats
                return self._end(Outcome.of(traits, draws, Reason.MOVE_LIMIT, departures))
            if turn is _CHANCE:
                if self._dice is None:
                    self.mover, self.movers = turn, ()
                    return None
                rng = self._dice(max(0, self._handovers))
                self._apply(draw_chance(self.game, self.position, rng))
                continue
            if turn is not self._last_turn:
                self._handovers += 1
                self._last_turn = turn
            if turn < traits.seats and turn not in departures:
                self.mover, self.movers = turn, (turn,)
                return None
            seats = self._seats_on_turn()
            self.movers = [s for s in seats if s not in departures and s not in self._held]
            if self.movers:
                self.mover = self.movers[0]
                return None
            self._finish_turn(seats)
        utilities = tuple(self.position.utilities())
        if departures:
            return self._end(Outcome.of(traits, utilities, departures=departures))
        return self._end(_usual_outcome(traits, utilities))

    def _seats_on_turn(self) -> Sequence[Mover]:
        seats = list(self.position.movers()) if self._turn is _SEVERAL else [self._turn]
        if not seats or seats != sorted(set(seats)) or seats[-1] >= self._traits.seats:
            raise ValueError(f"the seats to move, of its {self._traits.seats}, are {seats}")
        if self._turn is _SEVERAL and not self._traits.simultaneous:
            raise ValueError("several seats move at once, but its traits do not say so")
        return seats

    def _finish_turn(self, seats: Sequence[Mover]) -> None:
        """Play the moves that were held back, with one for each seat that has left."""
        moves, records = {}, {}
        for seat in seats:
            moves[seat], records[seat] = self._held.get(seat) or (self._move_for(seat), None)
        self._held = {}
        self.turn_number += 1
        if self._turn is _SEVERAL:
            self._apply(self._traits.joint_move(moves), records)
        else:
            self._apply(moves[self._turn])

    def _move_for(self, seat: Mover) -> Move:
        if self._traits.removes_forfeiters:
            return FORFEIT
        return self.game.random_move(self.position, seat, self._forfeit_rng)

    @cached_property
    def _forfeit_rng(self) -> random.Random:
        return random.Random(self._forfeit_seed)

    def _apply(self, move: Move, records: Any = None) -> None:
        """`records` is the move's `PlayedMove`, or with several seats, a dictionary of theirs."""
        if self._keeps_moves:
            if self._turn is _SEVERAL:
                for seat in self.position.movers():
                    self._keep(seat, move[seat], records and records[seat])
            else:
                self._keep(self._turn, move, records)
        self.position = self.position.play(move)
        self._turn = self.position.mover()
        self.plies += 1

    def _keep(self, mover: Mover, move: Move, record: PlayedMove | None) -> None:
        traits, is_removal = self._traits, move is FORFEIT and mover in self.departures
        if record is None:
            text = FORFEIT if is_removal else self.game.move_text(self.position, move)
            record = PlayedMove(text, mover)
        self.moves.append(record)
        if not traits.hidden_information:
            self.visible_moves[0].append(record.text)
            return
        for seat in traits.all_seats:
            is_own = self._turn is _SEVERAL and seat is mover
            if is_removal or is_own or self.game.shows_move(self.position, move, seat):
                self.visible_moves[seat].append(record.text)

    def _end(self, outcome: Outcome) -> None:
        self.outcome, self.mover, self.movers = outcome, _NOBODY, ()
