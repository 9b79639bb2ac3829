"""Changes teams' limits, and saves their code."""

from datetime import UTC, datetime
from pathlib import Path

from plyground_app.administration.settings import ExtensionSettings
from plyground_app.events import notify, warn
from plyground_app.saving import writing
from plyground_app.submissions.class_zip import write_class_zip
from plyground_common.errors import SpecError, unknown
from plyground_common.times import written_time
from plyground_common.wording import count, size_in_words
from plyground_server.identity import normalized_name
from plyground_server.results.teams import Team
from plyground_server.rpc.team_client import TeamClient


def extend(referee: TeamClient, names: list[str], extension: ExtensionSettings) -> None:
    """No team is changed unless every name is right."""
    known = [team.name for team in referee.course().teams]
    names = list(dict.fromkeys(map(normalized_name, names)))
    for name in names:
        if name not in known:
            raise unknown("team", name, known)
    if extension.deadline and extension.deadline < datetime.now(UTC):
        warn(f"{written_time(extension.deadline)} has passed already.")
    changes: dict[str, object] = {}
    if extension.reset:
        changes = {"deadline": "", "uploads_per_day": 0, "team_disk": 0}
    if extension.deadline:
        changes["deadline"] = extension.deadline.isoformat()
    changes |= {k: v for k in ("uploads_per_day", "team_disk") if (v := getattr(extension, k))}
    for name in names:
        team = referee.update_team(name, **changes)
        notify(_describe_limits(team))
        if extension.deadline and not team.quota.has_extension:
            warn("the course's own deadline is no earlier, so it applies.")
        if team.upload_refusal:
            warn(f"{name} cannot upload now. {team.upload_refusal}")


def save_code(referee: TeamClient, path: Path) -> None:
    if path.suffix.lower() != ".zip":
        raise SpecError(f"The code comes as a zip, so end its name with .zip, unlike {path}.")
    with writing(path, is_private=True) as file:
        write_class_zip(referee, file.buffer)
    notify(f"Wrote {path}.")


def _describe_limits(team: Team) -> str:
    quota = team.quota
    deadline = f"a deadline of {written_time(quota.deadline)}" if quota.deadline else "no deadline"
    uploads, disk = count(quota.uploads_per_day, "upload"), size_in_words(quota.team_disk)
    return f"{team.name} has {deadline}, {uploads} a day and {disk} of disk."
