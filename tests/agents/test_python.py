"""What a student's own code can rely on."""

import json
import subprocess
import sys

import pytest

from plyground_agents import Agent, Resign, play_match, turn_after
from plyground_games import IllegalMove, Mover, load_game
from plyground_games.catalogue import GAMES
from support.terminal import reasons

HOOKS = """
    import json
    from plyground_agents import Agent
    from plyground_agents.search import Budget, alphabeta_moves, deepen

    class Mine(Agent):
        def start(self, match):
            assert not vars(self)
            self.match = match

        def choose(self, turn):
            assert 0 < turn.time_left <= 10
            return deepen(alphabeta_moves, turn.game, turn.position, Budget()).best_moves[0]

        def end(self, ending):
            said = [self.match.seat, self.match.opponent, ending.result, ending.history]
            print(json.dumps(said), file=open({out!r}, "a"))
"""


def test_each_match_gets_a_new_instance_and_both_hooks(terminal):
    out = terminal.folder / "out"
    terminal.write("mine.py", HOOKS.format(out=str(out)))
    matches = terminal.duel("mine.py", "--concurrency", 1, rival="minimax", game="coins:n=7")
    assert [json.loads(line) for line in out.read_text().splitlines()] == [
        [0, "minimax", "won", matches[0]["moves"]],
        [1, "minimax", "lost", matches[1]["moves"]],
    ]


@pytest.mark.slow
@pytest.mark.parametrize("game", GAMES)
def test_the_starter_passes_the_check_and_runs_by_itself(terminal, game):
    terminal.run("init", "--game", game)
    (verdict,) = terminal.json("check", "mine.py")
    assert (verdict["ok"], verdict["game"], verdict["matches"]) == (True, load_game(game).spec, 4)
    alone = subprocess.check_output([sys.executable, "mine.py"], cwd=terminal.folder, text=True)
    assert alone.startswith("Moves: ")


def test_init_makes_a_folder_and_never_overwrites(terminal):
    terminal.run("init", "my bot", "--game", "coins")
    assert reasons(terminal.duel("my bot")) == ["rules"] * 2
    assert "lists only coins" in terminal.refused("run", "-g", "pig", "-a", "my bot", "random")
    edited = terminal.write("my bot/agent.py", "my work")
    assert "is there already" in terminal.refused("init", "my bot")
    assert edited.read_text() == "my work"


@pytest.mark.slow
def test_check_says_what_is_wrong_with_each_of_a_folder_of_submissions(terminal):
    terminal.write_agent("class/good.py")
    terminal.write_agent(
        "class/in a folder/player.py", "from . import helper\nreturn turn.moves[0]"
    )
    terminal.write("class/in a folder/helper.py", "")
    terminal.write("class/no class.py", "x = 1")
    terminal.write_agent("class/imports.py", before="import no_such_module")
    terminal.write_agent("class/illegal.py", "return 1")
    terminal.write_agent("class/slow.py", "time.sleep(99)")
    terminal.write_agent("class/hog.py", "hoard = b'x' * 400_000_000\ntime.sleep(99)")
    terminal.write("class/empty/essay.pdf", "")
    terminal.write("class/notes.txt", "")
    terminal.write_agent("class/large/agent.py")
    with terminal.write("class/large/weights", "").open("wb") as file:
        file.truncate(60 * 2**20)

    words = ["check", "class", "--move-time", "3s", "--memory", "200MB"]
    verdicts = {verdict["agent"]: verdict for verdict in terminal.json(*words, status=1)}
    assert {name: verdict["problem"] for name, verdict in verdicts.items()} == {
        "good": None,
        "in a folder": None,
        "no class": "crash",
        "imports": "crash",
        "illegal": "illegal_move",
        "slow": "timeout",
        "hog": "memory",
        "empty": "refused",
        "large": "too_large",
    }
    assert "has no agent class" in verdicts["no class"]["traceback"]
    assert 'File "imports.py", line 3' in verdicts["imports"]["traceback"]
    shown = terminal.run("check", "class/illegal.py", status=1).stdout
    assert "played '1'; the legal moves were 2 3 4 5 6 7" in shown
    assert "1 2 3 4 5 6 7\n" in shown
    assert not (terminal.folder / "plyground.db").exists()


def test_check_finds_a_fault_of_the_second_seat_alone(terminal):
    terminal.write_agent("mine.py", "assert turn.seat == 0\nreturn turn.moves[0]")
    assert "In the second seat, it raised" in terminal.run("check", "mine.py", status=1).stdout


class Fixed(Agent):
    def __init__(self, move):
        self.move = move

    def choose(self, turn):
        if isinstance(self.move, Exception):
            raise self.move
        return self.move


def test_a_match_in_one_process():
    match = play_match("connect4", Fixed(1), lambda: Fixed("2"), opening="7 7")
    assert (match.winner, match.moves) == (Mover.FIRST, list("771212121"))
    assert play_match("coins", Fixed(Resign()), "random").winner is Mover.SECOND
    assert play_match("pig:goal=1", Fixed("hold"), Fixed("hold")).reason == "move_limit"
    played = [play_match("pig", "random", "expectimax:depth=1", seed=s).moves for s in (1, 1, 2)]
    unseeded = [play_match("pig", "random", "random") for _ in range(2)]
    assert unseeded[0].moves != unseeded[1].moves
    assert play_match("pig", "random", "random", seed=unseeded[0].seed) == unseeded[0]
    assert played[0] == played[1] != played[2]


def test_in_one_process_faults_come_through_to_the_debugger():
    with pytest.raises(KeyError):
        play_match("coins", Fixed(KeyError()), "random")
    with pytest.raises(IllegalMove, match="legal moves are 1 2 3"):
        play_match("coins", Fixed(4), "random")


def test_in_one_process_a_built_in_agent_refuses_what_it_would_in_a_tournament():
    with pytest.raises(ValueError, match="cannot play centipede"):
        play_match("centipede", "alphabeta", "random")


def test_an_option_that_takes_several_words_leaves_a_commands_argument_alone(terminal):
    terminal.run("run", "-g", "coins", "--agent=a=random", "greedy", "--rounds", 1)
    assert "1: " in terminal.run("replay", "--rerun", "--agent", "a=random", 1).stdout


def test_a_board_reads_cell_by_cell():
    board = turn_after("connect4", "117").position
    cells = [board.cell(1, 1), board.cell(1, 2), board.cell(7, 1), board.cell(7, 6)]
    assert cells == [Mover.FIRST, Mover.SECOND, Mover.FIRST, None]
    assert board.rows()[-2:] == ["O......", "X.....X"]
    assert turn_after("tictactoe", "c1").position.cell(3, 1) is Mover.FIRST
    with pytest.raises(IndexError, match="Columns run from 1 to 7"):
        load_game("connect4").start().cell(0, 1)


def test_an_agent_may_change_its_list_of_moves():
    turn = turn_after("tictactoe")
    assert turn.text_of(turn.moves.pop()) == "c3"


@pytest.mark.slow
def test_one_students_agent_py_does_not_hide_the_class(terminal):
    terminal.write_agent("class/agent.py")
    terminal.write_agent("class/other/agent.py", "return 0")
    terminal.write("class/packed.zip", "")
    verdicts = terminal.json("check", "class", "--rounds", 1, status=1)
    assert [(v["agent"], v["ok"]) for v in verdicts] == [
        ("agent", True),
        ("other", False),
        ("packed", False),
    ]


@pytest.mark.slow
def test_check_explains_slips_that_a_traceback_would_not(terminal):
    terminal.write_agent("class/data.py", "open('weights.txt')")
    terminal.write_agent("class/report.py", "turn.report = (1, 2, 3)")
    terminal.write_agent("class/clash/agent.py", "import queue\nqueue.pick()")
    terminal.write("class/clash/queue.py", "def pick(): pass")
    ending = terminal.write_agent("class/ending.py")
    ending.write_text(
        f"{ending.read_text()}    games: list = ['pig']\n    def end(self, _): 1 / 0\n"
    )
    verdicts = {v["agent"]: v for v in terminal.json("check", "class", status=1)}
    assert "entered as a folder" in verdicts["data"]["traceback"]
    assert "Report(value, depth, nodes)" in verdicts["report"]["traceback"]
    assert "Rename queue.py" in verdicts["clash"]["traceback"]
    assert "ZeroDivisionError" in verdicts["ending"]["traceback"]
    assert verdicts["ending"]["game"] == "pig"


def test_an_agent_can_use_a_pool_of_spawned_workers(terminal):
    choose = """
        import multiprocessing
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            return pool.apply(work)
    """
    terminal.write_agent("mine.py", choose, before="def work(): return 1")
    assert reasons(terminal.duel("mine.py", game="coins:n=2")) == ["rules"] * 2
