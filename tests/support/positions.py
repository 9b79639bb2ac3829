"""Ways to reach positions."""

import random

from hypothesis import strategies as st

from plyground_games import SEATS, load_game


def after(game, moves):
    position = game.start()
    for text in moves.split():
        position = position.play(game.parse_move(position, text))
    return position


def random_match(game, seed):
    """Every position, from the start to the end."""
    rng = random.Random(seed)
    positions = [game.start()]
    while moves := positions[-1].moves():
        positions.append(positions[-1].play(rng.choice(moves)))
    return positions


@st.composite
def decisions(draw, specs):
    """A game, and a position of it in which a seat is to move."""
    game = load_game(draw(st.sampled_from(specs)))
    positions = random_match(game, draw(st.integers(0, 2**32)))
    return game, draw(st.sampled_from([p for p in positions if p.mover() in SEATS]))


def reachable(game):
    seen, frontier = set(), {game.start()}
    while frontier:
        seen |= frontier
        frontier = {p.play(move) for p in frontier for move in p.moves()} - seen
    return seen
