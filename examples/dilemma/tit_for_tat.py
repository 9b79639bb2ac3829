"""Cooperates at first, and then repeats the other seat's last move."""

from plyground_agents import Agent


class TitForTat(Agent):
    games = ("dilemma",)

    def choose(self, turn):
        # The view has a line for each seat: its name, its payoff and its moves so far.
        # With noise there is no turn.position, and these are the moves as they came out.
        others_moves = "".join(turn.view.splitlines()[turn.seat.other].split()[2:])
        return others_moves[-1:] or "C"
