"""Quotes the labels in stored trees that would now be refused as probabilities without `chance`.

A match's fingerprint covers its game's spec, so it is made anew, unless it was wrong already.
"""

import hashlib
import re
from typing import Any

import sqlalchemy as sa
from alembic import op

from plyground_games import load_game

revision = "0004"
down_revision = "0003"

_BARE_DECIMAL_LABEL = re.compile(r"(?<=[\[,])(0?\.\d+):")
_TOURNAMENTS = sa.table(
    "tournaments", sa.column("id"), sa.column("game"), sa.column("settings", sa.JSON)
)
_MATCHES = sa.table(
    "matches",
    *map(sa.column, ("id", "tournament_id", "first_id", "second_id", "result")),
    sa.column("moves", sa.JSON),
    sa.column("fingerprint", sa.BigInteger),
)


def upgrade() -> None:
    trees = _TOURNAMENTS.select().where(_TOURNAMENTS.c.game.startswith("tree:"))
    for id, old, settings in op.get_bind().execute(trees).all():
        quoted = _BARE_DECIMAL_LABEL.sub(r'"\1":', old)
        new = load_game(quoted).spec if quoted != old else old
        if new != old:
            values = {"game": new, "settings": settings | {"game": new}}
            op.execute(_TOURNAMENTS.update().filter_by(id=id).values(values))
            _renew_fingerprints(id, old, new)


def _renew_fingerprints(tournament_id: int, old: str, new: str) -> None:
    matches = _MATCHES.select().filter_by(tournament_id=tournament_id)
    for match in op.get_bind().execute(matches).all():
        if match.fingerprint == _fingerprint(old, match):
            renewed = _fingerprint(new, match)
            op.execute(_MATCHES.update().filter_by(id=match.id).values(fingerprint=renewed))


def _fingerprint(game: str, match: Any) -> int:
    """As `records.fingerprint` was at this revision."""
    moves = [move[0] for move in match.moves]
    text = "\n".join([game, str(match.first_id), str(match.second_id), match.result, *moves])
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), signed=True)
