"""What a tournament plays, and how much a referee plays at once."""

import math
import os
from dataclasses import replace
from typing import Any, Self

from plyground_common.errors import Refusal
from plyground_common.options import parse_duration, parse_size
from plyground_common.settings import REQUIRED, Settings, setting
from plyground_games import IllegalMove, Traits, load_game
from plyground_games.clock import Clock
from plyground_games.move_lists import opening_moves
from plyground_server import limits
from plyground_server.identity import checked_name
from plyground_server.records import RankBy, ScheduleKind

DEFAULT_MOVE_SECONDS = 10.0
# With only a limit on CPU, the match time is this many times the limit, and these seconds more.
_WALL_TIME_FACTOR, _WALL_TIME_SLACK = 2, 10.0
_LONGEST_SECONDS = 86_400
_LADDER_ROUNDS = 20
_LEAST_MEMORY = 16 * 2**20
_MOST_PROCESSES = 20_000


def _duration(default: float | None, help: str, **details: Any) -> Any:
    lowest = {"ge": 0} if default == 0 else {"gt": 0}
    return setting(
        default, help, "TIME", parse=parse_duration, le=_LONGEST_SECONDS, **lowest, **details
    )


class Limits(Settings):
    """What an agent may use. Times are in seconds, and memory is in bytes."""

    title = "Limits, written like 100ms, 2.5s, 3m or 512MB"

    move_time: float | None = _duration(
        None,
        "The time for each move, like 100ms or 2s.",
        shown_default="10s, if no match or CPU time",
        is_basic=True,
    )
    match_time: float | None = _duration(
        None,
        "For all of an agent's moves in a match.",
        shown_default="with only a CPU time, twice that and 10s",
    )
    increment: float = _duration(0.0, "Added to the match time after each move.")
    startup_time: float = _duration(30.0, "To start and say ready.", shown_default="30s")
    cpu_time: float | None = _duration(None, "For one match, over all of an agent's processes.")
    memory: int = setting(
        2 * 2**30,
        "For all of an agent's processes.",
        "SIZE",
        shown_default="2GB",
        parse=parse_size,
        le=2**50,
    )

    def check(self) -> None:
        super().check()
        if self.memory < _LEAST_MEMORY:
            raise Refusal(
                f"memory must be at least 16MB, written with its unit, not {self.memory:,} bytes."
            )
        if self.increment and self.match_time is None:
            raise Refusal("An increment is added to a match time, so give one of those too.")

    def with_a_clock(self) -> Self:
        """Add a default wall clock, which also ends an agent that sleeps or whose CPU is unseen."""
        if self.move_time or self.match_time:
            return self
        if not self.cpu_time:
            return replace(self, move_time=DEFAULT_MOVE_SECONDS)
        match_time = _WALL_TIME_FACTOR * self.cpu_time + _WALL_TIME_SLACK
        return replace(self, match_time=min(match_time, _LONGEST_SECONDS))

    @property
    def clock(self) -> Clock:
        """Each seat's clock at the start of a match."""
        return Clock(self.move_time or math.inf, self.match_time or math.inf, self.increment)


class Hypotheses(Settings):
    """A sequential test: is the difference in Elo at most `elo0`, or at least `elo1`?"""

    title = "The test"

    elo0: float = setting(
        0.0, "A difference that is not stronger.", "ELO", shown_default="0", ge=-400, le=400
    )
    elo1: float = setting(50.0, "A difference that must not be missed.", "ELO", ge=-400, le=400)
    alpha: float = setting(0.05, "How often elo0 may be called stronger.", "P", ge=1e-6, le=0.25)
    beta: float = setting(0.05, "How often elo1 may be missed.", "P", ge=1e-6, le=0.25)
    normalized: bool = setting(False, "Both differences are in normalized Elo.")

    def check(self) -> None:
        super().check()
        if self.elo0 >= self.elo1:
            raise Refusal(f"elo1 must be above elo0, and {self.elo1:g} is not above {self.elo0:g}.")
        if self.normalized and max(-self.elo0, self.elo1) > 150:
            raise Refusal("In normalized Elo, elo0 and elo1 must lie within ±150.")

    @property
    def stops(self) -> tuple[float, float]:
        """The log-likelihood ratios at which the test ends.

        Wald's usual bounds are a little nearer, and only approximate the error rates.
        """
        return math.log(self.beta), -math.log(self.alpha)


class TournamentSettings(Limits):
    """What a referee stores with a tournament."""

    name: str = setting("", "A title for the tournament.", "TEXT")
    game: str = setting(
        REQUIRED,
        "Such as connect4, coins:n=9, rules.py or a folder. See `plyground games`.",
        "GAME",
        flags=("--game", "-g"),
        is_basic=True,
    )
    rounds: int = setting(
        5, "How often each group plays from every seat.", "N", is_basic=True, ge=1, le=limits.ROUNDS
    )
    schedule: ScheduleKind = setting(
        ScheduleKind.ROUND_ROBIN, "round-robin, ladder, swiss or knockout.", "KIND"
    )
    time_budget: float | None = setting(
        None,
        "A ladder starts nothing new after this long, like 8h.",
        "TIME",
        parse=parse_duration,
        gt=0,
        le=366 * 86_400,
    )
    focus: int | None = setting(
        None, "A ladder gives its top N half as many matches again.", "N", ge=2, le=1000
    )
    seeding: int | None = setting(
        None, "Order the field by this tournament's standings.", "ID", ge=1, le=limits.LARGEST_ID
    )
    top: int | None = setting(
        None, "Enter only the first N of the field.", "N", ge=2, le=limits.VERSIONS_PER_TOURNAMENT
    )
    opening_plies: int = setting(
        0, "Random moves to begin with.", "N", shown_default="by game", ge=0, le=100
    )
    # Each round takes the next, and after the last comes the first.
    openings: list[str] = setting(
        [], "A list of moves on each line; for chess, also EPD or PGN.", "FILE"
    )
    open: bool = setting(
        False,
        "Whether every agent that connects is entered.",
        flags=("--open/--fixed",),
        shown_default="open, if too few agents are named",
    )
    rank_by: RankBy | None = setting(
        None, "elo or utility.", "WHAT", shown_default="utility, unless the game is zero-sum"
    )
    test: Hypotheses | None = setting(None, "Ends a gauntlet of one against one when it can.")

    @classmethod
    def of(cls, **values: Any) -> Self:
        """Validate the values, and fill in the defaults that depend on the game and the clock."""
        settings = super().of(**values)
        game = load_game(settings.game)
        has_secrets = game.traits.hidden_information
        if has_secrets and (settings.openings or settings.opening_plies):
            raise Refusal(
                f"{game} takes no openings: a round's matches share one, so "
                "each match would give away the secrets of the next."
            )
        if settings.opening_plies and not game.can_offer_moves:
            raise Refusal(
                f"{game} lists no moves, so it has no random opening. Give its rules a `propose` "
                "method, or give --openings."
            )
        if not ("opening_plies" in settings.given or has_secrets or settings.openings):
            settings = replace(settings, opening_plies=game.opening_plies)
        settings = settings.with_a_clock()
        if settings.rank_by is None:
            rank_by = RankBy.ELO if game.traits.zero_sum else RankBy.UTILITY
            settings = replace(settings, rank_by=rank_by)
        if settings.schedule.has_stages and settings.rank_by is RankBy.UTILITY:
            raise Refusal(
                f"A {settings.schedule} tournament goes by who wins, and not by utility. Add "
                "--rank-by elo, or choose a ladder or a round robin."
            )
        if settings.schedule is ScheduleKind.LADDER and "rounds" not in settings.given:
            rounds = limits.ROUNDS if settings.time_budget else _LADDER_ROUNDS
            settings = replace(settings, rounds=rounds)
        name = settings.name and checked_name(settings.name, "A tournament's name")
        return replace(settings, game=game.spec, name=name)

    @classmethod
    def from_stored(cls, values: dict[str, Any]) -> Self:
        """Skips validation, since a reader may not have the game's rules."""
        values = values | {"test": values["test"] and Hypotheses(**values["test"])}
        values["rank_by"] = RankBy(values["rank_by"])
        values["schedule"] = ScheduleKind(values["schedule"])
        return cls(**values)

    def to_stored(self) -> dict[str, Any]:
        return self.values() | {"test": self.test and self.test.values()}

    def check(self) -> None:
        super().check()
        limits.check_length("A tournament", self.openings, limits.OPENINGS, "openings")
        if self.openings and self.opening_plies:
            raise Refusal("Give openings, or plies of random opening, but not both.")
        if self.schedule is not ScheduleKind.LADDER and (self.time_budget or self.focus):
            raise Refusal("A time budget and a focus are for a ladder. Add --schedule ladder.")
        if self.open and self.schedule.has_stages:
            raise Refusal(f"A {self.schedule} tournament cannot be open: name all of its agents.")
        if self.open and (self.seeding or self.top):
            raise Refusal("An open tournament takes everyone, so it has no seeding and no top.")


def check_openings(settings: TournamentSettings) -> None:
    game = load_game(settings.game)
    for number, opening in enumerate(settings.openings, 1):
        limits.check_length("An opening", opening)
        try:
            opening_moves(game, opening)
        except IllegalMove as error:
            raise Refusal(f"Opening {number}: {error}") from None


class Capacity(Settings):
    """How much a referee plays at once. It has no bearing on a seeded tournament's matches."""

    title = "Load"

    concurrency: int | None = setting(
        None, "Matches at once.", "N", shown_default="one for each core", ge=1, le=10_000
    )
    slots: int = setting(1, "Matches at once in one process.", "N", ge=1, le=limits.SLOTS)
    max_processes: int | None = setting(
        None,
        "Agent processes alive at once.",
        "N",
        shown_default="12, or 4 a match",
        ge=2,
        le=_MOST_PROCESSES,
    )
    ray: str | None = setting(
        None, "Start the agents on a Ray cluster: its head's HOST:PORT, or auto.", "ADDRESS"
    )

    @property
    def launched_matches(self) -> int:
        """Where seats take turns, each match of launched agents needs one core."""
        return self.concurrency or (_MOST_PROCESSES if self.ray else count_cores())

    def cores_for(self, traits: Traits) -> int:
        """How many of `launched_matches` one match takes. By default, a core for each thinker."""
        return traits.seats if traits.simultaneous and not self.concurrency else 1

    @property
    def most_processes(self) -> int:
        """Some processes are kept between matches, since a start costs most of a second."""
        return self.max_processes or max(4 * self.launched_matches, 12)

    def check_for(self, settings: TournamentSettings) -> None:
        if (seats := load_game(settings.game).traits.seats) > self.most_processes:
            raise Refusal(f"A match of {seats} seats needs max_processes of at least {seats}.")
        if settings.cpu_time and self.slots > 1:
            raise Refusal(
                "A limit on CPU time needs a referee with one slot to a process, since matches "
                "that share a process share its CPU."
            )


def count_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
