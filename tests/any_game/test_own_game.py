"""A course's own rules, from a file or from a package."""

import shutil

import pytest

from plyground_games import Mover, load_game, load_game_file
from plyground_games.catalogue import GAMES
from plyground_games.checks import inspect_game
from support.browser import api, pages_of
from support.documents import code_blocks
from support.outside import ROOT
from support.terminal import reasons

KALAH = (ROOT / "examples/kalah.py").read_text()


@pytest.mark.slow
def test_the_starter_passes_its_check_and_plays_every_agent_that_needs_no_compiling(terminal):
    terminal.run("init", "race.py", "--rules")
    assert "no problem" in terminal.run("check", "race.py").stdout
    terminal.run("init", "--game", "race.py")
    terminal.run("check", "mine.py", "--rounds", 1)
    agents = ["mine.py", "random", "greedy", "minimax", "expectimax", "maxn", "mcts:nodes=200"]
    terminal.run("run", "-g", "race.py:goal=9", "-a", *agents, "--rounds", 1)
    assert reasons(terminal.read("matches")) == ["rules"] * 42
    assert terminal.json("solve", "race:goal=9")["best_moves"] == ["1"]


@pytest.mark.slow
def test_a_game_with_no_features_says_that_it_is_estimated_by_rollouts(terminal):
    terminal.write("kalah.py", KALAH.replace("def weights(", "def unused("))
    ran = terminal.run("run", "-g", "kalah.py:seeds=1", "-a", "greedy", "random", "--rounds", 1)
    assert "estimated by random rollouts" in ran.stderr


@pytest.mark.slow
def test_a_tournament_keeps_to_its_rules_after_the_file_is_edited_or_lost(terminal):
    terminal.write("kalah.py", KALAH)
    play = ["run", "-g", "kalah.py:seeds=2", "-a", "greedy", "random", "--rounds", 1]
    before = terminal.json(*play)["game"]
    terminal.write("kalah.py", KALAH.replace("return result, -result", "return -result, result"))
    after = terminal.json(*play)["game"]
    assert before.startswith("kalah:seeds=2,rules=")
    assert before != after
    (terminal.folder / "kalah.py").unlink()
    terminal.run("verify")
    assert "went as the stored match did" in terminal.run("replay", 1, "--rerun").stderr
    assert terminal.json("leaderboard", "--game", before)["matches"] == 2
    assert terminal.json("review", 1, "--with", "alphabeta:depth=2")["moves"]

    site = pages_of(terminal.serve(web=True))
    assert "second" in api(f"{site}/api/matches/1")["frames"][0]["view"]
    key = api(f"{site}/api/play", {"game": "kalah", "seat": "second"}, 201)["key"]
    assert api(f"{site}/api/play/{key}/reply", {})["match"]["plies"] == 1
    assert api(f"{site}/api/explore?game=kalah")["steps"]

    shutil.rmtree(terminal.folder / "data")
    assert terminal.json("leaderboard")["matches"] == 2
    assert len(terminal.json("tournament", "list", "--db", "plyground.db")) == 2
    assert "name it once" in terminal.refused("review", 1)


def test_an_agent_with_other_rules_is_told_before_it_plays(terminal, monkeypatch):
    terminal.write("theirs/kalah.py", KALAH)
    server = terminal.serve("-g", "theirs/kalah.py", "-a", "random", "--rounds", 1)
    server.wait_for("Started tournament")
    monkeypatch.setenv("XDG_DATA_HOME", str(terminal.folder / "the student's"))
    terminal.write("kalah.py", KALAH.replace("PITS = 6", "PITS = 5"))
    join = ["agent", "greedy", "--game", "kalah.py", "--server", server.address]
    assert "Your copy of the rules of kalah" in terminal.refused(*join)

    (terminal.folder / "kalah.py").write_bytes(KALAH.replace("\n", "\r\n").encode("utf-8-sig"))
    terminal.start(*join)
    server.wait_for(", 2 matches")
    assert reasons(terminal.read("matches")) == ["rules"] * 2


@pytest.mark.slow
def test_an_installed_packages_entry_point_gives_a_game(terminal, monkeypatch):
    terminal.write("site/course_games.py", KALAH)
    terminal.write(
        "site/course-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: course\nVersion: 1\n"
    )
    terminal.write(
        "site/course-1.dist-info/entry_points.txt",
        "[plyground.games]\nkalah = course_games:Kalah\n",
    )
    monkeypatch.setenv("PYTHONPATH", str(terminal.folder / "site"), prepend=":")
    terminal.may_fork = False
    assert "kalah" in [game["name"] for game in terminal.json("games")]
    terminal.run("run", "-g", "kalah", "-a", "greedy", "random", "--rounds", 1)
    matches = terminal.read("matches")
    assert reasons(matches) == ["rules"] * 2
    assert matches[0]["game"] == load_game_file(ROOT / "examples/kalah.py").spec


def test_a_game_from_a_file_can_be_learned(terminal):
    small = ["--generations", 1, "--population", 4, "--rounds", 1, "--depth", 1]
    terminal.run("evolve", "-g", ROOT / "examples/kalah.py", "-o", "w.json", *small)
    terminal.write("kalah.py", KALAH + "# Weights outlive an edit.\n")
    assert terminal.json("solve", "kalah.py", "--with", "alphabeta:depth=2,eval=w.json")["line"]


CHANCE = {
    "            self.seat\n": "            (Mover.CHANCE if self.seeds[0] == 4 else self.seat)\n"
}


def method(line):
    return {"    def start(": f"    def {line}\n    def start("}


@pytest.mark.parametrize(
    ("edits", "kind", "words"),
    [
        ({"Board(tuple(seeds),": "Board(seeds,"}, "mutates", "hashable"),
        ({"            return []": "            pass"}, "moves", "empty exactly when"),
        ({"= seeds[place], 0": "= __import__('random').randint(1, 9), 0"}, "random", "twice"),
        (method("move_text(self, position, move): return 'pit'"), "text", "share"),
        (method("move_text(self, position, move): return f'pit {move}'"), "text", "one word"),
        (method("restore(self, state): return self.start()"), "state", "differs from the position"),
        ({"100 * self.seeds": "5"}, "ends", "max_moves, 5"),
        ({"return result, -result": "return lead, -lead"}, "traits", "run from -1 to 1"),
        ({"return result, -result": "return result, result"}, "traits", "zero-sum"),
        ({"100 * self.seeds": "400, chance=True"}, "traits", "never moved"),
        (CHANCE, "traits", "chance=True"),
        (
            CHANCE
            | {"100 * self.seeds": "400, chance=True"}
            | method("chances(self, p): return [(m, 0.1) for m in p.moves()]"),
            "chances",
            "add up to 0.6",
        ),
        ({'"stored": 1, ': ""}, "features", "1 weights"),
        ({"= 2 * PITS - place": "= 1 // (place - 4)"}, "raises", "ZeroDivisionError"),
        (method("score(self, position): return 1 // 0"), "raises", "ZeroDivisionError"),
    ],
)
def test_check_names_what_is_wrong_with_a_game(terminal, edits, kind, words):
    source = KALAH
    for old, new in edits.items():
        assert old in source
        source = source.replace(old, new)
    found = inspect_game(load_game_file(terminal.write("k.py", source)), matches=20)
    assert words in found.flaws[kind][0]


def test_check_finds_a_position_that_is_changed_in_place(terminal):
    source = KALAH.replace("class Board(NamedTuple):", "@dataclass(unsafe_hash=True)\nclass Board:")
    source = source.replace(
        "        return Board(tuple(",
        "        self.seeds = tuple(seeds)\n        return Board(tuple(",
    )
    source += "    def state(self, p): return repr((p.seeds, int(p.seat)))\n"
    source += "    def restore(self, s): return Board(eval(s)[0], Mover(eval(s)[1]))\n"
    terminal.write("k.py", source)
    assert "changed the position" in terminal.run("check", "k.py", status=1).stdout


@pytest.mark.parametrize("name", GAMES)
def test_the_built_in_games_pass_the_check(name):
    assert not inspect_game(load_game(name), matches=2).flaws


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("PITS = 6", "PITS = (", "k.py"),
        ("class Kalah(Game)", "class Kalah", "one subclass of Game"),
        ('"kalah"', '"othello"', "is a built-in game"),
        ('"kalah"', '"../up"', "needs a name"),
        ("@dataclass(frozen=True)", "", "write @dataclass"),
        ("def view(", "def look(", "lacks view"),
    ],
)
def test_a_file_that_gives_no_game_is_refused(terminal, old, new, words):
    terminal.write("k.py", KALAH.replace(old, new))
    assert words in terminal.refused("perft", "k.py", 1)
    assert not (terminal.folder / "data").exists()


def test_the_guide_builds_the_example():
    *steps, _ = code_blocks("docs/own-game.md", "python")  # The last is a game of its own.
    for block in steps:
        assert " ".join(block.split()) in " ".join(KALAH.split())
    assert not inspect_game(load_game_file(ROOT / "examples/kalah.py"), matches=20).flaws


def test_check_takes_a_files_parameters(terminal):
    terminal.write("k.py", KALAH)
    assert terminal.json("check", "k.py:seeds=1")["game"].startswith("kalah:seeds=1,")


def test_seats_in_a_position_are_still_seats_for_an_agent():
    game = load_game_file(ROOT / "examples/kalah.py")
    board = game.start()._replace(seeds=(None, 1, Mover.SECOND, (Mover.FIRST,)))
    assert repr(game.restore(game.state(board))) == repr(board)


def test_rules_whose_traits_raise_are_not_kept(terminal):
    terminal.write("k.py", KALAH.replace("max_moves=100", "most_moves=100"))
    assert "most_moves" in terminal.run("perft", "k.py", 1, status=2).stderr
    assert "kalah" not in terminal.run("games").stdout
