"""The tree that an agent searched, in its own order.

An agent may go over a node's moves several times: to sort them, to deepen, or to search again with
a wider window. Only the last pass over each node is kept.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from plyground_agents.analysis.diagnosis.log import Log, LoggedNode
from plyground_agents.watching.probes import Step


@dataclass(eq=False, slots=True)
class Visit:
    node: LoggedNode
    children: list["Visit"] = field(default_factory=list)  # Each move is there once at most.
    was_evaluated: bool = False
    has_repeats: bool = False  # Whether the agent came back to any of its moves.

    @property
    def height(self) -> int:
        return max((child.height + 1 for child in self.children), default=0)

    def walk(self) -> Iterator["Visit"]:
        yield self
        for child in self.children:
            yield from child.walk()


def last_pass(log: Log, end: int | None = None) -> Visit:
    """Return the nodes that the agent looked at, in its first `end` steps."""
    steps = list(log.steps(end))
    # An evaluation that reads only a position's fields leaves no step but the leaf's creation.
    reads_leaves = any(step is not Step.PLAY and not node.children for step, node in steps)
    return visits_from(
        log.root,
        (
            (step, node)
            for step, node in steps
            if step is not Step.PLAY or not reads_leaves or node.value is not None
        ),
    )


def visits_from(root: LoggedNode, steps: Iterable[tuple[Step, LoggedNode]]) -> Visit:
    top = Visit(root)
    for step, target in steps:
        visit = top
        for node in target.line():
            last = visit.children[-1] if visit.children else None
            is_second_use = node is not target or step is Step.EVALUATE
            if last is None or last.node is not node or (last.was_evaluated and is_second_use):
                visit.children.append(Visit(node))
            visit = visit.children[-1]
        visit.was_evaluated |= step is Step.EVALUATE
    _keep_last_passes(top)
    return top


def _keep_last_passes(visit: Visit) -> None:
    kept: list[Visit] = []
    for child in visit.children:
        _keep_last_passes(child)
        moves = [earlier.node.move for earlier in kept]
        if child.node.move in moves:
            visit.has_repeats = True
            is_same_move = moves[-1] == child.node.move
            is_wider_window = is_same_move and kept[-1].height == child.height > 0
            kept = kept[:-1] if is_wider_window else []
        kept.append(child)
    visit.children = kept
