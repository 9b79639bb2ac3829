"""The command that changes a class's marks after the run, and lists those changes."""

from dataclasses import fields
from typing import Annotated

from plyground_app.display import say
from plyground_app.hosting.settings import HostSettings, PageSettings, SandboxSettings
from plyground_app.marking.appeals.settings import AppealSettings
from plyground_app.reading.settings import db_option
from plyground_cli.options import Rows, TrustRules, argument
from plyground_cli.output import Format, show_result
from plyground_cli.parsing import Given, Options
from plyground_server.settings import Capacity


def appeal(
    *,
    names: Annotated[
        list[str] | None, argument("STUDENT", "Students' ids, or teams.", show_default=False)
    ] = None,
    settings: AppealSettings,
    sandbox: SandboxSettings,
    capacity: Capacity,
    network: Annotated[Given, Options(HostSettings, without=PageSettings.declarations())],
    trust_rules: TrustRules = False,
    format: Rows = Format.TABLE,
) -> None:
    """Re-mark, void a match, or set a mark or a late penalty. With no action, list the appeals.

    Example: plyground appeal 1002 --late-penalty 10% --reason "One day late"
    """
    from plyground_app.marking.appeals.record import RecordedAppeal, record_document
    from plyground_app.tournaments.appealing import list_appeals, make_appeals, update_feedback
    from plyground_app.tournaments.settings import ResumeSettings
    from plyground_cli.playing import report_incidents, run_to_end

    hosting, played = HostSettings.of(**network), None
    if settings.actions:
        playing = ResumeSettings.of(**sandbox.changed(), **capacity.changed())
        making = make_appeals(names or [], settings, playing, hosting, trust_rules=trust_rules)
        record, played = run_to_end(making)
    else:
        record = list_appeals(hosting.db, names or [], settings)
    columns = [field.name for field in fields(RecordedAppeal)]
    show_result(format, record_document(record), record, columns=columns)
    if settings.actions:
        update_feedback(hosting.db, record, trust_rules=trust_rules)
        command = f"plyground report --tournament {record[0].tournament}{db_option(hosting.db)}"
        say(f"Any other file from before is out of date. Before you hand one out, run: {command}")
    if played:
        report_incidents(played, hosting)
