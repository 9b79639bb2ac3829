"""Defects in every round. It never loses a match, and earns little."""

from plyground_agents import Agent


class AlwaysDefect(Agent):
    games = ("dilemma",)

    def choose(self, turn):
        return "D"
