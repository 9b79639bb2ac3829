"""Records a search as it runs, and fills in the branches that it pruned."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from plyground_agents.analysis.question import Question, worth
from plyground_agents.builtin.searches import AlphaBetaAgent, MaxnAgent
from plyground_agents.search.tree import Kind, Node, Pair, Search, best_of
from plyground_games import Mover


@dataclass
class TraceNode:
    node: Node
    move: str = ""  # The one that leads here.
    probability: float | None = None  # Of that move, if chance makes it.
    children: list["TraceNode"] = field(default_factory=list)
    is_pruned: bool = False
    is_principal: bool = False
    # What the search returned, and what it was given. A pruned leaf has its value all the same.
    result: Any = None
    arguments: tuple[Any, ...] = ()
    window: Pair | None = None  # Alpha and beta.
    # What the value is of the true one. In a pair, it is the mover's utility that is meant.
    bound: Literal["exact", "at_most", "at_least"] = "exact"

    @property
    def sure(self) -> Pair:
        """What max-n was told that each seat can get elsewhere."""
        told: Pair = self.arguments[0] if self.arguments else (-math.inf, -math.inf)
        return told

    @property
    def is_cut(self) -> bool:
        return not self.is_pruned and any(child.is_pruned for child in self.children)

    def walk(self) -> Iterator["TraceNode"]:
        yield self
        for child in self.children:
            yield from child.walk()


@dataclass(frozen=True)
class Trace:
    question: Question
    root: TraceNode
    has_estimates: bool

    @property
    def search(self) -> Search:
        return self.root.node.search

    @property
    def has_pairs(self) -> bool:
        return isinstance(self.question.agent, MaxnAgent)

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


def trace(question: Question, depth: float = math.inf) -> Trace:
    """MAX is the first seat, as in textbooks, but for expectimax, where it must be the mover."""
    seat = question.seat if question.models_opponent else Mover.FIRST
    search = question.search(seat, recorder := _Recorder())
    question.agent.search(search.root(question.position, depth))
    (root,) = recorder.top
    has_pairs = isinstance(question.agent, MaxnAgent)
    _complete(root, has_pairs)
    if has_pairs:
        _mark_pairs(root)
    elif isinstance(question.agent, AlphaBetaAgent):
        _mark_values(root)
    traced = Trace(question, root, search.estimates > 0)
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


def _complete(record: TraceNode, has_pairs: bool) -> None:
    node = record.node
    if node.kind is Kind.LEAF:
        if record.is_pruned:
            record.result = node.leaf_values() if has_pairs else node.leaf_value()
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
        _complete(child, has_pairs)


def _mark_values(record: TraceNode) -> Pair:
    """Returns the least and the most that the leaves which were seen leave possible."""
    search = record.node.search
    if record.is_pruned:
        return search.bounds[search.seat].lowest, search.bounds[search.seat].highest
    if not record.children:
        return record.result, record.result
    least, most = zip(*map(_mark_values, record.children), strict=True)
    if record.node.kind is Kind.CHANCE:
        chances = [child.probability or 0 for child in record.children]
        low, high = (
            sum(p * v for p, v in zip(chances, ends, strict=True)) for ends in (least, most)
        )
    else:
        choose = max if record.node.kind is Kind.MAX else min
        low, high = choose(least), choose(most)
    alpha, beta = record.window = record.arguments or (-math.inf, math.inf)
    if not math.isclose(low, high, abs_tol=1e-12) and not alpha < record.result < beta:
        record.bound = "at_most" if record.result <= alpha else "at_least"
    return low, high


def _mark_pairs(record: TraceNode) -> None:
    node = record.node
    for child in record.children:
        _mark_pairs(child)
    if record.is_pruned or node.kind not in (Kind.MAX, Kind.MIN):
        return
    mine, bounds = record.result[node.mover], node.search.bounds[node.mover]
    is_unsure = record.is_cut or any(child.bound != "exact" for child in record.children)
    if is_unsure and mine <= record.sure[node.mover] and not record.is_cut:
        record.bound = "at_most"
    elif is_unsure and bounds.highest > mine >= bounds.total - record.sure[node.mover.other]:
        record.bound = "at_least"


def _mark_principal(traced: Trace, record: TraceNode) -> None:
    """The first best move of a seat that chooses, and every outcome of an average."""
    record.is_principal = True
    node, tried = record.node, [child for child in record.children if not child.is_pruned]
    is_modelled = node.kind is Kind.MIN and traced.question.models_opponent
    if tried and node.kind is not Kind.CHANCE and not is_modelled:
        sign = -1 if node.kind is Kind.MIN and not traced.has_pairs else 1
        values = {
            place: sign * worth(child.result, node.mover) for place, child in enumerate(tried)
        }
        tried = [tried[best_of(values)[0]]]
    for child in tried:
        _mark_principal(traced, child)
