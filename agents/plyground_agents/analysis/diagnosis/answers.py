"""An agent's answer to one case, with its log laid over the case's tree."""

from collections.abc import Iterator
from functools import cached_property

from plyground_agents.analysis.diagnosis.cases import Case, Counting, TreeNode
from plyground_agents.analysis.diagnosis.log import Log, LoggedNode
from plyground_agents.analysis.diagnosis.visits import Visit, last_pass, visits_from
from plyground_agents.watching.probes import ROOT, Step
from plyground_games import Position


class Answer:
    def __init__(self, case: Case, log: Log, counting: Counting, is_cut_off: bool = False) -> None:
        """With `is_cut_off`, the steps that the agent took after its time was up are left out."""
        self.case, self.log, self.observation = case, log, log.observation
        self.tree = case.tree(counting)
        self._end = _before_last_search(log) if is_cut_off else None
        self.steps = list(log.steps(self._end))
        self.in_tree: dict[LoggedNode, TreeNode] = {log.root: self.tree.root}
        # For each node beyond the depth, the first such node on the way to it.
        self.beyond: dict[LoggedNode, LoggedNode] = {}
        self.ignores_offer = False  # Whether it played a legal move that was not on offer.
        for step, node in self.steps:
            if step is Step.PLAY:
                self._place(node)

    def _place(self, node: LoggedNode) -> None:
        assert node.parent
        parent = self.in_tree.get(node.parent)
        if parent is None and node.parent not in self.beyond:
            return  # It is below a move that was not on offer.
        if parent is None or not parent.children:
            self.beyond[node] = self.beyond.get(node.parent, node)
        elif node.move in parent.children:
            self.in_tree[node] = parent.children[node.move]
        else:
            self.ignores_offer = True

    @property
    def plays_moves(self) -> bool:
        return len(self.in_tree) > 1

    @cached_property
    def chosen(self) -> TreeNode | None:
        children = self.tree.root.children.values()
        return next((c for c in children if self.case.text_of(c) == self.observation.move), None)

    @cached_property
    def generated(self) -> set[Position]:
        return {node.position for node in self.in_tree}

    @cached_property
    def expanded(self) -> set[Position]:
        return {node.position for node in self.in_tree if node.children}

    @cached_property
    def evaluated_nodes(self) -> set[LoggedNode]:
        return {node for step, node in self.steps if step is Step.EVALUATE}

    @cached_property
    def evaluated(self) -> set[Position]:
        return {node.position for node in self.evaluated_nodes}

    @cached_property
    def read_leaves(self) -> set[Position]:
        """The leaves that the agent evaluated, or of which it called any method."""
        read = {node.position for step, node in self.steps if step is not Step.PLAY}
        return read & {leaf.position for leaf in self.tree.leaves}

    @cached_property
    def evaluates_leaves(self) -> bool:
        """Whether the agent gave any leaf to the game's evaluation."""
        return any(leaf.position in self.evaluated for leaf in self.tree.leaves)

    @cached_property
    def reaches_depth(self) -> bool:
        """Whether the agent generated any node at the full depth, or the tree has none."""
        if not self.tree.has_estimates:
            return self.plays_moves
        return any(not node.depth for node in self.in_tree.values())

    @cached_property
    def visits(self) -> Visit:
        return last_pass(self.log, self._end)

    @cached_property
    def evaluation_visits(self) -> Visit:
        """The visits that led to the evaluation of a leaf. Sorting and deepening do not show."""
        leaves = {node for node, placed in self.in_tree.items() if not placed.children}
        steps = [(s, node) for s, node in self.steps if s is Step.EVALUATE and node in leaves]
        return visits_from(self.log.root, steps)

    @cached_property
    def moves_searched_late(self) -> int:
        """How many of the root's moves the agent searched after its time was up."""
        in_time = self.observation.steps_in_time
        late = [] if in_time is None else self.log.steps(start=in_time)
        return len({node.line()[0].move for _, node in late if node.parent})

    def searched_beyond(self, search_functions: frozenset[str]) -> Iterator[LoggedNode]:
        """Yield the nodes beyond the depth that the search looked at.

        An evaluation may play moves too. It shows as a function that the search does not use.
        """
        for step, node in self.steps:
            if node not in self.beyond or step is Step.PLAY:
                continue
            if step is Step.EVALUATE or self.beyond[node].functions <= search_functions:
                yield node


def _before_last_search(log: Log) -> int | None:
    """Count the steps before the search in which the agent's time ran out."""
    in_time = log.observation.steps_in_time
    if in_time is None:
        return None
    steps, plays = log.observation.steps[:in_time], log.observation.plays
    near_root = {ROOT} | {node for node, play in enumerate(plays, 1) if play[0] == ROOT}
    starts = [n for n, (step, node) in enumerate(steps) if step is Step.PLAY and node in near_root]
    moves = [plays[steps[start][1] - 1][1] for start in starts]
    if not moves or moves[-1] not in moves[:-1]:  # Its searches share the root's children.
        return in_time
    end = starts[-1]
    while end and steps[end - 1][1] in near_root:
        end -= 1
    return end or in_time
