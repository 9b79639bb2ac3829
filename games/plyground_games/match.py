"""A refereed match: adds readiness, clocks and forfeits to the loop in `untimed_match`.

`Match` is a state machine with no I/O. Events and their times go in, and decisions come out.

    starting ── both seats ready ──▶ playing ── the end, or a forfeit ──▶ over
        └────────── both have answered, and one or both failed ──────────▶

An event that does not fit the state (a second reply, one for an old turn, anything once the
match is over) is ignored, so a match ends exactly once.
"""

import math
import traceback
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from types import FrameType
from typing import Any, Generic

from plyground_common.wording import brief
from plyground_games.clock import Clock, Time
from plyground_games.game import SEATS, Game, Move, Mover
from plyground_games.outcomes import Outcome, PlayedMove, Reason, SearchReport, Void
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


Decision = Prompt | Outcome | Void | None  # None if the event changed nothing to act on.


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
        must_start: bool = False,  # Whether either seat's failure to start voids the match.
    ) -> None:
        self._game = game
        self._traits = game.traits
        self._opening = opening  # Called late, because it runs the rules, which may raise.
        self._dice = dice
        self._now: Callable[[], Time] = now
        self._extension = 0.0  # Of this turn's deadline.
        self._unanswered = set(SEATS)  # Seats that are not ready, and have not failed to start.
        self._failed_starts: dict[Mover, tuple[Reason, str]] = {}
        self._references = references
        self._must_start = must_start

        self.clocks = [Clock.exempt() if seat in exempt else clock for seat in SEATS]
        self.asked_at: Time = now()  # When the seat to move was given its turn.
        self.deadline: Time = self.asked_at + startup_seconds  # When to call `expire`.
        self.prompt: Prompt | None = None
        self.moves: list[PlayedMove] = []
        self.visible_moves: tuple[list[str], list[str]] = ([], [])
        self.opening_plies = 0
        self.ending: Outcome | Void | None = None

    def ready(self, seat: Mover) -> Decision:
        if self.ending or seat not in self._unanswered:
            return None
        self._unanswered.remove(seat)
        return self._start_if_answered()

    def reply(
        self, seat: Mover, number: int, text: str, report: SearchReport | None, arrived: Time
    ) -> Decision:
        """Judge a seat's move for the turn `number`, charge its time, and play it."""
        prompt = self.prompt
        if prompt is None or prompt.seat != seat or prompt.number != number:
            return None
        if arrived < self.asked_at:
            return None  # A reply that arrived before the turn was sent cannot answer it.
        if arrived > self.deadline:
            return self.expire()
        if text not in prompt.legal:
            shown = text if len(text) <= 40 else f"{text[:40]}…"
            legal = brief(" ".join(prompt.legal), _MAX_LEGAL_MOVES_LENGTH)
            detail = f"played {shown!r}; the legal moves were {legal}"
            if self._traits.hidden_information:
                detail = "played an illegal move"
            return self.forfeit(seat, Reason.ILLEGAL_MOVE, detail)

        microseconds = math.ceil((arrived - self.asked_at - self._extension) * 1e6)
        seconds = max(0, microseconds) / 1e6
        self.clocks[seat] = self.clocks[seat].after_move(seconds)
        played = PlayedMove(text, seat, seconds, report)
        try:
            return self._decide(self._play_reply(prompt.legal[text], played))
        except (Exception, RulesInterrupted) as error:
            return self._void(error)

    def forfeit(self, seat: Mover, reason: Reason, what_it_did: str) -> Decision:
        """End the match as a loss, void it, or wait for the other seat to start.

        `what_it_did` completes a sentence that begins "The first seat".
        """
        if self.ending or seat in self._failed_starts:
            return None
        failure = (reason, f"The {seat.name.lower()} seat {what_it_did}.")
        if self.is_voided_by(seat) and reason.is_forfeit:
            who = "reference" if seat in self._references else f"{seat.name.lower()} seat"
            return self._decide(Void(f"The {who} {what_it_did}."))
        if self.prompt:
            return self._decide(self._forfeited({seat: failure}))
        # Wait for the other seat: one that cannot start either has not earned a win.
        self._failed_starts[seat] = failure
        self._unanswered.discard(seat)
        return self._start_if_answered()

    def extend_turn(self, seconds: float) -> None:
        """Extend the deadline by the total time that the agent has waited for a CPU this turn."""
        if self.prompt and seconds > self._extension:
            self.deadline += seconds - self._extension
            self._extension = seconds

    def expire(self) -> Decision:
        """Forfeit the seats that the match is waiting for. Call this once `deadline` has passed."""
        if self.prompt:
            return self._time_out(self.prompt.seat)
        decision = None
        for seat in sorted(self._unanswered):
            decision = self.forfeit(seat, Reason.NO_SHOW, "was not ready in time") or decision
        return decision

    def abandon(self, void: Void) -> Decision:
        return None if self.ending else self._decide(void)

    def is_voided_by(self, seat: Mover) -> bool:
        """True if a forfeit by `seat` at this moment would void the match."""
        return seat in self._references or (self._must_start and not self.prompt)

    def is_asking(self, seat: Mover, number: int) -> bool:
        return self.prompt is not None and (self.prompt.seat, self.prompt.number) == (seat, number)

    def is_waiting_for(self, seat: Mover) -> bool:
        return seat is self.prompt.seat if self.prompt else seat in self._unanswered

    def _time_out(self, seat: Mover) -> Decision:
        """A reference's timeout makes the match void, even where another seat would draw."""
        what_it_did = f"took over {self.clocks[seat].allowance:.3g} s"
        try:
            is_drawn = self._is_drawn_on_time(seat)
        except (Exception, RulesInterrupted) as error:
            return self._void(error)
        if not is_drawn or seat in self._references:
            return self.forfeit(seat, Reason.TIMEOUT, what_it_did)
        detail = f"The {seat.name.lower()} seat {what_it_did}, but its opponent could not have won."
        draw = Outcome.drawn(Reason.TIMEOUT, self._traits)
        return self._decide(replace(draw, detail=detail, drew_on_time=seat))

    def _is_drawn_on_time(self, seat: Mover) -> bool:
        return self._game.is_drawn_on_time(self._untimed.position, seat)

    def _start_if_answered(self) -> Decision:
        if self._unanswered:
            return None
        if self._failed_starts:
            return self._decide(self._forfeited(self._failed_starts))
        try:
            return self._decide(self._start())
        except (Exception, RulesInterrupted) as error:
            return self._void(error)

    def _start(self) -> Prompt | Outcome:
        self._untimed = untimed = UntimedMatch(self._game, self._dice, self._opening())
        self.moves, self.visible_moves = untimed.moves, untimed.visible_moves
        self.opening_plies = untimed.opening_plies
        return untimed.outcome or self._next_prompt()

    def _play_reply(self, move: Move, played: PlayedMove) -> Prompt | Outcome:
        self._untimed.play(move, played)
        return self._untimed.outcome or self._next_prompt()

    def _next_prompt(self) -> Prompt:
        untimed = self._untimed
        if untimed.mover not in SEATS:
            raise ValueError("chance is to move, but the game's traits say that it has none")
        legal = self._game.moves_by_text(untimed.position)
        if not legal:
            raise ValueError("a seat is to move, but has no legal move")
        state, view = untimed.state(), untimed.view()
        return Prompt(untimed.mover, untimed.turn_number, view, state, legal)

    def _forfeited(self, failures: dict[Mover, tuple[Reason, str]]) -> Outcome:
        losers = sorted(failures)
        reasons, details = zip(*(failures[seat] for seat in losers), strict=True)
        return Outcome.lost_by(losers, reasons[0], self._traits, " ".join(details))

    def _void(self, error: BaseException) -> Decision:
        """Void the match for an error in the rules, which is neither agent's fault."""
        if isinstance(error, RulesInterrupted):
            place = ""
            for frame, line in traceback.walk_tb(error.__traceback__):
                if frame.f_globals["__name__"] == type(self._game).__module__:
                    place = f", in {frame.f_code.co_name}, at line {line}"
            return self._decide(Void(f"The rules of {self._game} {error}{place}."))
        cause = traceback.format_exception_only(error)[-1].strip()
        return self._decide(Void(f"The rules of {self._game} raised {cause}"))

    def _decide(self, decision: Prompt | Outcome | Void) -> Decision:
        if isinstance(decision, Prompt):
            self.prompt, self._extension = decision, 0.0
            self.asked_at = self._now()
            self.deadline = self.asked_at + self.clocks[decision.seat].allowance
        else:
            self.prompt, self.ending = None, decision
        return decision


def is_running_rules(frame: FrameType | None) -> bool:
    """True if `frame` is inside a call to the rules, where `RulesInterrupted` may be raised."""
    steps = (Match._start.__code__, Match._play_reply.__code__, Match._is_drawn_on_time.__code__)
    return bool(frame) and any(caller.f_code in steps for caller, _ in traceback.walk_stack(frame))
