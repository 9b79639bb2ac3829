"""What a leaderboard does not show, and its reader should know: forfeits and hurried searches."""

from collections import Counter

from plyground_cli.options import db_option
from plyground_cli.output import count, say
from plyground_games import SEATS, Mover
from plyground_server.records import Attempt, Outcome, Reason, Result

_FAIR_ENDS = (Reason.RULES, Reason.MOVE_LIMIT, Reason.RESIGNED)
_LOSERS = {
    Result.FIRST_WINS: [Mover.SECOND],
    Result.SECOND_WINS: [Mover.FIRST],
    Result.BOTH_FORFEIT: list(SEATS),
}


class Incidents:
    def __init__(self) -> None:
        self._forfeits: Counter[tuple[str, Reason]] = Counter()
        self._examples: dict[tuple[str, Reason], int] = {}
        self._cut_short: Counter[str] = Counter()

    def note(self, attempt: Attempt) -> None:
        ending = attempt.ending
        if not isinstance(ending, Outcome):
            return
        names = (attempt.fixture.first.agent, attempt.fixture.second.agent)
        if ending.reason not in _FAIR_ENDS:
            for seat in _LOSERS[ending.result]:
                self._forfeits[names[seat], ending.reason] += 1
                self._examples.setdefault((names[seat], ending.reason), attempt.id)
        for move in attempt.moves:
            if move.report and move.report.cut_short:
                self._cut_short[names[move.mover]] += 1

    def report(self, db: str) -> None:
        for (name, reason), times in sorted(self._forfeits.items()):
            say(
                f"Warning: {name} forfeited {count(times, 'match', 'matches')} ({reason}). "
                f"See: plyground replay {self._examples[name, reason]}{db_option(db)}"
            )
        for name, times in sorted(self._cut_short.items()):
            say(
                f"Warning: the clock cut {name}'s search short on {count(times, 'move')}, so its "
                "results depend on this machine. Give it more time, or a smaller budget."
            )
