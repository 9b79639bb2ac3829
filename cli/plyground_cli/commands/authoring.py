"""The commands for writing an agent."""

from pathlib import Path
from typing import Annotated

import typer

from plyground_app.autograding.settings import AutograderSettings
from plyground_app.checking.settings import CheckSettings
from plyground_app.display import say, show_logs
from plyground_app.learning.settings import EvolveSettings, TrainSettings
from plyground_app.marking.settings import MarkSettings
from plyground_app.starters.writing import StarterSettings, write_starter
from plyground_app.tournaments.settings import FieldSettings
from plyground_cli.options import Rows, argument, option
from plyground_cli.output import Format, show_result
from plyground_cli.parsing import Given, Options
from plyground_cli.views.learning import show_evolution, show_training
from plyground_common.errors import SpecError

_NOT_FOR_CHECK = {*FieldSettings.declarations(), *MarkSettings.declarations()} - {"game", "rounds"}
_NOT_FOR_CHECK |= {"slots", "max_processes", "ray", "teams", "dropped"}


def init(
    *,
    path: Annotated[
        Path | None,
        typer.Argument(
            help="A .py file, a folder for an agent.py, a .json file of weights, or the zip.",
            show_default="mine.py, or autograder.zip",
        ),
    ] = None,
    settings: StarterSettings,
    gradescope: AutograderSettings,
) -> None:
    """Write a starter agent or game, or an autograder for Gradescope."""
    if gradescope.autograder:
        from plyground_app.autograding.packing import write_autograder

        if settings.given:
            raise SpecError("An autograder takes its game and rules from the TOML file.")
        write_autograder(path or Path("autograder.zip"), gradescope)
        return
    starter = write_starter(path or Path("mine.py"), settings)
    say(f"Wrote {starter.file}. Next:")
    for command in starter.next_commands:
        say(f"  {command}")


def check(
    *,
    names: Annotated[
        list[str] | None,
        argument("AGENT…", "Agents, submissions, or a game's or tournament's file."),
    ] = None,
    given: Annotated[Given, Options(CheckSettings, without=_NOT_FOR_CHECK)],
    format: Rows = Format.TABLE,
    output: Annotated[
        Path | None, option("FILE.svg", "With --search: draw a fault's trees.", "--output", "-o")
    ] = None,
) -> None:
    """Play agents briefly from every seat, and say what is wrong and where.

    A tournament's file gives the game and the limits.
    With --search alphabeta:depth=3, it finds faults in an agent's own search.
    With a game and no agent, it checks the rules over random matches.
    Exits with 1 if any has a problem. No result is stored.
    """
    from plyground_app.checking.agents import check_agents
    from plyground_app.checking.findings import check_records, checks_document
    from plyground_app.checking.requests import read_request
    from plyground_app.checking.rules import check_rules
    from plyground_app.checking.searches import refuse_wrong_picture, save_picture
    from plyground_app.tournaments.plan import students_of
    from plyground_cli.signals import run_async

    settings = read_request(names or [], given)
    if output:
        refuse_wrong_picture(output, settings)
    if not (settings.agents or settings.submissions):
        rules = check_rules(str(settings.game))
        show_result(format, rules.document(), rules, rules.problems, ["problem", "detail", "moves"])
        raise typer.Exit(not rules.ok)
    show_logs(everything=False)
    with students_of(settings) as students:
        checks = run_async(check_agents(settings, students))
    show_result(format, checks_document(checks), checks, check_records(checks))
    if output:
        save_picture(output, checks[0])
    raise typer.Exit(not all(check.ok for check in checks))


def train(settings: TrainSettings, format: Rows = Format.TABLE) -> None:
    """Fit a neural network to positions that a search has labelled.

    Example: plyground train --game othello --output network.json
    """
    from plyground_app.learning import training

    show_training(training.train(settings), format)


def evolve(settings: EvolveSettings, format: Rows = Format.TABLE) -> None:
    """Evolve an evaluation's weights by self-play, from random ones.

    Example: plyground evolve --game checkers --output weights.json
    """
    from plyground_app.learning import evolution

    show_evolution(evolution.evolve(settings), format)
