"""The commands with which an entrant looks after their own team on a server."""

from pathlib import Path
from typing import Annotated

import typer

from plyground_app.display import say
from plyground_app.entering.settings import EntrantSettings
from plyground_app.reading.settings import server_options
from plyground_cli.commands.entering import going_on_after_ctrl_c
from plyground_cli.options import Plain, argument, id_option, option
from plyground_cli.output import PlainFormat, show, show_result
from plyground_cli.parsing import with_options

app = typer.Typer(help="See and manage your own agent and team.", no_args_is_help=True)

_VERSION_HELP = "From `plyground my agent`. The start of its hash is enough."
_LOSSES_IN_SUMMARY = 5


@app.command()
@with_options
def agent(*, settings: EntrantSettings, format: Plain = PlainFormat.TABLE) -> None:
    """Show your place, versions, uploads and latest losses.

    To sign in on this computer: plyground my agent --token LINK --server HOST:PORT
    """
    from plyground_app.entering.signing_in import how_to_get_a_team, sign_in
    from plyground_cli.views.teams import how_to_study, team_document

    member = sign_in(settings)
    if not member.person.team:
        lines = [f"Signed in as {member.person.title}.", how_to_get_a_team(member.address)]
        show_result(format, lines, {"person": member.person, "team": None, "losses": []})
        return
    with member.open() as referee:
        team, lost = referee.team(), referee.losses().losses[:_LOSSES_IN_SUMMARY]
    data = {"person": member.person, "team": team, "losses": lost}
    show_result(format, team_document(team, lost), data)
    if lost:
        say(how_to_study(lost[0], member.address))
        say(f"For all losses: plyground my losses {settings.options()}")


@app.command()
@with_options
def losses(
    *,
    before: Annotated[int | None, id_option("Only matches with a lower id.")] = None,
    settings: EntrantSettings,
    format: Plain = PlainFormat.TABLE,
) -> None:
    """List the matches that you lost, the latest first."""
    from plyground_app.entering.signing_in import sign_in_to_team
    from plyground_cli.views.teams import how_to_study, matches_table

    with sign_in_to_team(settings).open() as referee:
        page = referee.losses(before_id=before or 0)
    show_result(format, [matches_table(page.losses) if page.losses else "No losses."], page)
    if page.losses:
        say(how_to_study(page.losses[0], settings.address))
    if page.next_before_id:
        options = f"--before {page.next_before_id} {settings.options()}"
        say(f"For earlier losses: plyground my losses {options}")


@app.command()
@with_options
def use(
    *, version: Annotated[str, argument("VERSION", _VERSION_HELP)], settings: EntrantSettings
) -> None:
    """Go back to an earlier version."""
    from plyground_app.entering.signing_in import sign_in_to_team
    from plyground_app.entering.teams import go_back

    upload = go_back(sign_in_to_team(settings), version)
    say(f"{upload.team} now plays {upload.version}, from upload {upload.id}.")


@app.command()
@with_options
def challenge(
    *,
    opponents: Annotated[
        list[str] | None, argument("OPPONENT", "Names on the leaderboard.", show_default="any")
    ] = None,
    settings: EntrantSettings,
    format: Plain = PlainFormat.TABLE,
) -> None:
    """Play an unrated match from each seat now, and show the results."""
    from plyground_app.entering.following import wait_for_challenge
    from plyground_app.entering.signing_in import sign_in_to_team
    from plyground_cli.views.teams import challenge_document, how_to_study
    from plyground_common.wording import listed

    member = sign_in_to_team(settings)
    with member.open() as referee:
        started = referee.create_challenge(opponents or [])
    with going_on_after_ctrl_c("challenge", settings):
        say(f"Playing {listed(started.opponents)} from each seat.")
        played = wait_for_challenge(member, started)
    show_result(format, challenge_document(played), played)
    if not played.matches:
        raise typer.Exit(1)
    say(how_to_study(played.matches[0], member.address))


@app.command()
@with_options
def download(
    *,
    version: Annotated[
        str, argument("VERSION", _VERSION_HELP, show_default="the one that plays")
    ] = "",
    output: Annotated[Path | None, option("FILE", "A new file to write.", "--output", "-o")] = None,
    settings: EntrantSettings,
) -> None:
    """Save your code, as it was uploaded."""
    from plyground_app.entering import teams
    from plyground_app.entering.signing_in import sign_in_to_team

    say(f"Wrote {teams.download(sign_in_to_team(settings), version, output)}.")


@app.command()
@with_options
def invite(*, settings: EntrantSettings) -> None:
    """Print an invitation for one partner. It replaces any earlier one."""
    from plyground_app.entering.signing_in import sign_in_to_team

    with sign_in_to_team(settings).open() as referee:
        invitation = referee.create_invitation()
    show(invitation)
    say(f"Your partner runs: plyground my join {invitation} {server_options(settings.address)}")
    say(f"Or they add /join#{invitation} to the address of the server's pages.")


@app.command()
@with_options
def join(
    *,
    invitation: Annotated[str, argument("INVITATION", "The code or link that you were sent.")],
    called: Annotated[str, option("NAME", "Your own name, if there is no roster.", "--as")] = "",
    settings: EntrantSettings,
) -> None:
    """Join the team that invited you."""
    from plyground_app.entering.signing_in import join_team

    person = join_team(settings, invitation, called)
    say(f"You are in {person.team}. See: plyground my agent {server_options(settings.address)}")


@app.command()
@with_options
def leave(*, settings: EntrantSettings) -> None:
    """Leave your team. Its agent stays with your partners."""
    from plyground_app.entering.signing_in import sign_in_to_team

    member = sign_in_to_team(settings)
    with member.open() as referee:
        referee.remove_member(member.person.id)
    say(f"You have left {member.person.team}.")


@app.command()
@with_options
def remove(
    *,
    partner: Annotated[str, argument("PARTNER", "As `plyground my agent` shows them.")],
    settings: EntrantSettings,
) -> None:
    """Take a partner out of the team that you own."""
    from plyground_app.entering.signing_in import sign_in_to_team
    from plyground_app.entering.teams import remove_partner

    removed = remove_partner(sign_in_to_team(settings), partner)
    say(f"{removed.title} is no longer in {removed.team}.")


@app.command()
@with_options
def token(*, settings: EntrantSettings) -> None:
    """Print your personal code, to sign in to the pages or on another computer."""
    from plyground_app.entering.signing_in import sign_in

    show(sign_in(settings).token)
    say("Paste it into the pages' sign-in form, or give it after --token. Keep it to yourself.")
