"""Finds the fault in one answer, if it has one."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from plyground_agents.analysis.diagnosis.answers import Answer
from plyground_agents.analysis.diagnosis.cases import TreeNode
from plyground_agents.analysis.diagnosis.findings import Problem
from plyground_agents.analysis.diagnosis.habits import Habits, Reports
from plyground_agents.analysis.diagnosis.pruning import CutRule, missed_cut
from plyground_agents.analysis.diagnosis.standards import Standard
from plyground_agents.analysis.diagnosis.valuing import Model, Valuation, is_less
from plyground_games import Mover

# For a leaf and the agent's seat, the seat for which the agent's function values that leaf.
Viewpoint = Callable[[TreeNode, Mover], Mover]


@dataclass(frozen=True)
class Fault:
    problem: Problem
    answer: Answer
    valuation: Valuation
    node: TreeNode | None = None  # The better move, the move that may be better, or the wasted one.


@dataclass(frozen=True)
class Judge:
    standard: Standard
    habits: Habits
    model: Model
    uses_evaluation: bool = True  # False once the agent is known to have estimates of its own.
    is_cut_off: bool = False  # Whether the agent deepens, and is stopped by the clock.
    passes_root_bound: bool = False
    viewpoint: Viewpoint | None = None  # With one, the agent's own estimates are used.

    def fitted_to(self, answers: Sequence[Answer]) -> "Judge":
        """Require the root's α deep in the tree, if the agent always uses it near the root."""
        judge = replace(self, passes_root_bound=True)
        for answer in answers:
            valuation = judge.valuation(answer)
            rule = replace(judge.cut_rule(valuation), deepest_cut=1)
            if judge._missed_cut(answer, valuation, rule):
                return replace(self, passes_root_bound=False)
        return judge

    def valuation(self, answer: Answer) -> Valuation:
        if self.viewpoint is None:
            uses_evaluation = self.uses_evaluation and answer.evaluates_leaves
            return Valuation(answer.case, answer.tree, uses_evaluation, self.model)
        seat, estimates = answer.case.seat, {}
        for node, leaf in answer.in_tree.items():
            if node.value is not None and not leaf.children:
                is_own = self.viewpoint(leaf, seat) is seat
                estimates[leaf.position] = node.value if is_own else -node.value
        return Valuation(answer.case, answer.tree, True, self.model, estimates)

    def fault_in(self, answer: Answer) -> Fault | None:
        valuation = self.valuation(answer)
        if self._has_wrong_depth(answer):
            return Fault(Problem.DEPTH, answer, valuation)
        checks = {
            Problem.MOVE: self._better_move,
            Problem.EARLY_CUT: self._unrefuted_move,
            Problem.MISSED_CUT: self._wasted_move,
            Problem.TIE: self._earlier_tie,
            Problem.VALUE: self._misreported_move,
        }
        for problem, check in checks.items():
            if node := check(answer, valuation):
                return Fault(problem, answer, valuation, node)
        return None

    def cut_rule(self, valuation: Valuation) -> CutRule:
        is_strict = self.standard.has_strict_ties and not valuation.is_coarse
        return CutRule(
            cuts_ties=is_strict and not valuation.averages,
            passes_root_bound=is_strict or (self.passes_root_bound and not valuation.is_coarse),
            cuts_leaves=not self.habits.evaluates_to_sort,
        )

    def chosen(self, answer: Answer) -> TreeNode | None:
        """Return the agent's move, unless it may rest on a deeper search than the one judged."""
        return None if self.is_cut_off and answer.moves_searched_late > 1 else answer.chosen

    def _has_wrong_depth(self, answer: Answer) -> bool:
        if self.habits.is_shallow and answer.plays_moves and not answer.tree.has_results:
            return True
        if math.isinf(self.standard.depth) and not answer.case.follows_turn:
            searched = answer.in_tree.values()
            is_searching = any(len(node.line()) > 1 for node in searched)
            return is_searching and not any(node.is_finished for node in searched)
        return any(answer.searched_beyond(self.habits.search_functions))

    def _better_move(self, answer: Answer, valuation: Valuation) -> TreeNode | None:
        chosen, own = self.chosen(answer), valuation.own_estimates
        if own is not None and any(leaf.position not in own for leaf in answer.tree.leaves):
            return None
        values = {child: valuation.value(child) for child in answer.tree.root.children.values()}
        best = max(values, key=values.__getitem__)
        return best if chosen and is_less(values[chosen], values[best]) else None

    def _unrefuted_move(self, answer: Answer, valuation: Valuation) -> TreeNode | None:
        """Return a move that, for all that the agent saw, may be better than its own.

        This asks only which leaves the agent saw, so it holds for any order, window or table.
        """
        for node, placed in answer.in_tree.items() if self.habits.unplayed_outcomes else ():
            if node.children and not self.habits.unplayed_outcomes.isdisjoint(placed.children):
                return placed.line()[0]
        is_unknown = valuation.is_coarse and answer.tree.has_chance and self.standard.prunes
        if is_unknown or not answer.reaches_depth or answer.case.follows_turn:
            return None
        seen = answer.generated
        if not valuation.is_coarse:
            seen = set(valuation.own_estimates or answer.evaluated)
            seen |= {n.position for n in answer.in_tree.values() if n.is_finished}
        children = answer.tree.root.children.values()
        ranges = {child: valuation.range_from(seen, child) for child in children}
        chosen = self.chosen(answer) or max(ranges, key=ranges.__getitem__)
        if valuation.is_coarse and valuation.value(chosen) == math.inf:
            return None  # Its evaluation may have told it of the win.
        others = [child for child in children if child is not chosen]
        return next((c for c in others if is_less(ranges[chosen].least, ranges[c].most)), None)

    def _wasted_move(self, answer: Answer, valuation: Valuation) -> TreeNode | None:
        return self._missed_cut(answer, valuation, self.cut_rule(valuation))

    def _missed_cut(self, answer: Answer, valuation: Valuation, rule: CutRule) -> TreeNode | None:
        if not self.standard.prunes or answer.case.follows_turn:
            return None
        if self.habits.has_one_pass and (answer.read_leaves or valuation.own_estimates):
            return missed_cut(answer.visits, valuation, rule)
        if answer.tree.has_results or valuation.is_coarse or self.viewpoint:
            return None
        return missed_cut(answer.evaluation_visits, valuation, rule)

    def _earlier_tie(self, answer: Answer, valuation: Valuation) -> TreeNode | None:
        chosen, value = self.chosen(answer), valuation.value(answer.tree.root)
        is_known = not (valuation.is_coarse or valuation.averages) and math.isfinite(value)
        if not (self.standard.has_strict_ties and chosen and is_known):
            return None
        searched = [answer.in_tree[visit.node] for visit in answer.visits.children]
        first = next((child for child in searched if valuation.value(child) == value), None)
        return None if first is chosen else first

    def _misreported_move(self, answer: Answer, valuation: Valuation) -> TreeNode | None:
        chosen, report = self.chosen(answer), answer.observation.report
        if not (chosen and report) or report.value is None:
            return None
        value = valuation.value(chosen)
        if not is_less(0, abs(value)) or self.habits.reports is Reports.UNSIGNED:
            return None
        if self.habits.reports is Reports.EVALUATIONS and not answer.tree.has_results:
            # A report may be rounded to two decimal places.
            is_right = math.isclose(
                report.value, value, rel_tol=1e-6, abs_tol=0.005 * answer.case.scale
            )
            return None if is_right else chosen
        return chosen if report.value * value < 0 else None
