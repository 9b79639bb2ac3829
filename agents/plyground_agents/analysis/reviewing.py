"""Grades each move of a match against the best that a search can find."""

import enum
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from plyground_agents.analysis.judges import EngineJudge, Judge, PlainJudge, Valued
from plyground_agents.analysis.question import searcher
from plyground_agents.builtin import built_in
from plyground_agents.builtin.base import LimitedAgent
from plyground_agents.builtin.compiled import EngineAgent
from plyground_games import SEATS, Game, Mover, Position, SpecError

_JUDGES = {"engine": 1_000_000, "alphabeta": 20_000, "minimax": 20_000, "maxn": 20_000}  # Nodes.
_CLEAR_LEAD = 0.25  # Of the utilities' range, from its middle: an estimate that counts as winning.


class Grade(enum.StrEnum):
    FORCED = "forced"
    BEST = "best"
    GOOD = "good"
    INACCURACY = "inaccuracy"
    MISTAKE = "mistake"
    BLUNDER = "blunder"


# The least loss for each, as a share of the utilities' range. A win thrown to a draw is 0.5.
_THRESHOLDS = [(0.3, Grade.BLUNDER), (0.15, Grade.MISTAKE), (0.05, Grade.INACCURACY)]


class _Step(NamedTuple):
    ply: int
    position: Position
    played: Valued
    best: Valued


@dataclass(frozen=True)
class GradedMove:
    ply: int  # From 1, counting the opening's and chance's.
    seat: Mover
    move: str
    best_move: str
    best_value: float
    value: float
    grade: Grade
    is_exact: bool

    @property
    def loss(self) -> float:
        return self.best_value - self.value


class Reviewer:
    def __init__(self, game: Game[Any], agent: str | None = None) -> None:
        kind = "engine" if game.compiles else "alphabeta" if game.traits.zero_sum else "maxn"
        kind, _, options = (agent or kind).strip().partition(":")
        if kind not in _JUDGES:  # Others expect, or make, mistakes.
            raise SpecError(f"{kind} cannot judge moves. Choose from: {', '.join(_JUDGES)}.")
        if getattr(named := built_in(f"{kind}:{options}"), "exact", False):
            raise SpecError("Leave out exact, and give the judge a limit, such as nodes=1000000.")
        if isinstance(named, LimitedAgent) and not named.has_limit:
            options = f"{options},nodes={_JUDGES[kind]}".lstrip(",")
        self.agent = f"{kind}:{options}"
        self._game, chosen = game, built_in(self.agent)
        self._judge: Judge
        if isinstance(chosen, EngineAgent):
            self._judge = EngineJudge(game, chosen)
        else:
            self._judge = PlainJudge(game, searcher(self.agent, game))

    def review(
        self, moves: Sequence[str], opening_plies: int, advance: Callable[[int], None] | None = None
    ) -> list[GradedMove]:
        """`advance` is told of each move that has been weighed."""
        game, position, decisions = self._game, self._game.start(), []
        for ply, text in enumerate(moves, 1):
            move = game.parse_move(position, text)
            if ply > opening_plies and position.mover() in SEATS:
                decisions.append((ply, position, move))
            position = position.play(move)

        self._judge.forget()
        steps, step = [], None
        # From the end, since what is known of later positions helps with earlier ones.
        for ply, position, move in reversed(decisions):
            step = self._hindsight(_Step(ply, position, *self._judge.weigh(position, move)), step)
            steps.append(step)
            if advance:
                advance(1)
        step = None
        return [self._grade(step := self._foresight(each, step)) for each in reversed(steps)]

    def was_decided(self, graded: Sequence[GradedMove]) -> bool:
        """Whether one seat had a proven win before either had chosen a move."""
        return bool(graded and graded[0].is_exact and self._outlook(graded[0].best_value))

    def turning_point(self, graded: Sequence[GradedMove], utilities: Sequence[float]) -> int | None:
        """The ply of the last move that threw away a better result than its maker then got."""
        for move in reversed(graded):
            before, after = self._outlook(move.best_value), self._outlook(move.value)
            if before > max(after, self._outlook(utilities[move.seat])):
                return move.ply
        return None

    def _outlook(self, value: float) -> int:
        traits = self._game.traits
        lead = (value - traits.min_utility) / (traits.max_utility - traits.min_utility or 1) - 0.5
        return (lead > _CLEAR_LEAD) - (lead < -_CLEAR_LEAD)

    def _hindsight(self, step: _Step, following: _Step | None) -> _Step:
        """A search from the next position looks a ply further, and may have proven the move."""
        proven = self._proven_for(step, following, following.best) if following else None
        if proven is None or step.played.is_proven:
            return step
        played, best = Valued(step.played.move, proven, True), step.best
        if best.move == played.move:
            is_unbeaten = proven == self._game.traits.max_utility or not step.position.moves()[1:]
            best = played if is_unbeaten else self._judge.best_but(step.position, played.move)
        if best.value <= proven and (best.is_proven or proven == self._game.traits.max_utility):
            best = played
        elif best.value <= proven:  # It looks the best, but another may yet turn out better.
            best = played._replace(is_proven=False)
        return step._replace(played=played, best=best)

    def _foresight(self, step: _Step, earlier: _Step | None) -> _Step:
        """The move before may have proven what this position is worth."""
        worth = self._proven_for(step, earlier, earlier.played) if earlier else None
        if worth is None or step.best.is_proven:
            return step
        _, position, played, best = step
        is_sure = worth == self._game.traits.min_utility or not position.moves()[1:]
        if is_sure or (played.is_proven and math.isclose(played.value, worth)):
            played = Valued(played.move, worth, True)
            return step._replace(played=played, best=played)
        # The engine remembers that proof, so now it may see which move it rests on.
        if (again := self._judge.weigh(position, played.move)).best.is_proven:
            played, best = played if played.is_proven else again.played, again.best
        if best.move == played.move and played.is_proven and played.value < worth:
            best = self._judge.best_but(position, played.move)
        value = worth if best.move == played.move else min(played.value, worth)
        return step._replace(played=played._replace(value=value), best=best._replace(value=worth))

    def _proven_for(self, step: _Step, neighbour: _Step, known: Valued) -> float | None:
        """What a neighbour's proof is worth to this step's mover, unless chance comes between."""
        if (
            not (known.is_proven and self._game.traits.zero_sum)
            or abs(step.ply - neighbour.ply) > 1
        ):
            return None
        return known.value if step.position.mover() is neighbour.position.mover() else -known.value

    def _grade(self, step: _Step) -> GradedMove:
        game, (ply, position, played, best) = self._game, step
        utilities = game.traits.max_utility - game.traits.min_utility or 1
        share = (best.value - played.value) / utilities
        grade = next((grade for least, grade in _THRESHOLDS if share >= least), Grade.GOOD)
        if best.move == played.move:
            grade = Grade.BEST if position.moves()[1:] else Grade.FORCED
        texts = (game.move_text(position, played.move), game.move_text(position, best.move))
        is_exact = played.is_proven and best.is_proven
        return GradedMove(ply, position.mover(), *texts, best.value, played.value, grade, is_exact)
