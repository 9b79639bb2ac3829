"""Decides which person a command acts as, and gives them a team."""

import secrets

from plyground_agents.transport.registering import kept_token, register
from plyground_agents.transport.tokens import save_personal_token
from plyground_agents.transport.wire import Address, RefereeError
from plyground_app.entering.links import invitation_in, personal_code_in
from plyground_app.entering.settings import EntrantSettings, SubmitSettings
from plyground_app.events import notify
from plyground_app.reading.settings import server_options
from plyground_app.reading.sources import SignIn, find_sign_in, kept_sign_ins, open_teams
from plyground_common import shell
from plyground_common.errors import Refusal, Unauthenticated
from plyground_common.wording import listed
from plyground_server.identity import checked_name, normalized_name
from plyground_server.results.teams import Person


def sign_in(settings: EntrantSettings) -> SignIn:
    """Find the person that the settings mean, who may be in no team."""
    held = _held(settings)
    if not held:
        raise _not_signed_in(settings.address)
    return _choose(held, settings.name)


def sign_in_to_team(settings: EntrantSettings) -> SignIn:
    found = sign_in(settings)
    if not found.person.team:
        raise Refusal(how_to_get_a_team(found.address))
    return found


def sign_in_or_register(settings: SubmitSettings) -> SignIn:
    """Find the team that the settings mean, or else register it."""
    if not settings.name:
        return sign_in_to_team(settings)
    address, name, held = settings.address, checked_name(settings.name), _held(settings)
    if member := _member_of(held, name):
        return member
    without_team = _member_of(held, "")
    if settings.token and not without_team:
        raise Refusal(f"That token is for {_teams(held)}, not {name!r}. Leave out --name.")
    if any(each.person.team for each in held) and not settings.new_team:
        raise Refusal(
            f"You are in {_teams(held)} here, not {name!r}. Mend --name, or to make another team, "
            "add --new-team."
        )
    token = register(
        address, name, settings.read_join_code(), without_team.token if without_team else ""
    )
    notify(
        f"Registered the team {name}. On this computer, you can leave out --token and "
        "--join-code from now on."
    )
    return _sign_in_with(address, token)


def join_team(settings: EntrantSettings, invitation: str, person_name: str) -> Person:
    """Accept an invitation as the person who is signed in, or else as a new one."""
    address, code, held = settings.address, invitation_in(invitation), _held(settings)
    if held:
        joiner = _member_of(held, "") or _choose(held, settings.name)
        with joiner.open() as referee:
            return referee.accept_invitation(code, person_name)
    token = secrets.token_hex(16)
    path = save_personal_token(address, token)  # It is saved first, in case the answer is lost.
    try:
        with open_teams(address, token) as referee:
            return referee.accept_invitation(code, person_name)
    except RefereeError as error:
        if error.refused:
            path.unlink()
        if error.status == "UNAUTHENTICATED":
            raise Unauthenticated(f"{error} Give it with --token.") from None
        raise


def token_to_play_with(address: Address, name: str, given: str, *, was_named: bool) -> str:
    """Find the token with which an agent connects. Empty if the name's own is saved, or is new."""
    address.check_private()
    name, given = normalized_name(name), personal_code_in(given)
    token = given or kept_token(address, name)
    holder = find_sign_in(address, token) if token else None
    team = holder.person.team if holder else ""
    if given and team not in ("", name):
        raise Refusal(f"That token belongs to another name, {team!r}. {_how_to_play_as(team)}")
    if given or team == name:
        return given
    held = kept_sign_ins(address)
    if member := _member_of(held, name) or _member_of(held, ""):
        return member.token
    # An owner who chooses another name is entering a second agent.
    if len(held) == 1 and not (was_named and held[0].person.is_owner):
        team = held[0].person.team
        notify(f"{name!r} is not your team here, which is {team!r}. {_how_to_play_as(team)}")
    return ""


def how_to_get_a_team(address: Address) -> str:
    options = server_options(address)
    return (
        "You are in no team yet.\n"
        f"To start one: plyground submit FILE --name NAME {options}\n"
        f"To join one: plyground my join INVITATION {options}"
    )


def _held(settings: EntrantSettings) -> list[SignIn]:
    """List the people that this user could act as. A token that is given is the only one."""
    address, name = settings.address, normalized_name(settings.name)
    address.check_private()
    if settings.token.strip():
        found = _sign_in_with(address, personal_code_in(settings.token))
        save_personal_token(address, found.token)
        return [found]
    held = kept_sign_ins(address)
    if name and not _member_of(held, name):
        # Release 0.1.0 saved a token only under its name.
        token = kept_token(address, name)
        if token and (named := find_sign_in(address, token)):
            save_personal_token(address, token)
            held.append(named)
    return held


def _sign_in_with(address: Address, token: str) -> SignIn:
    found = find_sign_in(address, token)
    if not found:
        raise Unauthenticated(
            f"That is nobody's personal link or code at {address.server}. If the admin has "
            "replaced yours, use the new one. A join code goes after --join-code."
        )
    return found


def _choose(held: list[SignIn], name: str) -> SignIn:
    name = normalized_name(name)
    if name:
        if member := _member_of(held, name):
            return member
        raise Refusal(f"You are in {_teams(held)} here, not {name!r}.")
    if len({each.person.team for each in held}) > 1:
        raise Refusal(
            f"This computer is signed in here several times, and to {_teams(held)}. Choose with "
            "--name or --token."
        )
    return held[0]


def _member_of(held: list[SignIn], team: str) -> SignIn | None:
    """An empty `team` finds a person who is in none."""
    return next((each for each in held if each.person.team == team), None)


def _teams(held: list[SignIn]) -> str:
    names = sorted({repr(each.person.team) for each in held if each.person.team})
    if not names:
        return "no team"
    return f"the {'team' if len(names) == 1 else 'teams'} {listed(names)}"


def _how_to_play_as(team: str) -> str:
    if ":" in team or "=" in team:  # A default name with options, which NAME= cannot hold.
        return "To keep one name as options change, put it first: plyground agent NAME=mine.py:…"
    spec = shell.quote(f"{team}=mine.py")
    return f"To play as it, put its name first: plyground agent {spec}"


def _not_signed_in(address: Address) -> Unauthenticated:
    return Unauthenticated(
        f"This computer is not signed in at {address.server}. Give your personal link or code "
        "once, with --token. If you have none, start a team with the join code: plyground submit "
        f"FILE --name NAME --join-code CODE {server_options(address)}"
    )
