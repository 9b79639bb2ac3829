"""Negamax for Pig, which changes sign only when the turn passes. The die is taken to be fair."""

from plyground_agents import Agent

DEPTH = 3


def after(game, state, move, depth):
    child = state.play(move)
    value = negamax(game, child, depth)
    return value if child.seat == state.seat else -value


def negamax(game, state, depth):
    if not state.moves():
        return 500 * state.utilities()[state.seat]
    if state.rolling:
        return sum(after(game, state, face, depth) for face in range(1, 7)) / 6
    if depth == 0:
        return game.evaluate(state) * (1 if state.seat == 0 else -1)
    return max(after(game, state, move, depth - 1) for move in ("roll", "hold"))


class Mine(Agent):
    def choose(self, turn):
        roll = after(turn.game, turn.position, "roll", DEPTH - 1)
        hold = after(turn.game, turn.position, "hold", DEPTH - 1)
        return "roll" if roll > hold else "hold"
