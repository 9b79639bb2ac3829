"""Puts the cases to an agent, and reports the plainest fault that is certain."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from plyground_agents.analysis.diagnosis import causes, reporting
from plyground_agents.analysis.diagnosis.answers import Answer
from plyground_agents.analysis.diagnosis.cases import Case
from plyground_agents.analysis.diagnosis.choosing import cases_for
from plyground_agents.analysis.diagnosis.comparing import Comparison
from plyground_agents.analysis.diagnosis.excuses import SMALL_SCALE, follows_evaluation, is_excused
from plyground_agents.analysis.diagnosis.findings import Problem, SearchFault, SearchFinding
from plyground_agents.analysis.diagnosis.habits import habits_of
from plyground_agents.analysis.diagnosis.judging import Fault, Judge
from plyground_agents.analysis.diagnosis.log import Log
from plyground_agents.analysis.diagnosis.pruning import ever_prunes
from plyground_agents.analysis.diagnosis.questioning import Questioner, questioner_for
from plyground_agents.analysis.diagnosis.scope import left_out, notes_on
from plyground_agents.analysis.diagnosis.shrinking import shrink
from plyground_agents.analysis.diagnosis.standards import Standard
from plyground_agents.analysis.diagnosis.valuing import Model
from plyground_agents.watching.probes import Ask
from plyground_games import Game, SpecError

_FAULTS_TO_CONFIRM = 2  # After this many that rest on terms of its own, an evaluation is its own.
_FAULTS_FOR_A_PATTERN = 5
_ANSWERS_FOR_NO_PRUNING = 10  # Large enough trees, in which any alpha-beta cuts something.


def examine(game: Game[Any], standard: Standard, ask: Ask) -> SearchFinding:
    cases = cases_for(game, standard.depth)
    if not cases:
        raise SpecError(
            f"{game} has no position with a choice whose tree is small enough to check."
        )
    questioner = questioner_for(ask, cases)
    logs: list[tuple[Case, Log]] = []
    for case in cases:
        log = questioner.log(case)
        is_real = not (case.kept or case.evaluations)
        if is_real and (crash := reporting.crash_in(case, log.observation)):
            return SearchFinding(search=standard.text, positions=len(logs) + 1, fault=crash)
        logs.append((case, log))
        if log.observation.was_stopped and not questioner.deepens:
            break  # It searches far too deep, and each case would take long.
    questioner = questioner.with_counting(logs)
    answers = [answer for each in logs if (answer := questioner.answer_from(*each))]

    examination = _Examination(standard, questioner, answers)
    fault = examination.fault()
    return SearchFinding(
        search=standard.text,
        positions=len(answers),
        was_watched=any(len(answer.in_tree) > 1 for answer in answers),
        fault=fault,
        left_out=list(left_out(examination.judge, answers)),
        notes=list(notes_on(examination.judge, questioner, answers)),
    )


class _Examination:
    def __init__(self, standard: Standard, questioner: Questioner, answers: list[Answer]) -> None:
        self._questioner, self._answers = questioner, answers
        # A search that is cut off does not show how it counts chance's moves.
        has_chance = any(answer.tree.has_chance for answer in answers)
        uses_evaluation = not (questioner.is_cut_off and has_chance)
        judges = [
            Judge(
                standard, habits_of(answers, model), model, uses_evaluation, questioner.is_cut_off
            )
            for model in _models(standard, has_chance)
        ]
        self.judge = min(judges, key=self._count_faults) if judges[1:] else judges[0]

    def fault(self) -> SearchFault | None:
        """Raises nothing if the agent's estimates prove to be its own: `judge` then says so."""
        faults = self._faults()
        mistake = causes.explaining_mistake(self.judge, self._answers, faults)
        is_certain = mistake and len(faults) >= _FAULTS_FOR_A_PATTERN
        doubts = 0
        for fault in faults:
            rests_on_evaluation = not is_certain and self._rests_on_evaluation(fault)
            if rests_on_evaluation and not self._fault_in(
                replace(fault.answer.case, scale=SMALL_SCALE)
            ):
                continue  # The agent clamps or squashes large evaluations.
            small = shrink(fault, self._fault_in)
            if (
                not rests_on_evaluation
                or not self._rests_on_evaluation(small)
                or follows_evaluation(small, self._questioner)
            ):
                return self._report(small, [fault, *faults], mistake)
            doubts += 1
            if doubts == _FAULTS_TO_CONFIRM:
                break
        if doubts:
            self.judge = replace(self.judge, uses_evaluation=False)
            return self.fault()
        return self._no_pruning()

    def _count_faults(self, judge: Judge) -> int:
        return sum(judge.fault_in(answer) is not None for answer in self._answers)

    def _faults(self) -> list[Fault]:
        """List the faults, first those that are the most serious and the easiest to reproduce."""

        def order(fault: Fault) -> tuple[int, bool, bool, bool, int]:
            case, tree = fault.answer.case, fault.answer.tree
            is_altered = bool(case.kept or case.evaluations)
            seriousness = list(Problem).index(fault.problem)
            return seriousness, case.follows_turn, tree.has_results, is_altered, len(tree.nodes)

        faults = filter(None, map(self.judge.fault_in, self._answers))
        return sorted((fault for fault in faults if not is_excused(fault)), key=order)

    def _fault_in(self, case: Case, records_values: bool = False) -> Fault | None:
        answer = self._questioner.answer(case, records_values)
        fault = answer and self.judge.fault_in(answer)
        return fault if fault and not is_excused(fault) else None

    def _rests_on_evaluation(self, fault: Fault) -> bool:
        if fault.valuation.is_coarse or not fault.answer.tree.has_estimates:
            return False
        return not replace(self.judge, uses_evaluation=False).fault_in(fault.answer)

    def _report(
        self, fault: Fault, faults: list[Fault], mistake: causes.Explanation | None
    ) -> SearchFault:
        with_values = self._fault_in(fault.answer.case, records_values=True)
        if with_values and with_values.problem is fault.problem:
            fault = with_values
        comparison = Comparison(fault, self.judge)
        explanation = (
            (mistake if fault.problem is not Problem.DEPTH else None)
            or causes.pattern_of(self.judge, self._answers, faults)
            or comparison.difference.explanation
            or causes.wrong_cut(faults)
        )
        return reporting.search_fault(fault, self.judge, comparison, explanation)

    def _no_pruning(self) -> SearchFault | None:
        """Without the leaves' values no one cut can be required, but making none is a fault."""
        prunable = [
            answer
            for answer in self._answers
            if answer.reaches_depth and answer.case.depth > 1 and not answer.tree.has_chance
            if answer.read_leaves or answer.case.depth > 2
        ]
        if not self.judge.standard.prunes or len(prunable) < _ANSWERS_FOR_NO_PRUNING:
            return None
        if ever_prunes(self._answers) or not any(a.tree.has_estimates for a in prunable):
            return None
        return reporting.no_pruning(prunable[0].case, len(prunable))


def _models(standard: Standard, has_chance: bool) -> Iterator[Model]:
    """With dice, "expectimax" also names the search in which the opponent plays its best."""
    if standard.algorithm == "expectimax":
        yield Model(has_random_opponent=True)
    if standard.algorithm != "expectimax" or (has_chance and standard.epsilon is None):
        yield Model()
