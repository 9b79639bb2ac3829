from plyground_app.learning.settings import TrainSettings
from plyground_cli.options import Rows
from plyground_cli.output import Format
from plyground_cli.views.learning import show_training
from plyground_common.errors import require_extra


def train(settings: TrainSettings, format: Rows = Format.TABLE) -> None:
    """Fit a neural network to positions that a search has labelled.

    Example: plyground train --game othello --output network.json
    """
    require_extra("Training", "sklearn", "scikit-learn>=1.6")

    from plyground_app.learning import training

    show_training(training.train(settings), format)
