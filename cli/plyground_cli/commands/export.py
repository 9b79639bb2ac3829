import contextlib
import enum
import sys
from pathlib import Path
from typing import Annotated

import typer

from plyground_app.display import say
from plyground_app.inputs.game_files import open_game
from plyground_app.reading.settings import SourceSettings
from plyground_app.reading.stored_rules import trust_stored_rules
from plyground_app.saving import writing
from plyground_cli.options import TournamentId, TrustRules, option
from plyground_common.wording import count
from plyground_games import SpecError


class ExportFormat(enum.StrEnum):
    JSONL = "jsonl"
    CSV = "csv"
    PGN = "pgn"


def export(
    *,
    output: Annotated[Path | None, option("FILE", "Such as matches.pgn.", "--output", "-o")] = None,
    format: Annotated[
        ExportFormat | None,
        typer.Option(
            help="How to write.", show_default="by the file, or jsonl", case_sensitive=False
        ),
    ] = None,
    site: Annotated[
        Path | None, option("DIR", "Write the pages there instead, as static files.")
    ] = None,
    review: Annotated[
        bool, typer.Option("--review", help="Show the site's blunders, in seconds for each match.")
    ] = False,
    pseudonyms: Annotated[
        bool | None,
        typer.Option(
            "--pseudonyms/--no-pseudonyms",
            help="Name only the references, or everyone. `report` has the key.",
            show_default="on a site, students have pseudonyms",
        ),
    ] = None,
    tournament: TournamentId = None,
    game: Annotated[str, option("GAME", "All its tournaments.", "--game", "-g")] = "",
    everything: Annotated[bool, typer.Option("--all", help="Every tournament.")] = False,
    source: SourceSettings,
    trust_rules: TrustRules = False,
) -> None:
    """Write matches as JSON Lines, CSV or PGN, or as a site.

    Example: plyground export --output matches.pgn
    """
    from plyground_app.reading.sources import DatabaseSource, open_source
    from plyground_app.result_files.exports import tournament_ids, write_matches

    if bool(tournament) + bool(game) + everything > 1:
        raise SpecError("Give only one of --tournament, --game and --all.")
    if site and (output or format or source.server):
        raise SpecError("--site reads a database: give it no --output, --format or --server.")
    if pseudonyms is not None and source.server:
        raise SpecError("A server chooses its own pseudonyms. To choose them here, give --db.")
    if review and not site:
        raise SpecError("--review is for a site. Add --site DIR, or see `plyground review`.")
    kind = format or (output.suffix.lower().removeprefix(".") if output else ExportFormat.JSONL)
    if kind not in list(ExportFormat):
        raise SpecError("End the file's name with .jsonl, .csv or .pgn, or give --format.")
    if trust_rules:
        trust_stored_rules(source)
    with open_source(source) as results:
        if isinstance(results, DatabaseSource) and (site or pseudonyms):
            from plyground_server.identity import Pseudonyms
            from plyground_server.store.pseudonyms import use_pseudonyms

            use_pseudonyms(results.session, Pseudonyms.chosen(pseudonyms))
        ids = tournament_ids(results, tournament or 0, game and open_game(game).spec, everything)
        if site:
            from plyground_cli.site_export import export_site

            export_site(results, ids, site, review)
            return
        with writing(output) if output else contextlib.nullcontext(sys.stdout) as stream:
            written = write_matches(results, ids, kind, stream)
    if output:
        say(f"Wrote {count(written, 'match', 'matches')} to {output}.")
