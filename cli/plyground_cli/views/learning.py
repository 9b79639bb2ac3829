"""What `train` and `evolve` made."""

from typing import TYPE_CHECKING, Any

from plyground_agents.learning.evolution import Evolved
from plyground_agents.learning.model import Weights
from plyground_app.drawing.chart import Panel, chart
from plyground_cli.output import PlainFormat, show, show_json, show_table
from plyground_games import Game

if TYPE_CHECKING:  # It needs scikit-learn, and evolving does not.
    from plyground_agents.learning.training import Trained

_OWN = "hand-written"


def show_training(trained: "Trained", files: dict[str, str], format: PlainFormat) -> None:
    if format is PlainFormat.JSON:
        counts = {"positions": trained.positions, "held_out": trained.held_out}
        scores = {"network": trained.network._asdict(), "hand_written": trained.own._asdict()}
        show_json(files | counts | scores | {"curve": [e._asdict() for e in trained.curve]})
        return
    show(f"Fitted to {trained.positions:,} positions. On {trained.held_out:,} from other matches:")
    rows = [
        [name, f"{error:.3f}", "-" if named is None else f"{named:.1%}"]
        for name, (error, named) in {"network": trained.network, _OWN: trained.own}.items()
    ]
    show_table(["Evaluation", ">Error (RMS)", ">Proven winners named"], rows)


def learning_curve(game: Game[Any], trained: "Trained") -> str:
    lines = {
        "network, held out": [errors.held_out for errors in trained.curve],
        "network, training": [errors.training for errors in trained.curve],
        f"{_OWN}, held out": [trained.own.error] * len(trained.curve),
    }
    title, epochs = f"{trained.positions:,} positions", range(1, len(trained.curve) + 1)
    panel = Panel(title, "epoch", "root mean square error", epochs, lines)
    return chart(f"Learning {game.spec}", [panel])


def show_evolution(
    game: Game[Any], evolved: Evolved, files: dict[str, str], format: PlainFormat
) -> None:
    if format is PlainFormat.JSON:
        show_json(files | {key: getattr(evolved, key) for key in ("score", "scores", "matches")})
        return
    if isinstance(evolved.model, Weights):
        pairs = zip(game.weights.items(), evolved.model.values, strict=True)
        rows = [[name, f"{weight:.3g}", f"{own:g}"] for (name, own), weight in pairs]
        show_table(["Feature", ">Evolved", f">{_OWN.capitalize()}"], rows)
    show(
        f"In {evolved.matches} matches against the {_OWN} evaluation, the first champion scored "
        f"{evolved.scores[0]:.0%}, and the result {evolved.score:.0%}."
    )


def strength_curve(game: Game[Any], evolved: Evolved) -> str:
    lines = {"champion": [100 * s for s in evolved.scores], "even": [50.0] * len(evolved.scores)}
    title = f"{evolved.matches} matches against the {_OWN} evaluation"
    panel = Panel(title, "generation", "score, %", range(1, len(evolved.scores) + 1), lines)
    return chart(f"Evolving {game.spec}", [panel])
