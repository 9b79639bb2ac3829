"""A refereed match: adds readiness, clocks and forfeits to the rules in `match_rules`.

`Match` is a state machine with no I/O. Events and their times go in, and decisions come out.

    starting ── all have answered ──▶ playing ── the end, or one seat left ──▶ over

At the start, and in a turn of several seats, nothing happens until each seat has answered or
failed. So no seat learns of another's answer, and the order of the answers never matters.

If the rules run elsewhere, the decision may be a `Request`, whose ruling the caller gives to
`resume`. No clock runs meanwhile, and a forfeit waits, since the move came first.

An event that does not fit the state (a second reply, one for an old turn, anything once the
match is over) is ignored, so a match ends exactly once.
"""

import math
from collections.abc import Callable, Collection
from typing import Any, Generic

from plyground_common.wording import brief
from plyground_games.clock import Clock, Time
from plyground_games.faults import RulesFault
from plyground_games.game import Game
from plyground_games.match_rules import MatchRules, Prompt, Refused, Request, Ruling, Wants
from plyground_games.outcomes import Departure, Outcome, PlayedMove, Reason, SearchReport, Void
from plyground_games.seats import Mover
from plyground_games.untimed_match import empty_histories

_MAX_LEGAL_MOVES_LENGTH = 10_000  # Characters of legal moves, in the account of a forfeit.
_MAX_SHOWN_MOVE_LENGTH = 40
_EVERYTHING = Wants()

# None if the event changed nothing to act on.
Decision = list[Prompt] | Request | Outcome | Void | None


class Match(Generic[Time]):
    def __init__(
        self,
        game: Game[Any],
        rules: MatchRules | None,  # None if they run elsewhere.
        clock: Clock,
        startup_seconds: float,
        now: Callable[[], Time],
        exempt: Collection[Mover] = (),  # Seats without time limits.
        references: Collection[Mover] = (),  # Seats whose forfeit voids the match.
        must_start: bool = False,  # Whether any seat's failure to start voids the match.
        checks_lowest: bool = False,  # Whether a utility under the game's lowest voids the match.
    ) -> None:
        self._game = game
        self._traits = traits = game.traits
        self._rules = rules
        self._now: Callable[[], Time] = now
        self._references = references
        self._must_start = must_start
        self._checks_lowest = checks_lowest
        self._answers: dict[Mover, PlayedMove] = {}  # This turn's, so far.
        self._wants = [_EVERYTHING] * traits.seats
        self._is_asking_one = False
        self._awaits_ruling = False
        self._waiting_forfeits: dict[Mover, tuple[Reason, str]] = {}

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
        self.visible_moves = empty_histories(traits)
        self.opening_plies = 0
        self.ending: Outcome | Void | None = None

    def ready(self, seat: Mover, wants: Wants = _EVERYTHING) -> Decision:
        if self.has_begun or seat not in self.deadlines:
            return None
        self._wants[seat] = wants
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
        if prompt.legal and text not in prompt.legal:
            legal = brief(" ".join(prompt.legal), _MAX_LEGAL_MOVES_LENGTH)
            return self._forfeit_for_move(seat, text, f"the legal moves were {legal}")

        elapsed = arrived - self.asked_at - prompt.extension
        seconds = math.ceil(elapsed * 1e6) / 1e6 if elapsed > 0 else 0.0
        self.clocks[seat] = self.clocks[seat].after_move(seconds)
        self._answers[seat] = PlayedMove(text, seat, seconds, report)
        del self.prompts[seat], self.deadlines[seat]
        return None if self.prompts else self._go_on()

    def forfeit(self, seat: Mover, reason: Reason, what_it_did: str) -> Decision:
        """Take a seat out of the match, or void the match.

        `what_it_did` completes a sentence that begins "The first seat".
        """
        if self.ending or seat in self.departures:
            return None
        if self._awaits_ruling:
            self._waiting_forfeits.setdefault(seat, (reason, what_it_did))
            return None
        if self.is_voided_by(seat) and reason.is_forfeit:
            who = "reference" if seat in self._references else f"{seat.word} seat"
            return self._end(Void(f"The {who} {what_it_did}."))
        detail = f"The {seat.word} seat {what_it_did}."
        self.departures[seat] = Departure(reason, detail, len(self.moves))
        for by_seat in (self.prompts, self.deadlines, self._answers):
            by_seat.pop(seat, None)
        # A seat that is asked together with this one has not won until it has answered too.
        has_walkover = self._is_asking_one and self._seats_left() < 2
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
        # A reference's timeout makes the match void, even where another seat would draw.
        if not self.prompts[seat].is_drawn_on_time or seat in self._references:
            return self.forfeit(seat, Reason.TIMEOUT, what_it_did)
        detail = f"The {seat.word} seat {what_it_did}, but its opponent could not have won."
        return self._end(Outcome.drawn_on_time(self._traits, seat, detail))

    def resume(self, ruling: Ruling) -> Decision:
        """Take the ruling on a `Request`, and then the forfeits that waited for it."""
        if self.ending:
            return None
        self._awaits_ruling = False
        decision = self._follow(ruling)
        forfeits, self._waiting_forfeits = self._waiting_forfeits, {}
        for seat, (reason, what_it_did) in forfeits.items():
            decision = self.forfeit(seat, reason, what_it_did) or decision
        return list(self.prompts.values()) if isinstance(decision, list) else decision

    def abandon(self, void: Void) -> Decision:
        return None if self.ending else self._end(void)

    def is_voided_by(self, seat: Mover) -> bool:
        """True if a forfeit by `seat` at this moment would void the match."""
        return seat in self._references or (self._must_start and not self.has_begun)

    def _forfeit_for_move(self, seat: Mover, text: str, why: str) -> Decision:
        shown = text if len(text) <= _MAX_SHOWN_MOVE_LENGTH else f"{text[:_MAX_SHOWN_MOVE_LENGTH]}…"
        detail = f"played {shown!r}; {why}"
        if self._traits.hidden_information:  # The move and the legal ones could give secrets away.
            self.private_details[seat] = f"It {detail}."
            detail = "played an illegal move"
        return self.forfeit(seat, Reason.ILLEGAL_MOVE, detail)

    def _seats_left(self) -> int:
        return self._traits.seats - len(self.departures)

    def _go_on(self) -> Decision:
        """Have the rules play what the seats have answered."""
        if self.departures and self._seats_left() < 2:
            return self._end(Outcome.by_default(self._traits, self.departures))
        request, self._answers = Request(self._answers, self.departures, self._wants), {}
        if self._rules:
            return self._follow(self._rules.rule(request))
        self._awaits_ruling = True
        return request

    def _follow(self, ruling: Ruling) -> Decision:
        """Give the next turn, or end the match."""
        self.moves += ruling.new_moves
        if ruling.newly_visible:
            for visible, new in zip(self.visible_moves, ruling.newly_visible, strict=True):
                visible += new
        else:
            for move in ruling.new_moves:
                self.visible_moves[0].append(move.text)
        self.opening_plies = ruling.opening_plies or self.opening_plies
        result = ruling.result
        if isinstance(result, list):
            self.has_begun, self.asked_at = True, self._now()
            self._is_asking_one = len(result) == 1
            for prompt in result:
                self.prompts[prompt.seat] = prompt
                self.deadlines[prompt.seat] = self.asked_at + self.clocks[prompt.seat].allowance
            return result
        if isinstance(result, Refused):
            return self._forfeit_for_move(result.move.mover, result.move.text, result.why)
        return self._end(self._checked(result) if isinstance(result, Outcome) else result)

    def _checked(self, outcome: Outcome) -> Outcome | Void:
        """A seat that forfeits gets the game's lowest utility, so playing on must not earn less."""
        lowest, declared = min(outcome.utilities), self._traits.min_utility
        if self._checks_lowest and lowest < declared and not math.isclose(lowest, declared):
            return RulesFault(
                f"The rules of {self._game} gave a utility of {lowest:g}, so forfeiting would pay: "
                f"lower the min_utility in its traits, which is {declared:g}."
            )
        return outcome

    def _end(self, ending: Outcome | Void) -> Decision:
        self.ending, self.prompts, self.deadlines = ending, {}, {}
        return ending
