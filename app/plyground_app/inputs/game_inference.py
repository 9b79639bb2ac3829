"""Infers the game from the agents that are to play it."""

from collections.abc import Sequence

from plyground_agents.spec.kinds import AgentSpec, CommandSpec, PythonSpec


def _games_listed_by(agent: AgentSpec) -> Sequence[str]:
    """The games that an agent says it plays. Empty if it does not say."""
    if isinstance(agent, CommandSpec) and agent.kind == "uci":
        return ["chess"]
    return agent.games if isinstance(agent, PythonSpec) else []


def infer_game(agents: Sequence[AgentSpec]) -> str | None:
    """The first game that is on every agent's list, among the agents that have one.

    An agent wrote this name, so never pass it to `open_game`, which would run a file.
    """
    lists = list(filter(None, map(_games_listed_by, agents)))
    shared = (game for games in lists for game in games if all(game in each for each in lists))
    return next(shared, None)
