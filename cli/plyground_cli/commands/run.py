from dataclasses import replace
from typing import Annotated

import typer

from plyground_cli.marking.options import CLASS_PANEL, ClassOptions, MarkOptions
from plyground_cli.options import (
    DEFAULT_DB,
    LARGEST_ID,
    CapacityOptions,
    Db,
    LimitOptions,
    NetworkOptions,
    Rows,
    TournamentFile,
    TournamentOptions,
    WebOptions,
    option,
)
from plyground_cli.output import Format, say
from plyground_cli.refereeing.options import SandboxOptions
from plyground_games import SpecError


def run(
    *,
    file: TournamentFile = None,
    tournament: TournamentOptions,
    course: ClassOptions,
    continues: Annotated[
        int | None,
        option(
            CLASS_PANEL,
            "ID",
            "Go on with this one, whatever code has changed.",
            "--tournament",
            min=1,
            max=LARGEST_ID,
        ),
    ] = None,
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
    if continues and not values.get("submissions"):
        raise SpecError(f"--tournament is for a class. To finish one: plyground resume {continues}")
    with students_of(values) as students:
        plan, marking = replace(plan_of(values, students), continues=continues), Marking.of(values)
        marking.check_for(plan)
        if dry_run:
            show_forecast(plan, format)
            if students:
                say_what_it_continues(plan, db)
            return
        for remark in remarks_on(plan.students):
            say(remark)
        play_tournament(plan, Venue(db, network, web, marking), format)
