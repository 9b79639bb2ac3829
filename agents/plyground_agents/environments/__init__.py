"""Any game as a PettingZoo or a Gymnasium environment. A policy enters by `adapter=pettingzoo`."""

from plyground_common.errors import require_extra

require_extra("An environment", "pettingzoo", "pettingzoo>=1.28")

import gymnasium  # noqa: E402

from plyground_agents.environments.multi_agent import AECGameEnv, ParallelGameEnv  # noqa: E402
from plyground_agents.environments.single_agent import GymGameEnv  # noqa: E402

gymnasium.register("Plyground-v0", f"{__name__}:GymGameEnv")

__all__ = ["AECGameEnv", "GymGameEnv", "ParallelGameEnv"]
