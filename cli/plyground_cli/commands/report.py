from typing import Annotated

from plyground_app.marking.settings import MarkSettings
from plyground_app.reading.settings import DatabaseSettings
from plyground_app.reading.stored_rules import trust_stored_rules
from plyground_cli.options import LARGEST_ID, Rows, TrustRules, option
from plyground_cli.output import Format


def report(
    *,
    tournament: Annotated[
        int | None,
        option("ID", "Which one.", show_default="the class run last", min=1, max=LARGEST_ID),
    ] = None,
    sheet: Annotated[
        int | None,
        option(
            "N",
            "The class as an earlier run left it, from 1.",
            show_default="the latest",
            min=1,
            max=LARGEST_ID,
        ),
    ] = None,
    marks: MarkSettings,
    database: DatabaseSettings,
    trust_rules: TrustRules = False,
    format: Rows = Format.TABLE,
) -> None:
    """Give each student's mark against the references, and write their feedback.

    Example: plyground report --roster roster.csv --output marks.csv
    """
    from plyground_app.marking import reporting
    from plyground_app.reading.sources import open_database
    from plyground_cli.views.marks import show_sheet
    from plyground_server.store.classes import last_marked

    if trust_rules:
        trust_stored_rules(database.db)
    marking = reporting.Marking.of(marks)
    with open_database(database.db) as source:
        id = tournament or last_marked(source.session)
        show_sheet(reporting.report(source.session, id, marking, sheet or 0), format)
