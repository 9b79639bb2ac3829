from typing import Annotated

import typer

from plyground_app.display import say
from plyground_app.reading.settings import AdminSettings
from plyground_cli.output import show
from plyground_cli.parsing import with_options
from plyground_common.wording import count

app = typer.Typer(help="Manage the agents on a server.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(help="The agent's name.")]


@app.command()
@with_options
def rotate_token(name: Name, admin: AdminSettings) -> None:
    """Print a new token for an agent. The old one stops working, and a withdrawal is undone."""
    from plyground_app.administration import open_as_admin

    with open_as_admin(admin) as referee:
        show(referee.rotate_token(name))
    say("Its owner gives this once, as `plyground agent … --token TOKEN`.")


@app.command()
@with_options
def withdraw(name: Name, admin: AdminSettings) -> None:
    """Take an agent out of every unfinished tournament, and keep it out. Its results stay."""
    from plyground_app.administration import open_as_admin

    with open_as_admin(admin) as referee:
        tournaments = referee.withdraw(name)
    say(f"Withdrew {name} from {count(len(tournaments), 'tournament')}.")
