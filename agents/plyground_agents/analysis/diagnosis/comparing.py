"""Runs the right search in the agent's move order, and finds where the two first differ."""

import math
from dataclasses import dataclass

from plyground_agents.analysis.diagnosis import causes
from plyground_agents.analysis.diagnosis.agent_values import AgentValues
from plyground_agents.analysis.diagnosis.cases import TreeNode
from plyground_agents.analysis.diagnosis.findings import Problem, ShownNode
from plyground_agents.analysis.diagnosis.judging import Fault, Judge
from plyground_agents.analysis.diagnosis.pruning import UNBOUNDED
from plyground_agents.analysis.diagnosis.valuing import Kind, Range, is_less
from plyground_agents.analysis.diagnosis.visits import Visit
from plyground_agents.analysis.diagnosis.wording import move_name, number_text, value_text

_MOST_SHOWN_WHOLE = 30  # In a larger tree, only the way to the first difference is unfolded.
_SHOWN_BEYOND = 2  # Of the nodes that an agent searches below a leaf.


@dataclass(frozen=True)
class Difference:
    node: TreeNode
    text: str
    explanation: causes.Explanation | None = None


class Comparison:
    def __init__(self, fault: Fault, judge: Judge) -> None:
        self.fault, self._judge = fault, judge
        self._answer, self._valuation = fault.answer, fault.valuation
        self._rule = judge.cut_rule(fault.valuation)
        self.values = AgentValues(fault.answer, fault.valuation)
        self._differences: list[Difference] = []
        self._ranges: dict[TreeNode, Range] = {}  # Of the nodes that the right search visits.
        self._visits: dict[TreeNode, Visit] = {}
        for visit in self._answer.visits.walk():
            if visit.node in self._answer.in_tree:
                self._visits[self._answer.in_tree[visit.node]] = visit

        root = self._answer.tree.root
        self._search(root, UNBOUNDED)
        self.difference = next(iter(self._differences), self._at_root())
        self.agent_tree, self.right_tree = self._shown(root)

    def _search(self, node: TreeNode, window: Range) -> Range:
        kind = self._valuation.kind(node)
        if kind is Kind.LEAF:
            self._compare_leaf(node)
            value = self._valuation.value(node)
            self._ranges[node] = Range(value, value)
            return self._ranges[node]
        ranges = dict.fromkeys(node.children, self._valuation.unseen)
        found = -math.inf if kind is Kind.MAX else math.inf
        for index, child in enumerate(self._in_order(node)):
            if index and self._cuts_before(child, kind, found, window):
                break
            if node in self._visits and child not in self._visits:
                self._note_skipped(child, kind, found, window)
            proven = self._search(child, self._rule.window_below(node, kind, found, window))
            ranges[child.move] = proven
            found = max(found, proven.least) if kind is Kind.MAX else min(found, proven.most)
        self._compare_backup(node, kind)
        self._ranges[node] = self._valuation.backed_up_range(node, list(ranges.values()))
        return self._ranges[node]

    def _in_order(self, node: TreeNode) -> list[TreeNode]:
        visits = self._visits[node].children if node in self._visits else []
        moves = [visit.node.move for visit in visits if visit.node.move in node.children]
        return [node.children[move] for move in dict.fromkeys([*moves, *node.children])]

    def _cuts_before(self, child: TreeNode, kind: Kind, found: float, window: Range) -> bool:
        """Where a cut is allowed but not required, the right search does as the agent did."""
        if kind is Kind.CHANCE:
            return False
        bound = window.most if kind is Kind.MAX else window.least
        if child not in self._visits:
            low, high = (found, bound) if kind is Kind.MAX else (bound, found)
            return not is_less(low, high)
        is_judged = self.fault.problem is Problem.MISSED_CUT
        if not (is_judged and self._rule.is_due(kind, found, window)):
            return False
        assert child.parent
        text = (
            f"{kind.upper()} has found {self._text(found)}, and {self._bound(kind, window)}. "
            f"So the node can be cut, but the agent goes on to {self._name(child)}."
        )
        self._differences.append(Difference(child.parent, text))
        return True

    def _note_skipped(self, child: TreeNode, kind: Kind, found: float, window: Range) -> None:
        node, move = child.parent, self._name(child)
        assert node
        if self._is_looked_up(child) or self.fault.problem is Problem.MISSED_CUT:
            return
        if not self._visits[node].children and self._is_from_table(node):
            return
        is_cut = self._judge.standard.prunes and bool(self._visits[node].children)
        is_below_chance = any(each.probability is not None for each in node.line())
        explanation = causes.CUT_BELOW_CHANCE if is_below_chance else causes.WRONG_CUT
        if not self._visits[node].children:
            text = f"The agent stops here, but the search should go on to {move}."
        elif kind is Kind.CHANCE or not is_cut or self._valuation.is_coarse:
            text = f"The agent leaves out {move}, which could change this node's value."
        else:
            text = (
                f"The agent cuts before {move}. But {kind.upper()} has only found "
                f"{self._text(found)}, and {self._bound(kind, window)}."
            )
        self._differences.append(Difference(node, text, explanation if is_cut else None))

    def _is_looked_up(self, node: TreeNode) -> bool:
        """Whether the agent played the move to a node, and knew its position from elsewhere."""
        answer = self._answer
        is_known = node.position in (answer.expanded if node.children else answer.evaluated)
        is_played = node in answer.in_tree.values()
        return is_known and is_played and self.fault.problem is not Problem.DEPTH

    def _is_from_table(self, node: TreeNode) -> bool:
        is_leaf_visit = node in self._visits and not self._visits[node].children
        is_known = node.position in self._answer.expanded
        return is_leaf_visit and is_known and self.fault.problem is not Problem.DEPTH

    def _at_root(self) -> Difference:
        root, chosen, better = self._answer.tree.root, self._answer.chosen, self.fault.node
        if self.fault.problem is Problem.VALUE:
            return Difference(root, "The searches agree, and only the report differs.")
        values, is_move = self.values.by_node, self.fault.problem in (Problem.MOVE, Problem.TIE)
        if chosen not in values or better not in values or self.fault.problem is Problem.EARLY_CUT:
            return Difference(root, "The two searches choose different moves." if is_move else "")
        played, other = self._name(chosen), self._name(better)
        text = (
            f"The agent values {other} at {number_text(values[better])}, and plays {played}, "
            f"which it values at {number_text(values[chosen])}."
        )
        is_tie = values[chosen] == values[better] == self._valuation.value(better)
        is_bound = is_tie and self.fault.problem is Problem.MOVE and self._judge.standard.prunes
        return Difference(root, text, causes.BOUND_AS_VALUE if is_bound else None)

    def _compare_leaf(self, leaf: TreeNode) -> None:
        stored = next(filter(self._is_from_table, leaf.line()[:-1]), None)
        if stored and leaf.position not in self._answer.generated:
            text = "The agent reuses its earlier search of this position, which left too much out."
            self._differences.append(Difference(stored, text, causes.BOUND_IN_TABLE))
        if (
            leaf in self._visits
            and self._visits[leaf].children
            and self.fault.problem is Problem.DEPTH
        ):
            self._differences.append(Difference(leaf, "This is a leaf, but the agent searches on."))
        if leaf not in self.values.by_node or self.fault.problem is Problem.DEPTH:
            return
        own, right = number_text(self.values.by_node[leaf]), self._text(self._valuation.value(leaf))
        is_estimated = leaf.is_finished and leaf.position in self._answer.evaluated
        if self.values.has_wrong_sign(leaf) and is_estimated:
            text = f"This is {right}, but the agent estimates it, at {own}."
            self._differences.append(Difference(leaf, text, causes.WIN_TOO_SMALL))
        elif self.values.has_wrong_sign(leaf):
            text = f"For the agent's seat this leaf is worth {right}, but it takes it as {own}."
            self._differences.append(Difference(leaf, text, causes.WRONG_SIGN))
        elif (estimate := self.values.outranking_estimate(leaf)) is not None:
            text = (
                f"This is {right}. The agent values it at {own}, "
                f"and an unfinished game at {number_text(estimate)}."
            )
            self._differences.append(Difference(leaf, text, causes.WIN_TOO_SMALL))

    def _compare_backup(self, node: TreeNode, kind: Kind) -> None:
        expected = self.values.expected_instead(node)
        if expected is not None:
            what = {Kind.MAX: "largest", Kind.MIN: "least", Kind.CHANCE: "average"}[kind]
            text = (
                f"The agent values this node at {number_text(self.values.by_node[node])}, but the "
                f"{what} of its own values below it is {number_text(expected)}."
            )
            explanation = causes.STARTS_AT_0 if self.values.by_node[node] == 0 else None
            explanation = causes.WRONG_WEIGHTS if kind is Kind.CHANCE else explanation
            self._differences.append(Difference(node, text, explanation))

    def _bound(self, kind: Kind, window: Range) -> str:
        name, bound = ("β", window.most) if kind is Kind.MAX else ("α", window.least)
        is_unset = bound == (math.inf if kind is Kind.MAX else -math.inf)
        if self._valuation.is_coarse and math.isfinite(bound):
            return f"{name} is only an estimate or a draw"
        return f"{name} is {number_text(bound) if is_unset else self._text(bound)}"

    def _name(self, node: TreeNode) -> str:
        return move_name(self._answer.case.text_of(node))

    def _text(self, value: float) -> str:
        return value_text(value, self._valuation)

    def _shown(self, node: TreeNode) -> tuple[ShownNode, ShownNode]:
        kind = self._valuation.kind(node)
        own, right = (
            ShownNode(kind.value, self._answer.case.text_of(node), node.probability) for _ in "ab"
        )
        own.differs = right.differs = node is self.difference.node
        own.is_pruned, right.is_pruned = node not in self._visits, node not in self._ranges
        own.is_chosen, right.is_chosen = node is self._answer.chosen, node is self._right_move()
        valued = node if node.parent else self._answer.chosen
        if valued in self.values.by_node:
            own.label = number_text(self.values.by_node[valued])
        if node in self._ranges:
            right.label = self._range_text(self._ranges[node], kind)
        is_large = len(self._answer.tree.nodes) > _MOST_SHOWN_WHOLE
        is_folded = is_large and node.parent and node not in self.difference.node.line()
        for child in [] if is_folded else self._in_order(node):
            own_child, right_child = self._shown(child)
            own.children.append(own_child)
            right.children.append(right_child)
        if not node.children and self.fault.problem is Problem.DEPTH and node in self._visits:
            self._show_beyond(node, own, right)
        return own, right

    def _show_beyond(self, leaf: TreeNode, own: ShownNode, right: ShownNode) -> None:
        for below in self._visits[leaf].children[:_SHOWN_BEYOND]:
            move = self._answer.case.game.move_text(leaf.position, below.node.move)
            own.children.append(ShownNode(Kind.LEAF.value, move))
            too_deep = ShownNode(Kind.LEAF.value, move, label="too deep", is_pruned=True)
            right.children.append(too_deep)
            own.kind = right.kind = "max" if leaf.mover is self._answer.case.seat else "min"

    def _right_move(self) -> TreeNode | None:
        if self.fault.problem is Problem.DEPTH:
            return None
        is_other = self.fault.problem in (Problem.MOVE, Problem.TIE)
        return self.fault.node if is_other else self._answer.chosen

    def _range_text(self, proven: Range, kind: Kind) -> str:
        least, most = proven
        if not is_less(least, most):
            return value_text(least, self._valuation, is_label=True)
        has_least = least > self._valuation.unseen.least
        has_most = most < self._valuation.unseen.most
        if has_least and (kind is Kind.MAX or not has_most):
            return "≥" + value_text(least, self._valuation, is_label=True)
        return "≤" + value_text(most, self._valuation, is_label=True) if has_most else ""
