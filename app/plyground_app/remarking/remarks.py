"""What is said of an agent whose matches point at a bug."""

import enum
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from plyground_common.wording import listed
from plyground_games.move_lists import join_moves
from plyground_server.records import Attempt

_AGENTS_IN_FULL = 3
_AGENTS_NAMED = 10


class Kind(enum.StrEnum):
    WEAK_SEAT = "weak_seat"
    MISSED_WIN = "missed_win"
    CONTRARY_VALUES = "contrary_values"


_IN_BRIEF = {
    Kind.WEAK_SEAT: "Also far worse from one seat",
    Kind.MISSED_WIN: "Also missed a win in one",
    Kind.CONTRARY_VALUES: "Also reported values that contradict their results",
}


class Sign(NamedTuple):
    """One sign of a bug, and where it can be seen."""

    kind: Kind
    predicate: str  # A sentence, without the agent's name at its start.
    attempt: Attempt
    ply: int | None = None  # How many moves came before the turn, if one turn shows it.


@dataclass(frozen=True)
class Remark:
    agent: str
    kind: Kind
    sentence: str
    match: int | None  # The id of a match that shows it. None in a check, which stores no match.
    moves: list[str] | None  # Those before the turn that shows it, if one turn does.
    search: str | None  # For `check --search`. None if the agent or the game allows no such check.
    command: str | None  # The command that makes that check.


def remark_lines(
    remarks: Sequence[Remark], see_match: Callable[[int], str] = "See match {}.".format
) -> Iterator[str]:
    """Tell of a few agents in full, and name the others, so that a class takes a few lines."""
    agents = list(dict.fromkeys(remark.agent for remark in remarks))
    in_full = agents[:_AGENTS_IN_FULL]
    for agent in in_full:
        own = [remark for remark in remarks if remark.agent == agent]
        for remark in own:
            yield f"Remark: {remark.sentence} {_place_of(remark, see_match)}"
        if command := own[0].command:
            yield f"  To find the cause: {command}"
    for kind, heading in _IN_BRIEF.items():
        names = [each.agent for each in remarks if each.kind is kind and each.agent not in in_full]
        if len(names) > _AGENTS_NAMED:
            names[_AGENTS_NAMED:] = [f"{len(names) - _AGENTS_NAMED} more"]
        if names:
            yield f"{heading}: {listed(names)}."


def _place_of(remark: Remark, see_match: Callable[[int], str]) -> str:
    if remark.match:
        return see_match(remark.match)
    return f"The moves before it: {join_moves(remark.moves or []) or 'none'}"
