"""A person's match against an agent. It is judged like any other, but with no clock or rating."""

import math
import random
import time
from typing import Any

from plyground.v1 import match_pb2
from plyground_common.errors import Refusal, WrongState
from plyground_games import SEATS, Game, Mover
from plyground_games.clock import Clock
from plyground_games.match import Match, Prompt
from plyground_games.outcomes import Outcome, Reason, Void
from plyground_server import messages

PERSON = "You"


class Exhibition:
    def __init__(self, game: Game[Any], person: Mover, agent: str) -> None:
        self.game, self.person, self.agent = game, person, agent
        endless = Clock(math.inf, math.inf, 0)
        dice = random.SystemRandom()
        self.match = Match(game, list, lambda _: dice, endless, math.inf, time.monotonic)
        for seat in SEATS:
            self.match.ready(seat)

    @property
    def moves(self) -> list[str]:
        return [move.text for move in self.match.moves]

    @property
    def plies(self) -> int:
        return len(self.match.moves)

    def prompt_for(self, seat: Mover) -> Prompt | None:
        prompt = self.match.prompt
        return prompt if prompt and prompt.seat is seat else None

    def play(self, seat: Mover, text: str, report: match_pb2.SearchReport | None = None) -> None:
        """A person's slip is refused. An agent's loses, as in any match."""
        if not (prompt := self.prompt_for(seat)):
            raise WrongState("The match is over." if self.match.ending else "It is not your turn.")
        if seat is self.person and text not in prompt.legal:
            raise Refusal(f"{text!r} cannot be played: legal moves are {' '.join(prompt.legal)}.")
        told = report and messages.read_report(report)
        self.match.reply(seat, prompt.number, text, told, time.monotonic())

    def resign(self, seat: Mover) -> None:
        self.match.forfeit(seat, Reason.RESIGNED, "resigned")

    def as_message(self) -> match_pb2.Match:
        """Hidden moves are left out until the end."""
        ending, names = self.match.ending, {self.person: PERSON, self.person.other: self.agent}
        is_shown = ending or not self.game.traits.hidden_information
        if isinstance(ending, Void):
            raise WrongState(f"The match is void. {ending.cause}")
        return match_pb2.Match(
            game=self.game.spec,
            first=names[Mover.FIRST],
            second=names[Mover.SECOND],
            outcome=messages.outcome_message(ending) if isinstance(ending, Outcome) else None,
            moves=map(messages.move_message, self.match.moves if is_shown else []),
        )
