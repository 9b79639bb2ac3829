"""What a leaderboard does not show, and its reader should know."""

from collections import Counter

from plyground_app.reading.settings import db_option
from plyground_common.wording import count
from plyground_games import SEATS
from plyground_games.outcomes import Outcome, Reason, Result
from plyground_server.records import Attempt

# Beyond this much more CPU than its own turns lasted, it is no rounding or overhead.
_CPU_SLACK_SECONDS = 0.25
_CPU_SLACK_SHARE = 0.25


class Incidents:
    def __init__(self) -> None:
        self._counts: Counter[tuple[str, str]] = Counter()  # By agent, and what it did.
        self._examples: dict[tuple[str, str], tuple[int, str]] = {}
        self._cut_short: Counter[str] = Counter()

    def note(self, attempt: Attempt) -> None:
        ending = attempt.ending
        if not isinstance(ending, Outcome):
            return
        slack = _CPU_SLACK_SECONDS + attempt.lost_seconds
        for seat, version in zip(SEATS, attempt.fixture[1:], strict=True):
            name, used = version.agent, attempt.seats[seat]
            own = [move for move in attempt.moves if move.mover is seat]
            self._cut_short[name] += sum([move.report.cut_short for move in own if move.report])
            on_turn = sum([move.seconds for move in own]) if used.cpu_seconds else 0
            in_play = (used.cpu_seconds or 0) - used.start_cpu_seconds
            if seat in ending.forfeiters:
                why: str = ending.reason
                if ending.result is Result.BOTH_FORFEIT:  # The match holds only one seat's reason.
                    why = Reason.CRASH if used.traceback else "could not start"
                last_line = used.traceback.partition("\n(")[0].rstrip().rpartition("\n")[2][:200]
                self._add(name, f"forfeited {{}} ({why})", attempt.id, last_line)
            elif seat is ending.drew_on_time:
                deed = "ran out of time in {}, drawn because its opponent could not have won"
                self._add(name, deed, attempt.id, "")
            elif in_play > on_turn * (1 + _CPU_SLACK_SHARE) + slack:
                figures = f"{in_play:.1f} s of CPU for {on_turn:.1f} s on its clock"
                deed = "computed on its opponent's turn, or on several cores, in {}"
                self._add(name, deed, attempt.id, figures)

    def warnings(self, db: str) -> list[str]:
        found = []
        for (name, deed), times in sorted(self._counts.items()):
            match_id, example = self._examples[name, deed]
            sentence = f"{name} {deed.format(count(times, 'match', 'matches'))}"
            if example:
                sentence += f": {example.rstrip(': .')}"
            found.append(f"{sentence}. See: plyground replay {match_id}{db_option(db)}")
        for name, times in sorted(self._cut_short.items()):
            if times:
                found.append(
                    f"the clock cut {name}'s search short on {count(times, 'move')}, so its "
                    "results depend on this machine. Give it more time, or a smaller budget."
                )
        return found

    def _add(self, name: str, deed: str, match_id: int, example: str) -> None:
        self._counts[name, deed] += 1
        self._examples.setdefault((name, deed), (match_id, example))
