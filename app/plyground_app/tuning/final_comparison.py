"""Compares the tuned agent with the original, with its own seed and its own half of any book."""

from pathlib import Path

from plyground_app.events import warn
from plyground_app.hosting.settings import HostSettings
from plyground_app.reading.sources import open_database
from plyground_app.tournaments.comparisons import ComparisonResult
from plyground_app.tournaments.plan import Plan
from plyground_app.tournaments.playing import play, resume
from plyground_app.tournaments.settings import ResumeSettings
from plyground_common.errors import HostError, NotFound
from plyground_server.store import tournaments


class _WorkHosting(HostSettings):
    is_temporary = True  # So no message suggests `plyground resume`.


async def compare(plan: Plan, database: Path) -> ComparisonResult:
    """Play the comparison, or finish the one that is in the database."""
    hosting = _WorkHosting.of(db=database)
    if id := _stored_id(hosting.db):
        names = list(plan.isolation.passed_names)
        settings = ResumeSettings.of(
            sandbox=plan.isolation.sandbox, env=names, **plan.capacity.changed()
        )
        played = await resume(id, settings, hosting)
    else:
        played = await play(plan, hosting)
    for incident in played.incidents:
        warn(incident.sentence)
    if played.failure or not played.comparison:
        raise HostError(f"The final comparison failed. {played.failure}")
    return played.comparison


def _stored_id(database: str) -> int | None:
    try:
        with open_database(database) as source:
            return tournaments.last_id(source.session)
    except NotFound:
        return None
