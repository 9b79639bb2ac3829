"""Infers the game from the agents that are to play it."""

from collections.abc import Sequence

from plyground_agents.spec.kinds import AgentSpec, CommandSpec, PythonSpec


def games_listed_by(agent: AgentSpec) -> Sequence[str]:
    """The games that an agent says it plays. Empty if it does not say."""
    if isinstance(agent, CommandSpec) and agent.kind == "uci":
        return ["chess"]
    return agent.games if isinstance(agent, PythonSpec) else []


def game_of(agents: Sequence[AgentSpec], named: str | None) -> str | None:
    """The game that the user named, or else the first that every agent with a list plays."""
    lists = list(filter(None, map(games_listed_by, agents)))
    if named is not None or not lists:
        return named
    return next((game for game in lists[0] if all(game in games for games in lists)), None)
