from typing import Any

import typer

from plyground_app.analysis.settings import (
    OrderingSettings,
    StatesSettings,
    StudySettings,
    SuboptimalSettings,
    UtilitiesSettings,
)
from plyground_app.saving import save
from plyground_cli.options import Rows
from plyground_cli.output import Format, show_result
from plyground_cli.parsing import Command, with_options

app = typer.Typer(help="Run an experiment on the searches.", no_args_is_help=True)


@app.command()
@with_options
def states(settings: StatesSettings, format: Rows = Format.TABLE) -> None:
    """How large is a game? Positions, positions up to symmetry and tree size, by depth."""
    from plyground_app.analysis import studies, study_reports

    study = studies.states(settings)
    _show(study, study_reports.states_report(study), settings, format)


@app.command()
@with_options
def ordering(settings: OrderingSettings, format: Rows = Format.TABLE) -> None:
    """What gets pruned? Leaves by depth, in the best, a shuffled and the worst order."""
    from plyground_app.analysis import studies, study_reports

    study = studies.ordering(settings)
    _show(study, study_reports.ordering_report(study), settings, format)


@app.command(cls=Command)
@with_options
def suboptimal(settings: SuboptimalSettings, format: Rows = Format.TABLE) -> None:
    """What if MIN errs? Minimax and expectimax, exactly and in refereed matches."""
    from plyground_app.analysis import studies, study_reports

    study = studies.suboptimal_exactly(settings)
    if settings.matches:
        from plyground_app.analysis.suboptimal_matches import add_observations
        from plyground_cli.signals import run_async

        run_async(add_observations(study, settings))
    _show(study, study_reports.suboptimal_report(study), settings, format)


@app.command(cls=Command)
@with_options
def utilities(settings: UtilitiesSettings, format: Rows = Format.TABLE) -> None:
    """What if it is not zero-sum? Cuts and utility, from opposed seats to cooperative ones."""
    from plyground_app.analysis import studies, study_reports

    study = studies.utilities(settings)
    _show(study, study_reports.utilities_report(study), settings, format)


def _show(study: Any, report: Any, settings: StudySettings, format: Format) -> None:
    show_result(format, [study.title, *report.blocks], study, study.rows)
    if settings.plot:
        from plyground_app.drawing.chart import chart

        save(settings.plot, chart(study.title, report.panels))
