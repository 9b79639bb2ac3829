"""Plays the legal action that has the highest value in a table."""

import json
from pathlib import Path

import numpy as np

FILE = Path(__file__).with_name("values.json")
values = json.loads(FILE.read_text())


def values_of(observation):
    key = observation["observation"].tobytes().hex()
    return values.setdefault(key, [0.0] * len(observation["action_mask"]))


def policy(observation):
    return np.where(observation["action_mask"], values_of(observation), -np.inf).argmax()
