"""Go engines, through the Go Text Protocol, and the score of a match of Go."""

import contextlib
import random
import sys
from dataclasses import replace

import pytest

from plyground_agents import MatchInfo, Resign, turn_after
from plyground_agents.adapters.bridges import bridge_to
from plyground_agents.failures import ProgramError
from plyground_app.submissions.named import read_agent
from plyground_games import Mover, SpecError, load_game
from plyground_games.adapters.go import GoBoard
from support.outside import need_gnu_go
from support.terminal import loser, reasons

pytest.importorskip("pyspiel")

GO = "openspiel:go(board_size=5,komi=0.5)"
BOARD = GoBoard.of(load_game(GO).start().native)
CLEAN_UP = "kgs-genmove_cleanup"
# Its arguments: a file for what it hears, the optional commands that it lists, and its moves.
ENGINE = r"""
import sys
heard, listed, *moves = sys.argv[1:]
answers = {"list_commands": listed.replace(" ", "\n"), "final_status_list": "A1\nE5"}
print("A banner", flush=True)
for line in sys.stdin:
    name = line.split()[0]
    print(line, end="", file=open(heard, "a"))
    answer = answers.get(name, "")
    if "genmove" in name:
        answer = moves.pop(0) if moves else "pass"
    if answer == "exit":
        sys.exit(3)
    if answer != "hang":
        print(answer if answer.startswith("?") else f"= {answer}", end="\r\n\r\n", flush=True)
"""


def actions(vertices):
    return [str(BOARD.move_at(vertex)) for vertex in vertices.split()]


def turn_at(vertices, **options):
    return turn_after(GO, actions(vertices), **options)


class Scripted:
    def __init__(self, folder, cleanup):
        self._file, self._cleanup = folder / "heard", cleanup

    def start(self, listed, *moves, seat=Mover.FIRST):
        command = [sys.executable, "-S", "-c", ENGINE, str(self._file), listed, *moves]
        self.bridge = bridge_to("gtp", command)
        return self.again(seat)

    def again(self, seat=Mover.FIRST):
        agent = self.bridge()
        agent.start(MatchInfo(game=load_game(GO), game_spec=GO, seat=seat, opponent="", seed=4))
        self._cleanup.callback(agent._engine.close)
        return agent

    @property
    def heard(self):
        return self._file.read_text().splitlines()


@pytest.fixture
def engine(tmp_path):
    with contextlib.ExitStack() as cleanup:
        yield Scripted(tmp_path, cleanup)


def test_an_engine_is_told_the_game_the_opening_and_the_time(engine):
    listed = f"{CLEAN_UP} time_settings time_left set_random_seed kgs-rules"
    agent = engine.start(listed, "c3", seat=Mover.SECOND)
    assert BOARD.vertex(agent.choose(turn_at("B2 pass D4", move_time=1000))) == "C3"
    agent.choose(turn_at("B2 pass D4 C3 E1", move_time=0.9))
    assert engine.heard == [
        *("list_commands", "kgs-rules chinese", "boardsize 5", "clear_board", "komi 0.5"),
        *("set_random_seed 5", "play black B2", "play white PASS", "play black D4"),
        *("time_settings 0 899 1", "time_left white 899 1", f"{CLEAN_UP} white"),
        *("play black E1", "time_left white 1 1", f"{CLEAN_UP} white"),
    ]


def test_with_only_a_match_clock_an_engine_manages_its_time(engine):
    agent = engine.start("time_settings", "c3")
    agent.choose(replace(turn_at("", move_time=600), match_time_left=300))
    assert engine.heard[-2] in [f"time_settings {seconds} 0 0" for seconds in range(500, 600)]


def test_without_the_clean_up_command_dead_stones_are_captured_for_the_engine(engine):
    agent = engine.start("final_status_list")
    assert BOARD.vertex(agent.choose(turn_at("A2 A1"))) == "B1"
    agent.choose(turn_at("A2 A1 B1 C3"))
    replayed = ["clear_board", "play black A2", "play white A1", "play black B1", "play white C3"]
    assert engine.heard[-7:-2] == replayed


def test_a_pass_stands_if_it_wins_or_if_nothing_is_known_to_be_dead(engine):
    winning = turn_at("A2 A1 C3 pass")
    assert engine.start("final_status_list").choose(winning) == BOARD.pass_move
    assert engine.start("").choose(turn_at("A2 A1")) == BOARD.pass_move


def test_only_the_suicide_of_a_chain_counts_as_a_pass(engine):
    assert engine.start("", "A1").choose(turn_at("A2 B1 E5 B2 E4 A3")) == BOARD.pass_move
    assert engine.start("", "A1").choose(turn_at("E5 B1 E4 A2")) == "A1"
    ko = turn_at("B1 C1 A2 B2 B3 C3 E5 D2 C2 E4 E1 B2")
    assert engine.start("", "C2").choose(ko) == "C2"


@pytest.mark.parametrize(
    ("answer", "error", "words"),
    [
        ("RESIGN", Resign, None),
        ("? no memory", ProgramError, "refused `genmove black`: no memory"),
        ("Z9", ProgramError, "answered `genmove` with 'Z9'"),
        ("exit", ProgramError, "status 3, before `genmove black`"),
        ("hang", ProgramError, "before `genmove black`"),
    ],
)
def test_an_engine_that_fails_is_ready_for_another_match(engine, answer, error, words):
    agent = engine.start("", answer)
    with pytest.raises(error, match=words):
        agent.choose(turn_at("", move_time=0 if answer == "hang" else 60))
    agent.end(None)
    engine.again()
    assert engine.heard[-1] == "komi 0.5"
    assert engine.heard.count("list_commands") == (2 if answer in ("exit", "hang") else 1)


def last_line(vertices):
    game = load_game(GO)
    return game.view(game.restore("/".join(actions(vertices))), Mover.FIRST).splitlines()[-1]


def test_a_finished_match_shows_its_score():
    assert last_line("C3 pass pass") == "B+24.5: Black (X) 25, White (O) 0 + 0.5 komi."
    assert last_line("C3 A1 pass pass") == "W+0.5: Black (X) 1, White (O) 1 + 0.5 komi."
    assert "komi" not in last_line("C3 pass")


def test_the_score_agrees_with_openspiels_result():
    game, rng, endings = load_game("openspiel:go(board_size=3,komi=1)"), random.Random(1), set()
    for _ in range(400):
        position = game.start()
        while position.mover() is not Mover.NOBODY:
            position = position.play(rng.choice(position.moves()))
        score = game.view(position, Mover.FIRST).splitlines()[-1]
        assert position.utilities()[0] == {"B": 1, "W": -1, "A": 0}[score[0]]
        if "repeated" in score:
            assert position.actions[-1] != 9
        endings |= {word for word in ("B+", "W+", "draw: B", "repeated", "limit") if word in score}
    assert len(endings) == 5


def test_an_engine_plays_only_go(terminal):
    message = terminal.refused("run", "-g", "coins", "-a", "gtp:cat", "random")
    assert "a GTP engine plays Go" in message


def test_a_folders_manifest_may_run_an_engine(tmp_path):
    (tmp_path / "agent.toml").write_text('run = "gtp:cat --level {level},level=1"')
    spec = read_agent(f"{tmp_path}:level=3")
    assert (spec.kind, spec.words) == ("gtp", ("cat", "--level", "3"))


def test_gnu_go_is_refused_in_a_mode_in_which_it_would_never_answer():
    with pytest.raises(SpecError, match="only with --mode gtp"):
        read_agent("gtp:gnugo --level 1")


@pytest.mark.slow
def test_gnu_go_captures_every_stone_of_random_in_the_sandbox(terminal):
    need_gnu_go()
    agent = "gtp:gnugo --mode gtp --level {level},level=1"
    matches = terminal.duel(agent, "--sandbox", "--seed", 1, game="openspiel:go(board_size=5)")
    assert reasons(matches) == ["rules"] * 2
    assert list(map(loser, matches)) == ["random"] * 2
    shown = terminal.run("replay", 1).stdout
    assert "Black (X) 25, White (O) 0 + 7.5 komi" in shown
