from typing import Annotated

from plyground_cli.learning.options import LearningOptions
from plyground_cli.options import Plain, option
from plyground_cli.output import PlainFormat
from plyground_games import SpecError
from plyground_games.errors import require_extra


def train(
    *,
    where: LearningOptions,
    positions: Annotated[int, option(None, "N", "To label.", min=200, max=10**7)] = 400_000,
    nodes: Annotated[int, option(None, "N", "For each label.", min=10, max=10**9)] = 2000,
    generations: Annotated[
        int, option(None, "N", "Each searches with the last one's network.", min=1, max=100)
    ] = 4,
    epochs: Annotated[int, option(None, "N", "Passes over the positions.", min=1, max=1000)] = 24,
    hidden: Annotated[str, option(None, "N[,N]", "Units in each hidden layer.")] = "64,32",
    format: Plain = PlainFormat.TABLE,
) -> None:
    """Fit a neural network to positions that a search has labelled.

    Example: plyground train --game othello --output network.json
    """
    require_extra("Training", "sklearn", "scikit-learn>=1.6")

    from plyground_agents.learning import training
    from plyground_agents.learning.files import HIDDEN_LIMITS, has_room_for
    from plyground_cli.learning.runs import learning
    from plyground_cli.views.learning import learning_curve, show_training

    units = [int(n) if n.strip().isdecimal() else 0 for n in hidden[:20].split(",")]
    if not has_room_for(units):
        raise SpecError(f"A network has {HIDDEN_LIMITS}. Write --hidden 64,32, not {hidden!r}.")
    plan = training.Training(positions, nodes, generations, epochs, units, where.seed)
    settings = {
        "positions": positions,
        "nodes": nodes,
        "generations": generations,
        "epochs": epochs,
    }
    with learning("train", where, settings | {"hidden": ",".join(map(str, units))}) as run:
        trained = training.train(run.game, plan, run.shop)
        show_training(trained, run.finish(trained.model, learning_curve(run.game, trained)), format)
