"""TEMPORARY"""

from typing import Any

from plyground_app.marking.grade_sheet import GradeSheet
from plyground_cli.output import Format, show_result


def show_sheet(sheet: GradeSheet, format: Format) -> None:
    show_result(format, sheet.document(), sheet, sheet.rows())


def sheet_record(sheet: GradeSheet) -> dict[str, Any]:
    return vars(sheet)
