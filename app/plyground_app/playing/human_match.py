"""A person's match against an agent. It is judged like any other, but with no clock or rating."""

import math
import random
import secrets
import time
from collections.abc import Sequence
from typing import Any

from plyground_agents import Agent, MatchInfo
from plyground_agents.asking import checked_report, tell_moves
from plyground_agents.practice import turn_after
from plyground_common.errors import Refusal, WrongState
from plyground_games import Game, IllegalMove, Mover
from plyground_games.clock import Clock
from plyground_games.match import Match
from plyground_games.match_rules import MatchRules, Prompt
from plyground_games.outcomes import Outcome, PlayedMove, Reason, SearchReport, Void

PERSON = "a person"  # The name that an agent is told.
_SUGGESTED_SECONDS = 60  # What an agent is told that it has for a move. It is not enforced.


class HumanMatch:
    """The person has one seat, and a copy of the agent has each of the others.

    A move that is made at once with others shows nowhere until all of them are in.
    """

    def __init__(self, game: Game[Any], person: Mover, agent_name: str) -> None:
        if person not in game.traits.all_seats:
            raise Refusal(f"{game} has {game.traits.seats} seats, so it has no {person.word} seat.")
        self.game = game
        self.person = person
        self.agent_name = agent_name
        self.seed = secrets.randbits(32)
        no_limit = Clock(math.inf, math.inf, 0)
        dice = random.SystemRandom()
        self._rules = MatchRules(game, dice=lambda _: dice, forfeit_seed=self.seed)
        self.match = Match(game, self._rules, no_limit, math.inf, time.monotonic)
        for seat in game.traits.all_seats:
            self.match.ready(seat)

    @property
    def names(self) -> list[str]:
        """The name in each seat, as the person reads it."""
        seats = self.game.traits.all_seats
        return ["You" if seat is self.person else self.agent_name for seat in seats]

    @property
    def agents_to_move(self) -> list[Mover]:
        """The agent's seats that have yet to move in this turn. The person may have to as well."""
        return [seat for seat in self.match.prompts if seat is not self.person]

    @property
    def moves(self) -> list[str]:
        return [move.text for move in self.match.moves]

    @property
    def position(self) -> Any:
        return self._rules.position

    @property
    def plies(self) -> int:
        return len(self.match.moves)

    @property
    def outcome(self) -> Outcome | None:
        """How the match ended, or None while it is in play. A void match raises `WrongState`."""
        if isinstance(self.match.ending, Void):
            raise WrongState(f"The match is void. {self.match.ending.cause}")
        return self.match.ending

    @property
    def public_moves(self) -> Sequence[PlayedMove]:
        """The moves so far. A game with hidden information shows none until it is over."""
        if self.game.traits.hidden_information and not self.outcome:
            return []
        return self.match.moves

    def prompt_for(self, seat: Mover) -> Prompt | None:
        return self.match.prompts.get(seat)

    def play(self, seat: Mover, text: str, report: SearchReport | None = None) -> None:
        """Make a move. The person's illegal move is refused, but the agent's loses the match."""
        prompt = self.prompt_for(seat)
        if not prompt:
            raise WrongState("The match is over." if self.match.ending else "It is not your turn.")
        if seat is self.person and text not in prompt.legal:
            self._refuse_if_illegal(prompt, text)
        self.match.reply(seat, prompt.number, text, report, time.monotonic())

    def resign(self, seat: Mover) -> None:
        self.match.forfeit(seat, Reason.RESIGNED, "resigned")

    def _refuse_if_illegal(self, prompt: Prompt, text: str) -> None:
        if prompt.legal:
            raise Refusal(f"{text!r} cannot be played: legal moves are {' '.join(prompt.legal)}.")
        try:
            self.game.parse_move(self.position, text)
        except IllegalMove as error:
            raise Refusal(str(error)) from None


def start_agent(
    agent: Agent, game: Game[Any], seat: Mover, seed: int, names: Sequence[str] = ()
) -> None:
    """Start the copy of the agent in one seat. `seed` is the match's."""
    names = tuple(names) or (PERSON,) * game.traits.seats
    info = MatchInfo(
        game=game,
        game_spec=game.spec,
        seat=seat,
        opponent=names[seat.next(len(names))],
        seed=seed ^ seat,
        agents=names,
    )
    agent.start(info)


def ask_agent(
    agent: Agent, game: Game[Any], seat: Mover, moves: list[str], seed: int, told: int = 0
) -> tuple[str, SearchReport | None]:
    """Return the text of the agent's move after `moves`, and its report of the search.

    The agent has been `told` of that many of the moves that its seat sees.
    """
    turn = turn_after(game, moves, seat=seat, seed=seed ^ seat, move_time=_SUGGESTED_SECONDS)
    turn.new_moves = turn.new_moves[told:]
    tell_moves(agent, game, turn.new_moves)
    text = turn.text_of(agent.choose(turn))
    if turn.report is None:
        return text, None
    report = checked_report(turn.report)
    is_finite = report.value is not None and math.isfinite(report.value)  # JSON has no NaN.
    value = report.value if is_finite else None
    return text, SearchReport(value, report.depth, report.nodes, report.cut_short)
