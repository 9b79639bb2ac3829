"""Writes a starter file: an agent, a game's rules, or an evaluation's weights."""

from pathlib import Path
from typing import NamedTuple

from plyground_app.inputs.game_files import open_game
from plyground_app.starters.agent import rivals_for, starter, weights_starter
from plyground_app.starters.rules import rules_starter
from plyground_common import shell
from plyground_common.errors import SpecError
from plyground_common.settings import Settings, setting


class StarterSettings(Settings):
    game: str = setting("connect4", "See `plyground games`.", "GAME", flags=("--game", "-g"))
    rules: bool = setting(False, "Write a game's rules instead, named after the file.")


class Starter(NamedTuple):
    file: Path
    next_commands: list[str]


def write_starter(path: Path, settings: StarterSettings) -> Starter:
    game = open_game(settings.game)
    if path.suffix not in (".py", ".json", "") and not path.is_dir():
        raise SpecError(f"Name a .py file, a folder, or a .json file for weights, not {path}.")
    file = path if path.suffix in (".py", ".json") else path / "agent.py"
    if file.exists():
        raise SpecError(f"{file} is there already. Name another, as in `plyground init new.py`.")

    name, game_name = shell.quote(str(path)), shell.quote(settings.game)
    rivals = rivals_for(game)
    if settings.rules:
        text = rules_starter(path)
        commands = [f"check {name}", f"run --game {name} --agent {rivals}"]
    elif file.suffix == ".json":
        text = weights_starter(game)
        commands = [f"compare alphabeta:eval={name} alphabeta --game {game_name}"]
    else:
        text = starter(game, name)
        check = f"check {name}" if game.title == game.name else f"check {name} --game {game_name}"
        commands = [check, f"run --game {game_name} --agent {name} {rivals}"]
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, encoding="utf-8")
    return Starter(file, [f"plyground {command}" for command in commands])
