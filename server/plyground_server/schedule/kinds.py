"""Picks the schedule for a tournament, and counts its matches."""

from collections.abc import Collection

from plyground_server.identity import Version
from plyground_server.schedule.base import Schedule
from plyground_server.schedule.designs import count_groups
from plyground_server.schedule.groups import GroupSchedule, reference_lineups
from plyground_server.schedule.pairs import PairSchedule
from plyground_server.settings import TournamentSettings


def new_schedule(settings: TournamentSettings, seats: int, *, is_gauntlet: bool) -> Schedule:
    in_step = not settings.open  # In an open tournament an absent agent must not hold others back.
    if seats == 2:
        return PairSchedule(settings.rounds, is_gauntlet=is_gauntlet, in_step=in_step)
    return GroupSchedule(seats, settings.rounds, is_gauntlet=is_gauntlet, in_step=in_step)


def matches_per_round(seats: int, agents: int, references: Collection[Version] | None) -> int:
    """`references` is None in a round robin."""
    if references is None:
        return seats * count_groups(agents, seats)
    return seats * agents * len(reference_lineups(list(references), seats))
