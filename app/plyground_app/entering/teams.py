"""What a member does with their team's uploads and partners."""

from collections.abc import Sequence
from pathlib import Path

from plyground_app.entering.packing import Package
from plyground_app.reading.sources import SignIn
from plyground_common.errors import NotFound, Refusal, SpecError, WrongState, unknown
from plyground_server.identity import label_starts_with, normalized_name
from plyground_server.results.teams import Person, Team, Upload


def send(sign_in: SignIn, package: Package) -> Upload:
    """Upload a package. Once this returns, the referee has it on disk."""
    with sign_in.open() as referee:
        team = referee.team()
        if team.upload_refusal:
            raise WrongState(team.upload_refusal)
        content = package.content(team.quota.upload_size)
        return referee.create_upload(package.file_name, content)


def go_back(sign_in: SignIn, version: str) -> Upload:
    with sign_in.open() as referee:
        return referee.use_upload(_upload_of(referee.team(), version))


def download(sign_in: SignIn, version: str, output: Path | None) -> Path:
    """Save a version as it was uploaded: by default the one that plays, or the latest upload."""
    with sign_in.open() as referee:
        team = referee.team()
        id = _upload_of(team, version) if version else _usual_upload(team)
        upload = next(referee.watch_upload(id))
        content = referee.download(id)
    path = output or Path()
    if path.is_dir():
        path /= f"upload-{id}-{Path(upload.file_name).name}"
    try:
        with path.open("xb") as file:
            file.write(content)
    except FileExistsError:
        raise SpecError(f"{path} exists. Name a new file with --output.") from None
    except OSError as error:
        raise SpecError(f"Cannot write {path}: {error.strerror}.") from None
    return path


def remove_partner(sign_in: SignIn, name: str) -> Person:
    with sign_in.open() as referee:
        partners = [each for each in referee.team().members if each.id != sign_in.person.id]
        partner = _person_called(name, partners)
        referee.remove_member(partner.id)
    return partner


def _upload_of(team: Team, typed: str) -> int:
    """Find a version by the start of its label, and return the id of its upload."""
    fitting = [each for each in team.versions if typed and label_starts_with(each.version, typed)]
    if not fitting:
        raise unknown("version", typed, [each.version for each in team.versions])
    if len(fitting) > 1:
        labels = ", ".join(each.version for each in fitting)
        raise Refusal(f"Several versions begin {typed!r}: {labels}.")
    if not fitting[0].upload_id:
        raise NotFound(f"{fitting[0].version} connected by itself, so its code is not stored.")
    return fitting[0].upload_id


def _usual_upload(team: Team) -> int:
    current = [each.upload_id for each in team.versions if each.is_current and each.upload_id]
    ids = current or [each.id for each in team.uploads]
    if not ids:
        raise NotFound(f"{team.name} has uploaded nothing yet.")
    return ids[0]


def _person_called(typed: str, people: Sequence[Person]) -> Person:
    """Find a person by their name, by their id in the roster, or by their number."""
    wanted = normalized_name(typed).strip().casefold()
    fitting = [each for each in people if wanted in _names_of(each)]
    if not fitting:
        raise unknown("partner", typed, [each.title for each in people])
    if len(fitting) > 1:
        choices = " or ".join(f"'person {each.id}'" for each in fitting)
        raise Refusal(f"Several partners are called {typed!r}. Give {choices}.")
    return fitting[0]


def _names_of(person: Person) -> set[str]:
    return {person.name.casefold(), person.student.casefold(), f"person {person.id}"} - {""}
