"""Fills the policy's table by Q-learning, in coins against `random`."""

import json

from policy import FILE, policy, values, values_of

from plyground_agents.environments import GymGameEnv

EPISODES, STEP_SIZE = 2000, 0.1

env = GymGameEnv("coins", opponent="random")
env.action_space.seed(0)
for episode in range(EPISODES):
    observation, _ = env.reset(seed=episode)
    is_over = False
    while not is_over:
        row, action = values_of(observation), env.action_space.sample(observation["action_mask"])
        observation, reward, is_over, _, _ = env.step(action)
        target = reward if is_over else values_of(observation)[policy(observation)]
        row[action] += STEP_SIZE * (target - row[action])
FILE.write_text(json.dumps(values))
