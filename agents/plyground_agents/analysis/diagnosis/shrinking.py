"""Takes moves out of a case for as long as the agent's fault remains."""

from collections.abc import Callable, Iterator

from plyground_agents.analysis.diagnosis.cases import Case, TreeNode
from plyground_agents.analysis.diagnosis.judging import Fault
from plyground_agents.analysis.diagnosis.valuing import Kind
from plyground_games import Move, Position

_MOST_TRIES, _MOST_NODES = 100, 20_000  # The nodes are those of all the trees that are tried.


def shrink(fault: Fault, fault_in: Callable[[Case], Fault | None]) -> Fault:
    """`fault_in` puts a case to the agent. Nodes are narrowed from the root down."""
    settled: set[Position] = set()
    tries = nodes = 0
    while node := _next_wide_node(fault, settled):
        for moves in _fewer_moves(fault, node):
            if tries == _MOST_TRIES or nodes > _MOST_NODES:
                return fault
            case = fault.answer.case.keeping({node.position: moves})
            tries += 1
            nodes += len(case.tree().nodes)
            smaller = fault_in(case)
            if smaller and smaller.problem is fault.problem:
                fault = smaller
                break
        else:
            settled.add(node.position)
    return fault


def _next_wide_node(fault: Fault, settled: set[Position]) -> TreeNode | None:
    wide = [
        node
        for node in fault.answer.tree.nodes
        if node.mover.is_seat
        and node.position not in settled
        and len(node.children) > _fewest(fault, node)
    ]
    return max(wide, key=lambda node: node.depth, default=None)


def _fewest(fault: Fault, node: TreeNode) -> int:
    """The root keeps two moves, since an agent need not search when it has one."""
    return 2 if node.position == fault.answer.case.position else 1


def _fewer_moves(fault: Fault, node: TreeNode) -> Iterator[list[Move]]:
    """Yield subsets of a node's moves, starting with the few that are likely to matter."""
    valuation, fewest = fault.valuation, _fewest(fault, node)
    is_max = valuation.kind(node) is Kind.MAX
    ranked = sorted(node.children.values(), key=valuation.value, reverse=is_max)
    named = [fault.answer.chosen, *(fault.node.line() if fault.node else [])]
    ranked.sort(key=lambda child: child not in named)
    moves = [child.move for child in ranked]
    subsets = [moves[:1], moves[-1:], moves[:2], [moves[0], moves[-1]], moves[: len(moves) // 2]]
    subsets += [[move for move in moves if move != dropped] for dropped in reversed(moves)]
    for index, subset in enumerate(subsets):
        if fewest <= len(subset) < len(moves) and subset not in subsets[:index]:
            yield subset
