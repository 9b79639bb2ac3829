"""A refereed match: adds readiness, clocks and forfeits to the loop in `untimed_match`.

`Match` is a state machine with no I/O. Events and their times go in, and decisions come out.

    starting ── all have answered ──▶ playing ── the end, or one seat left ──▶ over

At the start, and in a turn of several seats, nothing happens until each seat has answered or
failed. So no seat learns of another's answer, and the order of the answers never matters.

An event that does not fit the state (a second reply, one for an old turn, anything once the
match is over) is ignored, so a match ends exactly once.
"""

import math
import traceback
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from types import FrameType
from typing import Any, Generic

from plyground_common.wording import brief
from plyground_games.clock import Clock, Time
from plyground_games.faults import RulesFault, place_of, raised
from plyground_games.game import Game
from plyground_games.outcomes import Departure, Outcome, PlayedMove, Reason, SearchReport, Void
from plyground_games.position import Move
from plyground_games.seats import Mover
from plyground_games.untimed_match import Dice, UntimedMatch

_MAX_LEGAL_MOVES_LENGTH = 10_000  # Characters of legal moves, in the account of a forfeit.


class RulesInterrupted(BaseException):
    """Raised by a signal handler in rules that hang. `except Exception` does not catch it."""


@dataclass(slots=True)
class Prompt:
    """A request to a seat for a move."""

    seat: Mover
    number: int  # The turn's number, which the reply repeats.
    view: str
    state: str
    legal: Mapping[str, Move]
    extension: float = 0.0  # Of the seat's deadline.


Decision = list[Prompt] | Outcome | Void | None  # None if the event changed nothing to act on.


class Match(Generic[Time]):
    def __init__(
        self,
        game: Game[Any],
        opening: Callable[[], list[Move]],
        dice: Dice | None,  # None for a game without chance.
        clock: Clock,
        startup_seconds: float,
        now: Callable[[], Time],
        exempt: Collection[Mover] = (),  # Seats without time limits.
        references: Collection[Mover] = (),  # Seats whose forfeit voids the match.
        must_start: bool = False,  # Whether any seat's failure to start voids the match.
        forfeit_seed: int = 0,  # Of the random moves that are played for seats that have left.
        checks_lowest: bool = False,  # Whether a utility under the game's lowest voids the match.
    ) -> None:
        self._game = game
        self._traits = traits = game.traits
        self._opening = opening  # Called late, because it runs the rules, which may raise.
        self._dice = dice
        self._now: Callable[[], Time] = now
        self._references = references
        self._must_start = must_start
        self._forfeit_seed = forfeit_seed
        self._checks_lowest = checks_lowest
        self._answers: dict[Mover, tuple[Move, PlayedMove]] = {}  # This turn's, so far.

        self.has_begun = False  # True once the first turn has been given.
        self.clocks = [Clock.exempt() if seat in exempt else clock for seat in traits.all_seats]
        self.asked_at: Time = now()  # When the seats were given this turn.
        # When to call `expire`, for each seat that has yet to say ready or to answer this turn.
        self.deadlines: dict[Mover, Time] = dict.fromkeys(
            traits.all_seats, self.asked_at + startup_seconds
        )
        self.prompts: dict[Mover, Prompt] = {}  # Those that have yet to be answered.
        self.departures: dict[Mover, Departure] = {}
        self.private_details: dict[Mover, str] = {}  # What only that seat may read of its forfeit.
        self.moves: list[PlayedMove] = []
        self.visible_moves: Sequence[list[str]] = [[] for _ in traits.all_seats]
        self.opening_plies = 0
        self.ending: Outcome | Void | None = None

    def ready(self, seat: Mover) -> Decision:
        if self.has_begun or seat not in self.deadlines:
            return None
        del self.deadlines[seat]
        return None if self.deadlines else self._go_on()

    def reply(
        self, seat: Mover, number: int, text: str, report: SearchReport | None, arrived: Time
    ) -> Decision:
        """Judge a seat's move for the turn `number`, and charge its time."""
        prompt = self.prompts.get(seat)
        if prompt is None or prompt.number != number:
            return None
        if arrived < self.asked_at:
            return None  # A reply that arrived before the turn was sent cannot answer it.
        if arrived > self.deadlines[seat]:
            return self.expire(seat)
        if text not in prompt.legal:
            return self._forfeit_for_move(prompt, text)

        elapsed = arrived - self.asked_at - prompt.extension
        seconds = math.ceil(elapsed * 1e6) / 1e6 if elapsed > 0 else 0.0
        self.clocks[seat] = self.clocks[seat].after_move(seconds)
        self._answers[seat] = (prompt.legal[text], PlayedMove(text, seat, seconds, report))
        del self.prompts[seat], self.deadlines[seat]
        return None if self.prompts else self._go_on()

    def forfeit(self, seat: Mover, reason: Reason, what_it_did: str) -> Decision:
        """Take a seat out of the match, or void the match.

        `what_it_did` completes a sentence that begins "The first seat".
        """
        if self.ending or seat in self.departures:
            return None
        if self.is_voided_by(seat) and reason.is_forfeit:
            who = "reference" if seat in self._references else f"{seat.word} seat"
            return self._end(Void(f"The {who} {what_it_did}."))
        self.departures[seat] = Departure(reason, f"The {seat.word} seat {what_it_did}.")
        for by_seat in (self.prompts, self.deadlines, self._answers):
            by_seat.pop(seat, None)
        # A seat that is asked together with this one has not won until it has answered too.
        has_walkover = self._is_asking_one() and self._seats_left() < 2
        return self._go_on() if has_walkover or not self.deadlines else None

    def extend_turn(self, seat: Mover, seconds: float) -> None:
        """Extend the deadline by the total time that the agent has waited for a CPU this turn."""
        prompt = self.prompts.get(seat)
        if prompt and seconds > prompt.extension:
            self.deadlines[seat] += seconds - prompt.extension
            prompt.extension = seconds

    def expire(self, seat: Mover) -> Decision:
        """Forfeit a seat that the match is waiting for. Call this once its deadline has passed."""
        if seat not in self.deadlines:
            return None
        if not self.has_begun:
            return self.forfeit(seat, Reason.NO_SHOW, "was not ready in time")
        what_it_did = f"took over {self.clocks[seat].allowance:.3g} s"
        try:
            is_drawn = self._is_drawn_on_time(seat)
        except (Exception, RulesInterrupted) as error:
            return self._void(error)
        # A reference's timeout makes the match void, even where another seat would draw.
        if not is_drawn or seat in self._references:
            return self.forfeit(seat, Reason.TIMEOUT, what_it_did)
        detail = f"The {seat.word} seat {what_it_did}, but its opponent could not have won."
        return self._end(Outcome.drawn_on_time(self._traits, seat, detail))

    def abandon(self, void: Void) -> Decision:
        return None if self.ending else self._end(void)

    def is_voided_by(self, seat: Mover) -> bool:
        """True if a forfeit by `seat` at this moment would void the match."""
        return seat in self._references or (self._must_start and not self.has_begun)

    def _forfeit_for_move(self, prompt: Prompt, text: str) -> Decision:
        shown = text if len(text) <= 40 else f"{text[:40]}…"
        legal = brief(" ".join(prompt.legal), _MAX_LEGAL_MOVES_LENGTH)
        detail = f"played {shown!r}; the legal moves were {legal}"
        if self._traits.hidden_information:  # The move and the legal ones could give secrets away.
            self.private_details[prompt.seat] = f"It {detail}."
            detail = "played an illegal move"
        return self.forfeit(prompt.seat, Reason.ILLEGAL_MOVE, detail)

    def _is_asking_one(self) -> bool:
        return self.has_begun and not self._untimed.is_simultaneous

    def _seats_left(self) -> int:
        return self._traits.seats - len(self.departures)

    def _is_drawn_on_time(self, seat: Mover) -> bool:
        is_two_in_turns = self._traits.seats == 2 and self._is_asking_one()
        return is_two_in_turns and self._game.is_drawn_on_time(self._untimed.position, seat)

    def _go_on(self) -> Decision:
        """Play what the seats have answered, and give the next turn or end the match."""
        try:
            decision = self._play_answers() if self.has_begun else self._start()
        except (Exception, RulesInterrupted) as error:
            return self._void(error)
        if isinstance(decision, Outcome):
            return self._end(self._checked(decision))
        self.has_begun, self.asked_at = True, self._now()
        for prompt in decision:
            self.prompts[prompt.seat] = prompt
            self.deadlines[prompt.seat] = self.asked_at + self.clocks[prompt.seat].allowance
        return decision

    def _checked(self, outcome: Outcome) -> Outcome | Void:
        """A seat that forfeits gets the game's lowest utility, so playing on must not earn less."""
        lowest, declared = min(outcome.utilities), self._traits.min_utility
        if self._checks_lowest and lowest < declared and not math.isclose(lowest, declared):
            return RulesFault(
                f"The rules of {self._game} gave a utility of {lowest:g}, so forfeiting would pay: "
                f"lower the min_utility in its traits, which is {declared:g}."
            )
        return outcome

    def _start(self) -> list[Prompt] | Outcome:
        if self._seats_left() < 2:
            return Outcome.by_default(self._traits, self.departures)
        self._untimed = untimed = UntimedMatch(
            self._game,
            self._dice,
            self._opening(),
            absent=self.departures,
            forfeit_seed=self._forfeit_seed,
        )
        self.moves, self.visible_moves = untimed.moves, untimed.visible_moves
        self.opening_plies = untimed.opening_plies
        return untimed.outcome or self._next_prompts()

    def _play_answers(self) -> list[Prompt] | Outcome:
        untimed, answers = self._untimed, self._answers
        if len(self.departures) > len(untimed.departures):
            untimed.leave(self.departures)
        while answers and not untimed.outcome:
            untimed.play(*answers.pop(untimed.mover))
        return untimed.outcome or self._next_prompts()

    def _next_prompts(self) -> list[Prompt]:
        untimed = self._untimed
        if not untimed.movers:
            raise ValueError("chance is to move, but the game's traits say that it has none")
        state, prompts = untimed.state(), []
        for seat in untimed.movers:
            legal = untimed.moves_by_text(seat)
            if not legal:
                raise ValueError("a seat is to move, but has no legal move")
            view = self._game.view(untimed.position, seat)
            prompts.append(Prompt(seat, untimed.turn_number, view, state, legal))
        return prompts

    def _void(self, error: BaseException) -> Decision:
        """Void the match for an error in the rules, which is no agent's fault."""
        what_they_did = str(error) if isinstance(error, RulesInterrupted) else raised(error)
        place = place_of(error, self._game)
        return self._end(RulesFault(f"The rules of {self._game} {what_they_did}{place}."))

    def _end(self, ending: Outcome | Void) -> Decision:
        self.ending, self.prompts, self.deadlines = ending, {}, {}
        return ending


def is_running_rules(frame: FrameType | None) -> bool:
    """True if `frame` is inside a call to the rules, where `RulesInterrupted` may be raised."""
    steps = (Match._start.__code__, Match._play_answers.__code__, Match._is_drawn_on_time.__code__)
    return bool(frame) and any(caller.f_code in steps for caller, _ in traceback.walk_stack(frame))
