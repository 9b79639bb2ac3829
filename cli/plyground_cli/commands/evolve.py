from dataclasses import asdict
from typing import Annotated

from plyground_app.learning.settings import LearningSettings
from plyground_cli.options import Plain, option
from plyground_cli.output import PlainFormat


def evolve(
    *,
    where: LearningSettings,
    generations: Annotated[int, option("N", "To breed.", min=1, max=10_000)] = 24,
    population: Annotated[int, option("N", "In each generation.", min=4, max=1000)] = 24,
    rounds: Annotated[
        int, option("N", "Pairs of matches against each of four opponents.", min=1, max=1000)
    ] = 4,
    depth: Annotated[int, option("N", "Of the searches.", min=1, max=20)] = 4,
    hidden: Annotated[
        int, option("N", "Evolve a network with so many hidden units.", min=0, max=64)
    ] = 0,
    format: Plain = PlainFormat.TABLE,
) -> None:
    """Evolve an evaluation's weights by self-play, from random ones.

    Example: plyground evolve --game checkers --output weights.json
    """
    from plyground_agents.learning import evolution
    from plyground_app.learning.runs import learning
    from plyground_cli.views.learning import show_evolution, strength_curve

    plan = evolution.Evolution(generations, population, rounds, depth, hidden, where.seed)
    with learning("evolve", where, asdict(plan)) as run:
        evolved = evolution.evolve(run.game, plan, run.shop)
        files = run.finish(evolved.model, strength_curve(run.game, evolved))
        show_evolution(run.game, evolved, files, format)
