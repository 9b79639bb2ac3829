import sys

from plyground_app.result_files.settings import ExportSettings
from plyground_cli.options import TrustRules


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
