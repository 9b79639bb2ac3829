"""Puts cases to an agent, with its clock set so that it searches to the depth that is judged."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace

from plyground_agents.analysis.diagnosis.answers import Answer
from plyground_agents.analysis.diagnosis.cases import LOOSEST, Case, Counting
from plyground_agents.analysis.diagnosis.habits import search_functions
from plyground_agents.analysis.diagnosis.log import Log
from plyground_agents.analysis.diagnosis.visits import last_pass
from plyground_agents.watching.probes import Ask

_SPARE_PLIES = 2  # An agent that stops by itself within this many more plies has a fixed depth.
_TRIAL_CASES = 3


@dataclass(frozen=True)
class Questioner:
    ask: Ask
    clock_depth: float  # The agent's time is up when it goes beyond this.
    deepens: bool = False  # Whether the agent deepens for as long as it has time.
    is_cut_off: bool = False  # Whether it has begun the next depth by the time that it stops.
    counting: Counting = LOOSEST
    records_values: bool = False

    def log(self, case: Case) -> Log:
        probe = replace(case.probe(self.clock_depth), records_values=self.records_values)
        return Log(case.game, case.position, self.ask(probe))

    def answer(self, case: Case) -> Answer | None:
        return self.answer_from(case, self.log(case))

    def with_values(self) -> "Questioner":
        return replace(self, records_values=True)

    def answer_from(self, case: Case, log: Log) -> Answer | None:
        """Return None if nothing can be learned from the log."""
        answer = Answer(case, log, self.counting, self.is_cut_off)
        is_stopped_deep = answer.observation.was_stopped and answer.beyond and not self.deepens
        if answer.ignores_offer or not (answer.chosen or is_stopped_deep):
            return None
        if self.deepens and (case.follows_turn or not self._stops_at_depth(answer)):
            return None
        return answer

    def with_counting(self, logs: Sequence[tuple[Case, Log]]) -> "Questioner":
        """Find how the agent counts depth: the strictest way that its searches stay within."""
        chance = (True, False) if any(case.game.traits.chance for case, _ in logs) else (False,)
        if self.is_cut_off:  # Its next search has begun, so the loosest way would seem to fit.
            return replace(self, counting=Counting())
        for counting in itertools.starmap(
            Counting, itertools.product(chance, chance, (True, False))
        ):
            functions = search_functions([Answer(*each, counting) for each in logs[:_TRIAL_CASES]])
            answers = (Answer(case, log, counting) for case, log in logs)
            if not any(any(answer.searched_beyond(functions)) for answer in answers):
                return replace(self, counting=counting)
        return replace(self, counting=Counting())

    def _stops_at_depth(self, answer: Answer) -> bool:
        if any(answer.searched_beyond(search_functions([answer]))):
            return False
        if self.is_cut_off:  # An evaluation that plays moves would end its time too soon.
            late = itertools.islice(answer.log.steps(start=answer.observation.steps_in_time), 1)
            is_in_time = answer.observation.steps_in_time is None
            return is_in_time or all(n.functions <= search_functions([answer]) for _, n in late)
        return answer.moves_searched_late in (0, len(answer.tree.root.children))


def questioner_for(ask: Ask, cases: Sequence[Case]) -> Questioner:
    """Find out whether the agent deepens by the clock, and if so, when it looks at the clock."""
    depth = cases[0].depth
    fixed = Questioner(ask, depth + _SPARE_PLIES)
    trials = [case for case in cases if not case.tree().has_results][:_TRIAL_CASES]
    if not trials:
        return fixed
    log = fixed.log(trials[0])
    if not (log.observation.saw_time_up and last_pass(log).has_repeats):
        return fixed
    # An agent that looks only between depths finishes the one at which its time runs out.
    finishing = Questioner(ask, depth - 1, deepens=True)
    if depth > 1 and all(finishing.answer(case) for case in trials):
        return finishing
    return Questioner(ask, depth, deepens=True, is_cut_off=True)
