"""The commands for studying a game."""

import enum
import signal
from pathlib import Path
from typing import Annotated

import typer

from plyground_app.analysis.perft import count_sequences
from plyground_app.analysis.settings import PositionSettings, TreeSettings
from plyground_app.display import say
from plyground_app.hosting.settings import SandboxSettings
from plyground_app.inputs.game_files import open_game
from plyground_app.reading.settings import TlsSettings
from plyground_app.saving import save
from plyground_cli.options import GameArgument, Plain, Rows, argument, flag, option
from plyground_cli.output import Format, PlainFormat, show, show_result
from plyground_common.documents import Table
from plyground_common.errors import SpecError

_COLUMNS = [
    *("name", "summary", "opening_plies", "chance", "hidden_information", "zero_sum"),
    *("min_utility", "max_utility", "max_moves", "parameters", "seats", "simultaneous"),
]


def games(
    *,
    server: Annotated[str | None, option("HOST:PORT", "List a referee's games.")] = None,
    tls: TlsSettings,
    format: Rows = Format.TABLE,
) -> None:
    """List the games, with their parameters' defaults."""
    from plyground_app.reading.sources import open_referee
    from plyground_server.results.games import describe_games

    if server:
        with open_referee(tls.address_of(server)) as referee:
            found = referee.games()
    else:
        found = describe_games()
    rows = [vars(g) | {"parameters": ",".join(map("=".join, g.parameters.items()))} for g in found]
    cells = []
    for row in rows:
        seats = f"{row['seats']} at once" if row["simultaneous"] else str(row["seats"])
        cells.append([row["name"], seats, row["parameters"], row["summary"]])
    show_result(
        format, [Table(["Game", "Seats", "Parameters", "Rules"], cells)], found, rows, _COLUMNS
    )
    if format is Format.TABLE:
        say("A game can also be a Python file, or one of OpenSpiel's: openspiel:go(board_size=7).")


def play(
    *,
    agent: Annotated[
        str | None, argument("AGENT", "Such as engine:time=1s, or mine.py.", show_default="by game")
    ] = None,
    game: Annotated[
        str | None,
        option(
            "GAME",
            "See `plyground games`.",
            "--game",
            "-g",
            show_default="the agent's, or connect4",
        ),
    ] = None,
    seat: Annotated[
        str | None,
        option("SEAT", "Yours, such as third. The agent takes the rest.", show_default="first"),
    ] = None,
    second: Annotated[bool, flag("--second", "Short for --seat second.")] = False,
    sandbox: SandboxSettings,
) -> None:
    """Play an agent yourself, unrated and with no clock.

    Example: plyground play engine:time=1s --game othello
    """
    from plyground_app.playing.agent_makers import starts_processes
    from plyground_app.playing.local_play import choose_game_and_opponent, local_match, seat_named
    from plyground_cli.views.human_match import play_in_terminal

    if seat and second:
        raise SpecError("Give --seat or --second, not both.")
    person = seat_named(seat or ("second" if second else "first"))
    rules, opponent = choose_game_and_opponent(game, agent)
    if starts_processes(opponent, sandbox):
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that they are stopped too.
    with local_match(rules, person, opponent, sandbox) as match:
        play_in_terminal(match)


def solve(
    *,
    game: GameArgument,
    settings: PositionSettings,
    batch: Annotated[Path | None, option("FILE", "Solve each line, a list of moves.")] = None,
    format: Rows = Format.TABLE,
) -> None:
    """Find a position's value and every best move.

    It searches to the end of the game, or to the limit in --with. Given your own agent there, it
    shows that agent's move and counts its work.

    Example: plyground solve tictactoe --moves "b2 b1"
    """
    from plyground_app.analysis import solutions
    from plyground_app.analysis.problems import start_of
    from plyground_cli.views.solutions import show_batch, show_solution

    rules = open_game(game)
    if batch:
        show_batch(solutions.solve_batch(rules, batch, settings), format)
    else:
        solution = solutions.solve(rules, settings)
        show_solution(rules, start_of(rules, settings).position, solution, format)


class TreeFormat(enum.StrEnum):
    TABLE = "table"  # Text, under the name that every command uses for it.
    SVG = "svg"
    DOT = "dot"
    JSON = "json"


def tree(
    *,
    game: GameArgument,
    settings: TreeSettings,
    format: Annotated[
        TreeFormat | None,
        typer.Option(
            help="How to draw.", show_default="by the file, or table", case_sensitive=False
        ),
    ] = None,
    output: Annotated[Path | None, option("FILE", "Such as tree.svg.", "--output", "-o")] = None,
) -> None:
    """Draw a search: its values, α and β, and what it prunes.

    Example: plyground tree "tree:[[3,12,8],[2,4,6],[14,5,2]]" --output tree.svg
    """
    from plyground_app.analysis.trees import draw_tree, format_of

    chosen = format or (format_of(output) if output else TreeFormat.TABLE)
    drawing = draw_tree(open_game(game), settings, chosen)
    if output:
        save(output, drawing)
    else:
        show(drawing)


def perft(
    game: GameArgument,
    depth: Annotated[int, typer.Argument(help="Moves in each sequence.", min=0, max=100)],
    format: Plain = PlainFormat.TABLE,
) -> None:
    """Count move sequences from the start, to check a game's rules."""
    counted = count_sequences(open_game(game), depth)
    show_result(format, [str(counted.nodes)], counted)
