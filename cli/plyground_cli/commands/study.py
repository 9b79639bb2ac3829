import zlib
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from plyground_app.inputs.game_files import open_game
from plyground_cli.options import Rows, option
from plyground_cli.output import Format
from plyground_cli.parsing import Command, with_options
from plyground_common.settings import Settings, setting
from plyground_common.wording import brief, count
from plyground_games import SpecError

if TYPE_CHECKING:
    from plyground_cli.views.studies import Findings

app = typer.Typer(help="Run an experiment on the searches.", no_args_is_help=True)

StudiedGame = Annotated[str, option("GAME", "See `plyground games`.", "--game", "-g")]
Branching = Annotated[int, option("N", "Moves at each node.", min=1, max=100)]
Depth = Annotated[int, option("N", "Plies.", min=1, max=50)]
Trees = Annotated[int, option("N", "Random trees to average over.", min=1, max=10_000)]
TreeSeed = Annotated[str, option("TEXT", "Another gives other trees.")]


def _number(seed: str) -> int:
    """A number stands for itself, so that the first tree is `random-tree:seed=` that."""
    return int(seed) if seed.isdecimal() and len(seed) < 10 else zlib.crc32(seed.encode())


class PlotSettings(Settings):
    plot: Path | None = setting(None, "Also draw a chart.", "FILE.svg")

    def check(self) -> None:
        if self.plot and self.plot.suffix.lower() != ".svg":
            raise SpecError(f"A plot is SVG: name it {self.plot.stem}.svg.")


def _show(findings: "Findings", format: Format, plot: PlotSettings) -> None:
    from plyground_cli.views.studies import show_findings

    show_findings(findings, format, plot.plot)


@app.command()
@with_options
def states(
    *,
    game: StudiedGame = "tictactoe",
    depth: Annotated[int, option("N", "Moves, chance's included.", min=0, max=1000)] = 30,
    plot: PlotSettings,
    format: Rows = Format.TABLE,
) -> None:
    """How large is a game? Positions, positions up to symmetry and tree size, by depth."""
    from plyground_agents.studies.states import study_states
    from plyground_cli.views.studies import states_findings

    rules = open_game(game)
    _show(states_findings(rules, study_states(rules, depth)), format, plot)


@app.command()
@with_options
def ordering(
    *,
    branching: Branching = 4,
    depth: Depth = 6,
    trees: Trees = 5,
    seed: TreeSeed = "0",
    game: Annotated[str | None, option("GAME", "In place of random trees.", "--game", "-g")] = None,
    plot: PlotSettings,
    format: Rows = Format.TABLE,
) -> None:
    """What gets pruned? Leaves by depth, in the best, a shuffled and the worst order."""
    from plyground_agents.studies.ordering import study_game, study_random_trees
    from plyground_app.events import collect
    from plyground_cli.views.studies import ordering_findings

    if game:
        rules = open_game(game)
        subject, rows = brief(rules.spec), study_game(rules, depth, _number(seed))
    else:
        subject = f"{count(trees, 'random tree')} of branching {branching}"
        rows = study_random_trees(branching, depth, trees, _number(seed))
    _show(ordering_findings(subject, collect(rows, "Searching", depth, "depths")), format, plot)


@app.command(cls=Command)
@with_options
def suboptimal(
    *,
    game: StudiedGame = "tictactoe",
    epsilon: Annotated[
        list[float] | None,
        option("P…", "How often the opponent errs.", show_default="0 0.25 0.5 1"),
    ] = None,
    matches: Annotated[
        int, option("N", "Refereed for each figure; 0 for none.", min=0, max=100_000)
    ] = 200,
    seed: Annotated[str, option("TEXT", "Another gives other matches.")] = "study",
    plot: PlotSettings,
    format: Rows = Format.TABLE,
) -> None:
    """What if MIN errs? Minimax and expectimax, exactly and in refereed matches."""
    from plyground_app.analysis import fallible
    from plyground_app.events import progress
    from plyground_cli.signals import run_async
    from plyground_cli.views.studies import suboptimal_findings

    rules = open_game(game)
    rows, wrong = fallible.exact_rows(rules, sorted(set(epsilon or [0, 0.25, 0.5, 1])))
    if matches:
        with progress("Refereeing", matches * len(rows)) as advance:
            run_async(fallible.referee(rules, rows, matches, seed, advance))
    _show(suboptimal_findings(rules, rows, wrong), format, plot)


@app.command(cls=Command)
@with_options
def utilities(
    *,
    k: Annotated[
        list[int] | None,
        option("N…", "How far from exact.", "--k", show_default="5 20 50", min=0, max=10**6),
    ] = None,
    branching: Branching = 4,
    depth: Depth = 4,
    trees: Trees = 50,
    seed: TreeSeed = "0",
    bounded: Annotated[
        bool, typer.Option("--bounded", help="Tell the search the highest utility.")
    ] = False,
    plot: PlotSettings,
    format: Rows = Format.TABLE,
) -> None:
    """What if it is not zero-sum? Cuts and utility, from opposed seats to cooperative ones."""
    from plyground_agents.studies.utilities import relations, study_utilities
    from plyground_app.events import collect
    from plyground_cli.views.studies import utilities_findings
    from plyground_games.trees.generated import RandomTree

    ks, shape = k or [5, 20, 50], RandomTree(branching, depth, _number(seed), bounded=bounded)
    rows = collect(study_utilities(shape, trees, ks), "Searching", len(relations(ks)), "rows")
    subject = f"{count(trees, 'random tree')} of branching {branching} and depth {depth}"
    _show(utilities_findings(subject, rows), format, plot)
