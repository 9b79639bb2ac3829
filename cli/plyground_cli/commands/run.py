from typing import Annotated

import typer

from plyground_cli.marking.options import ClassOptions, MarkOptions
from plyground_cli.options import (
    DEFAULT_DB,
    CapacityOptions,
    Db,
    LimitOptions,
    NetworkOptions,
    Rows,
    TournamentFile,
    TournamentOptions,
    WebOptions,
)
from plyground_cli.output import Format, say
from plyground_cli.refereeing.options import SandboxOptions


def run(
    *,
    file: TournamentFile = None,
    tournament: TournamentOptions,
    course: ClassOptions,
    marks: MarkOptions,
    limits: LimitOptions,
    sandbox: SandboxOptions,
    capacity: CapacityOptions,
    network: NetworkOptions,
    web: WebOptions,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only say who would play, and how long at most.")
    ] = False,
    db: Db = DEFAULT_DB,
    format: Rows = Format.TABLE,
) -> None:
    """Play a round robin or a gauntlet, and print the standings or a class's marks.

    Example: plyground run --game connect4 --agent mine.py alphabeta random
    """
    from plyground_cli.inputs.plan import gather, plan_of, students_of
    from plyground_cli.marking.enrolling import say_what_it_continues
    from plyground_cli.marking.reporting import Marking
    from plyground_cli.refereeing.playing import Venue, play_tournament
    from plyground_cli.views.forecast import show_forecast
    from plyground_cli.views.intake import remarks_on

    values = gather(file, tournament, course, marks, limits, sandbox, capacity)
    with students_of(values) as students:
        plan, marking = plan_of(values, students), Marking.of(values)
        marking.check_for(plan)
        if dry_run:
            show_forecast(plan, format)
            if students:
                say_what_it_continues(plan, db)
            return
        for remark in remarks_on(plan.students):
            say(remark)
        play_tournament(plan, Venue(db, network, web, marking), format)
