"""`--trust-rules`, for the commands that may need a game's rules from a database."""

from plyground_app.events import notify
from plyground_app.reading.settings import SourceSettings, usual_db
from plyground_games import SpecError


def trust_stored_rules(source: SourceSettings | str) -> None:
    """Keeps a copy of each, as naming its file would."""
    from plyground_app.reading.sources import open_database
    from plyground_games import kept_rules
    from plyground_server.store.rules import stored_rules

    if isinstance(source, SourceSettings):
        if source.server:
            raise SpecError("--trust-rules reads a database: give it no --server.")
        source = source.db or usual_db()
    with open_database(source) as database:
        rulebooks = stored_rules(database.session)
    if not rulebooks:
        notify("The database holds no rules. An own game's file must be named instead.")
    for rulebook in rulebooks:
        if not (copy := kept_rules.data_folder() / rulebook.path).exists():
            kept_rules.keep(rulebook, is_current=False)
            notify(f"Trusting the rules of {rulebook.name}, now kept as {copy}.")
