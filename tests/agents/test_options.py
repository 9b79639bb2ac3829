"""Options of Python agents and of programs."""

import sys
from functools import partial
from types import SimpleNamespace

import pytest

import plyground
from plyground_agents import Agent, play_match, turn_after
from plyground_agents.spec.kinds import StoredSpec
from plyground_agents.spec.options import known_options, with_options
from plyground_app.api.agent_files import agent_text
from plyground_app.entering.signing_in import _how_to_play_as
from plyground_app.hosting.confinement import UNCONFINED
from plyground_app.remarking.advice import subject_of
from plyground_app.submissions.named import read_agent
from plyground_common.class_options import configured
from plyground_games import SpecError
from plyground_server.launch.containers import _program_options
from plyground_server.launch.machine import Launch
from support.outside import need_stockfish
from support.terminal import log_of, reasons

HEAD = """\
from __future__ import annotations
import enum, functools
from dataclasses import dataclass, field
from typing import ClassVar, Literal, Optional
from plyground_agents import Agent
DEPTH = 3
"""
CHOOSE = "\n    def choose(self, turn): return turn.moves[0]\n"
PLAIN = """
class Mine(Agent):
    def __init__(self, centre=1.0, depth=DEPTH, *, book: bool = False, cap: int | None = 5,
                 style: Literal["calm", "wild"] = "calm", weights=(1, 2), name: str = "", any=None):
        vars(self).update(locals())
        print("got", centre, depth)
"""
INHERITED = """
class Base(Agent):
    def __init__(self, first=0, depth=2, fixed=1): self.depth = depth
class Mine(Base):
    def __init__(self, centre: float = 1, **rest):
        super().__init__(0, fixed=2, **rest)
"""
DATACLASS = """
@dataclass
class Base(Agent):
    depth: int = 2
@dataclass(kw_only=True)
class Mine(Base):
    limit: ClassVar[int] = 3
    centre: Optional[float] = field(default=0.5)
    seen: int = field(default=0, init=False)
"""
KWARGS = """
class Mine(Agent):
    def __init__(self, depth=2, **rest): vars(self).update(rest, depth=depth)
"""
FROM_A_LIBRARY = """
from plyground_agents.builtin.searches import AlphaBetaAgent
class Mine(AlphaBetaAgent):
"""
WITH_AN_ENUM = """
class Style(enum.Enum):
    CALM = 1
class Mine(Agent):
    def __init__(self, style: Style = None, other: Missing = 2): self.style = style.value
"""


@pytest.fixture
def read(tmp_path):
    def read(options="", source=PLAIN):
        (tmp_path / "mine.py").write_text(HEAD + source + CHOOSE)
        return read_agent(f"mine.py:{options}".removesuffix(":"), tmp_path)

    path, modules = list(sys.path), set(sys.modules)
    yield read
    sys.path[:] = path
    for name in {"mine", "plyground_user_agent"} - modules:
        sys.modules.pop(name, None)


def described(spec, **options):
    return {name: (each.type, each.value) for name, each in known_options(spec, **options).items()}


@pytest.mark.parametrize(
    ("source", "options", "expected"),
    [
        (PLAIN, "centre=2,depth=4,book=yes", {"centre": 2.0, "depth": 4, "book": True}),
        (PLAIN, "cap=None,style=wild,name=07", {"cap": None, "style": "wild", "name": "07"}),
        (PLAIN, "weights=[3,4],any=0.5", {"weights": (3, 4), "any": 0.5}),
        (INHERITED, "depth=4,centre=0.5", {"depth": 4}),
        (DATACLASS, "depth=4,centre=2", {"depth": 4, "centre": 2.0}),
        (KWARGS, "a=1,b=false,c=x", {"a": 1, "b": False, "c": "x"}),
        (FROM_A_LIBRARY, "time=100ms", {"time": 0.1}),
        (WITH_AN_ENUM, "style=CALM", {"style": 1}),
    ],
)
def test_options_reach_init_as_its_types(read, source, options, expected):
    agent = read(options, source).load()()
    assert repr({name: getattr(agent, name) for name in expected}) == repr(expected)


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (PLAIN, "center=2", "Did you mean centre. Choose from: centre, depth, book"),
        (PLAIN, "depth=2.5", "depth must be a whole number"),
        (PLAIN, "centre=nan", "centre must be a number"),
        (PLAIN, "book=2", "book must be yes or no"),
        (PLAIN, "style=odd", "Choose from: calm, wild"),
        (PLAIN, "weights=3", "weights must be a tuple"),
        (PLAIN, "depth=1,depth=2", "given twice"),
        (PLAIN, "depth=1,centre", "as key=value"),
        (PLAIN, "depth", "as mine.py:key=value"),
        (INHERITED, "fixed=3", "Choose from: depth, centre.$"),
        (DATACLASS, "seen=1", "Choose from: depth, centre.$"),
        (KWARGS, "depth=x", "whole number"),
        ("class Mine(Agent):", "depth=1", "There are none"),
    ],
)
def test_a_mistake_is_refused_without_running_the_file(read, source, options, message):
    with pytest.raises(SpecError, match=message):
        read(options, f"raise SystemExit\n{source}")


def test_what_the_source_does_not_show_is_refused_on_loading(read):
    spec = read("dpeth=2", FROM_A_LIBRARY)
    with pytest.raises(SpecError, match="Did you mean depth"):
        spec.load()


def test_one_setting_is_one_version_with_one_name(read):
    texts = ["centre=2,depth=4", "depth=4, centre=2.0", "centre=2,depth=5", ""]
    specs = list(map(read, texts))
    labels = [spec.snapshot().label for spec in specs]
    assert labels[0] == labels[1]
    assert len(set(labels)) == 3
    assert specs[1].name == "mine:centre=2,depth=4"
    stored = read_agent(f"{specs[1].name}@{labels[1][:4]}")
    assert stored == StoredSpec(specs[1].name, specs[1].name, labels[1][:4])


def test_a_remark_suggests_checking_the_agent_with_its_options(read):
    spec = read("weights=[3,4],depth=4")
    assert read_agent(subject_of("python", spec).path).options == spec.options


def test_nobody_is_told_to_type_a_name_that_holds_options():
    assert "agent red=mine.py" in _how_to_play_as("red")
    assert "agent NAME=mine.py" in _how_to_play_as("mine:depth=4")


def test_options_can_be_listed_and_changed(read):
    spec = with_options(read("depth=4", DATACLASS), {"centre": "2"})
    assert described(spec) == {"depth": (int, 4), "centre": (float, 2.0)}
    built_in = with_options(read_agent("deep=mcts:nodes=9"), {"exploration": "1.5"})
    assert (built_in.name, built_in.text) == ("deep", "mcts:nodes=9,exploration=1.5")
    assert described(built_in)["exploration"] == (float, 1.5)
    engine = with_options(read_agent(f"uci:{need_stockfish()},hash=2,depth=3"), {"Hash": "4"})
    assert engine.options == "hash=4,depth=3"
    known = described(engine, starts_engine=True)
    assert [known[name] for name in ("depth", "Hash", "Threads")] == [(int, 3), (int, 4), (int, 1)]


def test_a_folder_does_not_hide_a_built_in_agent(tmp_path):
    (tmp_path / "mcts").mkdir()
    assert read_agent("mcts:nodes=9", tmp_path).agent.nodes == 9


def test_a_programs_options_fill_its_placeholders(tmp_path):
    spec = read_agent("stdio:cat -n={n} {file} ${HOME},n=0.5,file=a b,max_seats=3")
    assert (spec.words, spec.max_seats) == (("cat", "-n=0.5", "a b", "${HOME}"), 3)
    assert described(spec) == {"n": (float, 0.5), "file": (str, "a b")}
    changed = with_options(spec, {"n": "2"})
    assert (changed.name, changed.max_seats) == ("cat:file=a b,n=2", 3)
    assert changed.snapshot().label != spec.snapshot().label
    (tmp_path / "bot").mkdir()
    (tmp_path / "bot/agent.toml").write_text('run = "stdio:cat {a} {b},a=1,b=2"')
    assert read_agent("bot:b=3", tmp_path).words == ("cat", "1", "3")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a=1,b=2 {c},c=3", ("a=1,b=2", "3")),
        ("{c} a=1,b=2 {d},c=3,d=4", ("3", "a=1,b=2", "4")),
        ("{c} 'a,c=2',c=[1,2]", ("[1,2]", "a,c=2")),
    ],
)
def test_other_commas_do_not_hide_a_programs_options(text, words):
    assert read_agent(f"stdio:cat {text}").words[1:] == words


@pytest.mark.parametrize("words", ["a=1,b=2", "{print}", "'{a},a=1'"])
def test_a_command_without_options_keeps_its_commas_and_braces(words):
    assert read_agent(f"stdio:cat {words}").words == ("cat", words.strip("'"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("stdio:cat {depth},dpeth=1", "Did you mean depth"),
        ("cmd:cat {a} {b},a=1", "has {b}, so give that a value"),
        ("cmd:cat {a},a=1,b", "as key=value"),
        ("cmd:cat {a},max_seats=3,a=1", "Put max_seats last"),
        ("stdio:cat,depth=1", "write {depth} in its command"),
        ("gtp:cat --mode gtp,level=1", "write {level} in its command"),
        ("docker:mine,depth=1", "write {depth} in its command"),
        ("mine.py,depth=1", "mine.py:depth=1"),
        ("missing.py:depth=1", "There is no file"),
    ],
)
def test_a_misplaced_option_is_refused(text, message):
    with pytest.raises(SpecError, match=message):
        read_agent(text)


def test_an_images_entry_point_gets_its_options():
    spec = read_agent("docker:mine --depth {depth},depth=4")
    label, program = UNCONFINED.apply_to_image("sha256:abc", spec.arguments)
    assert label != UNCONFINED.apply_to_image("sha256:abc")[0]
    words = list(_program_options(Launch(program), SimpleNamespace()))
    assert words == ["--", "sha256:abc", "--depth", "4"]


@pytest.mark.slow
def test_options_reach_a_folder_an_adapter_and_a_rerun(terminal):
    terminal.write("mine/agent.py", HEAD + PLAIN + CHOOSE)
    terminal.write("adapter.py", f"{HEAD}import student\n{PLAIN}{CHOOSE}")
    terminal.write("student.py", "")
    wrapped = "student.py:depth=7,adapter=adapter.py,centre=3"
    matches = terminal.duel("mine:centre=2", "--sandbox", rival=wrapped)
    assert reasons(matches) == ["rules"] * 2
    assert "got 2.0 3" in log_of(matches[0], "mine:centre=2")["output"]
    assert "got 3.0 7" in log_of(matches[0], "student:centre=3,depth=7")["output"]
    again = terminal.run("replay", 1, "--rerun", "--agent", "mine:centre=5").stdout
    assert "got 5.0 3" in again
    assert "got 3.0 7" in again


class Takes(Agent):
    def __init__(self, most: int = 1, seen=None):
        self.most, self.seen = most, seen

    def choose(self, turn):
        return max(move for move in turn.moves if move <= self.most)


def test_play_match_takes_a_file_with_options(read, tmp_path, capsys):
    read()
    play_match("coins", f"{tmp_path}/mine.py:centre=2", "random")
    assert "got 2.0 3" in capsys.readouterr().out


def test_each_instance_has_its_own_copy_of_a_value():
    make = configured(Takes, {"seen": "[]"})
    assert make().seen is not make().seen


def test_a_class_lists_its_options_and_refuses_others(tmp_path):
    assert described(read_agent(agent_text(partial(Takes), tmp_path)))["most"] == (int, 1)
    with pytest.raises(SpecError, match="Choose from: most, seen"):
        agent_text(partial(Takes, least=1), tmp_path)
    with pytest.raises(SpecError, match="enter an instance"):
        agent_text(partial(Takes, 2), tmp_path)


@pytest.mark.slow
def test_two_settings_of_a_class_play_each_other():
    agents = [partial(Takes, most=1), partial(Takes, most=2)]
    result = plyground.run("coins:n=9", agents, rounds=1, opening_plies=0)
    match = next(each for each in result.matches if each.seats[0].agent == "Takes:most=2")
    assert list(match.moves[:2]) == ["2", "1"]


def test_space_around_a_moves_text_is_ignored():
    assert turn_after("connect4").text_of(" 1\n") == "1"
