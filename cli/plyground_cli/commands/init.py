import shlex
from pathlib import Path
from typing import Annotated

import typer

from plyground_app.display import say
from plyground_app.inputs.game_files import open_game
from plyground_app.starters.agent import rival_for, starter, weights_starter
from plyground_app.starters.rules import rules_starter
from plyground_cli.options import option
from plyground_games import SpecError


def init(
    path: Annotated[
        Path,
        typer.Argument(help="A .py file, a folder for an agent.py, or a .json file of weights."),
    ] = Path("mine.py"),
    game: Annotated[str, option("GAME", "See `plyground games`.", "--game", "-g")] = "connect4",
    new_game: Annotated[
        bool, typer.Option("--rules", help="Write a game's rules instead, named after the file.")
    ] = False,
) -> None:
    """Write a starter agent or game, ready to play and to improve."""
    rules, typed = open_game(game), shlex.quote(str(path))
    if path.suffix not in (".py", ".json", "") and not path.is_dir():
        raise SpecError(f"Name a .py file, a folder, or a .json file for weights, not {path}.")
    file = path if path.suffix in (".py", ".json") else path / "agent.py"
    if file.exists():
        raise SpecError(f"{file} is there already. Name another, as in `plyground init new.py`.")
    if new_game:
        text = rules_starter(path)
    else:
        text = weights_starter(rules) if file.suffix == ".json" else starter(rules, typed)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, encoding="utf-8")
    say(f"Wrote {file}. Next:")
    if file.suffix == ".json":
        say(f"  plyground compare alphabeta:eval={typed} alphabeta --game {shlex.quote(game)}")
        return
    say(f"  plyground check {typed}")
    played = f"{typed} --agent" if new_game else f"{shlex.quote(game)} --agent {typed}"
    say(f"  plyground run --game {played} random {rival_for(rules)}".rstrip())
