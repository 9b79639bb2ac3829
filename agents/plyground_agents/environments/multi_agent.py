"""A game as a PettingZoo environment, in which the caller acts for every seat."""

import random
from collections.abc import Mapping
from typing import Any

from gymnasium import spaces
from pettingzoo import AECEnv, ParallelEnv  # type: ignore[import-untyped]

from plyground_agents.adapters.encodings.encoding import Observation
from plyground_agents.environments.episodes import (
    RENDER_MODES,
    Episode,
    GameName,
    checked_render_mode,
    encoding_for,
    spaces_of,
)
from plyground_games import Mover


class _Seats:
    """What PettingZoo's two interfaces have in common."""

    def __init__(self, game: GameName, render_mode: str | None = None) -> None:
        self._encoding = encoding = encoding_for(game)
        self.game = encoding.game
        self.render_mode = checked_render_mode(render_mode)
        self.metadata = {"name": self.game.title, "render_modes": RENDER_MODES}
        self.possible_agents = list(encoding.agent_names)
        self._seats = dict(zip(self.possible_agents, self.game.traits.all_seats, strict=True))
        self._spaces = {agent: spaces_of(encoding) for agent in self.possible_agents}
        self._rng = random.Random()
        self._begin(None)

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self._spaces[agent][0]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self._spaces[agent][1]

    def observe(self, agent: str) -> Observation:
        return self._episode.observe(self._seats[agent])

    def render(self) -> str | None:
        """Draw the position as the seat to move sees it, or at the end, the first seat."""
        seat = Mover.FIRST if self._episode.is_over else self._episode.match.mover
        return self._episode.view(seat) if self.render_mode else None

    def close(self) -> None:
        """There is nothing to release."""

    def _begin(self, seed: int | None) -> None:
        if seed is not None:
            self._rng.seed(int(seed))
        self._episode = Episode(self._encoding, self._rng.getrandbits(64))
        self.agents = list(self.possible_agents)
        self._update()

    def _update(self) -> None:
        episode = self._episode
        self.rewards = {agent: episode.reward(seat) for agent, seat in self._seats.items()}
        self.infos = {agent: episode.info(seat) for agent, seat in self._seats.items()}
        self.terminations = dict.fromkeys(self._seats, episode.is_over)
        self.truncations = dict.fromkeys(self._seats, False)
        self._cumulative_rewards = dict(self.rewards)  # Only the last step has a reward.
        self.agent_selection = self.possible_agents[0 if episode.is_over else episode.match.mover]


class AECGameEnv(_Seats, AECEnv):  # type: ignore[misc]
    """The seats act one at a time. Moves that are made at once stay unseen until all are in."""

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self._begin(seed)

    def step(self, action: Any) -> None:
        if self._episode.is_over:
            self._was_dead_step(action)
        else:
            self._episode.act(action)
            self._update()


class ParallelGameEnv(_Seats, ParallelEnv):  # type: ignore[misc]
    """A step is a turn. A seat that is not to move has an empty mask, and needs no action."""

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Observation], dict[str, Any]]:
        self._begin(seed)
        return self._observations(), self.infos

    def step(self, actions: Mapping[str, Any]) -> tuple[dict[str, Any], ...]:
        episode = self._episode
        movers = [self.possible_agents[seat] for seat in episode.match.movers]
        if missing := [agent for agent in movers if agent not in actions]:
            raise ValueError(f"There is no action for {', '.join(missing)}.")
        for agent in movers:
            if not episode.is_over:  # An illegal action may have ended the match.
                episode.act(actions[agent])
        self._update()
        if episode.is_over:
            self.agents = []
        return self._observations(), self.rewards, self.terminations, self.truncations, self.infos

    def _observations(self) -> dict[str, Observation]:
        return {agent: self.observe(agent) for agent in self.possible_agents}
