"""The commands that share and check results."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from plyground_app.reading.settings import DatabaseSettings
from plyground_app.result_files.settings import ExportSettings, RateSettings
from plyground_cli.options import Plain, Rows, TrustRules, argument, flag, id_option
from plyground_cli.output import Format, PlainFormat, show_result
from plyground_common.errors import SpecError


def export(*, settings: ExportSettings, trust_rules: TrustRules = False) -> None:
    """Write matches as JSON Lines, CSV or PGN, or as a site.

    Example: plyground export --output matches.pgn
    """
    from plyground_app.result_files.exports import export_matches, open_tournaments

    with open_tournaments(settings, trust_rules=trust_rules) as (source, ids):
        if settings.site:
            from plyground_cli.site_export import export_site

            export_site(source, ids, settings.site, settings.review)
        else:
            export_matches(source, ids, settings, sys.stdout)


def rate(
    *,
    files: Annotated[list[Path], argument("FILE…", "PGN, or CSV with first, second, result.")],
    settings: RateSettings,
    format: Rows = Format.TABLE,
) -> None:
    """Rate the players in files of results.

    Example: plyground rate league.csv --anchor random=0
    """
    from plyground_app.result_files.rating import rate_files
    from plyground_cli.views.standings import show_leaderboard

    show_leaderboard(rate_files(files, settings), format)


def verify(
    *,
    tournament: Annotated[int | None, id_option("Only this one.", show_default="all")] = None,
    rebuild: Annotated[
        bool, flag("--rebuild", "If the matches are sound, rate them afresh.")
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


def backup(
    *,
    copy: Annotated[Path, argument("FILE", "A new file, such as monday.db.")],
    database: DatabaseSettings,
) -> None:
    """Copy a database, even while a referee is using it."""
    from plyground_app.administration.backups import back_up

    back_up(database.db, copy)
