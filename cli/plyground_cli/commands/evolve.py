from plyground_app.learning.settings import EvolveSettings
from plyground_cli.options import Rows
from plyground_cli.output import Format
from plyground_cli.views.learning import show_evolution


def evolve(settings: EvolveSettings, format: Rows = Format.TABLE) -> None:
    """Evolve an evaluation's weights by self-play, from random ones.

    Example: plyground evolve --game checkers --output weights.json
    """
    from plyground_app.learning import evolution

    show_evolution(evolution.evolve(settings), format)
