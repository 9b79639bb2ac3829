"""A built-in agent's version changes when its play does, and only then."""

import json
import zlib

import pytest

from plyground_agents import play_match
from plyground_agents.builtin import REVISIONS, built_in, revision_of
from plyground_agents.spec.parsing import parse_agent
from plyground_games import load_game
from support.postgres import connect

GAMES = ["connect4", "othello", "checkers", "tictactoe", "coins", "pig:goal=20", "centipede"]
# A checksum of each one's moves, by its revision. Add to these, and never edit one.
RECORDED = {
    "random": {1: 3391886336},
    "minimax:nodes=300": {1: 4159036336},
    "alphabeta:nodes=300": {1: 2467568898},
    "expectimax:nodes=300": {1: 1676318270},
    "suboptimal-min:nodes=300": {1: 1923655152},
    "greedy": {1: 3523019783},
    "maxn:nodes=300": {1: 3205992202},
    "mcts:nodes=300": {1: 1426206939},
    "engine:nodes=3000": {1: 909992939},
    "alphabeta:depth=2,eval=learned": {1: 1521080557, 2: 2124877174},
    "engine:nodes=300,eval=learned": {2: 681416665},
}


def checksum(agent, games):
    playable = [game for game in games if not built_in(agent).refusal(load_game(game))]
    moves = [play_match(game, agent, "random", seed=1, move_time=600).moves for game in playable]
    return zlib.crc32(json.dumps(moves).encode())


def check_play(agent, games):
    revision = revision_of(agent)
    advice = "Its play has changed: raise its revision, and record the new checksum."
    assert checksum(agent, games) == RECORDED[agent].get(revision), advice


@pytest.mark.slow
@pytest.mark.parametrize("kind", [kind for kind in REVISIONS if kind != "engine"])
def test_each_plays_as_its_revision_did(kind):
    check_play(kind if kind in ("random", "greedy") else f"{kind}:nodes=300", GAMES)


@pytest.mark.slow
@pytest.mark.parametrize("agent", [a for a in RECORDED if "engine" in a or "learned" in a])
def test_so_do_the_engine_and_the_shipped_models(agent):
    check_play(agent, ["connect4", "othello"])


def test_a_version_goes_by_the_options_and_the_revision(monkeypatch):
    def labels():
        return [parse_agent(text).snapshot().label for text in ("greedy", "mcts", "mcts:nodes=9")]

    before = labels()
    monkeypatch.setitem(REVISIONS, "greedy", 99)
    assert len({*before, *labels()}) == 4
    assert labels()[1:] == before[1:]


@pytest.mark.slow
def test_an_earlier_revision_is_not_played_by_todays_code(terminal):
    terminal.duel("greedy")
    with connect(terminal.db) as database:
        database.execute(
            """UPDATE programs SET command = replace(command, 'dy", "1"', 'dy", "0"')"""
        )
    said = terminal.refused("replay", 1, "--rerun", status=1)
    assert "greedy plays differently from the one that was entered" in said
