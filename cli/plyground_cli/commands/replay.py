from pathlib import Path
from typing import Annotated

import typer

from plyground_app.display import say
from plyground_app.hosting.settings import SandboxSettings
from plyground_app.reading.settings import AdminSettings, SourceSettings, db_option, usual_db
from plyground_cli.options import LARGEST_ID, Plain, TrustRules, option
from plyground_cli.output import PlainFormat
from plyground_common.errors import Refusal


def replay(
    *,
    id: Annotated[int, typer.Argument(help="From `plyground matches`.", min=1, max=LARGEST_ID)],
    boards: Annotated[
        bool, typer.Option("--boards", help="Show the board after each move.")
    ] = False,
    step: Annotated[
        bool, typer.Option("--step", help="Show each board, and wait for Enter after it.")
    ] = False,
    rerun: Annotated[
        bool, typer.Option("--rerun", help="Play it again from the stored code, unrated.")
    ] = False,
    agents: Annotated[
        list[str] | None,
        option("AGENT", "In a rerun, new code for the agent of that name.", "--agent", "-a"),
    ] = None,
    sandbox: SandboxSettings,
    source: SourceSettings,
    trust_rules: TrustRules = False,
    admin_token_file: Annotated[
        Path | None, option("FILE", AdminSettings.declarations()["admin_token_file"].help)
    ] = None,
    format: Plain = PlainFormat.TABLE,
) -> None:
    """Show one match move by move, with its logs and any traceback.

    A server shows both agents' logs to its admin. An agent's owner sees only that agent's log.
    """
    from plyground_app.reading.match_logs import read_match_and_logs
    from plyground_cli.views.replay import show_replay

    if agents and not rerun:
        raise Refusal("--agent gives new code for a rerun. Add --rerun.")
    if sandbox != SandboxSettings() and not rerun:
        raise Refusal("--sandbox, --no-sandbox and --env are for a rerun. Add --rerun.")
    if rerun and source.server:
        raise Refusal("A rerun needs the stored code, so it takes --db and not --server.")
    db = source.db or usual_db()
    stored, logs = read_match_and_logs(source, id, admin_token_file, trust_rules=trust_rules)
    if not rerun:
        show_replay(stored, logs, format, with_boards=boards, waits=step)
        if stored.detail and not source.server:
            say(f"\nTo play it again: plyground replay {id} --rerun{db_option(db)}")
        return

    from plyground_app.playing import rerunning
    from plyground_cli.signals import run_async

    again, logs = run_async(rerunning.rerun(db, id, agents or [], sandbox))
    show_replay(again, logs, format, with_boards=boards, waits=step)
    say(f"\n{rerunning.describe_difference(stored, again)}")
