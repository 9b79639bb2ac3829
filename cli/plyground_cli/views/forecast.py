"""What `run --dry-run` shows."""

import math

from plyground_app.tournaments.forecast import Forecast
from plyground_cli.output import Format, show, show_csv, show_json
from plyground_cli.views.intake import show_students, student_record
from plyground_common.wording import brief, count

_UNITS = [("day", 86_400), ("hour", 3600), ("minute", 60), ("second", 1)]


def show_forecast(forecast: Forecast, format: Format) -> None:
    record = {key: value for key, value in vars(forecast).items() if key != "students"}
    students = list(map(student_record, forecast.students))
    if format is Format.JSON:
        show_json(record | {"students": students})
    elif format is Format.CSV:
        rows = students or [record]
        show_csv(list(rows[0]), rows)
    else:
        if students:
            show_students(forecast.students)
        field = count(len(forecast.agents), "agent") if students else ", ".join(forecast.agents)
        against = f", each against {', '.join(forecast.references)}" if forecast.references else ""
        show(f"{brief(forecast.game)}: {field}{against}.")
        matches = count(forecast.matches, "match", "matches")
        show(f"{matches} in {count(forecast.rounds, 'round')}, {forecast.concurrency} at a time.")
        each = _in_words(forecast.longest_match_seconds)
        show(f"At most {_in_words(forecast.longest_seconds)}: a match may take up to {each}.")


def _in_words(seconds: float) -> str:
    unit, size = next((unit for unit in _UNITS if seconds >= 2 * unit[1]), _UNITS[-1])
    return count(math.ceil(seconds / size), unit)
