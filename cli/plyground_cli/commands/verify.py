from typing import Annotated

import typer

from plyground_app.reading.settings import DatabaseSettings
from plyground_cli.options import LARGEST_ID, Plain, TrustRules, option
from plyground_cli.output import PlainFormat, show_result
from plyground_common.errors import SpecError


def verify(
    *,
    tournament: Annotated[
        int | None, option("ID", "Only this one.", show_default="all", min=1, max=LARGEST_ID)
    ] = None,
    rebuild: Annotated[
        bool, typer.Option("--rebuild", help="If the matches are sound, rate them afresh.")
    ] = False,
    database: DatabaseSettings,
    trust_rules: TrustRules = False,
    format: Plain = PlainFormat.TABLE,
) -> None:
    """Replay every stored match through the rules, and refit the ratings."""
    from plyground_app.reading import verifying

    if rebuild and tournament:
        raise SpecError("--rebuild rates every tournament afresh, so leave out --tournament.")
    if rebuild:
        found = verifying.rebuild(database.db, trust_rules=trust_rules)
    else:
        found = verifying.verify(database.db, tournament, trust_rules=trust_rules)
    show_result(format, found.document(), found)
    raise typer.Exit(0 if found.ok else 1)
