from plyground_app.marking.settings import ReportSettings
from plyground_app.reading.settings import DatabaseSettings
from plyground_cli.options import Rows, TrustRules
from plyground_cli.output import Format, show_result


def report(
    *,
    settings: ReportSettings,
    database: DatabaseSettings,
    trust_rules: TrustRules = False,
    format: Rows = Format.TABLE,
) -> None:
    """Give each student's mark against the references, and write their feedback.

    Example: plyground report --roster roster.csv --output marks.csv
    """
    from plyground_app.marking.reporting import report_from_database

    sheet = report_from_database(database.db, settings, trust_rules=trust_rules)
    show_result(format, sheet.document(), sheet, sheet.rows())
