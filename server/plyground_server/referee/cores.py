"""Shares the cores among matches of launched agents, so that no team can take them all."""

import contextlib
from collections import Counter
from collections.abc import Iterator

from plyground_server.identity import Version
from plyground_server.records import Fixture
from plyground_server.referee.tournament import Tournament
from plyground_server.settings import Capacity


class Cores:
    """A team's matches, its challenges and the examination of its upload count together."""

    def __init__(self, capacity: Capacity) -> None:
        self.teams: set[str] = set()  # The agents that play an upload. Others have no share.
        self._capacity = capacity
        self._total = capacity.launched_matches
        self._share = max(1, self._total - 1)  # Of one team, and of all challenges together.
        self._in_matches = 0
        self._in_challenges = 0
        self._by_agent: Counter[str] = Counter()  # In matches. An agent with none is left out.
        self._examined: set[str] = set()

    @contextlib.contextmanager
    def examining(self, team: str) -> Iterator[None]:
        """Keep a core for a team's build and trials during the block."""
        self._examined.add(team)
        try:
            yield
        finally:
            self._examined.remove(team)

    def take(self, tournament: Tournament, fixture: Fixture) -> None:
        self._count(tournament, fixture, +1)

    def release(self, tournament: Tournament, fixture: Fixture) -> None:
        self._count(tournament, fixture, -1)

    def has_room(self, tournament: Tournament, version: Version) -> bool:
        """Whether a launched version may start another match."""
        if tournament.is_trial:
            return True
        # What a team uses beyond its share must keep no other team waiting.
        kept = sum(self._by_agent[team] < self._share for team in self._examined)
        if self._in_matches >= max(1, self._total - kept):
            return False
        if tournament.challenger:
            return self._in_challenges < self._share and not self._is_full(tournament.challenger)
        return not self._is_full(version.agent)

    def full_teams(self) -> set[str]:
        """The teams that are using their whole share."""
        return set(filter(self._is_full, self.teams))

    def _is_full(self, team: str) -> bool:
        used = self._by_agent[team] + (team in self._examined)
        return team in self.teams and used >= self._share

    def _count(self, tournament: Tournament, fixture: Fixture, sign: int) -> None:
        if tournament.is_trial:
            return
        cores = sign * self._capacity.cores_for(tournament.traits)
        self._in_matches += cores
        if tournament.challenger:  # Its opponents did not ask for it, so it costs them nothing.
            self._in_challenges += cores
            agents = {tournament.challenger}
        else:
            agents = {version.agent for version in fixture.seated}
        for agent in agents:
            self._by_agent[agent] += cores
            if not self._by_agent[agent]:
                del self._by_agent[agent]
