"""A game as a Gymnasium environment, in which an opponent plays the other seats."""

from typing import Any

import gymnasium
import numpy as np

from plyground_agents.adapters.encodings.encoding import Array, Observation
from plyground_agents.agent import Agent
from plyground_agents.environments.episodes import (
    RENDER_MODES,
    Episode,
    GameName,
    checked_render_mode,
    encoding_for,
    spaces_of,
)
from plyground_agents.environments.opponents import Opponents
from plyground_agents.practice import Entrant, with_file_loaded
from plyground_common.options import require_range
from plyground_games import Mover, SpecError

_MOST_STARTS = 1000


class GymGameEnv(gymnasium.Env[Observation, np.int64]):
    """`opponent` is a name such as "alphabeta:depth=2" or "mine.py", or an agent's class.

    The learner has the given `seat`, or else one that is drawn anew for each episode.
    """

    metadata = {"render_modes": RENDER_MODES, "render_fps": 1}  # noqa: RUF012

    def __init__(
        self,
        game: GameName,
        opponent: Entrant = "random",
        seat: int | None = None,
        render_mode: str | None = None,
    ) -> None:
        self._encoding = encoding_for(game)
        self.game = self._encoding.game
        require_range("seat", seat, 0, self.game.traits.seats - 1)
        if isinstance(opponent, Agent):
            raise SpecError("Give the opponent's class, since each seat needs a new instance.")
        self.render_mode = checked_render_mode(render_mode)
        self.observation_space, self.action_space = spaces_of(self._encoding)
        self._opponent = with_file_loaded(opponent)
        self._fixed_seat = seat
        self._episode: Episode | None = None
        self.seat = Mover(seat or 0)  # The learner's, in this episode.
        self._opponents = Opponents(self.game, self._opponent, self.seat)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Start a match, and play up to the learner's turn. Skip a match that ends before it."""
        super().reset(seed=seed)
        for _ in range(_MOST_STARTS):
            episode = self._start()
            if not episode.is_over:
                return episode.observe(self.seat), {}
        raise SpecError(f"{_MOST_STARTS:,} matches of {self.game} ended before the learner's turn.")

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        episode, seat = self._current(), self.seat
        episode.act(action)
        self._opponents.play(episode.match)
        reward, info = episode.reward(seat), episode.info(seat)
        return episode.observe(seat), reward, episode.is_over, False, info

    def action_masks(self) -> Array:
        """Return which actions are legal, as sb3-contrib's `MaskablePPO` asks for them."""
        return self._current().observe(self.seat)["action_mask"].astype(bool)

    def render(self) -> Any:
        return self._current().view(self.seat) if self.render_mode else None

    def _current(self) -> Episode:
        if self._episode is None:
            raise gymnasium.error.ResetNeeded("Call reset() first.")
        return self._episode

    def _start(self) -> Episode:
        seats = self.game.traits.all_seats
        if self._fixed_seat is None:
            self.seat = seats[self.np_random.integers(len(seats))]
        dice_seed, *seeds = self.np_random.integers(2**32, size=len(seats) + 1).tolist()
        self._opponents = Opponents(self.game, self._opponent, self.seat)
        self._opponents.start(seeds, self._encoding.agent_names)
        self._episode = Episode(self._encoding, dice_seed)
        self._opponents.play(self._episode.match)
        return self._episode
