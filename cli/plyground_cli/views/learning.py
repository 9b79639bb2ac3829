"""Prints the results of `train` and `evolve`."""

from typing import TYPE_CHECKING

from plyground_app.display import say
from plyground_cli.output import Format, show_result
from plyground_common import shell
from plyground_common.documents import Table

if TYPE_CHECKING:  # They load NumPy, which is slow.
    from plyground_app.learning.evolution import Evolved
    from plyground_app.learning.training import Trained


def show_training(trained: "Trained", format: Format) -> None:
    rows, cells = [], []
    for name, result in {"network": trained.network, "hand-written": trained.hand_written}.items():
        rows.append({"evaluation": name, **vars(result)})
        named = "-" if result.winners_named is None else f"{result.winners_named:.1%}"
        cells.append([name, f"{result.error:.3f}", named])
    title = (
        f"Fitted to {trained.positions:,} positions. "
        f"On {trained.held_out:,} held out, {trained.proven:,} of them with a proven winner:"
    )
    table = Table(["Evaluation", ">Error (RMS)", ">Proven winners named"], cells)
    show_result(format, [title, table], trained, rows)
    _suggest_comparison(trained.model, trained.game)


def show_evolution(evolved: "Evolved", format: Format) -> None:
    cells = [[w.feature, f"{w.evolved:.3g}", f"{w.hand_written:g}"] for w in evolved.weights]
    tables = [Table(["Feature", ">Evolved", ">Hand-written"], cells)] if cells else []
    summary = (
        f"In {evolved.matches} matches against the hand-written evaluation, the first champion "
        f"scored {evolved.scores[0]:.0%}, and the result {evolved.score:.0%}."
    )
    show_result(format, [*tables, summary], evolved, evolved.weights)
    _suggest_comparison(evolved.model, evolved.game)


def _suggest_comparison(model: str, game: str) -> None:
    words = ["plyground", "compare", f"alphabeta:eval={model}", "alphabeta", "--game", game]
    say(f"Next: {shell.join(words)}")
