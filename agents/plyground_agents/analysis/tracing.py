"""Records a search as it runs, and fills in the branches that it pruned."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from plyground_agents.analysis.problem import SearchProblem, value_for
from plyground_agents.builtin.searches import AlphaBetaAgent
from plyground_agents.search.maxn import NO_GUARANTEE, rivals_claim
from plyground_agents.search.tree import Kind, Node, Search, Utilities, best_of, expected_value
from plyground_games import Mover


@dataclass
class TraceNode:
    node: Node
    move: str = ""  # The move that leads here.
    probability: float | None = None  # The move's probability, if chance makes it.
    children: list["TraceNode"] = field(default_factory=list)
    is_pruned: bool = False
    is_principal: bool = False
    # The search's result and arguments at this node. A pruned leaf is given its value afterwards.
    result: Any = None
    arguments: tuple[Any, ...] = ()
    window: tuple[float, float] | None = None  # Alpha and beta.
    # How the true value relates to the result. For a vector, this describes the mover's utility.
    bound: Literal["exact", "at_most", "at_least"] = "exact"

    @property
    def guaranteed(self) -> Utilities:
        """Max-n's argument at this node: what each seat can get elsewhere."""
        return self.arguments[0] if self.arguments else NO_GUARANTEE

    @property
    def is_cut(self) -> bool:
        return not self.is_pruned and any(child.is_pruned for child in self.children)

    @property
    def tried(self) -> list["TraceNode"]:
        return [child for child in self.children if not child.is_pruned]

    def leaves(self) -> Iterator["TraceNode"]:
        return (record for record in self.walk() if not record.children)

    def walk(self) -> Iterator["TraceNode"]:
        yield self
        for child in self.children:
            yield from child.walk()


@dataclass(frozen=True)
class Trace:
    problem: SearchProblem
    search: Search
    root: TraceNode

    def counts(self) -> dict[str, int]:
        nodes = list(self.root.walk())
        visited = [n for n in nodes if not n.is_pruned]
        return {
            "nodes": len(visited),
            "leaves": sum(not n.children for n in visited),
            "cuts": sum(n.is_cut for n in visited),
            "pruned_nodes": len(nodes) - len(visited),
            "pruned_leaves": sum(n.is_pruned and not n.children for n in nodes),
        }


def trace(problem: SearchProblem, depth: float = math.inf) -> Trace:
    """Trace a search. MAX is the first seat, as in textbooks, unless its view is one-sided.

    Expectimax and a paranoid search take the mover as MAX.
    """
    seat = problem.seat if problem.models_opponent or problem.is_paranoid else Mover.FIRST
    recorder = _Recorder()
    search = problem.search(seat, recorder)
    problem.agent.search(search.root(problem.position, depth))
    (root,) = recorder.top
    traced = Trace(problem, search, root)
    _complete(root, problem.has_vectors)
    if problem.has_vectors:
        _mark_vectors(root)
    elif isinstance(problem.agent, AlphaBetaAgent):
        _mark_values(root)
    _mark_principal(traced, root)
    return traced


class _Recorder:
    def __init__(self) -> None:
        self.top: list[TraceNode] = []
        self._siblings = self.top

    def __call__(self, algorithm: Callable[..., Any], node: Node, *args: Any) -> Any:
        record, siblings = TraceNode(node, arguments=args), self._siblings
        siblings.append(record)
        self._siblings = record.children
        record.result = algorithm(node, *args)
        self._siblings = siblings
        return record.result


def _complete(record: TraceNode, has_vectors: bool) -> None:
    """Add the pruned branches below a node, and label each branch with its move."""
    node = record.node
    if node.kind is Kind.LEAF:
        if record.is_pruned:
            record.result = node.leaf_values() if has_vectors else node.leaf_value()
        return
    branches: list[tuple[float | None, Node]]
    if node.kind is Kind.CHANCE:
        branches = list(node.chance_children())
    else:
        branches = [(None, child) for child in node.children()]
    untried = branches[len(record.children) :]
    record.children += [TraceNode(child, is_pruned=True) for _, child in untried]
    for (probability, _), child in zip(branches, record.children, strict=True):
        child.move = node.search.game.move_text(node.position, child.node.move)
        child.probability = probability
        _complete(child, has_vectors)


def _mark_values(record: TraceNode) -> tuple[float, float]:
    """Mark the results that are only bounds. Return the range that the visited leaves allow."""
    search = record.node.search
    if record.is_pruned:
        return search.bounds[search.seat].lowest, search.bounds[search.seat].highest
    if not record.children:
        return record.result, record.result
    least, most = zip(*map(_mark_values, record.children), strict=True)
    if record.node.kind is Kind.CHANCE:
        chances = [child.probability or 0 for child in record.children]
        low = expected_value(zip(chances, least, strict=True))
        high = expected_value(zip(chances, most, strict=True))
    else:
        choose = max if record.node.kind is Kind.MAX else min
        low, high = choose(least), choose(most)
    record.window = record.arguments or (-math.inf, math.inf)
    alpha, beta = record.window
    if not math.isclose(low, high, abs_tol=1e-12) and not alpha < record.result < beta:
        record.bound = "at_most" if record.result <= alpha else "at_least"
    return low, high


def _mark_vectors(record: TraceNode) -> None:
    node = record.node
    for child in record.children:
        _mark_vectors(child)
    if record.is_pruned or node.kind not in (Kind.MAX, Kind.MIN):
        return
    mine, bounds = record.result[node.mover], node.search.bounds[node.mover]
    theirs, shared = rivals_claim(node, record.guaranteed)
    is_unsure = record.is_cut or any(child.bound != "exact" for child in record.children)
    if is_unsure and mine <= record.guaranteed[node.mover] and not record.is_cut:
        record.bound = "at_most"
    elif is_unsure and bounds.highest > mine >= shared - theirs:
        record.bound = "at_least"


def _mark_principal(traced: Trace, record: TraceNode) -> None:
    """Mark best play: the first best move where a seat chooses, and every branch of an average."""
    record.is_principal = True
    node, tried = record.node, record.tried
    is_modelled = node.kind is Kind.MIN and traced.problem.models_opponent
    if tried and node.kind is not Kind.CHANCE and not is_modelled:
        sign = -1 if node.kind is Kind.MIN and not traced.problem.has_vectors else 1
        values = [sign * value_for(child.result, node.mover) for child in tried]
        first_best = values.index(max(values))
        if traced.problem.averages or traced.problem.has_vectors:  # These allow for rounding.
            first_best = best_of(dict(enumerate(values)))[0]
        tried = [tried[first_best]]
    for child in tried:
        _mark_principal(traced, child)
