"""Records what a release promises, in a new folder under tests/releases."""

import contextlib
import dataclasses
import enum
import hashlib
import importlib
import inspect
import json
import os
import shutil
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

import typer.main

from plyground_cli.app import app
from plyground_web.app import make_app
from plyground_web.config import Config
from plyground_web.site import Site
from support.outside import ROOT
from support.terminal import Terminal, wait_until

RELEASES = ROOT / "tests/releases"
PUBLIC = [
    "plyground_agents",
    "plyground_agents.search",
    "plyground_games",
    "plyground_games.bits",
]
# Between them, these read every table. Each is followed by --db.
READINGS = [
    "tournament list",
    "versions",
    "report --tournament 2",
    "leaderboard --game connect4",
    *(f"leaderboard --cross-table --tournament {id}" for id in (1, 2, 3, 4)),
    *(f"matches --tournament {id}" for id in (1, 2, 3, 4)),
    *(f"replay {id}" for id in range(1, 7)),
]
SEARCHES = [
    f"solve tictactoe --moves b2 --with minimax:depth=1,eval={m}.json"
    for m in ("network", "weights")
]


def surface():
    """A line for each thing that a user's program or script may rely on."""
    examples = subprocess.check_output(["git", "ls-files", "examples"], cwd=ROOT, text=True)
    return sorted(
        {
            *_commands(typer.main.get_command(app), "plyground"),
            *(line for module in PUBLIC for line in _names(importlib.import_module(module))),
            *_routes(make_app(Site(None, Config(""))).openapi()),
            *(
                f"{name} {hashlib.sha256((ROOT / name).read_bytes()).hexdigest()[:12]}"
                for name in examples.splitlines()
            ),
        }
    )


def _commands(command, words):
    yield words
    yield from (f"{words} {flag}" for p in command.params for flag in p.opts if flag[0] == "-")
    for name, below in getattr(command, "commands", {}).items():
        yield from _commands(below, f"{words} {name}")


def _names(module):
    for name in module.__all__:
        thing, path = getattr(module, name), f"{module.__name__}.{name}"
        yield from _with_arguments(path, thing)
        if inspect.isclass(thing) and thing.__module__.startswith("plyground"):
            ours = [cls for cls in thing.__mro__ if cls.__module__.startswith("plyground")]
            for member in (m for cls in ours for m in vars(cls) if m[0] != "_"):
                yield from _with_arguments(f"{path}.{member}", getattr(thing, member, None))


def _with_arguments(path, thing):
    yield path
    if inspect.isfunction(thing) or (
        dataclasses.is_dataclass(thing) and not isinstance(thing, enum.Enum)
    ):
        for place, parameter in enumerate(inspect.signature(thing).parameters.values()):
            where = "" if parameter.kind is parameter.KEYWORD_ONLY else f"{place}: "
            yield f"{path}({where}{parameter.name})"


def _routes(description):
    for path, methods in description["paths"].items():
        for method, operation in methods.items():
            yield f"{method.upper()} {path}"
            yield from (
                f"{method.upper()} {path} {p['name']}" for p in operation.get("parameters", [])
            )
    for name, schema in description["components"]["schemas"].items():
        yield from (f"JSON {name}.{key}" for key in schema.get("properties", []))


def _play(terminal):
    """A round robin with a crash, a class, a comparison, and an unfinished tournament."""
    shutil.copytree(ROOT / "examples/class", terminal.folder / "class")
    terminal.write_agent("moody.py", "print('thinking')\nassert turn.seat\nreturn 'hold'")
    terminal.run("run", "-g", "pig:goal=9", "-a", "moody.py", "random", "expectimax", "--rounds", 1)
    marking = [
        "run",
        "-g",
        "connect4",
        "--reference",
        "greedy",
        "--weight",
        "greedy=10",
        "--rounds",
        1,
    ]
    terminal.run(*marking, "--submissions", "class/submissions")
    terminal.run(*marking, "--submissions", "class/submissions", "class/resubmitted")
    terminal.run("compare", "greedy", "random", "-g", "connect4", "--rounds", 2)
    server = terminal.serve("-g", "coins:n=5", "-a", "random", "remote:far", "--rounds", 2)
    far = server.join("far", version="2.0")
    far.expect("match_start")
    wait_until(lambda: terminal.json("tournament", "list", "--db", terminal.db)[3:])
    server.stop()


def main():
    (folder := RELEASES / version("plyground")).mkdir()
    buf = [Path(sys.executable).with_name("buf"), "build", "--exclude-source-info"]
    subprocess.run([*buf, ROOT / "protos", "-o", folder / "protocol.binpb"], check=True)
    (folder / "surface.txt").write_text("\n".join(surface()) + "\n")
    with (
        tempfile.TemporaryDirectory() as scratch,
        contextlib.closing(Terminal(Path(scratch))) as terminal,
    ):
        os.environ["PLYGROUND_CONFIG"], terminal.may_fork = scratch, False
        _play(terminal)
        terminal.run("backup", folder / "results.sqlite")
        terminal.run(
            *[
                "train",
                "-g",
                "tictactoe",
                "--positions",
                "3000",
                "--hidden",
                "4",
                "-o",
                "network.json",
            ]
        )
        terminal.run(
            *[
                "evolve",
                "-g",
                "tictactoe",
                "--generations",
                "2",
                "--depth",
                "1",
                "-o",
                "weights.json",
            ]
        )
        for model in ("network.json", "weights.json"):
            shutil.copy(terminal.folder / model, folder)
        answers = {words: terminal.read(*words.split()) for words in READINGS}
        answers |= {words: terminal.json(*words.split()) | {"seconds": None} for words in SEARCHES}
    lines = (f"{json.dumps(words)}: {json.dumps(answer)}" for words, answer in answers.items())
    (folder / "answers.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
