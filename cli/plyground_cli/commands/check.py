import re
from pathlib import Path
from typing import Annotated

import typer

from plyground_cli.marking.options import ClassOptions, MarkOptions
from plyground_cli.options import (
    CapacityOptions,
    LimitOptions,
    Rows,
    TournamentOptions,
    option,
)
from plyground_cli.output import Format
from plyground_cli.refereeing.options import SandboxOptions
from plyground_games import SpecError


def check(
    *,
    agents: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="AGENT…", help="Agents, submissions, or a game's or tournament's file."
        ),
    ] = None,
    game: Annotated[
        str | None,
        option(None, "GAME", "What to play.", "--game", "-g", show_default="its own, or connect4"),
    ] = None,
    rounds: Annotated[int, option(None, "N", "Pairs of matches for each.", min=1, max=1000)] = 2,
    course: ClassOptions,
    limits: LimitOptions,
    sandbox: SandboxOptions,
    concurrency: Annotated[
        int | None, option(None, "N", "Matches at once.", show_default="one for each core")
    ] = None,
    format: Rows = Format.TABLE,
) -> None:
    """Play agents briefly from both seats, and say what is wrong and where.

    A tournament's file gives the game and the limits.
    With a game and no agent, it checks the rules over random matches.
    Exits with 1 if any has a problem. No result is stored.
    """
    from plyground_agents.spec.python_source import defines_game
    from plyground_cli.checking.agents import DEFAULT_GAME, check_all, find_candidates
    from plyground_cli.checking.rules import check_rules
    from plyground_cli.inputs.game_files import open_game
    from plyground_cli.inputs.plan import gather, settings_of, students_of
    from plyground_cli.logs import show_logs
    from plyground_cli.marking.intake import is_export
    from plyground_cli.refereeing.signals import run_async
    from plyground_cli.views.progress import progress
    from plyground_cli.views.verdicts import show_verdicts

    toml = next(filter(_is_tournament_file, agents or []), None)
    file, agents = Path(toml) if toml else None, [text for text in agents or [] if text != toml]
    is_alone = len(agents) == 1 and not game and not file
    if is_alone and defines_game(Path(re.sub(r"(?<=\.py):.*", "", agents[0]))):
        game = agents.pop()
    if not (agents or file or course.submissions):
        if not game:
            raise SpecError("Name an agent to check, or a game with --game.")
        raise typer.Exit(0 if check_rules(open_game(game), format) else 1)

    exports = [text for text in agents if is_export(Path(text))]
    tournament = TournamentOptions(game, rounds=rounds)
    if agents or course.submissions:  # They take the place of the file's.
        course.submissions = [*exports, *(course.submissions or [])]
        tournament.agents = [text for text in agents if text not in exports]
    capacity = CapacityOptions(concurrency)
    values = gather(file, tournament, course, MarkOptions(), limits, sandbox, capacity)
    settings_of({"game": DEFAULT_GAME} | values)  # A wrong option is not an agent's fault.
    show_logs(everything=False)
    with students_of(values) as students:
        candidates = find_candidates(values, students)
        if not candidates:
            raise SpecError(f"{file} has no agents or submissions. Name an agent after it.")
        with progress("Checking", len(candidates), "agents") as advance:
            verdicts = run_async(check_all(candidates, values, advance))
    show_verdicts(verdicts, format)
    if any(verdict.problem for verdict in verdicts):
        raise typer.Exit(1)


def _is_tournament_file(text: str) -> bool:
    from plyground_agents.spec.folders import MANIFEST

    return text.lower().endswith(".toml") and Path(text).name != MANIFEST and ":" not in text[2:]
