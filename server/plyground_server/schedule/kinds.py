"""Picks the schedule for a tournament, and counts its matches."""

from collections.abc import Callable, Collection

from plyground_games import Traits
from plyground_server.identity import Version
from plyground_server.records import ScheduleKind
from plyground_server.schedule.base import Schedule
from plyground_server.schedule.bracket import count_ties
from plyground_server.schedule.chosen import FOCUS_SHARE
from plyground_server.schedule.designs import count_groups
from plyground_server.schedule.fixed import ComparisonSchedule, Gauntlet, RoundRobin
from plyground_server.schedule.groups import reference_lineups
from plyground_server.schedule.knockout import Knockout
from plyground_server.schedule.swiss import Swiss
from plyground_server.schedule.swiss_table import most_rounds
from plyground_server.settings import TournamentSettings


def new_schedule(
    settings: TournamentSettings,
    traits: Traits,
    *,
    has_references: bool = False,
    seed: int = 0,
    seconds_run: Callable[[], float] = float,
) -> Schedule:
    match settings.schedule:
        case ScheduleKind.LADDER:
            from plyground_server.schedule.ladder import Ladder  # It imports NumPy.

            return Ladder(settings, traits.seats, seed, seconds_run)
        case ScheduleKind.SWISS:
            return Swiss(settings.rounds, traits.seats, seed)
        case ScheduleKind.KNOCKOUT:
            return Knockout(settings.rounds, traits.seats)
    if settings.test:
        return ComparisonSchedule(settings, traits)
    return (Gauntlet if has_references else RoundRobin)(settings, traits.seats)


def count_matches(
    settings: TournamentSettings, seats: int, agents: int, references: Collection[Version] | None
) -> int:
    """The matches of a whole tournament. `references` is None unless it is a gauntlet.

    A ladder may play a few more, or stop sooner by its time budget. A knockout may add tie-breaks.
    """
    rounds = settings.rounds
    match settings.schedule:
        case ScheduleKind.LADDER:
            share = 1 + FOCUS_SHARE if settings.focus else 1
            return int(share * rounds * agents) if agents >= seats else 0
        case ScheduleKind.SWISS:
            return min(rounds, most_rounds(agents, seats)) * (agents - agents % seats)
        case ScheduleKind.KNOCKOUT:
            return rounds * seats * count_ties(max(agents, 1), seats)
    if references is None:
        return rounds * seats * count_groups(agents, seats)
    return rounds * seats * agents * len(reference_lineups(list(references), seats))
