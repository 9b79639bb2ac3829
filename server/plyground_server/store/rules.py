"""The source of own games' rules, which a database holds so that a copy of it is complete.

Nothing here runs that source. Rules are run only from the user's kept copies.
"""

from collections import defaultdict

from sqlalchemy import select
from sqlalchemy.orm import Session

from plyground_games.kept_rules import Rulebook, find_rulebook
from plyground_server.store.models import RulesRow, TournamentRow
from plyground_server.store.rules_models import RulesFileRow


def store_rules(session: Session, game: str) -> None:
    """Store an own game's rules, if this user keeps a copy. Other games need nothing stored."""
    rulebook = find_rulebook(game)
    if rulebook and not session.get(RulesRow, rulebook.hash):
        session.add(RulesRow(hash=rulebook.hash, name=rulebook.name, source=rulebook.source))
        session.flush()  # The files refer to that row.
        for path, content in rulebook.files.items():
            session.add(RulesFileRow(hash=rulebook.hash, path=path, content=content))


def adopt_kept_rules(session: Session) -> None:
    """Store the rules of the tournaments that began before databases held them."""
    for game in session.scalars(select(TournamentRow.game).distinct()).all():
        store_rules(session, game)


def stored_rules(session: Session) -> list[Rulebook]:
    files = defaultdict[str, dict[str, bytes]](dict)
    for file in session.scalars(select(RulesFileRow)):
        files[file.hash][file.path] = file.content
    rows = session.scalars(select(RulesRow))
    return [Rulebook(row.name, row.source, files[row.hash]) for row in rows]
