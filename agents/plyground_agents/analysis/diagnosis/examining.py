"""Puts the cases to an agent, and reports the plainest fault that is certain."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

from plyground_agents.analysis.diagnosis import causes, own_boards, reporting
from plyground_agents.analysis.diagnosis.answers import Answer
from plyground_agents.analysis.diagnosis.backups import mixed_backups
from plyground_agents.analysis.diagnosis.cases import LOOSEST, Case
from plyground_agents.analysis.diagnosis.choosing import cases_for, seat_pairs
from plyground_agents.analysis.diagnosis.comparing import Comparison
from plyground_agents.analysis.diagnosis.excuses import is_excused
from plyground_agents.analysis.diagnosis.findings import Problem, SearchFault, SearchFinding
from plyground_agents.analysis.diagnosis.habits import habits_of, search_functions
from plyground_agents.analysis.diagnosis.judging import Fault, Judge
from plyground_agents.analysis.diagnosis.log import Log
from plyground_agents.analysis.diagnosis.own_estimates import OwnEstimates
from plyground_agents.analysis.diagnosis.pruning import ever_prunes
from plyground_agents.analysis.diagnosis.questioning import Questioner, questioner_for
from plyground_agents.analysis.diagnosis.scope import left_out, notes_on, with_own_estimates
from plyground_agents.analysis.diagnosis.seat_signs import same_signs
from plyground_agents.analysis.diagnosis.shrinking import shrink
from plyground_agents.analysis.diagnosis.standards import Standard
from plyground_agents.analysis.diagnosis.transpositions import table_cases
from plyground_agents.analysis.diagnosis.two_lines import SMALL_SCALE, follows_evaluation
from plyground_agents.analysis.diagnosis.valuing import Model
from plyground_agents.watching.probes import Ask
from plyground_games import Game, SpecError

_DOUBTS = 2  # After this many faults that its own terms could explain, an evaluation is its own.
_FAULTS_FOR_A_PATTERN = 5
_CASES_WITH_VALUES = 30
_ANSWERS_FOR_NO_PRUNING = 10  # In so many trees, any alpha-beta cuts something.


def examine(game: Game[Any], standard: Standard, ask: Ask) -> SearchFinding:
    cases = cases_for(game, standard.depth)
    if not cases:
        raise SpecError(f"{game} has no choice of moves whose tree is small enough to check.")
    questioner = questioner_for(ask, cases)
    logs: list[tuple[Case, Log]] = []
    for case in cases:
        log = questioner.log(case)
        logs.append((case, log))
        if crash := reporting.crash_in(case, log.observation):
            return SearchFinding(search=standard.text, positions=len(logs), fault=crash)
        if not questioner.deepens and _is_too_deep(case, log):
            break  # That settles it, and each further case would take long.
    if own_boards.may_have_own_board(logs):
        finding = _finding(game, standard, questioner, own_boards.moves_alone(logs))
        if finding.ok or not any(log.root.children for _, log in logs):
            return finding
    return _finding(game, standard, questioner, logs)


def _finding(
    game: Game[Any], standard: Standard, questioner: Questioner, logs: list[tuple[Case, Log]]
) -> SearchFinding:
    questioner = questioner.with_counting(logs)
    answers = [answer for each in logs if (answer := questioner.answer_from(*each))]
    answers += filter(None, map(questioner.answer, table_cases(answers)))
    examination = _Examination(standard, questioner, answers)
    fault = examination.fault() or examination.no_pruning() or examination.own_fault(game)
    is_wrong_depth = fault is not None and fault.problem is Problem.DEPTH
    return SearchFinding(
        search=standard.text,
        positions=len(answers),
        was_watched=any(answer.plays_moves for answer in answers),
        fault=fault,
        left_out=[] if is_wrong_depth else list(left_out(examination.judge, answers, bool(fault))),
        notes=[] if fault else list(examination.notes()),
    )


class _Examination:
    def __init__(self, standard: Standard, questioner: Questioner, answers: list[Answer]) -> None:
        self._questioner, self._answers = questioner, answers
        has_chance = any(answer.tree.has_chance for answer in answers)
        # A search that is cut off does not show how it counts chance's moves.
        is_cut_off = questioner.is_cut_off
        uses_evaluation = not (is_cut_off and has_chance)
        judges = [
            Judge(standard, habits_of(answers, model), model, uses_evaluation, is_cut_off)
            for model in _models(standard, has_chance)
        ]
        self.judge = min(judges, key=self._count_faults) if len(judges) > 1 else judges[0]

    def fault(self) -> SearchFault | None:
        """If the agent's estimates prove to be its own, this changes `judge` to allow for them."""
        self.judge = self.judge.fitted_to(self._answers)
        faults = self._faults()
        mistake = causes.explaining_mistake(self.judge, self._answers, faults)
        # With estimates of its own, no mistake would fit the game's in every case.
        is_certain = mistake is not None and len(faults) >= _FAULTS_FOR_A_PATTERN
        fault_in = partial(_fault_in, self._questioner, self.judge)
        doubts = 0
        for fault in faults:
            needs_proof = not is_certain and self._rests_on_evaluation(fault)
            if needs_proof and not fault_in(replace(fault.answer.case, scale=SMALL_SCALE)):
                continue  # The agent clamps or squashes large evaluations.
            if not fault.answer.plays_moves:  # It would not see that moves were taken away.
                return reporting.search_fault(
                    fault, Comparison(fault, self.judge), self.judge, None
                )
            small = shrink(fault, fault_in)
            needs_proof = not is_certain and self._rests_on_evaluation(small)
            if not needs_proof or follows_evaluation(small, self._questioner):
                return self._report(self.judge, fault, small, faults, mistake)
            doubts += 1
            if doubts == _DOUBTS:
                break
        if not doubts:
            return None
        self.judge = replace(self.judge, uses_evaluation=False)
        return self.fault()

    def no_pruning(self) -> SearchFault | None:
        """Without the leaves' values no one cut can be required, but making none is a fault."""
        prunable = list(filter(_would_show_a_cut, self._answers))
        if not self.judge.standard.prunes or len(prunable) < _ANSWERS_FOR_NO_PRUNING:
            return None
        if ever_prunes(self._answers):
            return None
        return reporting.no_pruning(prunable[0].case, len(prunable))

    def own_fault(self, game: Game[Any]) -> SearchFault | None:
        """Look further at an agent that has its own evaluation, by the values that it returns."""
        questioner, answers = self._questioner.with_values(), self._own_estimates.answers
        if not answers:
            return None
        if found := self._own_estimates.faults():
            judge, faults, mistake = found
            if fault := next((fault for fault in faults if not is_excused(fault)), None):
                small = shrink(fault, partial(_fault_in, questioner, judge))
                return self._report(judge, fault, small, faults, mistake)
        if backups := mixed_backups(answers):
            return reporting.mixed_backups(*backups)
        evidence = same_signs(seat_pairs(game, self.judge.standard.depth), self._questioner)
        return reporting.own_sign(evidence) if evidence else None

    def notes(self) -> Iterator[str]:
        yield from notes_on(self.judge, self._questioner, self._answers)
        if self._own_estimates.oppose_evaluation():
            yield (
                "Its own estimates tend to be high where the game's are low. If that is not "
                "meant, see that it values each leaf for the right seat."
            )

    @cached_property
    def _own_estimates(self) -> OwnEstimates:
        """Ask small cases again and record the values, if the agent has its own evaluation."""
        if not with_own_estimates(self.judge, self._answers):
            return OwnEstimates(self.judge, [])
        cases = [a.case for a in self._answers if a.case.evaluations and not a.tree.has_results]
        cases.sort(key=lambda case: len(case.tree().nodes))
        answers = map(self._questioner.with_values().answer, cases[:_CASES_WITH_VALUES])
        return OwnEstimates(self.judge, list(filter(None, answers)))

    def _count_faults(self, judge: Judge) -> int:
        return sum(judge.fault_in(answer) is not None for answer in self._answers)

    def _faults(self) -> list[Fault]:
        """List the faults, first those that are the most serious and the easiest to reproduce."""

        def order(fault: Fault) -> tuple[int, bool, bool, int]:
            case, tree = fault.answer.case, fault.answer.tree
            seriousness = list(Problem).index(fault.problem)
            return seriousness, case.is_altered, tree.has_results, len(case.moves)

        faults = filter(None, map(self.judge.fault_in, self._answers))
        return sorted((fault for fault in faults if not is_excused(fault)), key=order)

    def _rests_on_evaluation(self, fault: Fault) -> bool:
        if fault.valuation.is_coarse or not fault.answer.tree.has_estimates:
            return False
        return not replace(self.judge, uses_evaluation=False).fault_in(fault.answer)

    def _report(
        self,
        judge: Judge,
        fault: Fault,
        small: Fault,
        faults: list[Fault],
        mistake: causes.Explanation | None,
    ) -> SearchFault:
        with_values = _fault_in(self._questioner.with_values(), judge, small.answer.case)
        if with_values and with_values.problem is small.problem:
            small = with_values
        comparison = Comparison(small, judge)
        explanation = (
            (None if fault.problem is Problem.DEPTH else mistake)
            or causes.pattern_of(judge, self._answers, fault, faults)
            or comparison.difference.explanation
            or causes.win_too_small(faults)
        )
        return reporting.search_fault(fault, comparison, judge, explanation)


def _fault_in(questioner: Questioner, judge: Judge, case: Case) -> Fault | None:
    answer = questioner.answer(case)
    fault = judge.fault_in(answer) if answer else None
    return fault if fault and not is_excused(fault) else None


def _is_too_deep(case: Case, log: Log) -> bool:
    answer = Answer(case, log, LOOSEST)
    return not answer.ignores_offer and any(answer.searched_beyond(search_functions([answer])))


def _would_show_a_cut(answer: Answer) -> bool:
    """Whether the tree allows many cuts, and the agent's record would show one."""
    tree, depth = answer.tree, answer.case.depth
    if depth < 2 or tree.has_chance or not tree.has_estimates or not answer.reaches_depth:
        return False
    return depth > 2 or bool(answer.read_leaves)


def _models(standard: Standard, has_chance: bool) -> Iterator[Model]:
    """With dice, "expectimax" also names the search in which the opponent plays its best."""
    if standard.algorithm == "expectimax":
        yield Model(has_random_opponent=True)
    if standard.algorithm != "expectimax" or (has_chance and standard.epsilon is None):
        yield Model()
