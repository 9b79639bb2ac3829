from typing import Annotated

from plyground_app.learning.settings import LearningSettings
from plyground_cli.options import Plain, option
from plyground_cli.output import PlainFormat
from plyground_common.errors import require_extra
from plyground_games import SpecError


def train(
    *,
    where: LearningSettings,
    positions: Annotated[int, option("N", "To label.", min=200, max=10**7)] = 400_000,
    nodes: Annotated[int, option("N", "For each label.", min=10, max=10**9)] = 2000,
    generations: Annotated[
        int, option("N", "Each searches with the last one's network.", min=1, max=100)
    ] = 4,
    epochs: Annotated[int, option("N", "Passes over the positions.", min=1, max=1000)] = 24,
    hidden: Annotated[str, option("N[,N]", "Units in each hidden layer.")] = "64,32",
    format: Plain = PlainFormat.TABLE,
) -> None:
    """Fit a neural network to positions that a search has labelled.

    Example: plyground train --game othello --output network.json
    """
    require_extra("Training", "sklearn", "scikit-learn>=1.6")

    from plyground_agents.learning import training
    from plyground_agents.learning.files import HIDDEN_LIMITS, has_room_for
    from plyground_app.learning.runs import learning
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
