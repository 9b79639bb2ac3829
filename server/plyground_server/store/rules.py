"""The source of own games' rules, which a database holds so that a copy of it is complete.

Nothing here runs that source. Rules are run only from the user's kept copies.
"""

from sqlalchemy import select
from sqlalchemy.orm import Session

from plyground_games.kept_rules import Rulebook, find_rulebook
from plyground_server.store.models import RulesRow, TournamentRow


def store_rules(session: Session, game: str) -> None:
    """Store an own game's rules, if this user keeps a copy. Other games need nothing stored."""
    rulebook = find_rulebook(game)
    if rulebook and not session.get(RulesRow, rulebook.hash):
        session.add(RulesRow(hash=rulebook.hash, name=rulebook.name, source=rulebook.source))


def adopt_kept_rules(session: Session) -> None:
    """Store the rules of the tournaments that began before databases held them."""
    for game in session.scalars(select(TournamentRow.game).distinct()).all():
        store_rules(session, game)


def stored_rules(session: Session) -> list[Rulebook]:
    return [Rulebook(row.name, row.source) for row in session.scalars(select(RulesRow))]
