import enum
from pathlib import Path
from typing import Annotated

import typer

from plyground_cli.inputs.game_files import open_game
from plyground_cli.options import SourceOptions, TournamentId, option
from plyground_cli.output import say
from plyground_cli.saving import writing
from plyground_cli.stored_rules import TrustRules, trust_stored_rules
from plyground_games import SpecError
from plyground_games.wording import count


class ExportFormat(enum.StrEnum):
    JSONL = "jsonl"
    CSV = "csv"
    PGN = "pgn"


def export(
    *,
    output: Annotated[
        Path | None, option(None, "FILE", "Such as matches.pgn.", "--output", "-o")
    ] = None,
    format: Annotated[
        ExportFormat | None,
        typer.Option(
            help="How to write.", show_default="by the file, or jsonl", case_sensitive=False
        ),
    ] = None,
    site: Annotated[
        Path | None, option(None, "DIR", "Write the pages there instead, as static files.")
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
    game: Annotated[str, option(None, "GAME", "All its tournaments.", "--game", "-g")] = "",
    everything: Annotated[bool, typer.Option("--all", help="Every tournament.")] = False,
    source: SourceOptions,
    trust_rules: TrustRules = False,
) -> None:
    """Write matches as JSON Lines, CSV or PGN, or as a site.

    Example: plyground export --output matches.pgn
    """
    from plyground_cli.result_files.exports import tournament_ids, write_matches
    from plyground_cli.sources import DatabaseSource, open_source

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
            from plyground_cli.result_files.site import export_site

            export_site(results, ids, site, review)
            return
        with writing(output) as stream:
            written = write_matches(results, ids, kind, stream)
    if output:
        say(f"Wrote {count(written, 'match', 'matches')} to {output}.")
