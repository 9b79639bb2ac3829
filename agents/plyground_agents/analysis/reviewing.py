"""Grades each move of a match against the best that a search can find."""

import enum
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, Literal

from plyground_agents.analysis.move_values import (
    Decision,
    EngineEvaluator,
    MoveValue,
    SearchEvaluator,
)
from plyground_agents.analysis.problem import default_search, search_agent
from plyground_agents.analysis.turning_points import Finding, Solver, TurningPointSearch
from plyground_agents.builtin import built_in
from plyground_agents.builtin.base import LimitedAgent
from plyground_agents.builtin.compiled import EngineAgent
from plyground_agents.engine.availability import why_unavailable
from plyground_agents.search.requirements import require_two_in_turn
from plyground_games import SEATS, Game, Mover, Position, SpecError

# The searches that can review. The others expect mistakes, or make them.
_DEFAULT_NODES = {"engine": 1_000_000, "alphabeta": 20_000, "minimax": 20_000, "maxn": 20_000}


class Grade(enum.StrEnum):
    FORCED = "forced"
    BEST = "best"
    GOOD = "good"
    INACCURACY = "inaccuracy"
    MISTAKE = "mistake"
    BLUNDER = "blunder"


# Each grade's least loss, as a share of the utilities' range. A win thrown to a draw is 0.5.
_THRESHOLDS = [(0.3, Grade.BLUNDER), (0.15, Grade.MISTAKE), (0.05, Grade.INACCURACY)]


@dataclass(frozen=True)
class GradedMove:
    ply: int  # From 1, counting the opening's and chance's.
    seat: Literal["first", "second"]
    move: str
    grade: Grade
    best_move: str
    value: float  # The mover's utility after the move.
    best_value: float
    loss: float
    exact: bool  # Whether both values are proven.

    @property
    def mover(self) -> Mover:
        return Mover[self.seat.upper()]


class Reviewer:
    def __init__(self, game: Game[Any], agent: str | None = None) -> None:
        require_two_in_turn(game, "A review")
        self._game = game
        self._range = (game.traits.max_utility - game.traits.min_utility) or 1
        # Why the default search is not the engine, in a game that is written for the engine.
        self.engine_problem = why_unavailable() if game.compiles and not agent else None
        default = "engine" if game.compiles and not self.engine_problem else default_search(game)
        self.agent = _with_default_limit(agent or default)
        chosen = built_in(self.agent)
        self._evaluator: EngineEvaluator | SearchEvaluator
        self._solver: Solver | None = None
        if isinstance(chosen, EngineAgent):
            self._evaluator = EngineEvaluator(game, chosen)
            if hasattr(game.start(), "plies_left") and not game.traits.has_margins:
                self._solver = self._evaluator.reaches
        else:
            self._evaluator = SearchEvaluator(game, search_agent(self.agent, game))

    @property
    def has_solver(self) -> bool:
        return self._solver is not None

    def review(self, moves: Sequence[str], opening_plies: int) -> list[GradedMove]:
        """Grade the seats' moves after the opening."""
        return list(map(self._grade, self._compare(moves, opening_plies, None)))

    def review_and_solve(
        self,
        moves: Sequence[str],
        opening_plies: int,
        utilities: Sequence[float],
        seconds: float,
        advance: Callable[[int], None] | None = None,
    ) -> tuple[list[GradedMove], Finding]:
        """Grade the moves, calling `advance` after each, and then look for the turning point.

        The solver has `seconds`. With no solver, only the proofs found in grading are used.
        """
        decisions, finding = self._compare(moves, opening_plies, advance), Finding()
        traits = self._game.traits
        if traits.zero_sum and not traits.chance and not traits.hidden_information:
            search = TurningPointSearch(decisions, self._solver, seconds)
            finding = search.run(utilities)
            decisions = self._carry_proofs_back(reversed(search.decisions))
        return list(map(self._grade, decisions)), finding

    def _compare(
        self, moves: Sequence[str], opening_plies: int, advance: Callable[[int], None] | None
    ) -> list[Decision]:
        game, position, choices = self._game, self._game.start(), []
        for ply, text in enumerate(moves, 1):
            move = game.parse_move(position, text)
            if ply > opening_plies and position.mover() in SEATS:
                choices.append((ply, position, move))
            position = position.play(move)

        def from_the_end() -> Iterator[Decision]:
            """Go backwards, since what is known of later positions helps with earlier ones."""
            for ply, position, move in reversed(choices):
                yield Decision(ply, position, *self._evaluator.compare(position, move))
                if advance:
                    advance(1)

        self._evaluator.clear()
        return list(accumulate(self._carry_proofs_back(from_the_end()), self._with_earlier_proof))

    def _carry_proofs_back(self, latest_first: Iterable[Decision]) -> list[Decision]:
        """Return the decisions in the order of play."""
        return list(accumulate(latest_first, self._with_later_proof))[::-1]

    def _with_later_proof(self, following: Decision, decision: Decision) -> Decision:
        """Use the next position's search, which saw a ply further, to prove the move's value."""
        proven = self._proven_for(decision, following, following.best)
        if proven is None or decision.played.is_proven:
            return decision
        _, position, played, best = decision
        played = MoveValue(played.move, proven, True)
        is_highest = proven == self._game.traits.max_utility
        if best.move == played.move:
            is_unbeaten = is_highest or _is_forced(position)
            best = played if is_unbeaten else self._evaluator.best_alternative(position, best.move)
        if best.value <= proven and (best.is_proven or is_highest):
            best = played
        elif best.value <= proven:  # The move looks best, but another may yet prove better.
            best = played._replace(is_proven=False)
        return decision._replace(played=played, best=best)

    def _with_earlier_proof(self, earlier: Decision, decision: Decision) -> Decision:
        """Use a proof of the previous move's value, which is also this position's value."""
        proven = self._proven_for(decision, earlier, earlier.played)
        if proven is None or decision.best.is_proven:
            return decision
        _, position, played, best = decision
        is_sure = proven == self._game.traits.min_utility or _is_forced(position)
        if is_sure or (played.is_proven and math.isclose(played.value, proven)):
            played = MoveValue(played.move, proven, True)
            return decision._replace(played=played, best=played)
        # The engine's table now holds that proof, so a second search may find the move behind it.
        again = self._evaluator.compare(position, played.move)
        if again.best.is_proven:
            played = played if played.is_proven else again.played
            best = again.best
        if best.move == played.move and played.is_proven and played.value < proven:
            best = self._evaluator.best_alternative(position, played.move)
        value = proven if best.move == played.move else min(played.value, proven)
        played, best = played._replace(value=value), best._replace(value=proven)
        return decision._replace(played=played, best=best)

    def _proven_for(self, decision: Decision, other: Decision, known: MoveValue) -> float | None:
        """Convert a value proven at a neighbouring ply to this decision's mover, if possible."""
        has_chance_between = abs(decision.ply - other.ply) > 1
        if has_chance_between or not known.is_proven or not self._game.traits.zero_sum:
            return None
        return known.value if decision.position.mover() is other.position.mover() else -known.value

    def _grade(self, decision: Decision) -> GradedMove:
        ply, position, played, best = decision
        loss = best.value - played.value
        grade = next((g for least, g in _THRESHOLDS if loss / self._range >= least), Grade.GOOD)
        if best.move == played.move:
            grade = Grade.FORCED if _is_forced(position) else Grade.BEST
        return GradedMove(
            ply=ply,
            seat="first" if position.mover() is Mover.FIRST else "second",
            move=self._game.move_text(position, played.move),
            grade=grade,
            best_move=self._game.move_text(position, best.move),
            value=played.value,
            best_value=best.value,
            loss=loss,
            exact=played.is_proven and best.is_proven,
        )


def _with_default_limit(search: str) -> str:
    kind, _, options = search.strip().partition(":")
    if kind not in _DEFAULT_NODES:
        raise SpecError(f"{kind} cannot grade moves. Choose from: {', '.join(_DEFAULT_NODES)}.")
    agent = built_in(f"{kind}:{options}")
    if getattr(agent, "exact", False):
        raise SpecError("Leave out exact, and give the search a limit, such as nodes=1000000.")
    if isinstance(agent, LimitedAgent) and not agent.has_limit:
        options = f"{options},nodes={_DEFAULT_NODES[kind]}".lstrip(",")
    return f"{kind}:{options}"


def _is_forced(position: Position) -> bool:
    return len(position.moves()) == 1
