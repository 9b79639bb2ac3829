"""Says what a check left out, and which of an agent's habits it allowed for."""

from collections.abc import Iterator, Sequence

from plyground_agents.analysis.diagnosis.answers import Answer
from plyground_agents.analysis.diagnosis.excuses import uses_deeper_result
from plyground_agents.analysis.diagnosis.habits import Reports
from plyground_agents.analysis.diagnosis.judging import Judge
from plyground_agents.analysis.diagnosis.pruning import ever_prunes
from plyground_agents.analysis.diagnosis.questioning import Questioner
from plyground_common.wording import count


def with_own_estimates(judge: Judge, answers: Sequence[Answer]) -> list[Answer]:
    """Return the answers in which the agent estimated leaves, and not just as the game does."""
    return [a for a in _estimated(answers) if not (judge.uses_evaluation and a.evaluates_leaves)]


def _estimated(answers: Sequence[Answer]) -> list[Answer]:
    return [answer for answer in answers if not answer.tree.has_results and answer.reaches_depth]


def left_out(judge: Judge, answers: Sequence[Answer], has_fault: bool) -> Iterator[str]:
    if not any(answer.plays_moves for answer in answers):
        yield (
            "Its depth, its pruning and its estimates, since its search does not call "
            "`position.play`, or does so in other threads or processes. Only its wins and losses "
            "within the depth were judged."
        )
        return
    estimated, own = _estimated(answers), with_own_estimates(judge, answers)
    if own:
        where = "" if len(own) == len(estimated) else f" in {count(len(own), 'position')}"
        yield (
            f"Whatever depends on its estimates, which are not `game.evaluate`'s alone{where}: "
            "its value, and some of its choices and cuts."
        )
    if has_fault:
        return  # The rest can wait until that is mended.
    if judge.habits.reports is Reports.NOTHING and not own:
        yield "Its value, since it sets no `turn.report`."
    elif judge.habits.reports is not Reports.EVALUATIONS and not own:
        yield "The size of its reported value, which is on a scale of its own."
    if unjudged := sum(judge.chosen(answer) is None for answer in answers if answer.chosen):
        yield f"Its move in {count(unjudged, 'position')}, where it searched on after its time."
    if deeper := sum(uses_deeper_result(a) for a in estimated if a not in own):
        yield f"{count(deeper, 'position')} in which its table may have held a deeper result."


def notes_on(judge: Judge, questioner: Questioner, answers: Sequence[Answer]) -> Iterator[str]:
    standard, counting = judge.standard, questioner.counting
    has_chance = any(answer.tree.has_chance and answer.plays_moves for answer in answers)
    if questioner.deepens:
        yield f"It deepens by the clock, so its time was ended at depth {standard.depth}."
    if standard.algorithm == "expectimax" and not judge.model.has_random_opponent:
        yield "It takes the opponent to play its best, so it was held to expectiminimax."
    if standard.algorithm == "minimax" and ever_prunes(answers):
        yield "It also prunes. To judge where, check it against alphabeta."
    if not judge.passes_root_bound:
        yield (
            "It does not pass α from one of its own moves to the next, so it prunes less than it "
            "could. That is needed only to choose among equal moves."
        )
    if has_chance and counting.counts_chance and not judge.habits.is_shallow:
        yield "It counts chance's move as a ply."
    if not counting.counts_passes:
        yield "It does not count a pass as a ply."
