"""What a UCI engine is told, and when."""

import contextlib
import os
import shutil
import sys

import pytest

from plyground_agents import play_match
from plyground_agents.adapters.bridges import bridge_to
from plyground_agents.adapters.uci_options import (
    parse_declaration,
    read_options,
    setoption_commands,
)
from plyground_agents.builtin import built_in
from plyground_agents.spec.parsing import parse_agent
from plyground_common.user_files import MAX_BYTES
from plyground_games import SpecError
from support.outside import need_stockfish
from support.terminal import reasons

DECLARATIONS = """\
option name Own Book type check default true
option name Hash type spin default 16 min 1 max 64
option name Style type combo default Solid var Solid var Very Wild
option name Clear Hash type button
option name Ponder type check default true
option name Margin (max) type spin default 0.5 min 0 max 1
option name Cache type spin default 0 min 1 max 9
option name Mode type combo default Off var On
option name Colour type wheel
option
"""
ENGINE = f"""
import sys
for line in sys.stdin:
    with open(sys.argv[1], "a") as heard:
        heard.write(line)
    if line == "uci\\n":
        print({DECLARATIONS!r} + "uciok", flush=True)
    elif line == "isready\\n":
        print("readyok", flush=True)
"""


def commands(options):
    declared = filter(None, map(parse_declaration, DECLARATIONS.splitlines()))
    return setoption_commands(read_options(options).settings, declared)


@pytest.mark.parametrize(
    ("options", "sent"),
    [
        *((f"Own Book={no}", "Own Book value false") for no in ("False", "0", "no", "OFF")),
        ("own book=1,Ponder=False,MultiPV=1,UCI_Chess960=0", "Own Book value true"),
        ("Style=very wild", "Style value Very Wild"),
        ("Clear Hash=", "Clear Hash"),
        ("Margin (max)=0.25", "Margin (max) value 0.25"),
    ],
)
def test_a_setting_is_sent_as_the_engine_spells_it(options, sent):
    assert commands(options) == ["setoption name Ponder value false", f"setoption name {sent}"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("Own Book=maybe", "true or false, not 'maybe'"),
        ("Own Book=", "true or false"),
        ("Hash=65", "from 1 to 64"),
        ("Hash=1GB", "whole number"),
        ("Hash=1,hash=2", "twice"),
        ("Style=calm", "Solid, Very Wild"),
        ("Colour=a\nquit", "printable"),
        ("Ponder=true", "opponent's turn"),
        ("MultiPV=3", "can only be 1"),
        ("UCI_Chess960=true", "Chess960"),
    ],
)
def test_a_wrong_setting_is_refused(options, message):
    with pytest.raises(SpecError, match=message):
        commands(options)


def test_an_engine_with_odd_options_has_begun_each_game_before_it_is_ready(terminal):
    heard = terminal.folder / "heard"
    command = [sys.executable, str(terminal.write("engine.py", ENGINE)), str(heard)]
    with contextlib.closing(bridge_to("uci", command, "Hash=2")) as bridge:
        for games in (1, 2):
            agent = bridge()
            agent.start(None)
            agent.end(None)
            assert heard.read_text().endswith("ucinewgame\nisready\n" * games)
    assert heard.read_text().count("setoption name Hash value 2\n") == 1


def test_stockfish_plays_with_options_that_ask_for_the_usual():
    options = "depth=3,Ponder=false,MultiPV=1,UCI_LimitStrength=False"
    with contextlib.closing(bridge_to("uci", [need_stockfish()], options)) as bridge:
        assert play_match("chess", bridge(), built_in("random"), seed=1).utilities == (1, -1)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="it needs the sandbox")
@pytest.mark.parametrize("confinement", [[], ["--sandbox"]], ids=["plain", "sandboxed"])
def test_a_program_too_large_for_a_snapshot_is_pinned_and_runs_in_place(terminal, confinement):
    engine = shutil.copy(need_stockfish(), terminal.folder / "large")
    os.truncate(engine, max(MAX_BYTES, engine.stat().st_size) + 1)
    terminal.write("book", "7k/8/6K1/8/8/8/8/R7 w - -")
    options = ["--openings", "book", *confinement]
    matches = terminal.duel("uci:./large,depth=2", *options, game="chess")
    assert reasons(matches) == ["rules"] * 2

    before = parse_agent("uci:./large", terminal.folder).snapshot().label
    os.truncate(engine, engine.stat().st_size + 1)
    assert parse_agent("uci:./large", terminal.folder).snapshot().label != before
