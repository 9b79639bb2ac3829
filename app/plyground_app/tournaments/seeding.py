"""Reads the earlier tournament that `seeding` names, and orders a new field by it."""

from collections.abc import Sequence
from dataclasses import dataclass

from plyground_agents.spec.kinds import AgentSpec, RemoteSpec, StoredSpec
from plyground_app.events import warn
from plyground_app.reading.sources import open_database
from plyground_common.wording import brief
from plyground_server.identity import Version
from plyground_server.queries.seeding import ranked_versions
from plyground_server.records import Submission
from plyground_server.settings import TournamentSettings
from plyground_server.store import classes, tournaments


@dataclass(frozen=True)
class EarlierTournament:
    id: int
    game: str
    agents: list[AgentSpec]  # The best first.
    submissions: list[Submission]  # Empty unless it is a class.
    roster: dict[str, str]
    settings: TournamentSettings

    def in_order(self, agents: Sequence[AgentSpec]) -> list[AgentSpec]:
        """Agents are known by name, so new code keeps its seed. Newcomers come last."""
        names = dict.fromkeys(agent.name for agent in self.agents)
        seeds = {name: seed for seed, name in enumerate(names)}
        if newcomers := [agent.name for agent in agents if agent.name not in seeds]:
            listed = brief(", ".join(newcomers), 200)
            warn(f"seeded last, for having no place in tournament {self.id}: {listed}.")
        return sorted(agents, key=lambda agent: seeds.get(agent.name, len(seeds)))


def read_earlier(db: str, id: int) -> EarlierTournament:
    with open_database(db) as source:
        row = tournaments.find(source.session, id)
        agents = list(map(_spec_of, ranked_versions(source.session, id)))
        settings = TournamentSettings.from_stored(row.settings)
        submissions = classes.submissions_of(source.session, id)
        return EarlierTournament(id, row.game, agents, submissions, row.roster, settings)


def _spec_of(version: Version) -> AgentSpec:
    if not version.is_local:
        return RemoteSpec(name=version.agent, was_named=True)
    return StoredSpec(name=version.agent, agent=version.agent, label=version.label)
