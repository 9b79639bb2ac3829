"""Finds a position's value, its best moves and its principal line, and counts the work."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from plyground_agents.analysis.question import GIVE_A_LIMIT, TOO_SMALL, Question, worth
from plyground_agents.search.deepening import MAX_DEPTH
from plyground_agents.search.expectimax import Outlook
from plyground_agents.search.tree import Kind, Node, OutOfNodes, OutOfTime, Pair, best_of
from plyground_games import SEATS, Move, Position, SpecError


@dataclass(frozen=True)
class Solution:
    value: float  # The mover's utility, or an estimate of it.
    score: float  # The game's own margin, or its evaluation where the value is an estimate.
    is_exact: bool
    is_whole: bool  # If not, a certain winner may have a larger margin, and other moves that win.
    best_moves: list[str]
    line: list[str]  # As far as a seat chooses: it stops at chance, or at a modelled opponent.
    depth: int | None  # None if it searched to the end.
    nodes: int
    leaves: int
    cuts: int
    seconds: float
    utilities: Pair | None = None  # From a search that keeps both.


@dataclass
class Tally:
    """An observer that counts. A cut is a node that leaves a move untried."""

    nodes: int = 0
    leaves: int = 0
    cuts: int = 0
    _children: int = 0  # Of the node that is being searched.

    def __call__(self, algorithm: Callable[..., Any], node: Node, *args: Any) -> Any:
        siblings, self._children = self._children + 1, 0
        result = algorithm(node, *args)
        self.nodes += 1
        self.leaves += node.kind is Kind.LEAF
        self.cuts += node.kind is not Kind.LEAF and self._children < node.branching
        self._children = siblings
        return result


@dataclass(frozen=True)
class Pass:
    """One search from an unbounded window."""

    depth: float
    result: Any
    tally: Tally
    has_estimates: bool


def solve(question: Question) -> Solution:
    """Searches to the end of the game, or to the agent's limit."""
    agent = question.agent
    if question.game.traits.positions_recur and not agent.has_limit:
        from plyground_agents.analysis.value_iteration import solve_by_iteration

        return solve_by_iteration(question)
    began = time.perf_counter()
    try:
        done = _deepest_pass(question)
        seconds = time.perf_counter() - began
        best_moves = _best_moves(question, question.position, done.depth)
        line = _principal_line(question, best_moves, done.depth)
    except RecursionError:
        raise SpecError(f"The game is too long to search to its end. {GIVE_A_LIMIT}") from None

    game, score = question.game, worth(done.result, question.seat)
    lowest, highest = game.traits.min_utility, game.traits.max_utility
    value = min(max(score, lowest), highest)
    # Only in a zero-sum game is a win forced. In others, an estimate may have swayed a choice.
    is_exact = not done.has_estimates or (game.traits.zero_sum and value in (lowest, highest))
    if not is_exact and game.weights and not question.averages:
        score = question.search(question.seat).evaluation_for(value)
    is_pair = isinstance(done.result, tuple) and not isinstance(done.result, Outlook)
    return Solution(
        value=value,
        score=score,
        is_exact=is_exact,
        is_whole=not done.has_estimates,
        best_moves=[game.move_text(question.position, move) for move in best_moves],
        line=line,
        depth=None if done.depth == math.inf else int(done.depth),
        nodes=done.tally.nodes,
        leaves=done.tally.leaves,
        cuts=done.tally.cuts,
        seconds=seconds,
        utilities=done.result if is_pair and not game.traits.zero_sum else None,
    )


def one_pass(question: Question, depth: float = math.inf, **limits: float) -> Pass:
    search = question.search(
        question.seat, tally := Tally(), by_score=not question.averages, **limits
    )
    result = question.agent.search(search.root(question.position, depth))
    return Pass(depth, result, tally, search.estimates > 0)


def _deepest_pass(question: Question) -> Pass:
    agent = question.agent
    if agent.nodes is None and agent.time is None:
        return one_pass(question, agent.depth or math.inf)
    nodes, deadline = agent.nodes or math.inf, time.monotonic() + (agent.time or math.inf)
    done = None
    for depth in range(1, (agent.depth or MAX_DEPTH) + 1):
        try:
            done = one_pass(question, depth, max_nodes=nodes, deadline=deadline)
        except (OutOfNodes, OutOfTime):
            break
        nodes -= done.tally.nodes
        if not done.has_estimates:
            break
    if done is None:
        raise SpecError(TOO_SMALL)
    return done


def _best_moves(question: Question, position: Position, depth: float) -> list[Move]:
    """In the order that the search tries them, but with none merged away."""
    mover = position.mover()
    if mover not in SEATS or not depth or (question.models_opponent and mover is not question.seat):
        return []
    whole = replace(question, ordering=replace(question.ordering, merges_symmetries=False))
    search = whole.search(mover, by_score=not question.averages)
    return best_of(question.agent.value_moves(search.root(position, depth)))


def _principal_line(question: Question, best_moves: list[Move], depth: float) -> list[str]:
    position, line = question.position, []
    while best_moves:
        line.append(question.game.move_text(position, best_moves[0]))
        position = position.play(best_moves[0])
        best_moves = _best_moves(question, position, depth - len(line))
    return line
