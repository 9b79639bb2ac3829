"""Keeps a bounded sample of a run's or a check's matches, and draws remarks from it."""

import contextlib
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from itertools import chain, zip_longest
from typing import Any

from plyground_app.remarking.advice import Subject, command_for, search_for
from plyground_app.remarking.missed_wins import missed_win
from plyground_app.remarking.remarks import Remark, Sign
from plyground_app.remarking.replaying import OutOfTime, Replayer, Seated
from plyground_app.remarking.seats import SeatEvidence
from plyground_app.remarking.significance import level_for
from plyground_app.remarking.values import (
    Trends,
    contrary_last_value,
    reported_values,
    values_can_be_judged,
)
from plyground_games import Game, Mover
from plyground_games.outcomes import Outcome
from plyground_games.seats import ALL_SEATS
from plyground_server.identity import Version
from plyground_server.records import Attempt

_SAMPLE = 6  # Matches of each sort, for each agent and seat.
_LEAST_SECONDS = 2.0
_SHARE_OF_TIME = 0.05  # Replaying may take this share of the time that play took, beyond the least.

_Sample = dict[Mover, list[Seated]]


class Evidence:
    """Make this as play begins, since the time for replaying is a share of the time since."""

    def __init__(self) -> None:
        self._began = time.monotonic()
        self._seats = SeatEvidence()
        self._agents: dict[Version, _AgentEvidence] = defaultdict(_AgentEvidence)

    def note(self, attempt: Attempt) -> None:
        """Take in a match. This runs no rules, so it may be called on the referee's event loop."""
        outcome = attempt.ending
        if not isinstance(outcome, Outcome):
            return
        self._seats.note(attempt, outcome)
        if outcome.reason.is_by_play:
            for seat, version in zip(ALL_SEATS, attempt.fixture.seated, strict=False):
                self._agents[version].note(Seated(attempt, outcome, seat))

    def remarks(
        self, game: Game[Any], subjects: Mapping[Version, Subject], agents_in_all: int = 0
    ) -> list[Remark]:
        """Remark on the subjects. This runs the rules, so a command calls `draw_remarks`.

        `agents_in_all` is given by a command that keeps apart the evidence of each of its agents.
        """
        level = level_for(agents_in_all or len(subjects), game.traits.seats)
        weak_seats = {}
        if game.traits.zero_sum:  # In other games, an agent does not play for its place.
            weak_seats = dict(self._seats.signs(game.traits.seats, level))
        self._replay(game, [self._agents[version] for version in subjects])

        remarks = []
        for version, subject in sorted(subjects.items(), key=lambda item: item[0].agent):
            agent = self._agents[version]
            signs = [weak_seats.get(version), agent.missed_win, agent.contrary_values(game, level)]
            for sign in filter(None, signs):
                search = search_for(game, agent.usual_depth) if subject.is_python else None
                command = command_for(subject, game, search) if search else None
                remarks.append(_remark(version.agent, sign, search, command))
        return remarks

    def replay_seconds(self) -> float:
        return _LEAST_SECONDS + _SHARE_OF_TIME * (time.monotonic() - self._began)

    def _replay(self, game: Game[Any], agents: list["_AgentEvidence"]) -> None:
        """Replay a match of every agent before a second of any, in case the time runs out."""
        replayer = Replayer(game, self.replay_seconds())
        with contextlib.suppress(OutOfTime):
            for _ in zip_longest(*(agent.replay(replayer) for agent in agents)):
                pass


class _AgentEvidence:
    def __init__(self) -> None:
        self.missed_win: Sign | None = None
        self._not_won: _Sample = defaultdict(list)
        self._with_values: _Sample = defaultdict(list)
        self._contrary_last_value: Sign | None = None
        self._trends = Trends()

    def note(self, match: Seated) -> None:
        self._contrary_last_value = self._contrary_last_value or contrary_last_value(match)
        if match.outcome.winner is not match.seat and _has_room(self._not_won, match):
            self._not_won[match.seat].append(match)
        if _has_room(self._with_values, match) and reported_values(match):
            self._with_values[match.seat].append(match)

    def replay(self, replayer: Replayer) -> Iterator[None]:
        """Replay the samples, and pause after each match or two."""
        for not_won, with_values in zip_longest(_mixed(self._not_won), _mixed(self._with_values)):
            try:
                if not_won and not self.missed_win:
                    self.missed_win = missed_win(replayer, not_won)
                if with_values:
                    self._trends.add(replayer, with_values)
            except OutOfTime:
                raise
            except (Exception, SystemExit):
                return  # Own rules may fail on a move that nobody played. The results still stand.
            yield

    def contrary_values(self, game: Game[Any], level: float) -> Sign | None:
        values = [v for match in _mixed(self._with_values) for v in reported_values(match).values()]
        # On a scale with one sign only, such as a chance of winning, a sign says nothing.
        has_both_signs = min(values, default=0) < 0 < max(values, default=0)
        if has_both_signs and values_can_be_judged(game) and self._contrary_last_value:
            return self._contrary_last_value
        return self._trends.reversed_seat(level)

    @property
    def usual_depth(self) -> int:
        """The depth that the agent reported most often, or 0 if it reported none."""
        matches = _mixed(self._not_won) + _mixed(self._with_values)
        reports = [move.report for match in matches for _, move in match.own_moves()]
        depths = Counter(report.depth for report in reports if report and report.depth)
        return max(depths, key=depths.__getitem__, default=0)


def _has_room(sample: _Sample, match: Seated) -> bool:
    """Whether the sample needs another match of this seat, and lacks one with these moves."""
    kept = sample[match.seat]
    return len(kept) < _SAMPLE and _texts(match.attempt) not in [_texts(m.attempt) for m in kept]


def _mixed(sample: _Sample) -> list[Seated]:
    """List a sample's matches, taking the seats in turn."""
    return list(filter(None, chain.from_iterable(zip_longest(*sample.values()))))


def _texts(attempt: Attempt) -> list[str]:
    return [move.text for move in attempt.moves]


def _remark(agent: str, sign: Sign, search: str | None, command: str | None) -> Remark:
    match = sign.attempt.id if sign.attempt.tournament_id else None  # A trial is not stored.
    moves = None if sign.ply is None else _texts(sign.attempt)[: sign.ply]
    return Remark(agent, sign.kind, f"{agent} {sign.predicate}", match, moves, search, command)
