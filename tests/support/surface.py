"""Lists what a user's program, script or file may rely on, a line for each thing."""

import dataclasses
import enum
import hashlib
import importlib
import inspect
import re
import subprocess
import tempfile
from pathlib import Path

import pytest
import typer.main

from plyground_agents.builtin import BUILT_IN
from plyground_agents.transport.tokens import config_folder, token_path
from plyground_agents.transport.wire import Address
from plyground_app.browsing.backend import Backend
from plyground_app.hosting.pages_config import WebConfig
from plyground_cli.app import make_app as make_commands
from plyground_games import SpecError, load_game
from plyground_games.catalogue import GAMES, built_in_rules
from plyground_web.app import make_app
from support.outside import ROOT

PUBLIC = [
    "plyground",
    "plyground_agents",
    "plyground_agents.search",
    "plyground_games",
    "plyground_games.bits",
]


def surface():
    command = typer.main.get_command(make_commands())
    return {
        *_commands(command, "plyground"),
        *_tournament_keys(command),
        *_options("game", {name: built_in_rules(name) for name in GAMES}),
        *_options("agent", BUILT_IN),
        *(line for module in PUBLIC for line in _names(importlib.import_module(module))),
        *_positions(),
        *_routes(make_app(Backend(None, WebConfig(""))).openapi()),
        *_token_files(),
        *_examples(),
    }


def keys_in(value, path=""):
    """The path of each key in a command's JSON."""
    if isinstance(value, list):
        for item in value:
            yield from keys_in(item, f"{path}[]")
    elif isinstance(value, dict):
        for key, item in value.items():
            yield f"{path}.{key}"
            yield from keys_in(item, f"{path}.{key}")


def _commands(command, words):
    yield words
    for parameter in command.params:
        flags = [*parameter.opts, *parameter.secondary_opts]
        yield from (f"{words} {flag}" for flag in flags if flag[0] == "-")
        if parameter.envvar:
            yield f"{words} ${parameter.envvar}"
    for name, below in getattr(command, "commands", {}).items():
        yield from _commands(below, f"{words} {name}")


def _tournament_keys(command):
    with tempfile.TemporaryDirectory() as scratch:
        (file := Path(scratch, "t.toml")).write_text("zzz = 1")
        for name in ("run", "serve"):
            with pytest.raises(SpecError, match="Choose from: ") as refusal:
                command.main([name, str(file)], standalone_mode=False)
            keys = re.findall(r"\w+", str(refusal.value).partition("Choose from: ")[2])
            yield from (f"plyground {name} FILE.toml {key}" for key in keys)


def _options(word, kinds):
    for name, kind in kinds.items():
        yield f"{word} {name}"
        yield from (f"{word} {name}:{field.name}" for field in dataclasses.fields(kind))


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


def _positions():
    """The members that the docs promise, and the values of the first moves."""
    page = (ROOT / "docs/games.md").read_text(encoding="utf-8")
    table = page.partition("## In Python")[2].partition("\n## ")[0]
    for game, members in re.findall(r"^\| `(\w+)` \|.*\| (.*) \|$", table, re.MULTILINE):
        start = load_game(game).start()
        yield f"{game} begins with one of {', '.join(map(str, start.moves()))}"
        for member in re.findall(r"`(\w+)", members):
            yield from _with_arguments(f"{game} position.{member}", getattr(type(start), member))


def _routes(description):
    for path, methods in description["paths"].items():
        for method, operation in methods.items():
            yield f"{method.upper()} {path}"
            yield from (
                f"{method.upper()} {path} {p['name']}" for p in operation.get("parameters", [])
            )
    for name, schema in description["components"]["schemas"].items():
        yield from (f"JSON {name}.{key}" for key in schema.get("properties", []))


def _token_files():
    """An agent whose token was looked for elsewhere would lose its name."""
    for server in ("localhost:50051", "example.org:50051"):
        file = token_path(Address(server), "mine")
        yield f"token of mine at {server} in {file.relative_to(config_folder()).as_posix()}"


def _examples():
    names = subprocess.check_output(["git", "ls-files", "examples"], cwd=ROOT, text=True)
    for name in names.splitlines():
        yield f"{name} {hashlib.sha256((ROOT / name).read_bytes()).hexdigest()[:12]}"
