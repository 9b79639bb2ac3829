import dataclasses
from pathlib import Path
from typing import Annotated

import typer

from plyground_app.administration.access import open_as_admin
from plyground_app.administration.settings import ExtensionSettings
from plyground_app.display import say
from plyground_app.reading.settings import AdminSettings
from plyground_cli.options import Rows, argument, flag, option
from plyground_cli.output import Format, show, show_result
from plyground_cli.parsing import with_options
from plyground_common.wording import count

app = typer.Typer(help="Manage a server's agents, teams and people.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(help="The agent's name, which is also its team's.")]
Who = Annotated[str, argument("PERSON", "A student's id, or a name as `admin teams` shows it.")]
_PAGES = "Where students reach the pages, like https://play.example.org:8080."


@app.command()
@with_options
def teams(admin: AdminSettings, format: Rows = Format.TABLE) -> None:
    """Show the teams, the people who have none, the queue and the latest failures."""
    from plyground_app.administration.overview import Overview, TeamRow

    with open_as_admin(admin) as referee:
        overview = Overview.of(referee.course())
    columns = [field.name for field in dataclasses.fields(TeamRow)]
    show_result(format, overview.document(), overview, overview.teams, columns)


@app.command()
@with_options
def links(
    url: Annotated[str, argument("URL", _PAGES)],
    admin: AdminSettings,
    roster: Annotated[Path | None, option("FILE", "Add e-mail addresses from this list.")] = None,
    output: Annotated[
        Path | None, option("FILE", "Write CSV for a mail merge instead.", "--output", "-o")
    ] = None,
    format: Rows = Format.TABLE,
) -> None:
    """List each student's personal link. Whoever has a link can act as that student."""
    from plyground_app.administration.people import links_document, personal_links, save_links

    with open_as_admin(admin) as referee:
        found = personal_links(referee, url, roster)
    if output:
        save_links(found, output, roster)
    else:
        show_result(format, links_document(found), found)


@app.command()
@with_options
def replace_link(
    who: Who,
    admin: AdminSettings,
    url: Annotated[str | None, option("URL", f"{_PAGES} Without it, a code is printed.")] = None,
) -> None:
    """Print a new link for one person. Their old one stops working, and a partner's does not."""
    from plyground_app.administration import people

    with open_as_admin(admin) as referee:
        show(people.replace_link(referee, who, url))


@app.command()
@with_options
def remove(who: Who, admin: AdminSettings) -> None:
    """Take a person out of their team. They may then name or join another."""
    from plyground_app.administration.people import remove_from_team

    with open_as_admin(admin) as referee:
        remove_from_team(referee, who)


@app.command()
@with_options
def extend(
    names: Annotated[list[str], argument("TEAM…", "The teams' names.")],
    extension: ExtensionSettings,
    admin: AdminSettings,
) -> None:
    """Give teams their own deadline or quotas."""
    from plyground_app.administration import teams

    with open_as_admin(admin) as referee:
        teams.extend(referee, names, extension)


@app.command()
@with_options
def withdraw(
    name: Name,
    admin: AdminSettings,
    undo: Annotated[bool, flag("--undo", "Let it back in, with its upload and tokens.")] = False,
) -> None:
    """Take an agent out of every unfinished tournament, and keep it out. Its results stay."""
    with open_as_admin(admin) as referee:
        if undo:
            referee.update_team(name, is_withdrawn=False)
            say(f"Let {name} back in. It plays again in tournaments that are still open.")
        else:
            say(f"Withdrew {name} from {count(len(referee.withdraw(name)), 'tournament')}.")


@app.command()
@with_options
def rotate_token(name: Name, admin: AdminSettings) -> None:
    """Print a new token for an agent. The old one stops working, and a withdrawal is undone."""
    with open_as_admin(admin) as referee:
        show(referee.rotate_token(name))
    say("Its owner gives this once, as `plyground agent … --token TOKEN`.")


@app.command()
@with_options
def download(
    file: Annotated[Path, argument("FILE.zip", "The zip to write.")], admin: AdminSettings
) -> None:
    """Save every team's code. `run --submissions FILE.zip` marks it."""
    from plyground_app.administration.teams import save_code

    with open_as_admin(admin) as referee:
        save_code(referee, file)
