"""One match, as a state machine with no I/O: events and their times in, decisions out.

    starting ── both seats ready ──▶ playing ── the end, or a forfeit ──▶ over
        └────────── both have answered, and one or both failed ──────────▶

Whatever does not fit the state (a second reply, one for an old turn, anything once the match
is over) is ignored, so a match ends exactly once.
"""

import math
import random
import traceback
from collections.abc import Callable, Collection, Mapping
from types import FrameType
from typing import Any, NamedTuple

from plyground_common.wording import brief
from plyground_games.clock import Clock
from plyground_games.game import SEATS, Game, Move, Mover, draw_chance
from plyground_games.outcomes import Outcome, PlayedMove, Reason, Result, SearchReport, Void

# Gives chance's generator for a match, from how often the move has passed between the seats.
Dice = Callable[[int], random.Random]

_LONGEST_LIST = 10_000  # Of legal moves, in the account of a forfeit.


class RulesInterrupted(BaseException):
    """A signal handler may raise this in rules that do not return. Rules will not catch it."""


class Prompt(NamedTuple):
    """Asks a seat for a move."""

    seat: Mover
    number: int
    view: str
    state: str
    legal: Mapping[str, Move]
    asked_at: float


Decision = Prompt | Outcome | Void | None


class Match:
    def __init__(
        self,
        game: Game[Any],
        opening: Callable[[], list[Move]],
        dice: Dice | None,  # None will do for a game without chance.
        clock: Clock,
        startup_seconds: float,
        now: Callable[[], float],
        exempt: Collection[Mover] = (),  # They have no clock.
        yardsticks: Collection[Mover] = (),  # Their forfeit makes it void.
        must_start: bool = False,  # Whether any seat's failure to start makes it void.
    ) -> None:
        self._game = game
        self._traits = game.traits
        self._opening = opening  # It runs the rules, which may raise.
        self._dice = dice
        self._now = now
        self._excused = 0.0
        self._unanswered = set(SEATS)
        self._failed_starts: dict[Mover, tuple[Reason, str]] = {}

        self._yardsticks, self._must_start = yardsticks, must_start
        self._handovers = 0  # How often the move has passed from one seat to the other.
        self.clocks = [Clock.exempt() if seat in exempt else clock for seat in SEATS]
        self.deadline = now() + startup_seconds  # When to call `expire`.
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
        self, seat: Mover, number: int, text: str, report: SearchReport | None, arrived: float
    ) -> Decision:
        prompt = self.prompt
        if prompt is None or not self.is_asking(seat, number):
            return None
        if arrived < prompt.asked_at:
            return None  # Sent before the turn was, it cannot be an answer to it.
        if arrived > self.deadline:
            return self.expire()
        if text not in prompt.legal:
            shown = text if len(text) <= 40 else f"{text[:40]}…"
            legal = brief(" ".join(prompt.legal), _LONGEST_LIST)
            detail = f"played {shown!r}; the legal moves were {legal}"
            if self._traits.hidden_information:
                detail = "played an illegal move"
            return self.forfeit(seat, Reason.ILLEGAL_MOVE, detail)

        seconds = max(0, math.ceil((arrived - prompt.asked_at - self._excused) * 1e6)) / 1e6
        self.clocks[seat] = self.clocks[seat].after_move(seconds)
        try:
            return self._decide(self._play_reply(prompt, text, seconds, report))
        except (Exception, RulesInterrupted) as error:
            return self._void(error)

    def forfeit(self, seat: Mover, reason: Reason, what_it_did: str) -> Decision:
        """`what_it_did` completes a sentence that begins "The first seat"."""
        if self.ending or seat in self._failed_starts:
            return None
        failure = (reason, f"The {seat.name.lower()} seat {what_it_did}.")
        if self.is_voided_by(seat) and reason.is_forfeit:
            who = "reference" if seat in self._yardsticks else f"{seat.name.lower()} seat"
            return self._decide(Void(f"The {who} {what_it_did}."))
        if self.prompt:
            return self._decide(self._forfeited({seat: failure}))
        # Wait for the other seat: one that cannot start either has not earned a win.
        self._failed_starts[seat] = failure
        self._unanswered.discard(seat)
        return self._start_if_answered()

    def excuse(self, seconds: float) -> None:
        """So much of this turn, in all, was the machine's doing."""
        if self.prompt and seconds > self._excused:
            self.deadline += seconds - self._excused
            self._excused = seconds

    def expire(self) -> Decision:
        """The deadline has passed."""
        if self.prompt:
            return self._time_out(self.prompt.seat)
        decision = None
        for seat in sorted(self._unanswered):
            decision = self.forfeit(seat, Reason.NO_SHOW, "was not ready in time") or decision
        return decision

    def abandon(self, void: Void) -> Decision:
        return None if self.ending else self._decide(void)

    def is_voided_by(self, seat: Mover) -> bool:
        """Whether a forfeit of that seat's, at this moment, would make the match void."""
        return seat in self._yardsticks or (self._must_start and not self.prompt)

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
        if not is_drawn or seat in self._yardsticks:
            return self.forfeit(seat, Reason.TIMEOUT, what_it_did)
        detail = f"The {seat.name.lower()} seat {what_it_did}, but its opponent could not have won."
        return self._decide(Outcome(Result.DRAW, Reason.TIMEOUT, self._drawn(), detail, seat))

    def _is_drawn_on_time(self, seat: Mover) -> bool:
        return self._game.is_drawn_on_time(self._position, seat)

    def _drawn(self) -> tuple[float, float]:
        """The utilities of a draw that the referee declares."""
        halfway = (self._traits.min_utility + self._traits.max_utility) / 2
        return halfway, halfway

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
        self._position = self._game.start()
        for move in self._opening():
            self._play_unasked(move)
        self.opening_plies = len(self.moves)
        return self._advance(1)

    def _play_reply(
        self, prompt: Prompt, text: str, seconds: float, report: SearchReport | None
    ) -> Prompt | Outcome:
        self._play(text, prompt.legal[text], prompt.seat, seconds, report)
        return self._advance(prompt.number + 1)

    def _play_unasked(self, move: Move) -> None:
        position = self._position
        self._play(self._game.move_text(position, move), move, position.mover(), 0.0, None)

    def _play(
        self, text: str, move: Move, mover: Mover, seconds: float, report: SearchReport | None
    ) -> None:
        game, position = self._game, self._position
        self.moves.append(PlayedMove(text, mover, seconds, report))
        for seat in SEATS:
            if not self._traits.hidden_information or game.shows_move(position, move, seat):
                self.visible_moves[seat].append(text)
        self._position = position.play(move)

    def _advance(self, number: int) -> Prompt | Outcome:
        """Rolls the dice until a seat is to move, or the match is over."""
        game = self._game
        while (mover := self._position.mover()) is not Mover.NOBODY:
            if len(self.moves) >= self._traits.max_moves:
                return Outcome(Result.DRAW, Reason.MOVE_LIMIT, self._drawn())
            if mover is not Mover.CHANCE:
                if self.prompt and self.prompt.seat is not mover:
                    self._handovers += 1
                return self._ask(mover, number)
            if self._dice is None:
                raise ValueError("chance is to move, but the game's traits say that it has none")
            self._play_unasked(draw_chance(game, self._position, self._dice(self._handovers)))

        first, second = map(float, self._position.utilities())
        if not math.isfinite(first + second):
            raise ValueError(f"the utilities are {first} and {second}")
        winner = Result.FIRST_WINS if first > second else Result.SECOND_WINS
        return Outcome(Result.DRAW if first == second else winner, Reason.RULES, (first, second))

    def _ask(self, seat: Mover, number: int) -> Prompt:
        game, position = self._game, self._position
        legal = game.moves_by_text(position)
        if not legal:
            raise ValueError("a seat is to move, but has no legal move")
        state = "" if self._traits.hidden_information else game.state(position)
        return Prompt(seat, number, game.view(position, seat), state, legal, self._now())

    def _forfeited(self, failures: dict[Mover, tuple[Reason, str]]) -> Outcome:
        losers = sorted(failures)
        low, high = self._traits.min_utility, self._traits.max_utility
        first, second = (low if seat in losers else high for seat in SEATS)
        winner = Result.FIRST_WINS if Mover.SECOND in losers else Result.SECOND_WINS
        return Outcome(
            Result.BOTH_FORFEIT if len(losers) == 2 else winner,
            reason=failures[losers[0]][0],
            utilities=(first, second),
            detail=" ".join(failures[seat][1] for seat in losers),
        )

    def _void(self, error: BaseException) -> Decision:
        """A fault in the game's own code is no agent's."""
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
            self.prompt, self._excused = decision, 0.0
            self.deadline = decision.asked_at + self.clocks[decision.seat].allowance
        else:
            self.prompt, self.ending = None, decision
        return decision


def is_running_rules(frame: FrameType | None) -> bool:
    """Whether `RulesInterrupted` may be raised in a frame."""
    steps = (Match._start.__code__, Match._play_reply.__code__, Match._is_drawn_on_time.__code__)
    return bool(frame) and any(caller.f_code in steps for caller, _ in traceback.walk_stack(frame))
