"""Rules that are a folder or a package."""

import copy
import os
import pickle
import shutil
import subprocess
import sys

import pytest

import plyground
from plyground_agents import Agent
from plyground_app.inputs.game_files import names_rules, open_game
from plyground_games import SpecError, load_game, own_games
from plyground_games.catalogue import rules_files
from plyground_games.faults import place_of
from plyground_games.kept_rules import Rulebook, hash_of, keep, listing, rules_folder
from support.terminal import reasons

GAME = """
from plyground_games import Game, Traits
from referee.board import Board

class Count(Game):
    name = "count"
    traits = Traits(max_moves=200)

    def start(self):
        return Board(0)

    def view(self, position, seat):
        import words
        return words.show(position.turns)
"""
BOARD = """
from pathlib import Path
from typing import NamedTuple
from plyground_games import Mover

STEPS = (Path(__file__).parent / "tables" / "steps.bin").read_bytes()

class Board(NamedTuple):
    turns: int

    def mover(self):
        import referee.limits
        return Mover.NOBODY if self.turns >= referee.limits.MAX_TURNS else Mover(self.turns % 2)

    def moves(self):
        return [] if self.mover() is Mover.NOBODY else list(STEPS[:2])

    def play(self, step):
        return Board(self.turns + step)

    def utilities(self):
        return 0, 0
"""
MODULES = {
    "words.py": "def show(turns):\n    return f'{turns} turns'\n",
    "referee/__init__.py": "from .board import Board\n",
    "referee/board.py": BOARD,
    "referee/limits.py": "MAX_TURNS = 6\n",
    "referee/hints.py": "BEST = 1\n",
    "referee/tables/steps.bin": b"\x01\x02\r\n\xff",
}
RULES = MODULES | {"game.py": GAME}
STUDENT = """
from plyground_agents import Agent
from referee.board import Board
from referee import hints, limits
import words

assert words.MINE and limits.MAX_TURNS == 6

class Mine(Agent):
    def choose(self, turn):
        assert type(turn.position) is Board is type(turn.game.start())
        return hints.BEST
"""
SUBMISSION = RULES | {
    "agent.py": STUDENT,
    "words.py": "MINE = True\n",
    "referee/limits.py": "MAX_TURNS = 1\n",
    "referee/hints.py": "BEST = 99\n",
}


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def stored(game):
    return {path.split("/", 4)[4] for path in rules_files(game) if "/_files/" in path}


def test_two_versions_of_a_package_run_apart_in_one_process(tmp_path):
    long = open_game(str(write(tmp_path, RULES)))
    short = open_game(str(write(tmp_path, {"referee/limits.py": "MAX_TURNS = 2\n"})))
    other = open_game(str(write(tmp_path, {"referee/tables/steps.bin": b"\x01\x03"})))
    shutil.rmtree(tmp_path / "referee")

    assert len({long.spec, short.spec, other.spec}) == 3
    assert [game.start().play(2).moves() for game in (long, short)] == [[1, 2], []]
    assert long.view(long.start(), None) == "0 turns"
    for game in (long, short):
        for again in (copy.deepcopy(game.start()), pickle.loads(pickle.dumps(game.start()))):
            assert type(again) is type(load_game(game.spec).start())
    assert not {"referee", "game", "words"} & sys.modules.keys()
    with pytest.raises(TypeError) as fault:
        long.start().play("x")
    assert place_of(fault.value, long) == ", in play, at line 19 of referee/board.py"
    assert place_of(fault.value, short) == ""


def test_only_the_rules_are_taken_from_a_courses_repository(tmp_path):
    clean = open_game(str(write(tmp_path / "clean", RULES)))
    windows = {
        k: v.replace("\n", "\r\n").encode("utf-8-sig") for k, v in RULES.items() if ".py" in k
    }
    secrets = ["solution/search.py", "marks.csv", "submissions/1.zip", "referee/marks.csv"]
    secrets += [".git/config", "referee/__pycache__/board.pyc", "referee/._board.py", "typing.py"]
    agents = {"model.py": STUDENT, "referee/model.py": STUDENT}
    course = write(tmp_path / "course", RULES | windows | dict.fromkeys(secrets, "1/0") | agents)

    assert stored(clean) == RULES.keys()
    assert open_game("game.py", course).spec == clean.spec
    private = "marks.csv, model.py, referee/marks.csv, referee/model.py, solution/search.py, subm"
    with pytest.raises(SpecError, match=f"more than rules: {private}"):
        open_game(".", course)
    assert names_rules(f"{tmp_path}/clean:n=3")
    assert not names_rules(str(write(tmp_path / "student", SUBMISSION)))


def test_data_is_taken_by_name_and_code_that_never_runs_takes_nothing(tmp_path):
    more = """
import os
HERE, WORDS = os.path.dirname(__file__), ["submissions", "/", "../marks.csv", "game.log"]
def read(name):
    return open(os.path.join(HERE, "maps", f"{name}.csv")), open(f"{HERE}/book/{name}.txt")
if __name__ == "__main__":
    import solution
"""
    taken = {"game.py": GAME + more, "referee/tests.py": "import solution"}
    taken |= dict.fromkeys(["maps/a.csv", "maps/more/b.csv", "book/a.txt"], "")
    left = dict.fromkeys(["solution.py", "submissions/a.zip", "out.csv", "../marks.csv"], "")
    left["game.log"] = ""
    game = open_game("game.py", write(tmp_path / "course", RULES | taken | left))
    assert stored(game) == {*RULES, *taken}


def test_a_folder_is_taken_whole_and_its_data_is_read_from_the_copy(tmp_path, monkeypatch):
    more = """
    def read(self):
        with open(chr(97) + ".map") as file:
            return file.read()
"""
    unnamed = {"game.py": GAME + more, "a.map": "old", "helpers.py": "", "referee/weights": ""}
    monkeypatch.chdir(write(tmp_path, RULES | unnamed | {"game.log": "", "words.py~": ""}))
    old = open_game(".")
    new = open_game(str(write(tmp_path, {"a.map": "new"})))

    assert stored(old) == {*RULES, *unnamed}
    assert (old.read(), new.read()) == ("old", "new")
    for name, text in [("ai.py", "class ExamplePlayer: ..."), ("course.toml", "seed = 'x'")]:
        with pytest.raises(SpecError, match=f"more than rules: {name}"):
            open_game(str(write(tmp_path, {name: text})))
        (tmp_path / name).unlink()


@pytest.mark.parametrize("named", ["referee", "referee/", "referee/rules.py"])
def test_a_package_keeps_its_name(tmp_path, named):
    more = "from . import queue\nimport importlib\nimportlib.import_module('referee.' + 'hints')\n"
    files = {"referee/rules.py": GAME + more, "referee/queue.py": "import queue\nqueue.Queue\n"}
    assert stored(open_game(named, write(tmp_path, MODULES | files))) == {*MODULES, *files}


def test_code_from_elsewhere_is_taken_in_or_refused(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(write(tmp_path / "elsewhere", MODULES | {"unseen.py": ""}))
    write(tmp_path, {"game.py": GAME + "import pytest\n"})
    assert stored(open_game("game.py", tmp_path)) == RULES.keys()

    write(tmp_path, {"game.py": GAME + "__import__('un' + 'seen')\n"})
    with pytest.raises(SpecError, match=r"import unseen\.py, which their hash does not cover"):
        open_game("game.py", tmp_path)


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"referee/board.py": "\n1/0"}, r'course/referee/board\.py", line 2'),
        ({"referee/board.py": "\ndef"}, r'course/referee/board\.py", line 2'),
        ({"referee/limits.py": "X = 1".encode("utf-16")}, "save it as UTF-8"),
        ({"game.py": "", "a.py": GAME, "b.py": GAME}, r"several games \(a\.py, b\.py\)"),
        ({"game.py": GAME.replace("name =", "n: int = 1\n    name =")}, "write @dataclass"),
    ],
)
def test_faulty_rules_are_explained_and_not_kept(tmp_path, files, words):
    before = set(rules_folder().rglob("*.py"))
    with pytest.raises(SpecError, match=words):
        open_game("course", write(tmp_path / "course", RULES | files).parent)
    assert set(rules_folder().rglob("*.py")) == before


def test_links_that_lead_out_and_huge_files_are_refused(tmp_path):
    steps = write(tmp_path / "rules", RULES) / "referee/tables/steps.bin"
    os.truncate(steps, 51 * 2**20)
    with pytest.raises(SpecError, match="too large"):
        open_game("rules", tmp_path)
    steps.symlink_to(steps.rename(tmp_path / "outside"))
    with pytest.raises(SpecError, match="is a link to"):
        open_game("rules", tmp_path)


@pytest.mark.parametrize("path", ["../../x.py", "{}/x.py", "a\\..\\x.py", "C:x.py", "a//x.py"])
def test_a_stored_name_cannot_leave_the_kept_folder(path, tmp_path):
    files = {"game.py": b"", path.format(tmp_path): b""}
    with pytest.raises(SpecError, match="cannot be the name"):
        keep(Rulebook("count", listing("game.py", files), files), is_current=False)


def test_stored_files_must_match_their_hash():
    changed = Rulebook("count", listing("game.py", {"game.py": b""}), {"game.py": b"1"})
    with pytest.raises(SpecError, match="do not match their hash"):
        keep(changed, is_current=False)


def test_a_changed_copy_is_not_run(tmp_path, monkeypatch):
    game = open_game(str(write(tmp_path, RULES)))
    write(rules_folder() / "_files" / game.rules_hash, {"referee/limits.py": "MAX_TURNS = 1\n"})
    monkeypatch.setattr(own_games, "_loaded", {})  # As in another process.
    with pytest.raises(SpecError, match="has been changed"):
        load_game(game.spec)


@pytest.mark.slow
def test_agents_import_the_tournaments_rules_and_a_database_holds_them_whole(terminal):
    write(terminal.folder / "rules", RULES)
    write(terminal.folder / "student", SUBMISSION)
    play = ["run", "-g", "rules", "--rounds", 1, "-a", "random"]
    terminal.run(*play, "student/", "--sandbox")
    matches = terminal.read("matches")
    write(terminal.folder / "rules", {"referee/limits.py": "MAX_TURNS = 2\n"})
    terminal.run(*play, "greedy")
    shutil.rmtree(terminal.folder / "rules")
    shutil.rmtree(terminal.folder / "data")

    assert "--trust-rules" in terminal.refused("verify")
    assert terminal.json("verify", "--trust-rules")["ok"]
    assert reasons(matches) == ["rules"] * 2
    assert "went as the stored match did" in terminal.run("replay", 1, "--rerun").stderr


def test_the_hash_of_an_installed_game_covers_its_modules(tmp_path):
    source = GAME.lstrip()
    about = {
        "count-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: count\nVersion: 1\n",
        "count-1.dist-info/entry_points.txt": "[plyground.games]\ncount = game:Count\n",
        "count-1.dist-info/RECORD": "".join(f"{name},,\n" for name in RULES),
    }
    site = write(tmp_path, RULES | about | {"game.py": source})
    released = f"count:rules={hash_of(source)}"  # As Plyground 0.1.0 stored it.

    code = "from plyground_games import load_game\n"
    code += f"print(load_game('count').spec, load_game({released!r}).spec)"
    specs = subprocess.check_output([sys.executable, "-c", code], cwd=site, text=True).split()
    assert specs == [open_game("game.py", site).spec, released]


@pytest.mark.slow
def test_an_agent_from_a_script_gets_the_tournaments_classes(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(write(tmp_path, RULES))
    try:
        from referee.board import Board

        class Mine(Agent):
            def choose(self, turn):
                assert type(turn.position) is Board
                return 1

        assert plyground.check(Mine, game=tmp_path, rounds=1).ok
    finally:
        for name in ("referee", "referee.board"):
            del sys.modules[name]
