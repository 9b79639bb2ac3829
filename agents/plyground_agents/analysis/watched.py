"""The search that a user's agent made in one turn, for `solve` and `tree`."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from plyground_agents.agent import Report
from plyground_agents.analysis.diagnosis.log import Log, LoggedNode
from plyground_agents.analysis.diagnosis.visits import Visit, last_pass
from plyground_agents.watching.probes import Observation, Step
from plyground_agents.watching.recorder import is_counted
from plyground_games import Game, Move, Position


@dataclass(frozen=True)
class WatchedSearch:
    game: Game[Any]
    root: Visit
    move: str
    report: Report
    notes: list[str]  # Sentences on what `root` leaves out.

    def counts(self) -> dict[str, int]:
        """Count the work. A leaf is a node at which the agent tried no move."""
        visits = list(self.root.walk())
        return {
            "nodes": len(visits),
            "leaves": sum(not visit.children for visit in visits),
            "cuts": sum(bool(pruned_moves(visit)) for visit in visits),
        }

    def to_depth(self, plies: int) -> "WatchedSearch":
        """Leave out the nodes that lie deeper than `plies`."""
        root = _to_depth(self.game, self.root, plies)
        if root.height == self.root.height:
            return self
        note = f"It searched beyond depth {plies}, which is neither drawn nor counted."
        return replace(self, root=root, notes=[*self.notes, note])


def watched_search(game: Game[Any], position: Position, seen: Observation) -> WatchedSearch:
    """Read the observation of a turn in which the agent chose a move."""
    assert seen.move is not None
    log = Log(game, position, seen)
    log.observation = _with_table_hits(log)
    root, notes = last_pass(log), []
    if seen.saw_time_up:
        finished = _last_finished_pass(log)
        root = finished or root
        notes.append(
            "Its time ran out in a later pass, which is left out."
            if finished
            else "Its time ran out, so a move that it did not try may not have been pruned."
        )
    return WatchedSearch(game, root, seen.move, seen.report or Report(), notes)


def pruned_moves(visit: Visit) -> list[Move]:
    """Return the moves that the agent left untried at a node where it tried others."""
    if not visit.children:
        return []
    tried = [child.node.move for child in visit.children]
    return [move for move in visit.node.position.moves() if move not in tried]


def finite(value: float | None) -> float | None:
    """Return None for an infinite value, which JSON cannot hold."""
    return value if value is not None and math.isfinite(value) else None


def _with_table_hits(log: Log) -> Observation:
    """Count as looked at the nodes whose values the agent took from a table.

    A look-up leaves no step. It is assumed if each node that was made and never read has a position
    that was read below another parent. Otherwise the agent makes children that it then prunes.
    """
    seen = log.observation
    read = {node for step, node in log.steps() if step is not Step.PLAY}
    parents = defaultdict[Position, set[Position]](set)
    for node in read:
        if node.parent:
            parents[node.position].add(node.parent.position)
    hits = set()
    for index, node in _indexed_steps(log, range(len(seen.steps))):
        if node.parent and node not in read and not node.children:
            if not parents[node.position] - {node.parent.position}:
                return seen
            hits.add(index)
    steps = [(Step.READ if i in hits else step, node) for i, (step, node) in enumerate(seen.steps)]
    return replace(seen, steps=steps)


def _last_finished_pass(log: Log) -> Visit | None:
    """Return the pass before the one in which the agent's time ran out, if it deepens."""
    end = log.observation.steps_in_time or 0
    latest, earlier = last_pass(log, end), list[Visit]()
    # The pass just before may only have sorted the root's moves, so the one before that is read.
    while latest.has_repeats and len(earlier) < 2:
        end = _start_of_last_visit(log, latest.children[0].node, end)
        latest = last_pass(log, end)
        earlier.append(latest)
    return max((root for root in earlier if root.children), key=lambda r: r.height, default=None)


def _start_of_last_visit(log: Log, child: LoggedNode, end: int) -> int:
    """Return the step at which the agent last entered a child of the root, before step `end`."""
    start = 0
    for index, node in _indexed_steps(log, reversed(range(end))):
        if node is log.root:
            continue
        if node.line()[0] is child:
            start = index
        elif start:
            break
    return start


def _indexed_steps(log: Log, indexes: Iterable[int]) -> Iterator[tuple[int, LoggedNode]]:
    for index in indexes:
        for _, node in log.steps(start=index, end=index + 1):
            yield index, node


def _to_depth(game: Game[Any], visit: Visit, plies: int) -> Visit:
    position = visit.node.position
    if visit.children and is_counted(game, position, position.moves()):
        plies -= 1
    if plies < 0:
        return replace(visit, children=[])
    return replace(visit, children=[_to_depth(game, child, plies) for child in visit.children])
