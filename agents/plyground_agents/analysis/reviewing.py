"""Grades each move of a match against the best that a search can find."""

import enum
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from plyground_agents.analysis.question import TOO_SMALL, searcher, worth
from plyground_agents.builtin import built_in
from plyground_agents.builtin.base import LimitedAgent
from plyground_agents.builtin.compiled import EngineAgent
from plyground_agents.builtin.searches import SearchAgent
from plyground_agents.search import deepen
from plyground_agents.search.tree import Search
from plyground_games import SEATS, Game, Move, Mover, Position, SpecError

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


class Weighed(NamedTuple):
    """Both values are the mover's utilities."""

    best: Move
    best_value: float
    value: float
    is_best: bool
    is_exact: bool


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
        self._judge: _Judge
        if isinstance(chosen, EngineAgent):
            self._judge = _EngineJudge(game, chosen)
        else:
            self._judge = _PlainJudge(game, searcher(self.agent, game))

    def review(self, moves: Sequence[str], opening_plies: int) -> list[GradedMove]:
        return list(self.review_backwards(moves, opening_plies))[::-1]

    def review_backwards(self, moves: Sequence[str], opening_plies: int) -> Iterator[GradedMove]:
        """From the end, since what is known of later positions helps with earlier ones."""
        game, position, decisions = self._game, self._game.start(), []
        for ply, text in enumerate(moves, 1):
            move = game.parse_move(position, text)
            if ply > opening_plies and position.mover() in SEATS:
                decisions.append((ply, position, move))
            position = position.play(move)
        self._judge.forget()
        return (self._grade(*decision) for decision in reversed(decisions))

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

    def _grade(self, ply: int, position: Position, move: Move) -> GradedMove:
        game, weighed = self._game, self._judge.weigh(position, move)
        share = (weighed.best_value - weighed.value) / (
            game.traits.max_utility - game.traits.min_utility or 1
        )
        grade = next((grade for least, grade in _THRESHOLDS if share >= least), Grade.GOOD)
        if weighed.is_best:
            grade = Grade.BEST if position.moves()[1:] else Grade.FORCED
        best = move if weighed.is_best else weighed.best
        texts = (game.move_text(position, move), game.move_text(position, best))
        return GradedMove(
            ply,
            position.mover(),
            *texts,
            weighed.best_value,
            weighed.value,
            grade,
            weighed.is_exact,
        )


class _Judge(Protocol):
    def weigh(self, position: Position, move: Move) -> Weighed: ...

    def forget(self) -> None:
        """So that one match's grades do not depend on the matches before it."""


class _EngineJudge:
    def __init__(self, game: Game[Any], agent: EngineAgent) -> None:
        self._engine, self._budget = agent.engine_for(game), agent.budget()

    def forget(self) -> None:
        self._engine.clear()

    def weigh(self, position: Position, move: Move) -> Weighed:
        engine = self._engine
        others = [other for other in position.moves() if other != move]
        if not (best := engine.choose(position, [move, *others], self._budget)):
            raise SpecError(TOO_SMALL)
        played = best if best.move == move else engine.weigh(position, move, best.depth)
        best = played if played.value >= best.value else best
        values = (engine.utility_of(best.value), engine.utility_of(played.value))
        return Weighed(best.move, *values, best is played, best.is_exact and played.is_exact)


class _PlainJudge:
    def __init__(self, game: Game[Any], agent: SearchAgent) -> None:
        self._game, self._agent = game, agent

    def forget(self) -> None:
        pass

    def weigh(self, position: Position, move: Move) -> Weighed:
        game, agent, seat = self._game, self._agent, position.mover()
        evaluate = agent.evaluation(game)
        analysis = deepen(agent.value_moves, game, position, agent.budget(), evaluate=evaluate)
        if not analysis.depth:
            raise SpecError(TOO_SMALL)
        # A pruning search gave only a bound for a worse move. With no haste, values are the game's.
        search, best = Search(game, seat, haste=0, evaluate=evaluate), analysis.best_moves[0]
        best_value, value = (
            worth(agent.search(search.root(position.play(m), analysis.depth - 1)), seat)
            for m in (best, move)
        )
        is_exact = analysis.is_whole or (
            game.traits.zero_sum
            and not game.traits.chance
            and all(abs(v) == game.traits.max_utility for v in (best_value, value))
        )
        return Weighed(
            best, best_value, min(value, best_value), move in analysis.best_moves, is_exact
        )
