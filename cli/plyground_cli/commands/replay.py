import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from plyground_app.display import say
from plyground_app.hosting.settings import SandboxSettings
from plyground_app.reading.settings import AdminSettings, SourceSettings, db_option, usual_db
from plyground_app.reading.stored_rules import trust_stored_rules
from plyground_cli.options import LARGEST_ID, Plain, TrustRules, option
from plyground_cli.output import PlainFormat, show, show_json
from plyground_common.errors import Refusal

if TYPE_CHECKING:
    from plyground.v1.match_pb2 import Match
    from plyground.v1.results_pb2 import SeatLog


def replay(
    *,
    id: Annotated[int, typer.Argument(help="From `plyground matches`.", min=1, max=LARGEST_ID)],
    step: Annotated[bool, typer.Option("--step", help="Wait for Enter after each move.")] = False,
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

    A server shows both logs to its admin, and its own to an agent's owner.
    """
    from plyground_app.reading.match_logs import read_match

    if agents and not rerun:
        raise Refusal("--agent gives new code for a rerun. Add --rerun.")
    if sandbox != SandboxSettings() and not rerun:
        raise Refusal("--sandbox, --no-sandbox and --env are for a rerun. Add --rerun.")
    if rerun and source.server:
        raise Refusal("A rerun needs the stored code, so it takes --db and not --server.")
    if trust_rules:
        trust_stored_rules(source)
    db = source.db or usual_db()
    stored, logs = read_match(source, id, admin_token_file)
    if not rerun:
        _show(stored, logs, step, format)
        if stored.outcome.detail and not source.server:
            say(f"\nTo play it again: plyground replay {id} --rerun{db_option(db)}")
        return

    from plyground_app.hosting.confinement import trust_for_stored_code
    from plyground_app.playing import rerunning
    from plyground_cli import signals

    trust = trust_for_stored_code(sandbox)
    again, logs = signals.run_async(rerunning.rerun(db, id, agents or [], trust))
    _show(again, logs, step, format)
    say(f"\n{rerunning.comparison(stored, again)}")


def _show(match: "Match", logs: list["SeatLog"], step: bool, format: PlainFormat) -> None:
    from plyground_cli.views.replay import log_record, replay_ending, replay_steps
    from plyground_server.summaries.records import match_record

    if format is PlainFormat.JSON:
        show_json([match_record(match) | {"logs": list(map(log_record, logs))}])
        return
    if step:
        say("Press Enter for each move.")
    for text in replay_steps(match):
        show(text)
        if not (step and sys.stdin.readline()):
            show()
    show(replay_ending(match, logs))
