from typing import Annotated

from plyground_cli.marking.options import MarkOptions
from plyground_cli.options import DEFAULT_DB, LARGEST_ID, Db, Rows, option
from plyground_cli.output import Format
from plyground_cli.stored_rules import TrustRules, trust_stored_rules


def report(
    *,
    tournament: Annotated[
        int | None,
        option(None, "ID", "Which one.", show_default="the class run last", min=1, max=LARGEST_ID),
    ] = None,
    sheet: Annotated[
        int | None,
        option(
            None,
            "N",
            "The class as an earlier run left it, from 1.",
            show_default="the latest",
            min=1,
            max=LARGEST_ID,
        ),
    ] = None,
    marks: MarkOptions,
    db: Db = DEFAULT_DB,
    trust_rules: TrustRules = False,
    format: Rows = Format.TABLE,
) -> None:
    """Give each student's mark against the references, and write their feedback.

    Example: plyground report --roster roster.csv --output marks.csv
    """
    from plyground_cli.inputs.plan import gather
    from plyground_cli.marking import reporting
    from plyground_cli.sources import open_database
    from plyground_cli.views.marks import show_sheet
    from plyground_server.store.classes import last_marked

    if trust_rules:
        trust_stored_rules(db)
    marking = reporting.Marking.of(gather(None, marks))
    with open_database(db) as source:
        id = tournament or last_marked(source.session)
        show_sheet(reporting.report(source.session, id, marking, sheet or 0), format)
