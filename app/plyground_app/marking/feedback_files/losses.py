"""What a student's feedback says of their losses, for both the text and the page."""

import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from sqlalchemy.orm import Session

from plyground_agents.asking import rules_of
from plyground_app.marking.feedback_files import replays
from plyground_app.marking.feedback_files.replays import Replay
from plyground_app.marking.feedback_files.summary import FAULTS
from plyground_app.marking.grade_sheet import GradeSheet
from plyground_common.wording import count, listed, number, ordinal
from plyground_games import Mover
from plyground_games.outcomes import Reason
from plyground_server.queries.marks import Meeting
from plyground_server.queries.matches import read_logs, read_matches_by_id
from plyground_server.results.matches import SEAT_NAMES, Match

_LOSSES_SHOWN = 10  # For each reason, and for each reference if there are any.
_OUTPUT_LINES = 20
_OUTPUT_CHARACTERS = 4000


class Remark(NamedTuple):
    sentence: str
    quotation: str = ""  # What the student's agent wrote.


@dataclass(frozen=True)
class Loss:
    heading: str
    fault: str  # What the student's agent did to forfeit, if it did.
    is_first_of_its_kind: bool
    account: list[str]  # Sentences from the referee, and about anything that is left out.
    moves_label: str
    replay: Replay | None
    log: list[Remark]


@dataclass(frozen=True)
class Losses:
    shown: list[Loss] = field(default_factory=list)
    rest: str = ""  # A sentence that lists the other losses.


class LossReader:
    """Reads one submission's losses at a time, and counts those that it could not replay."""

    def __init__(
        self, session: Session, sheet: GradeSheet, aliases: Mapping[str, str], seconds_each: float
    ) -> None:
        """`aliases` has the students' pseudonyms. `seconds_each` is the time for replays."""
        self._session, self._sheet, self._aliases = session, sheet, aliases
        self._seconds_each = seconds_each
        self._game = rules_of(sheet.game)
        self.failed = 0  # The losses that the rules could not follow.
        self.skipped = 0  # Those for which there was no time.

    def read(self, meetings: Sequence[Meeting]) -> Losses:
        losses = {meeting.match_id: meeting for meeting in meetings if self._is_loss(meeting)}
        ranks, seen = {}, Counter[object]()  # A loss's rank is its number among those of its kind.
        for id, lost in losses.items():
            kind = lost.reason if self._sheet.is_by_place else (lost.opponent, lost.reason)
            seen[kind] += 1
            ranks[id] = seen[kind]
        shown_ids = [id for id in losses if ranks[id] <= _LOSSES_SHOWN]
        matches = read_matches_by_id(self._session, self._sheet.tournament, shown_ids)

        # In case the time runs out, the first loss of every kind comes before the second of any.
        deadline = time.monotonic() + self._seconds_each
        replayed = {
            match.id: self._replay(match, losses[match.id].seat, deadline)
            for match in sorted(matches, key=lambda match: ranks[match.id])
        }

        shown, tracebacks = [], dict[str, int]()
        for match in matches:
            seat = losses[match.id].seat
            replay, omission = replayed[match.id]
            loss = Loss(
                heading=self._heading(match, seat),
                fault=FAULTS.get(match.seats[seat].reason or Reason.RULES, ""),
                is_first_of_its_kind=ranks[match.id] == 1,
                account=[
                    sentence for sentence in (self._detail(match, seat), omission) if sentence
                ],
                moves_label=_moves_label(match, replay),
                replay=replay,
                log=list(self._log(match, seat, tracebacks)),
            )
            shown.append(loss)
        return Losses(shown, self._list_rest([id for id in losses if id not in replayed]))

    def _is_loss(self, meeting: Meeting) -> bool:
        """By utility, a match costs points if it earned less than the target, whoever was first."""
        targets = self._sheet.targets
        if not targets:
            return meeting.points == 0
        return meeting.utility is not None and meeting.utility < targets[meeting.opponent]

    def _replay(self, match: Match, seat: Mover, deadline: float) -> tuple[Replay | None, str]:
        """Return as much of the match as can be shown, and a sentence about what cannot."""
        if not replays.moves_before_leaving(match, seat):
            return None, ""
        names = self._names(match)
        if len(names) > 2:
            names = [f"{name} ({Mover(index).word} seat)" for index, name in enumerate(names)]
        if self._game and time.monotonic() >= deadline:
            self.skipped += 1
            cause = "there was no time to replay every loss"
        elif self._game and (replay := replays.replay_by_rules(self._game, match, seat, names)):
            return replay, ""
        else:
            self.failed += 1
            cause = "the rules could not replay this match"
        replay = replays.replay_without_boards(self._game, match, seat, names)
        missing = "The board is" if replay else "The moves, which may be secret, are"
        return replay, f"{missing} left out, since {cause}."

    def _names(self, match: Match) -> list[str]:
        return [self._aliases.get(seat.agent, seat.agent) for seat in match.seats]

    def _heading(self, match: Match, seat: Mover) -> str:
        own, names, is_by_utility = match.seats[seat], self._names(match), self._sheet.targets
        if len(names) > 2:
            rivals = [
                f"{names[index]} ({Mover(index).word} seat, {ordinal(other.place or 0)})"
                for index, other in enumerate(match.seats)
                if index != seat
            ]
            ending = f"came {ordinal(own.place or 0)} of {len(names)} against {listed(rivals)}"
        else:
            ending = f"{'played' if is_by_utility else 'lost to'} {names[1 - seat]}"
        earned = f", and earned {number(own.utility or 0)}" if is_by_utility else ""
        return f"Match {match.id}: {ending}, from the {seat.word} seat{earned}."

    def _detail(self, match: Match, seat: Mover) -> str:
        """The referee's account is left out if it may quote what another student's agent sent."""
        others = [other for index, other in enumerate(match.seats) if index != seat]
        leavers = [other.agent for other in others if other.left_at is not None]
        return "" if any(name in self._aliases for name in leavers) else match.detail

    def _log(self, match: Match, seat: Mover, tracebacks: dict[str, int]) -> Iterator[Remark]:
        """`tracebacks` has the match in which each was first quoted, and gains any new one."""
        for log in read_logs(self._session, match.id):
            if log.seat != SEAT_NAMES[seat]:
                continue
            if log.output:
                last_lines = "\n".join(log.output.splitlines()[-_OUTPUT_LINES:])
                yield Remark("Your agent last printed:", last_lines[-_OUTPUT_CHARACTERS:])
            if log.traceback in tracebacks:
                yield Remark(f"Your agent failed as in match {tracebacks[log.traceback]}.")
            elif log.traceback:
                yield Remark("Your agent failed:", log.traceback)
                tracebacks[log.traceback] = match.id

    def _list_rest(self, ids: list[int]) -> str:
        if not ids:
            return ""
        more = count(len(ids), "more match", "more matches")
        verb = "was below the target in" if self._sheet.targets else "lost"
        return f"Your agent {verb} {more}: {', '.join(map(str, ids))}."


def _moves_label(match: Match, replay: Replay | None) -> str:
    which = " that your agent saw" if replay and replay.has_hidden_moves else ""
    opening = f" (the first {match.opening_plies} were an opening)" if match.opening_plies else ""
    return f"Moves{which}{opening}"
