"""Hands out personal links, and finds the person whom the admin means."""

from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from plyground_app.events import notify, warn
from plyground_app.marking.roster import read_addresses
from plyground_app.marking.roster_layout import is_address
from plyground_app.saving import save_sheet
from plyground_app.submissions.ids import id_key, natural_order
from plyground_common.documents import Document, Table
from plyground_common.errors import NotFound, Refusal, SpecError
from plyground_common.wording import brief
from plyground_server.identity import normalized_name
from plyground_server.results.teams import Person
from plyground_server.rpc.team_client import TeamClient


@dataclass(frozen=True)
class PersonalLink:
    """The fields are the columns for a mail merge."""

    id: str
    name: str
    email: str
    team: str
    link: str  # Empty if the referee cannot show the student's token.


def sign_in_url(pages: str) -> str:
    """The start of every personal link, from the address of the pages."""
    try:
        url = urlsplit(pages)
        is_valid = url.scheme in ("http", "https") and url.hostname and url.port != 0
    except ValueError:
        is_valid = False
    if not is_valid or any(sign in pages for sign in "?# ") or not pages.isprintable():
        raise SpecError(
            "Give the address at which students reach the pages, like "
            f"https://play.example.org:8080, not {brief(pages)!r}."
        )
    return f"{pages.rstrip('/')}/sign-in#"


def personal_links(referee: TeamClient, pages: str, roster: Path | None) -> list[PersonalLink]:
    """The referee keeps no e-mail address but one that is an id. `roster` has the others."""
    start = sign_in_url(pages)
    students = {person.student: person for person in referee.course().people if person.student}
    if not students:
        raise Refusal("This referee has no roster. Start it with `plyground serve --roster FILE`.")
    addresses = {id: id for id in students if is_address(id)}
    if roster:
        addresses |= read_addresses(roster, students)
    links = [
        PersonalLink(id, p.name, addresses.get(id, ""), p.team, p.token and start + p.token)
        for id, p in sorted(students.items(), key=lambda item: natural_order(item[0]))
    ]
    if roster and (ids := [link.id for link in links if not link.email]):
        warn(f"{roster} has no e-mail address for {brief(', '.join(ids), 200)}.")
    if ids := [link.id for link in links if not link.link]:
        warn(
            f"no link can be shown for {brief(', '.join(ids), 200)}, since their token or the "
            "admin's has changed. Theirs still works. `plyground admin replace-link` makes another."
        )
    return links


def save_links(links: list[PersonalLink], path: Path, roster: Path | None) -> None:
    if roster and path.resolve() == roster.resolve():
        raise SpecError(f"{path} is the roster. Name another file to write.")
    save_sheet(path, list(map(vars, links)))


def links_document(links: list[PersonalLink]) -> Document:
    """Columns that are empty are left out."""
    columns = [name for name in vars(links[0]) if any(vars(link)[name] for link in links)]
    rows = [[vars(link)[name] for name in columns] for link in links]
    yield Table([name.capitalize() for name in columns], rows)


def replace_link(referee: TeamClient, who: str, pages: str | None) -> str:
    """Return the person's new link or, with no address for the pages, their new code."""
    start = "" if pages is None else sign_in_url(pages)
    person = referee.replace_token(_find_person(referee, who).id)
    notify(f"The earlier link and code of {person.description} no longer work.")
    return start + person.token


def remove_from_team(referee: TeamClient, who: str) -> None:
    person = _find_person(referee, who)
    if not person.team:
        raise Refusal(f"{person.description} is in no team.")
    referee.remove_member(person.id)
    notify(f"Removed {person.description} from {person.team}. Their link still works.")
    team = referee.team(person.team)
    if not (team.members or team.is_withdrawn):
        warn(f"{team.name} has no member now. To take it out too, use `plyground admin withdraw`.")


def _find_person(referee: TeamClient, who: str) -> Person:
    """An id is tried before a name, since people who are not in the roster choose their names."""
    people, typed = referee.course().people, _plain(who)
    found = (
        [person for person in people if person.student and id_key(person.student) == id_key(who)]
        or [person for person in people if _numbered(person) == typed]
        or [person for person in people if person.name and _plain(person.name) == typed]
    )
    if exact := [person for person in found if person.student == who]:
        return exact[0]
    if not found:
        raise NotFound(
            f"Nobody has the id or the whole name {brief(who)!r}. "
            "`plyground admin teams` lists everyone."
        )
    if len(found) > 1:
        choices = brief(", ".join(person.description for person in found), 300)
        raise Refusal(f"{brief(who)!r} may be any of {choices}. Give the id that is in brackets.")
    return found[0]


def _numbered(person: Person) -> str:
    return f"person {person.id}"


def _plain(name: str) -> str:
    return " ".join(normalized_name(name).casefold().split())
