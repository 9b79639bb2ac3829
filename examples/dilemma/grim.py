"""Cooperates until the other seat defects once, and then always defects."""

from plyground_agents import Agent


class Grim(Agent):
    games = ("dilemma",)

    def choose(self, turn):
        # The view has a line for each seat: its name, its payoff and its moves so far.
        # With noise there is no turn.position, and these are the moves as they came out.
        others_moves = "".join(turn.view.splitlines()[turn.seat.other].split()[2:])
        return "D" if "D" in others_moves else "C"
